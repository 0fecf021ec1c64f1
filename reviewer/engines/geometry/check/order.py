"""Checking left and right among peers, a number in a row, and the size of a group.

`gaze` is the direction in which the reader looks, or None where the description does not say.
"""

import numpy as np

from reviewer.core.box import Array
from reviewer.engines.geometry.check.candidates import Candidates, Finding
from reviewer.engines.geometry.check.relation_truths import SIDE_SIGNS
from reviewer.engines.geometry.clause_names import SIDE_OF, SIDEMOST, ClauseName
from reviewer.engines.geometry.clauses import Clause
from reviewer.engines.geometry.cues import Cue
from reviewer.engines.geometry.maths import UNSETTLED, Partial, Threshold, dot, right_of, sigmoid

# Left and right. Lengths are in metres.
_SIDE_SOFTNESS = 0.3
_ASIDE_OF_AVERAGE = 0.4  # from the peers' average, at which a candidate is clearly to one side
_ASIDE_OF_NEIGHBOUR = 0.25  # the same, from one peer
_NEIGHBOUR_FADE = 1.0  # the gap over which a peer's weight as a neighbour falls to 1/e
_NO_NEIGHBOUR = 0.3  # the weight of having no neighbour, which is on neither side
_OUTFLANKED = Threshold(0.2, softness=0.08)  # how much further to that side a neighbour is
# From the cues to the log-odds that the clause is true. The average gets the benefit of the doubt.
_AMOUNT_SLOPE = 3
_AMOUNT_BIAS = 1
_LOCAL_SLOPE = 5
_LOCAL_BIAS = -1

# Ordinals.
_ROW_WIDTH = 0.4  # metres that a peer may be off a candidate's line, and still be in its row
_LONG_ROW = 4  # further peers; more make a row no clearer
_DISTANCE_AS_TIE_BREAK = 0.1  # how much the distance between centres counts beside the gap
_TINY_FIT = 1e-9  # so that a fit has a logarithm
_FROM_EITHER_END = Partial(given=0.15, earned=0.75)  # where the description does not say which end
_OPEN_END = 1.0  # metres by which one end of a row is further from a wall than the other
_FROM_THE_CLOSED_END = 0.7  # of what the right number earns
_ANY_NUMBER = 0.1  # the truth for any candidate, where it says which end
_RIGHT_NUMBER = 0.9  # added for the stated number
_FROM_THE_WRONG_END = 0.4  # added instead for that number from the other end

# Groups.
_TOGETHER = 0.7  # metres of gap within which two peers stand together
_DOUBLINGS = 3  # each doubles the longest chain of neighbours that makes one group
_GROUP_OF_THAT_SIZE = Partial(given=0.3, earned=0.7)


def _side_of_neighbours(aside: Array, closeness: Array) -> Array:
    """Return each candidate's side of its neighbours, from -1 to 1. `aside` holds the pairwise sideways offsets."""
    votes = np.tanh(aside / _ASIDE_OF_NEIGHBOUR) * closeness
    return np.asarray(votes.sum(axis=1) / (closeness.sum(axis=1) + _NO_NEIGHBOUR))


def _own_rights(candidates: Candidates, gaze: Array | None) -> Array:
    """Return the direction to the right for a person who looks at each candidate."""
    return right_of(candidates.room.outward[candidates.rows] if gaze is None else gaze[None])


def check_side(candidates: Candidates, name: ClauseName, gaze: Array | None) -> Finding:
    """Check left or right, both among all the peers and among those close by."""
    room = candidates.room
    rows = candidates.rows
    sign = SIDE_SIGNS[SIDE_OF[name]]
    right = right_of(candidates.average(room.outward) if gaze is None else gaze)
    across = sign * room.xy[rows] @ right
    best = candidates.near_best(across, _SIDE_SOFTNESS)
    amount = np.tanh(candidates.above_average(across) / _ASIDE_OF_AVERAGE)

    offsets = candidates.among(room.offset)
    closeness = np.exp(-candidates.spacing / _NEIGHBOUR_FADE)
    aside = sign * dot(offsets, _own_rights(candidates, gaze)[:, None])
    local = _side_of_neighbours(aside, closeness)
    outflanked = (_OUTFLANKED.above(-aside) * closeness).max(axis=1)
    # Seats are also told apart as they look from in front, and things at a table by their side of it.
    aside_from_front = sign * dot(offsets, right_of(-room.front[rows])[:, None])

    truth = np.maximum(sigmoid(_AMOUNT_SLOPE * amount + _AMOUNT_BIAS), sigmoid(_LOCAL_SLOPE * local + _LOCAL_BIAS))
    if gaze is not None:  # from a stated viewpoint, the one that is furthest to the left is not on the right
        truth = truth * (1 - candidates.near_best(-across, _SIDE_SOFTNESS) * (1 - best))
    if name in SIDEMOST:
        truth = np.maximum(best, truth * (1 - outflanked))
    cues = {
        Cue.BEST: best,
        Cue.AMOUNT: amount,
        Cue.LOCAL: local,
        Cue.OUTFLANKED: outflanked,
        Cue.FROM_ITS_FRONT: _side_of_neighbours(aside_from_front, closeness),
        Cue.AT_AN_END: 1 - candidates.flanked,
    }
    return Finding(truth, cues)


def _rows_of_peers(candidates: Candidates) -> tuple[Array, Array]:
    """Return a mask of the peers in each candidate's row, and its offset from each along that row.

    The row runs along x or y, whichever has more peers close by.
    """
    offsets = candidates.among(candidates.room.offset)
    along_x = offsets[..., 0]
    along_y = offsets[..., 1]
    is_other_peer = np.isfinite(candidates.spacing)
    in_x_row = is_other_peer & (np.abs(along_y) < _ROW_WIDTH)
    in_y_row = is_other_peer & (np.abs(along_x) < _ROW_WIDTH)
    closeness = np.exp(-candidates.among(candidates.room.gap))
    runs_along_y = ((in_y_row * closeness).sum(axis=1) > (in_x_row * closeness).sum(axis=1))[:, None]
    return np.where(runs_along_y, in_y_row, in_x_row), np.where(runs_along_y, along_y, along_x)


def _numbers(counted: Array, beyond: Array) -> Array:
    """Return each candidate's rank: one more than the number of counted peers that it is beyond."""
    return np.asarray((counted & (beyond > 0)).sum(axis=1) + 1)


def _beyond_from_landmark(candidates: Candidates, landmarks: Candidates) -> Array:
    """Return how much further from the landmark each candidate is than each other candidate."""
    gap = candidates.towards(landmarks, candidates.room.gap)
    distance = candidates.towards(landmarks, candidates.room.distance)
    remoteness = (gap + _DISTANCE_AS_TIE_BREAK * distance - np.log(landmarks.fit + _TINY_FIT)).min(axis=1)
    return np.asarray(remoteness[:, None] - remoteness)


def _check_from_an_unstated_end(candidates: Candidates, number: int, from_either_end: Array) -> Finding:
    """A row that meets a wall is counted from its open end, and any other from either end."""
    room = candidates.room
    in_row, along = _rows_of_peers(candidates)
    runs_along_y = (along == candidates.among(room.offset)[..., 1]).all(axis=1).astype(int)
    with_itself = in_row | np.eye(len(candidates), dtype=bool)
    gaps = room.wall_gaps[candidates.rows].T
    at_low_end = np.where(with_itself, gaps[runs_along_y], np.inf).min(axis=1)
    at_high_end = np.where(with_itself, gaps[runs_along_y + 2], np.inf).min(axis=1)
    has_an_open_end = in_row.any(axis=1) & (np.abs(at_low_end - at_high_end) > _OPEN_END)
    from_open_end = _numbers(in_row, along * np.sign(at_low_end - at_high_end)[:, None]) == number
    from_closed_end = has_an_open_end & ~from_open_end
    cues = {
        Cue.FLANKED: candidates.flanked * (1 if number > 1 else -1),
        Cue.FROM_THE_OPEN_END: (has_an_open_end & from_open_end).astype(float),
    }
    return Finding(_FROM_EITHER_END.of(from_either_end * np.where(from_closed_end, _FROM_THE_CLOSED_END, 1)), cues)


def check_ordinal(candidates: Candidates, clause: Clause, gaze: Array | None, start: Candidates | None) -> Finding:
    """Check for the n-th of a row, counted from the landmark `start`, from a side, or else from either end."""
    number = clause.number
    in_row, along = _rows_of_peers(candidates)
    from_either_end = ((_numbers(in_row, along) == number) | (_numbers(in_row, -along) == number)).astype(float)
    if start is not None:
        beyond = _beyond_from_landmark(candidates, start)
    elif clause.name not in ("ordinal_left", "ordinal_right"):
        return _check_from_an_unstated_end(candidates, number, from_either_end)
    else:
        to_the_right = dot(candidates.among(candidates.room.offset), _own_rights(candidates, gaze)[:, None])
        beyond = to_the_right if clause.name == "ordinal_left" else -to_the_right
    number_in_row = _numbers(in_row, beyond)
    right_in_row = number_in_row == number
    right_overall = _numbers(np.isfinite(candidates.spacing), beyond) == number
    earned = np.maximum(_RIGHT_NUMBER * (right_in_row | right_overall), _FROM_THE_WRONG_END * from_either_end)
    cues = {
        Cue.NEARLY: np.exp(-np.abs(number_in_row - number)),
        Cue.ROW: np.log(in_row.sum(axis=1).clip(0, _LONG_ROW) + 1),
        Cue.IN_ROW: right_in_row.astype(float),
        Cue.OVERALL: right_overall.astype(float),
        Cue.EITHER_END: from_either_end,
        Cue.FLANKED: candidates.flanked * (1 if number > 1 else -1),
    }
    return Finding(_ANY_NUMBER + earned, cues)


def check_nth_closest(candidates: Candidates, landmarks: Candidates, number: int) -> Finding:
    numbers = _numbers(np.isfinite(candidates.spacing), _beyond_from_landmark(candidates, landmarks))
    nearly = np.exp(-np.abs(numbers - number))
    return Finding(_ANY_NUMBER + _RIGHT_NUMBER * nearly**2, {Cue.NEARLY: nearly})


def counted_from(candidates: Candidates, start: Candidates, number: int) -> Array:
    """Return `Cue.FROM_THE_ANCHOR`: 1 for each candidate whose rank by distance from `start` is `number`."""
    return np.asarray(
        _numbers(np.isfinite(candidates.spacing), _beyond_from_landmark(candidates, start)) == number, float
    )


def check_direction(candidates: Candidates) -> Finding:
    """Measure the cues of a direction that need no view. `shared_view` adds the rest, and gives the truth."""
    room = candidates.room
    cues = {Cue.AT_AN_END: 1 - candidates.flanked, Cue.HEIGHT: room.center[candidates.rows, 2]}
    return Finding(np.full(len(candidates), UNSETTLED), cues)


def check_group(candidates: Candidates, size: int) -> Finding:
    """Check that each candidate is in a cluster of `size` peers, or that the room has no more than that."""
    if candidates.is_peer.sum() <= size:
        return Finding(np.ones(len(candidates)), {})
    together = (candidates.spacing < _TOGETHER) | np.eye(len(candidates), dtype=bool)
    for _ in range(_DOUBLINGS):
        together = together @ together
    miscount = np.abs(together.sum(axis=1) - size)
    return Finding(_GROUP_OF_THAT_SIZE.of(np.exp(-miscount)), {})
