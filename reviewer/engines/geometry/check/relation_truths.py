"""How true a relation is, from 0 to 1, for every object and landmark at once."""

from collections.abc import Callable

import numpy as np

from reviewer.core.box import Array
from reviewer.engines.geometry.clause_names import CLAUSE_NAMES, COMPARISONS, DISTANT, ClauseName
from reviewer.engines.geometry.cues import Cue
from reviewer.engines.geometry.maths import Partial, Threshold, dot, length, right_of, sigmoid, swap_xy, unit, within
from reviewer.engines.geometry.room import Room

SYMMETRIC: frozenset[ClauseName] = frozenset({"near", "opposite", "against", "far", "side_of"})
SIDE_SIGNS: dict[ClauseName, int] = {"left": -1, "right": 1}

# Reaches: the gap, in metres, at which a relation is half true.
_ON_REACH = 0.25
_STACKED_REACH = 0.25  # seen from above
_AGAINST_REACH = 0.35
_HAS_REACH = 0.35
_INSIDE_REACH = 0.4
_AT_REACH = 0.5
_NEAR_REACH = 0.7
_FRONT_REACH = 1.1  # also for "behind"
_BESIDE_REACH = 1.2
_MENTION_REACH = 2.0
_BACKS_REACH = 2.5
_BETWEEN_REACH = 3.0  # of both gaps together
_FACING_REACH = 4.0

# Thresholds in metres.
_HIGHER = Threshold(0.12, softness=0.07)
_LIFTED = Threshold(0.06, softness=0.05)
_FAR = Threshold(1.2, softness=0.6)
_ROOM_BETWEEN = Threshold(0.6, softness=0.2)  # of the centres of opposite objects
# Thresholds on the cosine between two directions.
_ROUGHLY_AHEAD = Threshold(0.2, softness=0.2)
_TURNED_TOWARDS = Threshold(0.4, softness=0.2)
_TURNED_AWAY = Threshold(0.3, softness=0.2)
_FACE_TO_FACE = Threshold(0.8, softness=0.3)  # the sum of both objects' cosines
_TO_ONE_SIDE = Threshold(0.25, softness=0.2)
_ON_OPPOSITE_SIDES = Threshold(0.15, softness=0.25)
# Thresholds on the way from a landmark's middle (0) to its end (1).
_AT_THE_END = Threshold(0.7, softness=0.12)
_PAST_THE_END = Threshold(1.0, softness=0.08)
_AT_THE_MIDDLE = Threshold(0.45, softness=0.12)

# How much of each relation is given by nearness alone, and how much is earned by overlap or direction.
_STACKED = Partial(given=0.6, earned=0.4)
_INSIDE = Partial(given=0.65, earned=0.35)
_HAS = Partial(given=0.7, earned=0.3)
_FRONT_OR_BACK = Partial(given=0.3, earned=0.7)
_TURNED = Partial(given=0.2, earned=0.8)
_END_OF = Partial(given=0.25, earned=0.75)
_MIDDLE_OF = Partial(given=0.15, earned=0.85)
_BETWEEN = Partial(given=0.1, earned=0.9)

# Up and down.
_ENOUGH_OVERLAP = 0.5  # the share of a footprint or volume that counts as all of it
_UNDERSIDE_WEIGHT = 0.5  # for "above", beside the rise of the centre
_TOP_WEIGHT = 0.25  # for "on", beside the rise of the underside
_MOST_TOP_RISE = 0.5  # metres; more does not count
_TUCKED_UNDER = 0.8  # the truth of "under" for an object within its landmark's box, as a bin is within a desk's
_STICKING_OUT = 0.1  # metres by which its top may be the higher

# Near, front and sides.
_CLOSEST_FADE = 2  # metres over which "closest" falls to 1/e, before the candidates are compared
CENTRES_WEIGHT = 0.5  # how much the distance between centres counts towards nearness, beside the gap
_OBJECT_FACES_PENALTY = 0.3  # "in front of" rests less on the way the object faces than on the landmark's
_WIDE_ANGLE = 0.6  # the sine of the angle at which an object is wholly to one side
_SAME_SPOT = 0.15  # metres; offsets this small say little of a side
_ON_ONE_WALL = 0.5  # by which a backing is longer along one axis than along the other
_SURE_GAZE = 0.7  # the length from which a gaze is certain
_UNKNOWN_SIDE = 0.55  # the truth of left and of right where the gaze is not known at all
_ACROSS_A_WALL = 0.15  # multiplies a truth; a scan does not always show a wall's openings

# Constants for the cues in LAYOUT.
_RISE_SCALE = 0.4  # metres
_IN_LINE_SOFTNESS = 0.1  # metres
_WITHIN_ITS_WIDTH = Threshold(0.1, softness=0.2)  # metres past the landmark's side
_FARTHEST_OUT = 1.5  # of the way from a landmark's middle to its end; more does not count
_DISTANCE_IN_RANK = 0.2  # how much the distance between centres counts beside the gap


def _rise(points: Array) -> Array:
    """Return how much higher each object's point is than each landmark's."""
    return np.asarray(points[:, None, 2] - points[:, 2])


def _enough(share: Array) -> Array:
    return np.asarray(np.minimum(share / _ENOUGH_OVERLAP, 1))


def _near(room: Room) -> Array:
    return within(room.gap, _NEAR_REACH)


def _closest(room: Room) -> Array:
    return np.asarray(np.exp(-(room.gap + CENTRES_WEIGHT * room.distance) / _CLOSEST_FADE))


def _stacked(room: Room) -> Array:
    """Return how true it is that one of a pair is over the other, whichever is on top."""
    return np.asarray(within(room.floor_gap, _STACKED_REACH) * _STACKED.of(_enough(room.footprint_share)))


def _above(room: Room) -> Array:
    rise = _rise(room.center) + _UNDERSIDE_WEIGHT * _rise(room.low)
    return np.asarray(_stacked(room) * _HIGHER.above(rise))


def _on(room: Room) -> Array:
    rise = _rise(room.low) + _TOP_WEIGHT * _rise(room.high).clip(0, _MOST_TOP_RISE)
    return np.asarray(_stacked(room) * within(room.gap, _ON_REACH) * _LIFTED.above(rise))


def _inside(room: Room) -> Array:
    share = room.shared_volume / room.volume[:, None]
    return np.asarray(within(room.gap, _INSIDE_REACH) * _INSIDE.of(_enough(share)))


def _under(room: Room) -> Array:
    is_no_higher = room.high[:, None, 2] < room.high[:, 2] + _STICKING_OUT
    tucked_under = _TUCKED_UNDER * _inside(room) * is_no_higher * room.footprint_share
    return np.asarray(np.maximum(_above(room).T, tucked_under))


def _has(room: Room) -> Array:
    return np.asarray(within(room.gap, _HAS_REACH) * _HAS.of(_enough(room.footprint_share)))


def _landmark_faces(room: Room) -> Array:
    """Return the cosine between the landmark's front and the direction to the object."""
    return dot(unit(room.offset), room.front)


def _object_faces(room: Room) -> Array:
    """Return the cosine between the object's front and the direction to the landmark."""
    return _landmark_faces(room).T


def _front(room: Room) -> Array:
    either_faces = np.maximum(_landmark_faces(room), _object_faces(room) - _OBJECT_FACES_PENALTY)
    return np.asarray(within(room.gap, _FRONT_REACH) * _FRONT_OR_BACK.of(_ROUGHLY_AHEAD.above(either_faces)))


def _behind(room: Room) -> Array:
    """Return how true it is that the object is at the landmark's back, or beyond it for a person in the room."""
    beyond = dot(unit(room.offset), unit(room.outward)[:, None])
    backwards = np.maximum(-_landmark_faces(room), beyond)
    return np.asarray(within(room.gap, _FRONT_REACH) * _FRONT_OR_BACK.of(_ROUGHLY_AHEAD.above(backwards)))


def _facing(room: Room) -> Array:
    return np.asarray(within(room.gap, _FACING_REACH) * _TURNED.of(_TURNED_TOWARDS.above(_object_faces(room))))


def _facing_away(room: Room) -> Array:
    return _TURNED.of(_TURNED_AWAY.above(-_object_faces(room)))


def _opposite(room: Room) -> Array:
    both_face = _landmark_faces(room) + _object_faces(room)
    return np.asarray(_TURNED.of(_FACE_TO_FACE.above(both_face)) * _ROOM_BETWEEN.above(room.distance))


def _outwards(room: Room, axis: Array) -> Array:
    """Return how far the object is along one axis of each landmark: 0 at its middle, 1 at its ends."""
    landmarks = np.arange(room.size)
    return np.asarray(np.abs(room.offset[:, landmarks, axis]) / (room.extent[landmarks, axis] / 2))


def _along(room: Room) -> Array:
    return _outwards(room, room.extent[:, :2].argmax(axis=1))


def _across(room: Room) -> Array:
    return _outwards(room, room.extent[:, :2].argmin(axis=1))


def _corner_of(room: Room) -> Array:
    return np.asarray(_near(room) * _END_OF.of(_AT_THE_END.above(_along(room)) * _AT_THE_MIDDLE.above(_across(room))))


def _on_its_axis(room: Room) -> Array:
    aside = np.abs(dot(room.offset, right_of(room.front)))
    half_width = dot(room.extent[:, :2], np.abs(right_of(room.front))) / 2
    return _WITHIN_ITS_WIDTH.below(aside - half_width)


def _in_the_way(room: Room) -> Array:
    gaps = np.where(room.is_structure | ~room.is_other, np.inf, room.gap + _DISTANCE_IN_RANK * room.distance)
    return np.asarray(np.log1p(gaps.argsort(axis=1).argsort(axis=1)) * ~room.is_structure)


def way_to_rows(room: Room, landmark: int, middle: Array) -> Array:
    """Return the axis direction from a landmark to rows centred on `middle`; straight out, if it is on a wall."""
    offset = middle - room.xy[landmark]
    backing = np.abs(room.backing[landmark])
    axis = int(backing.argmax() if np.ptp(backing) > _ON_ONE_WALL else np.abs(offset).argmax())
    return np.asarray(np.eye(2)[axis] * np.sign(offset[axis]))


def sideways(room: Room, gaze: Array) -> Array:
    """Return how far right of the landmark the object is, looking along `gaze`: 1 or more is right, negative left."""
    across = dot(room.offset, right_of(gaze))
    return np.asarray(across / (_WIDE_ANGLE * length(room.offset) + _SAME_SPOT))


def _usual_gaze(room: Room) -> Array:
    """Return the gaze of a person who faces the landmark's front, or else the pair. It is short where uncertain."""
    return np.where(room.has_a_front[:, None], unit(room.backing), (room.outward[:, None] + room.outward) / 2)


def beside(room: Room, side: ClauseName, gaze: Array) -> Array:
    """Return how true it is that the object is on that side of the landmark, for a person looking along `gaze`."""
    certainty = np.minimum(length(gaze) / _SURE_GAZE, 1)
    on_that_side = _TO_ONE_SIDE.above(SIDE_SIGNS[side] * sideways(room, gaze))
    return np.asarray(within(room.gap, _BESIDE_REACH) * (_UNKNOWN_SIDE + certainty * (on_that_side - _UNKNOWN_SIDE)))


RELATIONS: dict[ClauseName, Callable[[Room], Array]] = {
    "near": _near,
    "mention": lambda room: within(room.gap, _MENTION_REACH),
    "at": lambda room: within(room.gap, _AT_REACH),
    "against": lambda room: within(room.gap, _AGAINST_REACH),
    "among": lambda room: within(room.gap, _AT_REACH),
    "closest": _closest,
    "far": lambda room: _FAR.above(room.gap),
    "farthest": lambda room: _FAR.above(room.gap),
    "on": _on,
    "supporting": lambda room: _on(room).T,
    "above": _above,
    "under": _under,
    "inside": _inside,
    "has": _has,
    "front": _front,
    "fronted_by": lambda room: _front(room).T,
    "behind": _behind,
    "facing": _facing,
    "facing_away": _facing_away,
    "backs": lambda room: within(room.gap, _BACKS_REACH) * _facing_away(room),
    "opposite": _opposite,
    "end_of": lambda room: _near(room) * _END_OF.of(_AT_THE_END.above(_along(room))),
    "corner_of": _corner_of,
    "long_side_of": lambda room: _near(room) * _END_OF.of(_PAST_THE_END.below(_along(room))),
    "middle_of": lambda room: _near(room) * _MIDDLE_OF.of(_AT_THE_MIDDLE.below(_along(room))),
    "side_of": _near,
    "left": lambda room: beside(room, "left", _usual_gaze(room)),
    "right": lambda room: beside(room, "right", _usual_gaze(room)),
}

# How a pair is placed, whatever the relation. The fit learns what each relation makes of these.
LAYOUT: dict[Cue, Callable[[Room], Array]] = {
    Cue.RISE: lambda room: np.tanh(_rise(room.center) / _RISE_SCALE),
    Cue.OVERLAP: lambda room: np.sqrt(room.footprint_share),
    Cue.AHEAD: _landmark_faces,
    Cue.FACES: _object_faces,
    Cue.IN_LINE: lambda room: sigmoid(room.overlap[..., :2].max(axis=-1) / _IN_LINE_SOFTNESS),
    Cue.ALONG: lambda room: np.minimum(_along(room), _FARTHEST_OUT),
    Cue.ACROSS: lambda room: np.minimum(_across(room), _FARTHEST_OUT),
    Cue.PAST_THE_END: lambda room: _PAST_THE_END.above(_along(room)) * _PAST_THE_END.below(_across(room)),
    Cue.ON_ITS_AXIS: _on_its_axis,
    Cue.SAME_WALL: lambda room: dot(room.backing[:, None], room.backing),
    Cue.LANDMARK_BULK: lambda room: np.broadcast_to(room.bulk, (room.size, room.size)),
    Cue.IN_THE_WAY: _in_the_way,
    Cue.WALLED_OFF: lambda room: room.is_walled_off,
}


def layout(room: Room) -> Array:
    """Return a pairwise matrix for each cue in LAYOUT."""
    return np.array([measure(room) for measure in LAYOUT.values()])


def in_reach(room: Room) -> Array:
    """Return the factor for a truth that needs nearness: 0 for an object and itself, and small across a wall."""
    return np.asarray(room.is_other * np.where(room.is_walled_off, _ACROSS_A_WALL, 1))


def holds(room: Room, relation: str) -> Array:
    """Return the cached truth matrix for one of RELATIONS. It is 0 between an object and itself."""
    measure = RELATIONS[CLAUSE_NAMES[relation]]
    if relation not in room.truths:
        room.truths[relation] = measure(room) * (room.is_other if relation in DISTANT | COMPARISONS else in_reach(room))
    return room.truths[relation]


def between(room: Room, rows: Array, first: Array, second: Array) -> Array:
    """Return the truth of "between" for each of `rows` and each pair of landmarks from `first` and `second`."""
    # A wall is long, so use the direction straight out of it, not the direction from its middle.
    footprint = room.extent[:, :2]
    is_thin_axis = footprint <= swap_xy(footprint)
    offset = room.offset[rows]
    offset = np.where(room.is_structure[:, None], offset * is_thin_axis, offset)
    opposed = -dot(unit(offset[:, first, None]), unit(offset[:, None, second]))
    gap = room.gap[rows]
    both_gaps = gap[:, first, None] + gap[:, None, second]
    is_other = room.is_other[rows]
    are_three_objects = is_other[:, first, None] & is_other[:, None, second] & room.is_other[first][:, second]
    truth = _BETWEEN.of(_ON_OPPOSITE_SIDES.above(opposed)) * within(both_gaps, _BETWEEN_REACH)
    return np.asarray(truth * are_three_objects)
