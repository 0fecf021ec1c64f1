"""A surface rebuilt from a point cloud, for the window. Engines and models always get the points themselves."""

import importlib.util
import io
import re
import zipfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reviewer.core.box import Array
from reviewer.core.scenes.scene import Geometry, Scene
from reviewer.core.words import digest
from reviewer.pictures.colouring import own_colours
from reviewer.pictures.display import thinned
from reviewer.pictures.normals import cloud_normals
from reviewer.pictures.render import Renderer, point_spacing
from reviewer.pictures.scene_pictures import ScenePictures, write_to_cache

_HOLES = 84  # a grey, of 255; a cloud has many, and light ones would outshine the object
_EDITION = 2  # raise it when surfaces or normals come out differently
_MOST_POINTS = 120_000  # that a surface is rebuilt from
_FEWEST_POINTS = 1000
_CELL = 0.9  # of the points' spacing, for the finest detail
_DEPTHS = (6, 9)  # of the octree
_REACH = 1.7  # times the spacing; the surface is cut where no point is so near, so that no hole is papered over
_AROUND = 4  # neighbours, to the last of which a point's spacing is measured
_SPARSEST = 3  # times the usual spacing; a scan has few points on flat floors and walls
_BLENDED = 3  # points that give a vertex its colour


class Rebuilt(NamedTuple):
    """A mesh with the colours and masks of the points that it was made from."""

    mesh: Geometry
    normals: Array  # of its vertices


def is_cloud(geometry: Geometry | None) -> bool:
    return geometry is not None and (geometry.faces is None or not len(geometry.faces))


def _file(pictures: ScenePictures, what: str) -> Path:
    files = pictures.scene.files
    return (
        pictures.cache
        / "surfaces"
        / f"{digest(_EDITION, pictures.scene.id, files.checksum, files.placement)}.{what}.npz"
    )


def _save_arrays(file: Path, arrays: dict[str, Array]) -> None:
    data = io.BytesIO()
    np.savez(data, allow_pickle=False, **arrays)
    write_to_cache(file, data.getvalue())


def _load_arrays(file: Path) -> dict[str, Array]:
    """Load cached arrays. Return an empty dict if the file is missing or damaged."""
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), np.load(file, allow_pickle=False) as arrays:
        return dict(arrays)
    return {}


def normals_of(pictures: ScenePictures, cloud: Geometry) -> Array:
    """Return the cached normals of a scene's cloud, thinned or not. A dense one gets them from a sparser copy."""
    from scipy.spatial import KDTree

    file = _file(pictures, f"normals{len(cloud.points)}")
    normals = _load_arrays(file).get("normals")
    if normals is None:
        sparse = thinned(cloud, _MOST_POINTS)
        normals = cloud_normals(sparse.points).astype(np.float32)
        if sparse is not cloud:
            normals = normals[KDTree(sparse.points).query(cloud.points, workers=-1)[1]]
        _save_arrays(file, {"normals": normals})
    return normals


def _surface_of(cloud: Geometry, normals: Array) -> dict[str, Array]:
    """Build a coloured mesh from a cloud by Poisson surface reconstruction."""
    import open3d
    from scipy.spatial import KDTree

    spacing = point_spacing(cloud.points, neighbour=_AROUND)
    depth = np.log2(np.ptp(cloud.points, axis=0).max() / (_CELL * spacing))
    oriented = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(cloud.points.astype(float)))
    oriented.normals = open3d.utility.Vector3dVector(normals.astype(float))
    mesh, _ = open3d.geometry.TriangleMesh.create_from_point_cloud_poisson(
        oriented, depth=int(np.clip(np.ceil(depth), *_DEPTHS)), scale=1.05, n_threads=1
    )
    tree = KDTree(cloud.points)
    own_spacing = np.asarray(tree.query(cloud.points, _AROUND + 1)[0])[:, -1].clip(spacing, _SPARSEST * spacing)
    gaps, closest = tree.query(np.asarray(mesh.vertices))
    mesh.remove_vertices_by_mask(gaps > _REACH * own_spacing[closest])
    mesh.remove_unreferenced_vertices()
    mesh.compute_vertex_normals()

    vertices = np.asarray(mesh.vertices)
    distances, nearest = map(np.asarray, tree.query(vertices, _BLENDED))
    weights = 1 / (distances + 0.1 * spacing) ** 2
    colours = np.einsum("nk,nkc->nc", weights / weights.sum(axis=1, keepdims=True), own_colours(cloud)[nearest])
    arrays = {
        "points": vertices.astype(np.float32),
        "colours": colours.round().astype(np.uint8),
        "faces": np.asarray(mesh.triangles),
        "normals": np.asarray(mesh.vertex_normals, np.float32),
    }
    if cloud.instances is not None:
        arrays["instances"] = cloud.instances[nearest[:, 0]]
    return arrays


def can_be_rebuilt(geometry: Geometry | None) -> bool:
    is_dense_enough = geometry is not None and is_cloud(geometry) and len(geometry.points) >= _FEWEST_POINTS
    return is_dense_enough and importlib.util.find_spec("open3d") is not None


def rebuild(scene: Scene, cache: Path) -> None:
    """Rebuild and cache a scene's surface. This takes seconds and holds the GIL, so run it in its own process."""
    pictures = ScenePictures(scene, cache)
    assert pictures.geometry is not None
    cloud = thinned(pictures.geometry, _MOST_POINTS)
    failure = _file(pictures, "failure").with_suffix(".txt")
    failure.unlink(missing_ok=True)
    try:
        _save_arrays(_file(pictures, "mesh"), _surface_of(cloud, normals_of(pictures, cloud)))
    except (ImportError, OSError) as error:
        write_to_cache(failure, str(error).encode())


def missing_library(pictures: ScenePictures) -> str | None:
    """Return the system library for want of which `rebuild` last failed, if that was the cause."""
    with suppress(OSError):
        said = _file(pictures, "failure").with_suffix(".txt").read_text(encoding="utf-8")
        if found := re.search(r"lib[\w.+-]+\.so[\d.]*(?=: cannot open)", said):
            return found[0]
    return None


def rebuilt_surface(pictures: ScenePictures) -> Rebuilt | None:
    """Return the cached surface, or None until `rebuild` has made it."""
    arrays = _load_arrays(_file(pictures, "mesh"))
    if not len(arrays.get("faces", ())):
        return None
    mesh = Geometry(arrays["points"], arrays["colours"], arrays["faces"], arrays.get("instances"))
    return Rebuilt(mesh, arrays["normals"])


class RebuiltPictures(ScenePictures):
    """Pictures of the rebuilt surface. They have names of their own, so that none is ever sent to a model."""

    def __init__(self, scene: Scene, cache: Path, mesh: Geometry) -> None:
        super().__init__(scene, cache)
        self._mesh = mesh

    @cached_property
    def name(self) -> str:
        return digest(super().name, "rebuilt", _EDITION)

    @cached_property
    def geometry(self) -> Geometry:
        return self._mesh

    @cached_property
    def renderer(self) -> Renderer:
        return Renderer(self._mesh, _HOLES)
