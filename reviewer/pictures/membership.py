"""Which points of a scan belong to an object."""

import numpy as np

from reviewer.core.box import Array, Box
from reviewer.core.scenes.scene import STRUCTURE, Geometry, Scene, SceneObject

# All in metres.
_MARGIN = 0.01  # outside a box, in which a point still counts as inside
_AROUND = 0.15  # how far beside a box a surface is looked for
_THIN = 0.15  # a rug or a picture lies in the surface, and so keeps it
_ROUGHNESS = 0.03  # of a scanned surface, to either side

_LEAST_POINTS = 20
_LEAST_SHARE = 0.45  # of the points beside a box, that make a surface
_LEAST_SHARE_UNDERFOOT = 0.2  # enough for one that the box stands on
_OUTER = 0.45  # of a box's length: the part at either end in which such a surface may lie
_FOOT = 0.2  # of a box's height
_MOST_SHAVED = 0.06  # of a box's length, above such a surface
_CORNER = 0.2  # of a box's volume; where a neighbour's box takes up less, it is taken to be the neighbour's part
_UP = 2


def _surface_through(box: Box, points: Array, axis: int) -> float | None:
    """Return where on an axis a flat surface, such as a floor, table or wall, runs through and past the box."""
    reach = np.full(3, _AROUND)
    reach[axis] = 0
    near = points[((points >= box.low - reach) & (points <= box.high + reach)).all(axis=1)]
    beside = np.sort(near[~box.contains(near), axis])
    if box.size[axis] < _THIN or len(beside) < _LEAST_POINTS:
        return None
    within = np.searchsorted(beside, beside + 2 * _ROUGHNESS) - np.arange(len(beside))
    first = int(within.argmax())
    surface = float(np.median(beside[first : first + within[first]]))
    is_underfoot = axis == _UP and surface < box.low[_UP] + _FOOT * box.size[_UP]
    least_share = _LEAST_SHARE_UNDERFOOT if is_underfoot else _LEAST_SHARE
    return surface if within[first] >= least_share * len(beside) else None


def _clear_of_surfaces(box: Box, points: Array) -> Array:
    """Return a mask of the points that are not part of what the object stands on or against."""
    is_clear = np.ones(len(points), bool)
    for axis in range(3):
        surface = _surface_through(box, points, axis)
        if surface is None:
            continue
        along = (surface - box.low[axis]) / box.size[axis]
        clearance = min(_ROUGHNESS, _MOST_SHAVED * box.size[axis])
        if along < _OUTER:
            is_clear &= points[:, axis] > surface + clearance
        elif along > 1 - _OUTER and axis != _UP:
            is_clear &= points[:, axis] < surface - clearance
    return is_clear


def _takes_precedence(other: SceneObject, box: Box) -> bool:
    """Return whether the points that are in both boxes more likely belong to `other`."""
    if other.label in STRUCTURE or other.box.gap(box) > 0:
        return False
    shared = np.prod(np.minimum(other.box.high, box.high) - np.maximum(other.box.low, box.low))
    return other.box.volume < box.volume or bool(shared < _CORNER * box.volume)


def points_of(scene: Scene, geometry: Geometry, object_id: int, box: Box) -> Array:
    """Return a mask of an object's points: its instance mask, or else its box less surfaces and other objects."""
    item = scene.by_id.get(object_id)
    is_true_object = item is not None and item.box == box
    if is_true_object and geometry.instances is not None:
        mask = np.asarray(geometry.instances == scene.original(object_id))
        if mask.any():  # smaller objects may have taken all its points
            return mask
    is_near = box.contains(geometry.points, _AROUND)
    nearby = geometry.points[is_near]
    inside = box.contains(nearby, _MARGIN) & _clear_of_surfaces(box, nearby)
    for other in scene.distinct if is_true_object else ():
        if _takes_precedence(other, box):
            inside &= ~other.box.contains(nearby)
    is_near[is_near] = inside
    return is_near
