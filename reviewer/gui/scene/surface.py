"""A scan as VTK's meshes, in pieces, so that what is out of view or above the cut costs nothing to draw."""

from typing import TypeAlias

import numpy as np
import pyvista

from reviewer.core.box import Array, Vector
from reviewer.core.scenes.scene import Geometry, Scene
from reviewer.pictures.colouring import own_colours
from reviewer.pictures.framing import ceiling_height
from reviewer.pictures.rebuilding import is_cloud

_EDGE_ON = -0.1  # the cosine to the camera below which a point faces away
_GRID = 4  # the floor plan is cut into this many squares each way
NO_CODE = 255  # in a picture's alpha channel, where it shows no object
MOST_PIECES = _GRID**2 + 1  # the extra piece holds everything that the ceiling cut may remove


def _squares_of(points: Array) -> Array:
    """Return the index of the grid square that each point lies in."""
    plan = points[:, :2] - points[:, :2].min(axis=0)
    across, along = (plan / (plan.max(axis=0) + 1e-3) * _GRID).astype(int).T
    return np.asarray(across * _GRID + along)


def renumbered(faces: Array, kept: Array) -> Array:
    """Renumber the faces' vertex indices to refer to the points that the mask `kept` leaves."""
    new_numbers = np.cumsum(kept) - 1
    return np.asarray(new_numbers[faces])


def codes_of(scene: Scene) -> dict[int, int]:
    """Return the code that stands for each object in a picture's alpha channel. Only the first 254 have one."""
    return dict(zip((item.id for item in scene.distinct), range(1, NO_CODE), strict=False))


def _coded(scene: Scene, colours: Array, owners: Array) -> Array:
    """Add to each point's colour the code of its object, so that one picture also tells what each pixel shows."""
    codes = codes_of(scene)
    ids, places = np.unique(owners, return_inverse=True)
    alpha = np.array([codes.get(object_id, NO_CODE) for object_id in ids.tolist()], np.uint8)[places]
    return np.column_stack([colours, alpha])


def _with_clean_borders(points: Array, colours: Array, faces: Array) -> tuple[Array, Array, Array]:
    """Give each triangle between two objects corners of its own with one code, since codes must not be blended."""
    codes = colours[faces, 3]  # of each triangle's three corners
    is_between = (codes != codes[:, :1]).any(axis=1)
    commonest = np.where(codes[:, 1] == codes[:, 2], codes[:, 1], codes[:, 0])
    corners = faces[is_between].ravel()
    copies = colours[corners]
    copies[:, 3] = commonest[is_between].repeat(3)
    faces = faces.copy()
    faces[is_between] = len(points) + np.arange(len(corners)).reshape(-1, 3)
    return np.concatenate([points, points[corners]]), np.concatenate([colours, copies]), faces


class Surface:
    """A scan's pieces. It is safe to build off the GUI thread, and cannot be cut lower than `lowest_cut`.

    A cell is a triangle or, in a point cloud, a single point.
    """

    def __init__(self, points: Array, colours: Array, faces: Array | None, *, lowest_cut: float) -> None:
        self.is_cloud = faces is None or not len(faces)
        if faces is not None and not self.is_cloud:
            points, colours, faces = _with_clean_borders(points, colours, faces)
        self._points = points
        self._colours = colours
        cells = np.arange(len(points))[:, None] if faces is None or self.is_cloud else faces
        heights = points[:, 2]
        bottoms = np.minimum.reduce([heights[corner] for corner in cells.T])
        is_high = bottoms >= lowest_cut
        self._low_pieces = self._pieces_by_square(cells[~is_high])
        self._high_cells = cells[is_high]
        self._high_bottoms = bottoms[is_high]
        self._high_pieces: list[pyvista.PolyData] = []  # what the last cut left
        self._high_count = 0

    def _pieces_by_square(self, cells: Array) -> list[pyvista.PolyData]:
        if not len(cells):
            return []
        squares = _squares_of(self._points)[cells[:, 0]]
        occupied = np.flatnonzero(np.bincount(squares))
        return [self._piece(cells[squares == square]) for square in occupied]

    def _piece(self, cells: Array) -> pyvista.PolyData:
        used = np.zeros(len(self._points), bool)
        used[cells] = True
        points = np.ascontiguousarray(self._points[used], np.float32)
        if self.is_cloud:
            piece = pyvista.PolyData(points)
        else:
            piece = pyvista.PolyData.from_regular_faces(points, renumbered(cells, used))
        piece.point_data["rgb"] = np.ascontiguousarray(self._colours[used])
        return piece

    def pieces(self, ceiling: float, seen_from: Vector) -> list[pyvista.PolyData]:
        """Return the meshes under `ceiling`. Whole cells are dropped: clipping slows software OpenGL by a third."""
        kept = self._high_bottoms < ceiling
        count = int(kept.sum())
        if count != self._high_count:
            self._high_count = count
            self._high_pieces = [self._piece(self._high_cells[kept])] if count else []
        return self._low_pieces + self._high_pieces


class OrientedCloud:
    """Points with normals. Those that face away are left out, so that a near wall does not hide the room."""

    is_cloud = True

    def __init__(self, points: Array, colours: Array, normals: Array) -> None:
        self._points = points.astype(np.float32)
        self._colours = colours
        self._normals = normals

    def pieces(self, ceiling: float, seen_from: Vector) -> list[pyvista.PolyData]:
        to_camera = np.array(seen_from, np.float32) - self._points
        cosines = np.einsum("nk,nk->n", to_camera, self._normals) / (np.linalg.norm(to_camera, axis=1) + 1e-9)
        shown = (cosines > _EDGE_ON) & (self._points[:, 2] < ceiling)
        if not shown.any():
            return []
        piece = pyvista.PolyData(self._points[shown])
        piece.point_data["rgb"] = self._colours[shown]
        return [piece]


Drawable: TypeAlias = Surface | OrientedCloud


def drawable(scene: Scene, geometry: Geometry, normals: Array | None) -> Drawable:
    """Prepare geometry whose `instances` name the object of every point."""
    assert geometry.instances is not None
    colours = _coded(scene, own_colours(geometry), geometry.instances)
    if normals is not None and is_cloud(geometry):
        return OrientedCloud(geometry.points, colours, normals)
    return Surface(geometry.points, colours, geometry.faces, lowest_cut=ceiling_height(scene))
