"""Placing a camera quickly enough to do it for every sample in the window."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from reviewer.core.box import Array, Box, vector
from reviewer.core.scenes.scene import Scene
from reviewer.core.scenes.view import Camera, Gaze
from reviewer.pictures.orbit import Orbit
from reviewer.pictures.sightlines import DIRECTIONS, Sightlines, directions, picture_axes

CEILING = 2.0  # metres above the floor, where a view from above cuts the room
_HEADROOM = 0.02  # metres above a box that the cut must leave whole

_TOP_DEGREES = 30  # narrow, so that the view from above is nearly a floor plan
_TOP_MARGIN = 1.06  # times the room's width
_TOP_LEAST_WIDTH = 1.0  # metres
_TOP_FITTED_HEIGHT = 0.5  # metres above the room's centre, up to which everything is in the picture

_WITHIN_THE_GAZE = 12  # degrees
_SUBJECTS_TESTED = 12  # for how well they show

# How large the subjects are drawn.
_FILLED_WIDTH = 0.86  # of the picture
_FILLED_HEIGHTS = (0.78, 0.92)  # for subjects of these radii: those that span a room have no surroundings to show
_RADII = (1.5, 4)  # metres
_LEAST_DISTANCE = 2.5  # metres, so that a small thing is seen with its surroundings
_PICTURE_HEIGHT = 480  # pixels

# What each fault of a place costs. A negative weight is a merit.
_FIRST_HIDDEN = 0.5  # times the logarithm of the share that shows
_ANY_HIDDEN = 1.5
_FAR = 2  # times the logarithm of the distance
_EMPTY = 2  # times the share of the picture that shows nothing
_OUTSIDE = 1.5  # for each metre
_OFF_SLOPE = 1.5
_BEST_SLOPE = 0.55  # the sine of the elevation
_SLOPE_OVER_BLOCKS = 0.85  # a room of bare boxes is read best from above
_STANDING_BACK = 1.5  # metres from the subjects, where the line of sight should still be in the room
_GLIMPSE = 0.05  # added to each share, so that one hidden subject does not outweigh all others
_GRID = 6  # squares along each side of the picture, which count as empty or not

# When a camera can stay as it is.
_NEARLY_THE_GAZE = 0.8  # the cosine between them
_EDGE = 0.05  # of the picture, in which a box's centre counts as out of it
_SMALLEST = 24  # pixels across a box

# The first view of a whole room.
_ROOM_HEADING = -90  # degrees
_ROOM_PITCH = 64
_ROOM_HEIGHT = 1.5  # metres above the floor, up to which it is framed
_ROOM_NEARER = 0.92  # it needs less margin than a subject


def ceiling_height(scene: Scene, keep: Sequence[Box] = ()) -> float:
    """Return the height of a cut that removes the ceiling and leaves the `keep` boxes whole."""
    return float(max([scene.bounds.low[2] + CEILING, *(box.high[2] + _HEADROOM for box in keep)]))


def _half_tangent(degrees: float) -> float:
    """Return half the width that a field of view spans at a distance of one."""
    return float(np.tan(np.radians(degrees / 2)))


def top_camera(box: Box, width: int = 640, height: int = 640) -> Camera:
    """Return a camera that looks straight down on a box, with +x to the right and +y up the picture."""
    half_width = max(box.size[0], box.size[1] * width / height, _TOP_LEAST_WIDTH) / 2 * _TOP_MARGIN
    rise = half_width / _half_tangent(_TOP_DEGREES) + min(box.size[2] / 2, _TOP_FITTED_HEIGHT)
    position = np.add(box.center, (0, 0, rise))
    return Camera.looking(position, np.array(box.center), _TOP_DEGREES, width=width, height=height)


def ring(box: Box, reach: float, elevations: tuple[float, ...], headings: int) -> Array:
    """Return positions all round a box, `reach` from its centre, at each of the `elevations` in degrees."""
    return np.asarray(box.center + reach * directions(elevations, headings))


def _metres_outside(scene: Scene, places: Array) -> Array:
    """Return how far each position is outside the room's floor plan."""
    on_plan = places[:, :2]
    nearest_inside = on_plan.clip(scene.bounds.low[:2], scene.bounds.high[:2])
    return np.asarray(np.linalg.norm(on_plan - nearest_inside, axis=1))


def _fit(corners: Array, backs: Array, aspect: float, degrees: float) -> tuple[Array, Array]:
    """Return, for each direction to the camera, the focus and least distance that frame all corners with a margin.

    Near corners are drawn larger than far ones, so a focus off their middle may let the camera come closer.
    """
    half = _half_tangent(degrees)
    filled_height = np.interp(np.linalg.norm(corners, axis=1).max(), _RADII, _FILLED_HEIGHTS)
    nearness = backs @ corners.T  # directions by corners
    axes = picture_axes(backs)
    slopes = np.array([[_FILLED_WIDTH * half], [filled_height * half / aspect]])
    offsets = axes @ corners.T / slopes[..., None]
    # Axes by directions: the distance that each edge of the picture asks for, with the focus in the middle.
    for_one_edge = (nearness + offsets).max(axis=-1)
    for_the_other = (nearness - offsets).max(axis=-1)
    distances = ((for_one_edge + for_the_other) / 2).max(axis=0).clip(_LEAST_DISTANCE, None)
    shifts = slopes * np.clip(0, for_one_edge - distances, distances - for_the_other)
    return (axes * shifts[..., None]).sum(axis=0), distances


def _cost_of_hiding(sightlines: Sightlines, subjects: Sequence[Box], places: Array) -> Array:
    """Rate how much of the subjects each place misses, because something is in the way or it is not in front."""
    shown = np.array([sightlines.shown(box, places) for box in subjects[:_SUBJECTS_TESTED]])
    losses = -np.log(shown + _GLIMPSE)
    return np.asarray(_FIRST_HIDDEN * losses[0] + _ANY_HIDDEN * losses.mean(axis=0))


def _empty_shares(spots: Array, places: Array, backs: Array, half_sides: Array) -> Array:
    """Return how much of each place's picture the room leaves empty. `half_sides` are the tangents of its edges."""
    axes = np.concatenate([picture_axes(backs) / half_sides[:, None, None], -backs[None]]).astype(np.float32)
    right, up, depth = axes @ spots.T - (axes * places.astype(np.float32)).sum(axis=-1, keepdims=True)
    scale = _GRID / 2 / depth.clip(1e-3, None)  # these are places by spots
    columns, rows = ((side * scale + _GRID / 2 + 1).clip(0, _GRID + 1).astype(np.int32) for side in (right, up))
    is_filled = np.zeros((len(places), _GRID + 2, _GRID + 2), bool)  # with a border for what is out of the picture
    is_filled[np.arange(len(places))[:, None], rows, columns] = True
    return np.asarray(1 - is_filled[:, 1:-1, 1:-1].mean(axis=(1, 2)))


def _along(gaze: Gaze, backs: Array) -> Array:
    """Return a mask of the directions, from subjects to camera, in which the camera looks along the gaze."""
    level = backs[:, :2] / np.linalg.norm(backs[:, :2], axis=1, keepdims=True)
    return np.asarray(-level @ gaze / np.linalg.norm(gaze) > np.cos(np.radians(_WITHIN_THE_GAZE)))


def first_camera(
    sightlines: Sightlines, subjects: Sequence[Box], aspect: float, degrees: float = 60, *, gaze: Gaze | None = None
) -> Camera:
    """Return a camera that shows all the subjects, as large and as much from their front as it can.

    The first subject matters most. The window shows walls only from their inner side, so the camera may
    back out through one to fit everything in, as long as it looks in over the room. With a gaze, it looks that way.
    """
    middle = np.array(Box.enclosing(subjects).center)
    backs = DIRECTIONS[_along(gaze, DIRECTIONS)] if gaze else DIRECTIONS
    corners = np.concatenate([box.corners for box in subjects]) - middle
    shifts, distances = _fit(corners, backs, aspect, degrees)
    foci = middle + shifts
    places = foci + backs * distances[:, None]
    slope = _BEST_SLOPE if sightlines.scene.files.geometry else _SLOPE_OVER_BLOCKS
    half_sides = _half_tangent(degrees) / np.array([1, aspect])
    cost = (
        _cost_of_hiding(sightlines, subjects, places)
        + _FAR * np.log(distances)  # so that a row of things lies across the picture, where it is drawn larger
        + _EMPTY * _empty_shares(sightlines.room_spots, places, backs, half_sides)
        + _OUTSIDE * _metres_outside(sightlines.scene, middle + backs * _STANDING_BACK)
        + _OFF_SLOPE * np.abs(backs[:, 2] - slope)
    )
    best = cost.argmin()
    picture_width = round(_PICTURE_HEIGHT * aspect)
    return Camera.looking(places[best], foci[best], degrees, width=picture_width, height=_PICTURE_HEIGHT)


def _orbit_of_room(room: Box, aspect: float) -> Orbit:
    """Return an orbit that shows the whole room, with its longer side along the picture's longer side."""
    is_deep = (room.size[1] > room.size[0]) == (aspect > 1)
    heading = _ROOM_HEADING + (90 if is_deep else 0)
    orbit = Orbit(room.center, distance=1, heading=heading, pitch=_ROOM_PITCH)
    back = -np.array([orbit.camera(1, 1).forward])
    horizontal_degrees = np.degrees(2 * np.arctan(_half_tangent(orbit.degrees) * aspect))
    (focus,), (distance,) = _fit(room.corners - room.center, back, aspect, horizontal_degrees)
    return replace(orbit, focus=vector(room.center + focus), distance=_ROOM_NEARER * float(distance))


def shows(camera: Camera, boxes: Sequence[Box], gaze: Gaze | None) -> bool:
    """Return whether a camera has every box in frame and large enough, and looks roughly along the gaze."""
    if gaze and np.dot(camera.forward[:2], gaze) < _NEARLY_THE_GAZE * np.linalg.norm(camera.forward[:2]):
        return False
    pixels, depth = camera.project(np.array([box.center for box in boxes]).reshape(-1, 3))
    sizes = np.array([2 * box.radius for box in boxes]) * camera.focal[0] / np.maximum(depth, 1e-6)
    margin = _EDGE * np.array([camera.width, camera.height])
    is_inside = camera.frames(pixels - margin, depth) & camera.frames(pixels + margin, depth)
    return bool((is_inside & (sizes >= _SMALLEST)).all())


@lru_cache(maxsize=4)
def first_orbit(sightlines: Sightlines, subjects: tuple[Box, ...], aspect: float, gaze: Gaze | None = None) -> Orbit:
    """Return the viewpoint that the window starts from. Without subjects, it shows the whole room."""
    if not subjects:
        scene = sightlines.scene
        top = min(scene.bounds.high[2], scene.bounds.low[2] + _ROOM_HEIGHT)
        return _orbit_of_room(Box.between(scene.bounds.low, np.append(scene.bounds.high[:2], top)), aspect)
    return Orbit.of(first_camera(sightlines, subjects, aspect, gaze=gaze), Box.enclosing(subjects).center)
