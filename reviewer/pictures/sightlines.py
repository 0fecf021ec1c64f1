"""How well each object shows from each direction, worked out once for a scene so that placing a camera is quick."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reviewer.core.box import Array, Box
from reviewer.core.scenes.scene import Geometry, Scene

_HEADINGS = 16
_ELEVATIONS = (20, 34, 48, 62)  # degrees

_MOST_FACES = 40_000  # that spots are drawn from
_HIDING_SPOTS = 10_000
_TESTED_SPOTS = 3_000
_ROOM_SPOTS = 400
_CELL = 0.2  # metres across a pixel of the depth buffer
_MOST_CELLS = 300  # along each of its sides
_IN_FRONT = 0.35  # metres by which a spot must be nearer than another, to hide it
_SAME_CENTRE = 0.3  # metres between a box and the object that it is taken for


def directions(elevations: tuple[float, ...], headings: int) -> Array:
    """Return unit vectors all round, at each of the `elevations` in degrees."""
    around, up = np.meshgrid(np.arange(headings) * 2 * np.pi / headings, np.radians(elevations))
    return np.stack([np.cos(around) * np.cos(up), np.sin(around) * np.cos(up), np.sin(up)], axis=-1).reshape(-1, 3)


def picture_axes(backs: Array) -> Array:
    """Return the right and the up vectors of level cameras that stand in the directions `backs`."""
    rights = np.stack([-backs[:, 1], backs[:, 0], np.zeros(len(backs))], axis=1)
    rights /= np.linalg.norm(rights, axis=1, keepdims=True)
    return np.stack([rights, np.cross(backs, rights)])


DIRECTIONS = directions(_ELEVATIONS, _HEADINGS)  # from an object to a camera


class _Patches(NamedTuple):
    """Pieces of a surface: its triangles, or a cloud's points as triangles with three equal corners."""

    corners: Array
    normals: Array
    areas: Array
    owners: Array


class _Spots(NamedTuple):
    """Points on a surface."""

    points: Array
    normals: Array
    owners: Array


def _patches(geometry: Geometry, normals: Array | None) -> _Patches:
    assert geometry.instances is not None
    if geometry.faces is None or not len(geometry.faces):
        upwards = np.broadcast_to([0, 0, 1], geometry.points.shape)
        corners = np.broadcast_to(geometry.points[:, None], (len(geometry.points), 3, 3))
        return _Patches(corners, upwards if normals is None else normals, np.ones(len(corners)), geometry.instances)
    faces = geometry.faces[:: len(geometry.faces) // _MOST_FACES + 1]
    corners = geometry.points[faces]
    across = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.linalg.norm(across, axis=1) + 1e-9
    return _Patches(corners, across / areas[:, None], areas, geometry.instances[faces[:, 0]])


def _spots(patches: _Patches, weights: Array, count: int) -> _Spots:
    random = np.random.default_rng(0)
    drawn = random.choice(len(weights), count, p=weights.astype(float) / weights.sum(dtype=float))
    points = np.einsum("nc,nck->nk", random.dirichlet((1, 1, 1), count), patches.corners[drawn])
    return _Spots(points.astype(np.float32), patches.normals[drawn].astype(np.float32), patches.owners[drawn])


def _unhidden(tested: _Spots, hiding: _Spots, axes: Array) -> Array:
    """Return a mask of the tested spots that show from afar. `axes` holds the right, up and back vectors."""
    facing = hiding.points[hiding.normals @ axes[2] > 0]  # the window draws no surface from behind
    across, up, nearness = axes @ np.concatenate([tested.points, facing]).T
    cell = max(_CELL, np.ptp(across) / _MOST_CELLS, np.ptp(up) / _MOST_CELLS)
    columns = ((across - across.min()) / cell).astype(int)
    cells = ((up - up.min()) / cell).astype(int) * (columns.max() + 1) + columns
    count = len(tested.points)
    foremost = np.full(cells.max() + 1, -np.inf, np.float32)
    np.maximum.at(foremost, cells[count:], nearness[count:])
    return np.asarray(nearness[:count] > foremost[cells[:count]] - _IN_FRONT)


@dataclass(frozen=True, eq=False)
class Sightlines:
    """For each object and each of DIRECTIONS, the area that shows of it, as a share of that from the best one."""

    scene: Scene
    centres: Array
    shares: Array  # objects by directions
    room_spots: Array  # spread evenly over all that is drawn

    def shown(self, box: Box, places: Array) -> Array:
        """Return the share that shows from each place, for the object of a box. A box of no object shows whole."""
        distances = np.linalg.norm(self.centres - box.center, axis=1)
        if not len(distances) or distances.min() > _SAME_CENTRE:
            return np.ones(len(places))
        return np.asarray(self.shares[distances.argmin(), ((places - box.center) @ DIRECTIONS.T).argmax(axis=1)])


def sightlines_of(scene: Scene, geometry: Geometry, normals: Array | None, ceiling: float) -> Sightlines:
    """Work them out for geometry whose `instances` name the object of every point. Nothing above `ceiling` hides."""
    patches = _patches(geometry, normals)
    if not len(patches.areas):
        return Sightlines(scene, np.zeros((0, 3)), np.zeros((0, len(DIRECTIONS))), np.zeros((0, 3)))
    ids, rows = np.unique(patches.owners, return_inverse=True)
    patches = patches._replace(owners=rows)
    tested = _spots(patches, patches.areas / np.bincount(rows, patches.areas)[rows], _TESTED_SPOTS)
    spots = _spots(patches, patches.areas, _HIDING_SPOTS)
    hiding = _Spots(*(part[spots.points[:, 2] < ceiling] for part in spots))
    areas = np.zeros((len(ids), len(DIRECTIONS)))
    for index, axes in enumerate(np.stack([*picture_axes(DIRECTIONS), DIRECTIONS], axis=1).astype(np.float32)):
        facing = (tested.normals @ axes[2]).clip(0, None)
        areas[:, index] = np.bincount(tested.owners, facing * _unhidden(tested, hiding, axes), len(ids))
    known = [row for row, object_id in enumerate(ids.tolist()) if object_id in scene.by_id and areas[row].any()]
    centres = np.array([scene.by_id[object_id].box.center for object_id in ids[known].tolist()]).reshape(-1, 3)
    return Sightlines(scene, centres, areas[known] / areas[known].max(axis=1)[:, None], hiding.points[:_ROOM_SPOTS])
