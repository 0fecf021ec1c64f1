"""Checking a relation on each candidate.

Each candidate takes the landmark that suits it best, so the target and its landmarks are found together.
"""

from collections.abc import Callable

import numpy as np

from reviewer.core.box import Array
from reviewer.engines.geometry.check import relation_truths
from reviewer.engines.geometry.check.candidates import Candidates, Finding
from reviewer.engines.geometry.clause_names import COMPARISONS, DISTANT, PARTS_OF_A_LANDMARK, SIDES, ClauseName
from reviewer.engines.geometry.clauses import Clause, Phrase
from reviewer.engines.geometry.cues import Cue, Cues
from reviewer.engines.geometry.maths import Partial, Threshold, dot, length
from reviewer.engines.geometry.room import Room

MAX_LANDMARKS = 24  # of one name, for "between", which tries every pair

_ONLY_OF_DISTANCE: frozenset[ClauseName] = frozenset({"farthest", "far"})

# Choosing a landmark.
_NEARNESS_AS_TIE_BREAK = 0.02  # in truth
_MISFIT_PENALTY = 20  # metres that are added to the gap to a landmark that does not fit at all
_ITSELF_PENALTY = 99  # metres
_DETOUR = 1.5  # metres that a wall between an object and its landmark adds to their gap and distance

# How far behind the best peer a candidate is when `Cue.BEST` has fallen to 1/e.
_NEAR_SOFTNESS = 0.3  # metres
_READER_SOFTNESS = 0.4  # metres
_FAR_SOFTNESS = 0.6  # metres
_TRUTH_SOFTNESS = 0.15

# Added to a measurement before its logarithm is taken, so that small values differ little.
_GAP_FLOOR = 0.15  # metres
_DISTANCE_FLOOR = 0.3  # metres
_TRUTH_FLOOR = 0.1
_FIT_FLOOR = 0.02
_COUNT_FLOOR = 0.5  # landmarks

_FROM_THE_READER = Partial(given=0.3, earned=0.7)  # where the reader stands is mostly a guess
_IN_THE_FIRST_ROW = Threshold(0.55, softness=0.08)  # metres behind the foremost peer
_SIDE_SHARPNESS = 2
_FARTHEST_OFF_THE_MIDDLE = 1.5  # where a landmark is at 1


def sureness(truth: Array) -> Array:
    """Return `Cue.SURE`, the log of the truth."""
    return np.asarray(np.log(truth + _TRUTH_FLOOR))


def gap_to_nearest(candidates: Candidates, landmarks: Candidates) -> Array:
    """Return `Cue.GAP_TO_ITS_LANDMARK`, the log of each candidate's gap to the nearest of `landmarks`."""
    return np.asarray(np.log(candidates.towards(landmarks, candidates.room.gap).min(axis=1) + _DISTANCE_FLOOR))


def check_reader_distance(candidates: Candidates, name: ClauseName, position: Array) -> Finding:
    """Check that each candidate is near to, or far from, a reader who stands at `position`."""
    distance = length(candidates.room.xy[candidates.rows] - position)
    best = candidates.near_best(distance if name in DISTANT else -distance, _READER_SOFTNESS)
    return Finding(_FROM_THE_READER.of(best), {Cue.BEST: best})


def check_row_by_landmark(candidates: Candidates, name: ClauseName, landmarks: Candidates) -> Finding:
    """Check that each candidate is in the row closest to a landmark, or farthest from it."""
    room = candidates.room
    landmark = int(_likeliest(landmarks, candidates).rows[0])
    depths = room.xy[candidates.rows] @ relation_truths.way_to_rows(room, landmark, candidates.average(room.xy))
    if name == "row_farthest":
        depths = -depths
    truth = _IN_THE_FIRST_ROW.below(depths - depths[candidates.is_peer].min())
    chosen = np.full((len(candidates), 1), landmark)
    return Finding(truth, {Cue.BEST: truth, Cue.SURE: sureness(truth), Cue.GAP: np.zeros(len(candidates))}, chosen)


def check_between(candidates: Candidates, first: Candidates, second: Candidates) -> Finding:
    first = _likeliest(first, candidates)
    second = _likeliest(second, candidates)
    pair_fit = np.sqrt(first.fit[:, None] * second.fit)
    truths = relation_truths.between(candidates.room, candidates.rows, first.rows, second.rows) * pair_fit
    truths = truths.reshape(len(candidates), -1)
    best_first, best_second = np.divmod(truths.argmax(axis=1), len(second))
    chosen = np.stack([first.rows[best_first], second.rows[best_second]], axis=1)
    cues = _between_cues(candidates, chosen) | {Cue.ANY_LANDMARK: np.log(truths.sum(axis=1) + _FIT_FLOOR)}
    return _with_distances(candidates, "between", Finding(truths.max(axis=1), cues, chosen))


def _between_cues(candidates: Candidates, chosen: Array) -> Cues:
    """Measure each candidate's position relative to the line between the centres of its two landmarks."""
    xy = candidates.room.xy
    start = xy[chosen[:, 0]]
    line = xy[chosen[:, 1]] - start
    offset = xy[candidates.rows] - start
    share = dot(offset, line) / (dot(line, line) + _FIT_FLOOR)
    off_the_line = length(offset - share.clip(0, 1)[:, None] * line)
    return {
        Cue.OFF_THE_LINE: np.log(off_the_line + _DISTANCE_FLOOR),
        Cue.OFF_THE_MIDDLE: np.minimum(np.abs(2 * share - 1), _FARTHEST_OFF_THE_MIDDLE),
        Cue.FLANKED: candidates.flanked,
    }


def _likeliest(landmarks: Candidates, candidates: Candidates) -> Candidates:
    """Return up to MAX_LANDMARKS landmarks, starting with those that fit well and are close to a candidate."""
    gap = candidates.towards(landmarks, candidates.room.gap).min(axis=0)
    kept = np.argsort(gap - landmarks.fit, kind="stable")[:MAX_LANDMARKS]
    return Candidates(landmarks.room, landmarks.rows[kept], landmarks.fit[kept])


def check_relation(candidates: Candidates, clause: Clause, landmarks: Candidates, gaze: Array | None) -> Finding:
    """Check a relation to one landmark. `gaze` is the reader's gaze direction, if the description gives it."""
    room = candidates.room
    name = clause.name
    if name in SIDES and gaze is not None:
        beside = relation_truths.beside(room, name, gaze) * room.measured(relation_truths.in_reach)
        truths = candidates.towards(landmarks, beside)
    else:
        truths = candidates.towards(landmarks, relation_truths.holds(room, name))
    choice = _nearest(candidates, landmarks) if name in DISTANT else _truest(candidates, landmarks, truths)
    fit = landmarks.fit[choice]
    truth = truths[np.arange(len(candidates)), choice] * np.sqrt(fit)
    with_any = truths @ landmarks.fit
    cues = {Cue.LANDMARK: np.log(fit + _FIT_FLOOR), Cue.ANY_LANDMARK: np.log(with_any + _FIT_FLOOR)}
    phrase = clause.landmarks[0]
    if phrase.plural or phrase.count:
        cues[Cue.MANY] = _enough_landmarks(with_any, phrase)
    chosen = landmarks.rows[choice]
    finding = _with_distances(candidates, name, Finding(truth, cues, chosen[:, None]))
    finding.cues.update(_placement_cues(candidates, name, chosen))
    return finding


def _nearest(candidates: Candidates, landmarks: Candidates) -> Array:
    """Return each candidate's nearest landmark, since "far from the doors" means far from the nearest door."""
    gap = candidates.towards(landmarks, candidates.room.gap)
    is_itself = ~candidates.towards(landmarks, candidates.room.is_other)
    return np.asarray((gap + _MISFIT_PENALTY * (1 - landmarks.fit) + _ITSELF_PENALTY * is_itself).argmin(axis=1))


def _truest(candidates: Candidates, landmarks: Candidates, truths: Array) -> Array:
    distance = candidates.towards(landmarks, candidates.room.distance)
    is_other = candidates.towards(landmarks, candidates.room.is_other)
    nearness = _NEARNESS_AS_TIE_BREAK / (1 + distance) * is_other
    return np.asarray(((truths + nearness) * landmarks.fit).argmax(axis=1))


def _enough_landmarks(found: Array, phrase: Phrase) -> Array:
    """Return `Cue.MANY`. For "two chairs", the closer to two the better; for "chairs", the more the better."""
    if phrase.count:
        return np.asarray(-np.abs(np.log((found + _COUNT_FLOOR) / (phrase.count + _COUNT_FLOOR))))
    return np.asarray(np.log(found + _COUNT_FLOOR))


def _with_distances(candidates: Candidates, name: ClauseName, finding: Finding) -> Finding:
    """Add the cues that every relation has. With two landmarks, each is the mean for both."""
    truth, cues, chosen = finding
    assert chosen is not None
    measures = candidates.room.pair_measures[:, candidates.rows[:, None], chosen]
    gap, distance, salience = measures.sum(axis=2) / chosen.shape[1]
    if name not in DISTANT | COMPARISONS:  # people compare distances as the crow flies
        detour = _DETOUR * candidates.room.is_walled_off[candidates.rows[:, None], chosen].mean(axis=1)
        gap = gap + detour
        distance = distance + detour
    if name in DISTANT:
        best = candidates.near_best(gap + distance, _FAR_SOFTNESS)
    elif name in ("closest", "near", "mention"):
        best = candidates.near_best(
            -gap - relation_truths.CENTRES_WEIGHT * distance + cues[Cue.LANDMARK], _NEAR_SOFTNESS
        )
    else:
        best = candidates.near_best(truth, _TRUTH_SOFTNESS)
    if name in COMPARISONS:
        truth = best
    distance_cues = {
        Cue.SALIENCE: salience,
        Cue.BEST: best,
        Cue.GAP: np.log(gap + _GAP_FLOOR),
        Cue.DISTANCE: np.log(distance + _DISTANCE_FLOOR),
        Cue.SURE: sureness(truth),
    }
    return Finding(truth, cues | distance_cues, chosen)


def _rightness(room: Room, gaze: Array) -> Array:
    return np.asarray(np.tanh(_SIDE_SHARPNESS * relation_truths.sideways(room, gaze)))


# Whether an object is right of its landmark, from each of the other places where a writer may have stood.
_OTHER_VIEWS: dict[Cue, Callable[[Room], Array]] = {
    Cue.FROM_MIDDLE: lambda room: _rightness(room, (room.xy[:, None] + room.xy) / 2 - room.middle),
    Cue.FACING_IT: lambda room: _rightness(room, -room.front[:, None]),
    Cue.FACING_LANDMARK: lambda room: _rightness(room, -room.front[None]),
}


def _placement_cues(candidates: Candidates, name: ClauseName, chosen: Array) -> Cues:
    """Measure how each candidate is placed relative to its landmark, unless the relation is only of distance."""
    if name in _ONLY_OF_DISTANCE:
        return {}
    room = candidates.room
    rows = candidates.rows
    cues = dict(zip(relation_truths.LAYOUT, room.measured(relation_truths.layout)[:, rows, chosen], strict=True))
    if name in PARTS_OF_A_LANDMARK:
        cues[Cue.FLANKED] = candidates.flanked
    if name in SIDES:
        for cue, rightness in _OTHER_VIEWS.items():
            cues[cue] = relation_truths.SIDE_SIGNS[name] * room.measured(rightness)[rows, chosen]
    return cues
