"""Prepares a scene's geometry for the screen, and finds the object under the pointer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reviewer.core.box import Array, Box, entry_distances
from reviewer.core.scenes.scene import STRUCTURE, UNLABELLED, Geometry, Scene, SceneObject
from reviewer.core.scenes.view import Camera
from reviewer.pictures.blocks import blocks, box_ends, holding_another
from reviewer.pictures.colouring import instance_colours, own_colours
from reviewer.pictures.membership import points_of
from reviewer.pictures.normals import shaded

MAX_SHOWN = 400_000  # points; a larger scan is thinned, for display only
_CELL_PACKING = (1 << 42, 1 << 21, 1)  # makes one integer of a cell's three indices
_CELL_GROWTH = 1.05  # beyond what seems needed, so that thinning takes few rounds
_BOX_MARGIN = 0.01  # metres outside a box, in which a point still counts as its own

_MAX_AIMED_AT = 200_000  # triangles
_AIM_METRES = 0.035  # how far from the pointer's ray a point may lie
_AIM_PIXELS = 3  # or how far from the pointer, if that is more
_NEAREST = 0.1  # metres; a point closer to the camera counts as this far
_SURFACE_DEPTH = 0.12  # metres behind the foremost point, in which others count as the same surface

_SNAP_MARGIN = 0.03  # metres outside a box, in which points are taken in
_FEWEST_SNAPPED = 4  # points
_FLOOR_QUANTILE = 0.02  # of the points' heights
_FLOOR_SAMPLING = 20  # one point in this many is enough to find the floor
_FLOOR_THICKNESS = 0.06  # metres


def _first_cell_size(box: Box, most: int) -> float:
    """Guess the voxel size that leaves `most` points, if the room has twice its box's surface area."""
    width, depth, height = box.size
    area = 4 * (width * depth + height * (width + depth))
    return float((area / most) ** 0.5 + 1e-4)


def thinned(geometry: Geometry, most: int = MAX_SHOWN) -> Geometry:
    """Downsample to at most `most` points, one for each voxel. Triangles that collapse are dropped."""
    if len(geometry.points) <= most:
        return geometry
    box = Box.around(geometry.points)
    cell_size = _first_cell_size(box, most)
    while True:
        cells = ((geometry.points - box.low) / cell_size).astype(np.int64)
        _, kept, new_indices = np.unique(cells @ _CELL_PACKING, return_index=True, return_inverse=True)
        if len(kept) <= most:
            break
        cell_size *= _CELL_GROWTH * (len(kept) / most) ** 0.5
    faces = None
    if geometry.faces is not None:
        faces = new_indices[geometry.faces]
        has_three_corners = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
        faces = faces[has_three_corners]
    return Geometry(
        points=geometry.points[kept],
        colours=None if geometry.colours is None else geometry.colours[kept],
        faces=faces,
        instances=None if geometry.instances is None else geometry.instances[kept],
    )


@dataclass(frozen=True, eq=False)
class Display:
    """A scene as the window shows it: its scan, thinned if it is large, or else its boxes."""

    scene: Scene
    geometry: Geometry  # as shown
    full: Geometry | None  # None for a scene with boxes only
    normals: Array | None = None  # of a cloud or of its rebuilt surface, which are shaded

    @classmethod
    def of(cls, scene: Scene, geometry: Geometry | None) -> "Display":
        return cls(scene, thinned(geometry) if geometry else blocks(scene), geometry)

    @cached_property
    def owners(self) -> Array:
        """The object id of each shown point: from the instance masks, or else going by the boxes."""
        if self.geometry.instances is not None:
            return self.geometry.instances
        owners = np.full(len(self.geometry.points), UNLABELLED)
        # Later ones overwrite earlier ones, so walls and floors go first, and then the largest.
        for item in sorted(self.scene.distinct, key=lambda item: (item.label not in STRUCTURE, -item.box.volume)):
            if item.label in STRUCTURE:
                owners[item.box.contains(self.geometry.points, _BOX_MARGIN)] = item.id
            else:
                owners[points_of(self.scene, self.geometry, item.id, item.box)] = item.id
        return owners

    def colours(self, *, by_instance: bool) -> Array:
        colours = own_colours(self.geometry)
        if by_instance:
            colours = instance_colours(self.owners, colours)
        return colours if self.normals is None else shaded(colours, self.normals)

    def within(self, boxes: list[Box], ids: list[int]) -> Array:
        """Return a mask of the shown points of objects `ids`. Without instance masks for them, `boxes` count too."""
        belongs = np.isin(self.owners, ids)
        if self.geometry.instances is not None and belongs.any():
            return belongs
        for box in boxes:
            belongs |= box.contains(self.geometry.points, _BOX_MARGIN)
        return belongs

    @cached_property
    def _aimable_points(self) -> tuple[Array, Array | None]:
        """The indices of the shown points that can be picked, and their normals if those are known."""
        faces = self.geometry.faces
        points = self.geometry.points
        if faces is None or not len(faces):
            return np.arange(len(points)), self.normals
        step = max(1, len(faces) // _MAX_AIMED_AT)
        first, second, third = faces[::step].T
        return first, np.cross(points[second] - points[first], points[third] - points[first])

    @cached_property
    def _aimable_boxes(self) -> dict[int, Box]:
        return {item.id: item.box for item in self.scene.distinct if item.label not in STRUCTURE}

    @cached_property
    def _innermost_boxes(self) -> dict[int, Box]:
        boxes = self._aimable_boxes
        holds_another = dict(zip(boxes, holding_another(boxes.values()), strict=True))
        return {object_id: box for object_id, box in boxes.items() if not holds_another[object_id]}

    def _owner_seen_at(self, camera: Camera, pixel: tuple[float, float], ceiling: float) -> int:
        """Return the id of the object whose scanned surface is nearest at a pixel, or UNLABELLED."""
        rows, normals = self._aimable_points
        points = self.geometry.points[rows]
        pixels, depth = camera.project(points)
        misses = np.hypot(*(pixels - pixel).T)
        tolerances = np.maximum(_AIM_PIXELS, _AIM_METRES * camera.focal[0] / np.maximum(depth, _NEAREST))
        hits = np.flatnonzero((misses < tolerances) & (depth > 0) & (points[:, 2] < ceiling))
        if normals is not None:  # the window does not draw a surface from behind
            faces_camera = ((points[hits] - camera.position) * normals[hits]).sum(axis=1) < 0
            hits = hits[faces_camera]
        if not len(hits):
            return UNLABELLED
        foremost = hits[depth[hits] < depth[hits].min() + _SURFACE_DEPTH]
        closest_to_pointer = foremost[misses[foremost].argmin()]
        return int(self.owners[rows[closest_to_pointer]])

    def object_at(self, camera: Camera, pixel: tuple[float, float], ceiling: float) -> int | None:
        """Return the object seen at a pixel or, as through a hole in the scan, the first box that the ray hits."""
        if self.full is not None:
            owner = self._owner_seen_at(camera, pixel, ceiling)
            if owner in self.scene.by_id:
                return owner
        innermost = first_box_hit(camera, pixel, self._innermost_boxes)
        return first_box_hit(camera, pixel, self._aimable_boxes) if innermost is None else innermost

    def snapped(self, item: SceneObject, box: Box) -> Box | None:
        """Return the tight box around the object's points that lie in or just outside `box`."""
        if self.full is None:
            return None
        points = self.full.points
        chosen = box.contains(points, _SNAP_MARGIN)
        masked = None if self.full.instances is None else chosen & self.full.members(item)
        if masked is not None and masked.any():
            chosen = masked
        elif standing := _standing_on_the_floor(box, points, chosen):
            return standing
        return Box.around(points[chosen]) if chosen.sum() >= _FEWEST_SNAPPED else None


def _standing_on_the_floor(box: Box, points: Array, chosen: Array) -> Box | None:
    """Tighten a box that reaches the floor, ignoring the floor's points, which would stop it shrinking."""
    floor = float(np.quantile(points[::_FLOOR_SAMPLING, 2], _FLOOR_QUANTILE))
    above_floor = floor + _FLOOR_THICKNESS
    raised = points[chosen & (points[:, 2] > above_floor)]
    if box.low[2] >= above_floor or not len(raised):
        return None
    x, y, _ = raised.min(axis=0)
    return Box.between(np.array([x, y, floor]), raised.max(axis=0))


def first_box_hit(camera: Camera, pixel: tuple[float, float], boxes: dict[int, Box]) -> int | None:
    """Return the key of the nearest box at a pixel, ignoring any box that the camera is inside."""
    if not boxes:
        return None
    low, high = box_ends(boxes.values())
    distances = entry_distances(np.array(camera.position), camera.rays(np.array(pixel)), low, high)
    distances[distances == 0] = np.inf
    nearest = int(distances.argmin())
    return list(boxes)[nearest] if np.isfinite(distances[nearest]) else None
