"""Computing open-vocabulary features for a scene from its pictures. No label or object box is used.

Spots are spread over the scan at several scales. Each is cropped from the views that show it best and
embedded, and the embedding goes to the points in the middle of the crop that lie on the same surface.
A point's feature is a weighted mean of crop embeddings, so only those and the weights are kept.
"""

import io
import math
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from reviewer.core.box import Array, Box
from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import Progress
from reviewer.core.scenes.view import Camera, View
from reviewer.core.system.files import write_file
from reviewer.core.words import digest
from reviewer.engines.grounder.finders.encoder import DEFAULT_ENCODER, Encoder, load_encoder
from reviewer.formats.torch_files import from_vision_extra
from reviewer.pictures.scene_pictures import ScenePictures
from reviewer.store.project import Project

if TYPE_CHECKING:
    from scipy.sparse import csr_array

VOXEL = 0.04  # metres between the points that get a feature
SCALES = ((0.45, 0.3), (0.9, 0.42), (1.7, 0.7))  # metres: a crop's width, and the spacing of its spots
_VIEWS_OF_A_SPOT = (1, 2, 2)  # at each scale
_MAX_PHOTOS = 120
_BATCH = 16  # crops that are embedded at once
_GREY = 128  # of a scan without colours

# Without photos, views are rendered all round from a grid of places.
_GRID = np.linspace(-0.28, 0.28, 3)  # from the room's centre, as shares of its size
_HEADINGS = np.arange(6) * np.pi / 3
_EYE_HEIGHT = 1.6  # metres
_DOWNWARD_SLOPE = 0.4
_DEGREES = 75

_NEAREST = 0.1  # metres; a spot closer to the camera counts as this far
_SHARP_HALF_WIDTH = 80  # pixels; a smaller crop is worth less
_LEAST_QUALITY = 0.15
_FALL_OFF = 0.3  # of a crop's width: the distance from its spot at which a point's weight has fallen to 1/e
_REACH = 2  # in fall-off distances, beyond which a point gets no weight


@dataclass(frozen=True, eq=False)
class Features:
    """A scene's thinned points, and the embeddings of the crops that show them."""

    points: Array
    colours: Array
    embeddings: Array  # one for each crop
    weights: "csr_array[np.float32]"  # points by crops; a row sums to 1


@dataclass(frozen=True)
class _Crop:
    """A square around a spot."""

    spot: int  # the index of a point
    width: float  # metres


@dataclass(frozen=True, eq=False)
class _ViewPlan:
    """The crops to take from one view."""

    view: View
    is_seen: Array  # for each point
    crops: list[_Crop]


def features_file(pictures: ScenePictures, encoder: str) -> Path:
    return pictures.cache / "features" / f"{digest(pictures.name, encoder, VOXEL, SCALES)}.npz"


def _one_per_cell(points: Array, size: float) -> Array:
    """Return the index of the point nearest the centre of each occupied cell of a grid."""
    cells = np.floor(points / size)
    most_central_first = np.argsort(np.linalg.norm(points / size - cells - 0.5, axis=1))
    _, first_of_cell = np.unique(cells[most_central_first].astype(int), axis=0, return_index=True)
    return np.asarray(most_central_first[first_of_cell])


def _rendered_views(room: Box) -> Iterator[View]:
    for along_y, along_x in product(_GRID, _GRID):
        x = along_x * room.size[0] + room.center[0]
        y = along_y * room.size[1] + room.center[1]
        place = np.array([x, y, room.low[2] + _EYE_HEIGHT])
        for heading in _HEADINGS:
            direction = (np.cos(heading), np.sin(heading), -_DOWNWARD_SLOPE)
            yield View("render", Camera.looking(place, place + direction, _DEGREES))


def _views(pictures: ScenePictures, points: Array) -> list[View]:
    photos = pictures.photo_views()
    step = max(1, math.ceil(len(photos) / _MAX_PHOTOS))
    readable = [view for view in photos[::step] if pictures.can_show(view)]
    return readable or list(_rendered_views(Box.around(points)))


def _crop_quality(camera: Camera, spots: Array, width: float) -> Array:
    """Rate each spot's crop from 0 to 1. It is best where the crop is whole and has enough pixels."""
    pixels, depth = camera.project(spots)
    half_width = width / 2 * camera.focal[0] / np.maximum(depth, _NEAREST)
    to_far_edges = np.array([camera.width, camera.height]) - pixels
    to_nearest_edge = np.minimum(pixels, to_far_edges).min(axis=1)
    wholeness = np.clip(to_nearest_edge / half_width, 0, 1) ** 2
    sharpness = np.minimum(half_width / _SHARP_HALF_WIDTH, 1)
    return np.asarray(wholeness * sharpness)


def _plan(pictures: ScenePictures, points: Array) -> list[_ViewPlan]:
    """Assign each spot, at each scale, to the views that show it best."""
    views = _views(pictures, points)
    is_seen = np.array([pictures.sees(view, points) for view in views])
    crops_by_view = defaultdict(list)
    for (width, spacing), count in zip(SCALES, _VIEWS_OF_A_SPOT, strict=True):
        spots = _one_per_cell(points, spacing)
        if_seen = np.array([_crop_quality(view.camera, points[spots], width) for view in views])
        quality = np.where(is_seen[:, spots], if_seen, 0)  # views by spots
        for spot, by_view in zip(spots, quality.T, strict=True):
            for index in np.argsort(-by_view)[:count]:
                if by_view[index] > _LEAST_QUALITY:
                    crops_by_view[int(index)].append(_Crop(int(spot), width))
    return [_ViewPlan(views[index], is_seen[index], crops_by_view[index]) for index in sorted(crops_by_view)]


def _cropped_images(pictures: ScenePictures, plan: _ViewPlan, points: Array) -> list[Image.Image]:
    view = plan.view
    if view.frame is not None and pictures.photos is not None:
        image = pictures.photos.colour(view.frame)  # at its full size
    else:
        image = pictures.plain(view)
    camera = view.camera.resized(image.width)
    images = []
    for crop in plan.crops:
        (x, y), depth = camera.project(points[crop.spot])
        half = crop.width / 2 * camera.focal[0] / depth
        edges = (max(x - half, 0), max(y - half, 0), min(x + half, image.width), min(y + half, image.height))
        images.append(image.crop(edges))
    return images


def _weighted_points(plan: _ViewPlan, crop: _Crop, points: Array) -> tuple[Array, Array]:
    """Return the indices of the points that get a share of a crop's embedding, and their weights."""
    distances = np.linalg.norm(points - points[crop.spot], axis=1) / (_FALL_OFF * crop.width)
    members = np.flatnonzero(plan.is_seen & (distances < _REACH))
    return members, np.exp(-(distances[members] ** 2))


def compute_features(pictures: ScenePictures, encoder: Encoder, progress: Progress) -> None:
    """Write a scene's features into the cache. If it is cancelled, nothing is written."""
    geometry = pictures.geometry
    if geometry is None:
        raise ReviewerError(f"{pictures.scene.id} has boxes only. Features need its points or mesh.")
    rows = _one_per_cell(geometry.points, VOXEL)
    points = geometry.points[rows]
    colours = np.full((len(rows), 3), _GREY) if geometry.colours is None else geometry.colours[rows]
    plans = _plan(pictures, points)
    if not plans:
        raise ReviewerError(f"{pictures.scene.id}: no picture shows its points. Check its poses and axisAlignment.")
    progress.total += sum(len(plan.crops) for plan in plans)

    embeddings = []
    for plan in plans:
        images = _cropped_images(pictures, plan, points)
        for start in range(0, len(images), _BATCH):
            if progress.cancelled:
                return
            batch = images[start : start + _BATCH]
            embeddings.append(encoder.images(batch))
            progress.advance(len(batch))

    by_crop = [_weighted_points(plan, crop, points) for plan in plans for crop in plan.crops]
    members, weights = zip(*by_crop, strict=True)
    data = io.BytesIO()
    np.savez_compressed(
        data,
        points=points,
        colours=colours,
        embeddings=np.concatenate(embeddings).astype(np.float16),
        # These three are a sparse matrix with a column for each crop.
        weights=np.concatenate(weights).astype(np.float16),
        members=np.concatenate(members).astype(np.int32),
        starts=np.cumsum([0, *map(len, members)]),
    )
    write_file(features_file(pictures, encoder.name), data.getvalue())


def compute_for_project(
    project: Project, scene_ids: Sequence[str], encoder: str | None, progress: Progress
) -> Iterator[tuple[str, bool]]:
    """Compute features, yielding each scene's id and whether it was cached. No ids means all scenes with points."""
    from_vision_extra("torch")
    name = encoder or DEFAULT_ENCODER
    for scene_id in scene_ids or [scene.id for scene in project.scenes if scene.files.geometry]:
        scene = project.scenes.get(scene_id)
        if scene is None:
            raise ReviewerError(f"This project has no scene {scene_id!r}.")
        pictures = ScenePictures(scene, project.cache)
        was_cached = load_features(pictures, name) is not None
        if not was_cached:
            compute_features(pictures, load_encoder(name), progress)
        yield scene_id, was_cached


def load_features(pictures: ScenePictures, encoder: str) -> Features | None:
    """Load cached features, without the points that no crop shows. Return None if the file is missing or damaged."""
    from scipy import sparse

    try:
        with np.load(features_file(pictures, encoder)) as saved:
            points = saved["points"]
            embeddings = saved["embeddings"].astype(np.float32)
            columns = (saved["weights"].astype(np.float32), saved["members"], saved["starts"])
            weights = sparse.csc_array(columns, shape=(len(points), len(embeddings))).tocsr()
            totals = weights.sum(axis=1)
            seen = np.flatnonzero(totals > 0)
            shares = sparse.diags_array(1 / totals[seen]) @ weights[seen]
            return Features(points[seen], saved["colours"][seen], embeddings, shares)
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return None
