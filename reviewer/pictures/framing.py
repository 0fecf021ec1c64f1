"""Placing a camera from boxes alone, which is quick enough to do for every sample in the window."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from reviewer.core.box import Array, Box, entry_distances, vector
from reviewer.core.scene import Scene
from reviewer.core.view import Camera, Gaze
from reviewer.pictures.blocks import STRAIGHT_WALL, box_ends
from reviewer.pictures.orbit import Orbit

CEILING = 2.0  # metres above the floor, where a view from above cuts the room
_HEADROOM = 0.02  # metres above a box that the cut must leave whole

_TOP_DEGREES = 30  # narrow, so that the view from above is nearly a floor plan
_TOP_MARGIN = 1.06  # times the room's width
_TOP_LEAST_WIDTH = 1.0  # metres
_TOP_FITTED_HEIGHT = 0.5  # metres above the room's centre, up to which everything is in the picture

# The places that are tried for a first camera.
_ELEVATIONS = (22, 38, 58)  # degrees
_HEADINGS = 16
_FITTED_RADIUS = 0.92  # of the sphere around the subjects, which their corners seldom fill
_LEAST_RADIUS = 0.85  # metres
_SUBJECTS_TESTED = 4  # for being hidden
_STEEP_ELEVATIONS = (46, 60)  # over blocks or over many subjects, which would hide each other
_WITHIN_THE_GAZE = 12  # degrees

# What counts as hiding a box.
_CLOSE = 1.5  # metres from the box
_HIDING_DISTANCE = 3.0  # metres along the line of sight
_WALL_HEIGHT = 2  # metres; a thick box that is taller is taken for a wall that turns a corner
_TEST_SPOTS = np.array([(0, 0, 0), (0.3, 0.3, 0.3), (-0.3, -0.3, 0.3)])  # from its centre, as shares of its size

# What counts as flat on a wall, and as seeing it badly.
_FLAT = 0.4  # its thickness, as a share of its next shortest side
_BY_A_WALL = 0.25  # its distance from the room's centre, as a share of the room's size
_FRONTAL = 0.45  # the cosine to its front, from which it is seen well
_WORST_FROM_BEHIND = 0.6

# How large the subjects are drawn.
_FILLED_WIDTH = 0.86  # of the picture
_FILLED_HEIGHTS = (0.78, 0.92)  # for subjects of these radii: those that span a room have no surroundings to show
_RADII = (1.5, 4)  # metres
_LEAST_DISTANCE = 2.5  # metres, so that a small thing is seen with its surroundings
_PICTURE_HEIGHT = 480  # pixels

# What each fault of a place costs. A negative weight is a merit.
_FIRST_HIDDEN = 2
_ANY_HIDDEN = 2
_FROM_BEHIND = 3
_OUTSIDE = 1.2  # for each metre
_FROM_THE_ROOMS_SIDE = -0.35
_BROADSIDE = -0.5
_OFF_SLOPE = 0.6
_FAR = 2  # times the logarithm of the distance
_BEST_SLOPE = 0.55  # the sine of the elevation
_STANDING_BACK = 1.8  # metres from the first subject, where the line of sight should still be in the room
_CENTRAL = 0.5  # metres from the room's centre, within which the room's side matters little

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


def ring(box: Box, reach: float, elevations: Sequence[float], headings: int) -> Array:
    """Return positions all round a box, `reach` from its centre, at each of the `elevations` in degrees."""
    around, up = np.meshgrid(np.arange(headings) * 2 * np.pi / headings, np.radians(elevations))
    directions = np.stack([np.cos(around) * np.cos(up), np.sin(around) * np.cos(up), np.sin(up)], axis=-1)
    return np.asarray(box.center + reach * directions.reshape(-1, 3))


def _metres_outside(scene: Scene, places: Array) -> Array:
    """Return how far each position is outside the room's floor plan."""
    on_plan = places[:, :2]
    nearest_inside = on_plan.clip(scene.bounds.low[:2], scene.bounds.high[:2])
    return np.asarray(np.linalg.norm(on_plan - nearest_inside, axis=1))


@lru_cache(maxsize=4)
def _solids(scene: Scene) -> tuple[Array, Array]:
    """Return the low and high corners of boxes that block views. A corner wall's box is mostly air, so is not one."""
    boxes = [item.box for item in scene.distinct if item.label not in ("floor", "ceiling")]
    return box_ends([box for box in boxes if min(box.size[:2]) < STRAIGHT_WALL or box.size[2] < _WALL_HEIGHT])


def _hidden(scene: Scene, box: Box, places: Array, reach: float) -> Array:
    """Return, for each position, the share of a box's test spots that something close by occludes."""
    low, high = _solids(scene)
    is_close = (low < box.high + _CLOSE).all(axis=1) & (high > box.low - (_CLOSE, _CLOSE, 0)).all(axis=1)
    spots = (box.center + _TEST_SPOTS * box.size)[:, None]
    to_places = places[:, None, None] - spots
    entry = entry_distances(spots, to_places, low[is_close], high[is_close])  # places by spots by solids
    blocks_view = (entry > 0) & (entry * reach < _HIDING_DISTANCE)  # at 0 the spot lies inside the solid
    return np.asarray(blocks_view.any(axis=-1).mean(axis=-1))


def _from_behind(scene: Scene, box: Box, places: Array) -> Array:
    """Rate how edge-on or from behind each position sees a flat box on a wall. Only its front is scanned."""
    thin_axis, long_axis = (1, 0) if box.size[1] < box.size[0] else (0, 1)
    off_centre = box.center[thin_axis] - scene.bounds.center[thin_axis]
    is_flat = box.size[thin_axis] < _FLAT * min(box.size[long_axis], box.size[2])
    is_by_a_wall = abs(off_centre) >= _BY_A_WALL * scene.bounds.size[thin_axis]
    if not (is_flat and is_by_a_wall):
        return np.zeros(len(places))
    to_places = places - box.center
    cosine_to_front = -np.sign(off_centre) * to_places[:, thin_axis] / np.linalg.norm(to_places, axis=1)
    return np.asarray((_FRONTAL - cosine_to_front).clip(0, _WORST_FROM_BEHIND))


def _fit(corners: Array, backs: Array, aspect: float, degrees: float) -> tuple[Array, Array]:
    """Return, for each direction to the camera, the focus and least distance that frame all corners with a margin.

    Near corners are drawn larger than far ones, so a focus off their middle may let the camera come closer.
    """
    rights = np.stack([-backs[:, 1], backs[:, 0], np.zeros(len(backs))], axis=1)
    rights /= np.linalg.norm(rights, axis=1, keepdims=True)
    ups = np.cross(backs, rights)
    half = _half_tangent(degrees)
    filled_height = np.interp(np.linalg.norm(corners, axis=1).max(), _RADII, _FILLED_HEIGHTS)
    nearness = backs @ corners.T  # directions by corners
    axes = np.stack([rights, ups])
    slopes = np.array([[_FILLED_WIDTH * half], [filled_height * half / aspect]])
    offsets = axes @ corners.T / slopes[..., None]
    # Axes by directions: the distance that each edge of the picture asks for, with the focus in the middle.
    for_one_edge = (nearness + offsets).max(axis=-1)
    for_the_other = (nearness - offsets).max(axis=-1)
    distances = ((for_one_edge + for_the_other) / 2).max(axis=0).clip(_LEAST_DISTANCE, None)
    shifts = slopes * np.clip(0, for_one_edge - distances, distances - for_the_other)
    return (axes * shifts[..., None]).sum(axis=0), distances


def _cost_of_hiding(scene: Scene, subjects: Sequence[Box], places: Array, reach: float) -> Array:
    tested = subjects[:_SUBJECTS_TESTED]
    hidden = np.array([_hidden(scene, box, places, reach) for box in tested]).T  # places by subjects
    from_behind = sum(_from_behind(scene, box, places) / rank for rank, box in enumerate(tested, 1))
    return np.asarray(_FIRST_HIDDEN * hidden[:, 0] + _ANY_HIDDEN * hidden.mean(axis=1) + _FROM_BEHIND * from_behind)


def _along(gaze: Gaze, backs: Array) -> Array:
    """Return a mask of the directions, from subjects to camera, in which the camera looks along the gaze."""
    level = backs[:, :2] / np.linalg.norm(backs[:, :2], axis=1, keepdims=True)
    return np.asarray(-level @ gaze / np.linalg.norm(gaze) > np.cos(np.radians(_WITHIN_THE_GAZE)))


def first_camera(
    scene: Scene, subjects: Sequence[Box], aspect: float, degrees: float = 60, *, gaze: Gaze | None = None
) -> Camera:
    """Return a camera that shows all the subjects from the room's side, with as little occlusion as it can.

    The first subject matters most. The window shows walls only from their inner side, so the camera may
    back out through one to fit everything in, as long as it looks in over the room. With a gaze, it looks that way.
    """
    whole = Box.enclosing(subjects)
    narrower_half_angle = np.arctan(_half_tangent(degrees) / max(aspect, 1))
    reach = max(whole.radius * _FITTED_RADIUS, _LEAST_RADIUS) / np.sin(narrower_half_angle)
    is_steep = len(subjects) >= _SUBJECTS_TESTED or scene.files.geometry is None
    places = ring(whole, reach, _STEEP_ELEVATIONS if is_steep else _ELEVATIONS, _HEADINGS)
    if gaze:
        places = places[_along(gaze, places - whole.center)]
    backs = (places - whole.center) / reach  # unit vectors from the subjects to each place
    corners = np.concatenate([box.corners for box in subjects]) - whole.center
    foci, distances = _fit(corners, backs, aspect, degrees)

    first = subjects[0]
    standing_places = np.array(first.center) + backs * min(reach, _STANDING_BACK)
    inward = np.subtract(scene.bounds.center, whole.center)[:2]
    width, depth, _ = first.size
    widths_seen = np.array([depth, width])  # looking along x, and looking along y
    cost = (
        _cost_of_hiding(scene, subjects, places, reach)
        + _OUTSIDE * _metres_outside(scene, standing_places)
        + _FROM_THE_ROOMS_SIDE * backs[:, :2] @ inward / (np.linalg.norm(inward) + _CENTRAL)
        + _BROADSIDE * np.abs(backs[:, :2]) @ widths_seen / (width + depth + 1e-6)
        + _OFF_SLOPE * np.abs(backs[:, 2] - _BEST_SLOPE)
        + _FAR * np.log(distances)  # so that a row of things lies across the picture, where it is drawn larger
    )
    best = cost.argmin()
    focus = whole.center + foci[best]
    position = focus + backs[best] * distances[best]
    picture_width = round(_PICTURE_HEIGHT * aspect)
    return Camera.looking(position, focus, degrees, width=picture_width, height=_PICTURE_HEIGHT)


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
def first_orbit(scene: Scene, subjects: tuple[Box, ...], aspect: float, gaze: Gaze | None = None) -> Orbit:
    """Return the viewpoint that the window starts from. Without subjects, it shows the whole room."""
    if not subjects:
        top = min(scene.bounds.high[2], scene.bounds.low[2] + _ROOM_HEIGHT)
        return _orbit_of_room(Box.between(scene.bounds.low, np.append(scene.bounds.high[:2], top)), aspect)
    return Orbit.of(first_camera(scene, subjects, aspect, gaze=gaze), Box.enclosing(subjects).center)
