"""Checking where each candidate is: in the room, or among its peers."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from reviewer.core.box import Array
from reviewer.engines.geometry.check.candidates import Candidates, Finding
from reviewer.engines.geometry.clause_names import ClauseName
from reviewer.engines.geometry.cues import Cue
from reviewer.engines.geometry.maths import Partial, length

# Reaches: the distance from a place, in metres, at which being there is half true.
_FLOOR_REACH = 0.35
_WALL_REACH = 0.5
_CORNER_REACH = 0.9
_ROOM_SIDE_REACH = 1.0
_ALONE_REACH = 1.4
_TUCKED_REACH = 1.0  # a share of the footprint
_LEAST_REACH = 0.1
_MIDDLE_REACH_SHARE = 0.75  # of the way from the room's middle to its corner
_STEEPNESS = 3  # the power by which the truth falls beyond the reach

_IN_A_PART = 0.7  # metres from the middle of the room at which the middle of a walled part of it counts
_ON_THE_FLOOR = 0.1  # metres above the floor that count as none
_ALONG_A_ROW = 0.5  # how much the further of two walls counts towards being off the wall
_QUITE_ALONE = 2  # metres from the nearest peer
_PLACE_SOFTNESS = 0.3  # metres
_ROW_SOFTNESS = 1.0  # metres
_IN_THAT_ROW = Partial(given=0.3, earned=0.7)  # which wall is the front is only a guess

# The middle and the end of a group.
_FLANKED_PENALTY = 0.8  # what a neighbour on each side takes from the truth of "at the end"
_MOST_CENTRAL = 0.8  # the truth of "in the middle" for the most central peer, where it is not flanked
_LEAST_MIDDLE = 0.25  # the least truth of "in the middle" for any candidate

# Metres added to a distance before its logarithm is taken, so that small distances differ little.
_DISTANCE_FLOOR = 0.2
_FROM_MIDDLE_FLOOR = 0.5


class _Remoteness(NamedTuple):
    """Each candidate's distance from a place, and the distance at which being there is half true."""

    distance: Array
    reach: float


def _to_nearer_walls(candidates: Candidates) -> Array:
    """Return each candidate's gap to the nearer wall along x, and along y."""
    gaps = candidates.room.wall_gaps[candidates.rows]
    return np.asarray(np.minimum(gaps[:, :2], gaps[:, 2:]))


def _to_room_middle(candidates: Candidates) -> Array:
    return length(candidates.room.xy[candidates.rows] - candidates.room.middle)


def _to_own_middle(candidates: Candidates) -> Array:
    room = candidates.room
    return length(room.xy[candidates.rows] - room.own_middle[candidates.rows])


def _from_corner(candidates: Candidates) -> _Remoteness:
    return _Remoteness(length(_to_nearer_walls(candidates)), _CORNER_REACH)


def _from_wall(candidates: Candidates) -> _Remoteness:
    return _Remoteness(_to_nearer_walls(candidates).min(axis=1), _WALL_REACH)


def _from_clear_of_walls(candidates: Candidates) -> _Remoteness:
    """Measure along a row's length too, since "the stool furthest from the wall" means the wall that the row meets."""
    gaps = _to_nearer_walls(candidates)
    clearance = gaps.min(axis=1) + _ALONG_A_ROW * gaps.max(axis=1)
    return _Remoteness(np.maximum(clearance[candidates.is_peer].max() - clearance, 0), _WALL_REACH)


def _from_room_side(candidates: Candidates) -> _Remoteness:
    return _Remoteness(_to_nearer_walls(candidates).min(axis=1), _ROOM_SIDE_REACH)


def _from_room_middle(candidates: Candidates) -> _Remoteness:
    room = candidates.room
    to_corner = float(length(room.high[:, :2].max(axis=0) - room.middle))
    distance = np.minimum(_to_room_middle(candidates), _to_own_middle(candidates) + _IN_A_PART)
    return _Remoteness(distance, max(_MIDDLE_REACH_SHARE * to_corner, _LEAST_REACH))


def _from_floor(candidates: Candidates) -> _Remoteness:
    height = candidates.room.low[candidates.rows, 2] - candidates.room.floor
    return _Remoteness(np.maximum(height - _ON_THE_FLOOR, 0), _FLOOR_REACH)


def _from_being_alone(candidates: Candidates) -> _Remoteness:
    return _Remoteness(np.maximum(_QUITE_ALONE - candidates.spacing.min(axis=1), 0), _ALONE_REACH)


def _from_under_a_table(candidates: Candidates) -> _Remoteness:
    return _Remoteness(1 - candidates.room.under_a_table[candidates.rows], _TUCKED_REACH)


def _from_clear_of_tables(candidates: Candidates) -> _Remoteness:
    return _Remoteness(candidates.room.under_a_table[candidates.rows], _TUCKED_REACH)


_PLACES: dict[ClauseName, Callable[[Candidates], _Remoteness]] = {
    "corner": _from_corner,
    "wall": _from_wall,
    "off_wall": _from_clear_of_walls,
    "room_side": _from_room_side,
    "room_middle": _from_room_middle,
    "floor": _from_floor,
    "alone": _from_being_alone,
    "tucked": _from_under_a_table,
    "pulled_out": _from_clear_of_tables,
}


def _from_middle_cue(candidates: Candidates) -> Array:
    return np.asarray(np.log(_to_room_middle(candidates) + _FROM_MIDDLE_FLOOR))


def _check_row(candidates: Candidates, name: ClauseName) -> Finding:
    from_front = candidates.room.from_front[candidates.rows]
    best = candidates.near_best(from_front if name == "back_row" else -from_front, _ROW_SOFTNESS)
    return Finding(_IN_THAT_ROW.of(best), {Cue.BEST: best})


def _check_middle_or_end(candidates: Candidates, name: ClauseName) -> Finding:
    xy = candidates.room.xy
    off_centre = length(xy[candidates.rows] - candidates.average(xy))
    flanked = candidates.flanked
    if name == "end":
        best = candidates.near_best(off_centre, _PLACE_SOFTNESS)
        truth = 1 - _FLANKED_PENALTY * flanked
    else:
        best = candidates.near_best(-off_centre, _PLACE_SOFTNESS)
        truth = np.maximum(flanked, np.maximum(_LEAST_MIDDLE, _MOST_CENTRAL * best))
    return Finding(truth, {Cue.FROM_MIDDLE: _from_middle_cue(candidates), Cue.FLANKED: flanked, Cue.BEST: best})


def check_place(candidates: Candidates, name: ClauseName) -> Finding:
    if name in ("front_row", "back_row"):
        return _check_row(candidates, name)
    if name in ("middle", "end"):
        return _check_middle_or_end(candidates, name)
    distance, reach = _PLACES[name](candidates)
    cues = {
        Cue.FROM_MIDDLE: _from_middle_cue(candidates),
        Cue.BEST: candidates.near_best(-distance, _PLACE_SOFTNESS),
        Cue.FROM_ITS_OWN_MIDDLE: np.log(_to_own_middle(candidates) + _FROM_MIDDLE_FLOOR),
        Cue.DISTANCE: np.log(distance + _DISTANCE_FLOOR),
    }
    return Finding(1 / (1 + (distance / reach) ** _STEEPNESS), cues)
