"""Builds a mesh of boxes for a scene that has no points."""

from collections.abc import Collection

import numpy as np

from reviewer.core.box import Array, Box
from reviewer.core.scenes.scene import Geometry, Scene, SceneObject

STRAIGHT_WALL = 0.6  # metres; the box of a thicker wall turns a corner, and is mostly air

# A box's faces by its corners, anticlockwise from outside, and how bright each is.
_FACES = np.array([[0, 3, 2, 1], [4, 5, 6, 7], [0, 1, 5, 4], [2, 3, 7, 6], [1, 2, 6, 5], [3, 0, 4, 7]])
_LIGHT = np.array([1.0, 0.5, 0.82, 0.66, 0.74, 0.9])
_FACE_CORNERS = 4
_FACE_TRIANGLES = np.array([[0, 1, 2], [0, 2, 3]])  # by a face's corners

_FLOOR_DEPTHS = (0.03, 0.01)  # metres below the room's lowest point: the floor's underside and its top
_WALL_HEIGHT = 0.15  # metres
_UNKNOWN_COLOUR = (150, 150, 150)
_CONTRAST = 0.9
_BRIGHTENING = 35  # of 255, so that the sides of a black thing can be told apart
_HELD_SHARE = 0.9  # of a smaller box's volume
_HOLDER_SIZE = 2  # times the smaller box's volume


def box_ends(boxes: Collection[Box]) -> tuple[Array, Array]:
    """Return the boxes' low corners and their high corners, with a row for each box."""
    low = np.array([box.low for box in boxes]).reshape(-1, 3)
    high = np.array([box.high for box in boxes]).reshape(-1, 3)
    return low, high


def holding_another(boxes: Collection[Box]) -> Array:
    """Return a mask of the boxes that contain most of a much smaller box, as a stall contains its toilet."""
    low, high = box_ends(boxes)
    volumes = (high - low).prod(axis=1)
    overlaps = np.minimum(high[:, None], high) - np.maximum(low[:, None], low)  # holders by held by axes
    shared_volumes = overlaps.clip(0).prod(axis=2)
    covers = shared_volumes > _HELD_SHARE * volumes
    is_much_larger = volumes[:, None] > _HOLDER_SIZE * volumes
    return np.asarray((covers & is_much_larger).any(axis=1))


def _block(item: SceneObject, floor: float) -> Box | None:
    """Return the box to draw for an object. Walls and floors are flattened or left out, so they hide nothing."""
    low = item.box.low
    high = item.box.high
    is_wall = item.label.endswith(("wall", "walls"))
    if item.label == "floor":
        underside, top = _FLOOR_DEPTHS
        low[2] = floor - underside
        high[2] = floor - top
    elif is_wall and min(item.box.size[:2]) < STRAIGHT_WALL:
        low[2] = floor
        high[2] = floor + _WALL_HEIGHT
    elif is_wall or item.label.endswith("ceiling"):
        return None
    return Box.between(low, high)


def _corner_colours(items: Collection[SceneObject]) -> Array:
    """Return a colour for every corner of every face of every box."""
    tints = np.array([item.rgb or _UNKNOWN_COLOUR for item in items]).reshape(-1, 3) * _CONTRAST + _BRIGHTENING
    face_colours = (tints[:, None] * _LIGHT[:, None]).reshape(-1, 3)
    return np.asarray(np.repeat(face_colours, _FACE_CORNERS, axis=0).clip(0, 255), np.uint8)


def blocks(scene: Scene) -> Geometry:
    """Return a mesh of boxes in the objects' mean colours. Each face has its own vertices, for flat shading."""
    floor = float(scene.bounds.low[2])
    items = []
    boxes = []
    for item in scene.distinct:
        if box := _block(item, floor):
            items.append(item)
            boxes.append(box)
    points = np.array([box.corners[_FACES] for box in boxes]).reshape(-1, 3)
    first_corners = np.arange(0, len(points), _FACE_CORNERS)
    triangles = (first_corners[:, None, None] + _FACE_TRIANGLES).reshape(-1, 3)
    # A box that would hide another is turned inside out, so that only its far sides are drawn.
    inside_out = np.repeat(holding_another(boxes), len(_FACES) * len(_FACE_TRIANGLES))
    triangles[inside_out] = np.flip(triangles[inside_out], axis=1)
    instances = np.repeat([item.id for item in items], _FACES.size).astype(int)
    return Geometry(points, _corner_colours(items), triangles, instances)
