"""Checking a size, shape or pose on each candidate."""

from collections.abc import Callable

import numpy as np

from reviewer.core.box import Array
from reviewer.engines.geometry.check.candidates import Candidates, Finding
from reviewer.engines.geometry.clause_names import POSES, ClauseName
from reviewer.engines.geometry.cues import Cue
from reviewer.engines.geometry.maths import UNSETTLED, Partial, Threshold, length, within
from reviewer.engines.geometry.room import Room

# Sizes are logarithms, scaled so that a difference of 1 is about as striking in each.
_BULK_SCALE = 0.5
_SIDE_SCALE = 1.5
_LEVEL_SCALE = 2  # per metre; the height above the floor is linear
_LENGTH_IN_SHORTNESS = 0.7  # "short" is said of low things and, somewhat less, of things that are not long
_SIZE_SOFTNESS = 0.2
_LARGE_ENOUGH = Threshold(-0.35, softness=0.15)  # against the average: a big table need not be the bigger one
_HIGH_ENOUGH = Threshold(-0.15, softness=0.08)  # likewise; of two pictures, only one is at the top

# Shapes are judged by the logarithms of a box's sides.
_FLAT = 1.4  # a side this much shorter than the longest (a quarter of its length) is only a thickness
_LIKE_SIDES = Threshold(0.7, softness=0.2)  # one side is twice the other
_ROUND = Threshold(0.8, softness=0.025)  # of the roundness that points show
_BY_ITS_OUTLINE = Partial(given=0.3, earned=0.7)  # a partly scanned object shows the wrong one
_IN_A_WALL_REACH = 0.25  # metres


def _bulk(room: Room) -> Array:
    """Return a log size that combines volume and largest face, so that a large, thin picture counts as large."""
    return np.asarray(_BULK_SCALE * np.log(room.largest_face * np.sqrt(room.volume)))


def _height(room: Room) -> Array:
    return np.asarray(_SIDE_SCALE * np.log(room.extent[:, 2]))


def _length(room: Room) -> Array:
    return np.asarray(_SIDE_SCALE * np.log(length(room.extent[:, :2])))


def _height_and_length(room: Room) -> Array:
    return np.asarray(np.log(room.extent[:, 2]) + _LENGTH_IN_SHORTNESS * np.log(length(room.extent[:, :2])))


def _level(room: Room) -> Array:
    return np.asarray(_LEVEL_SCALE * room.center[:, 2])


_MORE = 1
_LESS = -1
_SIZES: dict[ClauseName, tuple[int, Callable[[Room], Array]]] = {
    "big": (_MORE, _bulk),
    "biggest": (_MORE, _bulk),
    "small": (_LESS, _bulk),
    "smallest": (_LESS, _bulk),
    "tall": (_MORE, _height),
    "short": (_LESS, _height_and_length),
    "long": (_MORE, _length),
    "narrow": (_LESS, _length),
    "high": (_MORE, _level),
    "low": (_LESS, _level),
}


def check_size(candidates: Candidates, name: ClauseName) -> Finding:
    sign, measure = _SIZES[name]
    sizes = sign * candidates.room.measured(measure)[candidates.rows]
    best = candidates.near_best(sizes, _SIZE_SOFTNESS)
    above_average = candidates.above_average(sizes)
    enough = _HIGH_ENOUGH if name in ("high", "low") else _LARGE_ENOUGH
    truth = best if name in ("biggest", "smallest") else enough.above(above_average)
    cues = {
        Cue.BEST: best,
        Cue.AMOUNT: np.tanh(above_average),
        Cue.BULK: candidates.room.bulk[candidates.rows],
        Cue.HEIGHT: candidates.room.center[candidates.rows, 2],
    }
    return Finding(truth, cues)


def _in_a_wall(room: Room) -> Array:
    """Return how nearly each object lies in the plane of a wall that it touches, as a closed door does."""
    thin_axis = room.extent[:, :2].argmin(axis=1)
    out_of_plane = np.abs(room.offset[np.arange(room.size), :, thin_axis])
    is_parallel = (thin_axis[:, None] == thin_axis) & room.is_structure & (room.extent[:, 2] > 1) & room.is_other
    return np.asarray((within(out_of_plane + room.gap, _IN_A_WALL_REACH) * is_parallel).max(axis=1))


def _check_pose(candidates: Candidates, name: ClauseName) -> Finding:
    """Measure cues for a pose such as "open". The truth is UNSETTLED, since a box only hints at a pose."""
    room = candidates.room
    sides = np.log(room.extent[candidates.rows])
    footprint = sides[:, :2]
    cues = {
        Cue.STRETCH: np.tanh(sides[:, 2] - footprint.max(axis=1)),
        Cue.THICKNESS: footprint.min(axis=1),
        Cue.AT_THE_WALL: room.measured(_in_a_wall)[candidates.rows],
    }
    return Finding(np.full(len(candidates), UNSETTLED), cues)


def _is_round(room: Room) -> Array:
    """Return how surely each object is round, by its label or its points; NaN where neither tells."""
    roundness = np.array([item.roundness for item in room.objects], float)
    return np.where(["round" in item.label.split() for item in room.objects], 1, _ROUND.above(roundness))


def check_shape(candidates: Candidates, name: ClauseName) -> Finding:
    """Check a shape. Round and square need two similar sides, and points or the label tell the two apart."""
    if name in POSES:
        return _check_pose(candidates, name)
    sides = np.log(candidates.room.extent[candidates.rows])
    footprint = sides[:, :2]
    height = sides[:, 2]
    # A picture's shape is seen from in front, and a table's from above.
    is_upright_and_flat = (footprint.min(axis=1) < sides.max(axis=1) - _FLAT) & (height > sides.min(axis=1))
    stretch = np.abs(np.where(is_upright_and_flat, footprint.max(axis=1) - height, sides[:, 0] - sides[:, 1]))
    truth = np.ones(len(candidates)) if name == "oblong" else _LIKE_SIDES.below(stretch)
    is_round = candidates.room.measured(_is_round)[candidates.rows]
    truth = truth * _BY_ITS_OUTLINE.of(np.nan_to_num(is_round if name == "round" else 1 - is_round, nan=1))
    return Finding(truth, {Cue.STRETCH: np.minimum(stretch, 1), Cue.BULK: candidates.room.bulk[candidates.rows]})
