"""Writing short clauses that are plainly true of one object and of none of its peers. Lengths are in metres."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from reviewer.engines.geometry.check import relation_truths
from reviewer.engines.geometry.clause_names import ClauseName
from reviewer.engines.geometry.maths import length
from reviewer.engines.geometry.repair.contrast import ORDINALS, Contrast, TrueClause, plain_place
from reviewer.engines.geometry.repair.landmark_choice import Landmark, landmark_at, landmarks_for
from reviewer.engines.geometry.repair.scopes import Scope, scopes_of
from reviewer.engines.geometry.repair.true_sides import by_facing, by_its_neighbour
from reviewer.engines.geometry.room import Room

_STACKED_WORDS: dict[ClauseName, str] = {
    "on": "on {}",
    "under": "under {}",
    "above": "above {}",
    "supporting": "the one with {} on it",
}
_PLAINLY_STACKED = 0.6  # the share of the smaller footprint that the two have in common
_SUNK_IN = 0.12  # by which their heights may overlap
_SUNK_IN_SHARE = 0.25  # of the lower one's height
_ON_TOP = 0.1  # the greatest gap to what a thing is on
_PLAINLY_TRUE = 0.8
_PLAINLY_FALSE = 0.15

_NEXT_TO = 0.3
_NOT_NEXT_TO = 1.0
_MARGIN = 0.15  # between the target and any peer, in what a clause measures
_MARGIN_A_METRE = 0.04  # added to the margin for each metre to the landmark
_COMFORTABLE_MARGIN = 0.4
_MOST_COUNTED = 4  # peers that may come before the target
_IN_LINE = 0.5  # the greatest width of a row

_BETWEEN_GAP = 1.0  # to each landmark
_IN_A_CORNER = 0.4
_OUT_OF_CORNERS = 1.3
_LEVEL_MARGIN = 0.3
_VOLUME_RATIO = 2.5
_OFTEN_HALF_SCANNED = frozenset({"chair", "armchair", "couch"})  # so their boxes say little of size or height

# What each kind of clause costs a reader.
_NEXT_TO_COST = 0.2
_CLOSEST_COST = 0.5
_BETWEEN_COST = 0.7
_CORNER_COST = 1.2
_SIZE_COST = 2.2  # a box is weak evidence of size
_FARTHEST_COST = 2.5
_COUNTING_COST = 1.5  # for each peer that comes before the target
_NARROW_MARGIN_COST = 1.5
_SCOPE_COST = 0.8
_COST_A_METRE = 0.6
_COST_A_WORD = 0.1

# Clauses within a scope are sought only among many peers, and where few others are easy.
_MANY_PEERS = 3
_EASY = 3.0
_ENOUGH_EASY = 3
_MOST_SCOPES = 4


def _by_stacking(contrast: Contrast, landmark: Landmark) -> Iterator[TrueClause]:
    room = contrast.room
    pair = (contrast.target, landmark.row)
    lower = min(pair, key=lambda row: room.low[row, 2])
    most_overlap = min(_SUNK_IN, _SUNK_IN_SHARE * room.extent[lower, 2])
    if room.footprint_share[pair] <= _PLAINLY_STACKED or room.overlap[pair][2] >= most_overlap:
        return
    names: tuple[ClauseName, ...] = ("on", "supporting") if room.gap[pair] < _ON_TOP else ("above", "under")
    for name in names:
        truths = relation_truths.holds(room, name)
        if truths[pair] > _PLAINLY_TRUE and truths[np.ix_(contrast.peers, landmark.alike)].max() < _PLAINLY_FALSE:
            yield TrueClause(_STACKED_WORDS[name].format(landmark.name), "contact", float(room.gap[pair]))


def _by_touch(contrast: Contrast, landmark: Landmark) -> Iterator[TrueClause]:
    room = contrast.room
    pair = (contrast.target, landmark.row)
    is_beside = room.gap[pair] < _NEXT_TO and room.footprint_share[pair] < _PLAINLY_STACKED
    if is_beside and room.gap[np.ix_(contrast.peers, landmark.alike)].min() > _NOT_NEXT_TO:
        yield TrueClause(f"next to {landmark.name}", "contact", float(room.gap[pair]) + _NEXT_TO_COST)


def _counted(contrast: Contrast, place: int, landmark: Landmark) -> Iterator[str]:
    if np.ptp(contrast.room.xy[contrast.everyone], axis=0).min() < _IN_LINE:
        yield f"the {ORDINALS[place]} from {landmark.name_of_all}"
    yield f"the {ORDINALS[place]} closest to {landmark.name_of_all}"


def _by_distance(contrast: Contrast, landmark: Landmark) -> Iterator[TrueClause]:
    """Yield clauses that rank by distance. Gaps and centre distances must agree, as a reader may use either."""
    room = contrast.room
    pairs = np.ix_(contrast.everyone, landmark.alike)
    gaps = room.gap[pairs].min(axis=1)
    measures = [room.distance[pairs].min(axis=1), gaps]
    place = plain_place(measures, _MARGIN + _MARGIN_A_METRE * gaps[0])
    if place is None:
        return
    cost = _COST_A_METRE * float(gaps[0])
    if plain_place(measures[::-1], _COMFORTABLE_MARGIN) is None:
        cost += _NARROW_MARGIN_COST
    if place == 0:
        words = f"the one {contrast.degree('closer', 'closest')} to {landmark.name_of_all}"
        yield TrueClause(words, "distance", cost + _CLOSEST_COST)
    elif place == len(contrast.peers):
        words = f"the one {contrast.degree('farther', 'farthest')} from {landmark.name_of_all}"
        yield TrueClause(words, "distance", cost / 2 + _FARTHEST_COST)
    elif place <= _MOST_COUNTED:
        for words in _counted(contrast, place, landmark):
            yield TrueClause(words, "order", cost + _COUNTING_COST * (place + 1))


def _by_landmark(contrast: Contrast, landmark: Landmark) -> Iterator[TrueClause]:
    clauses = [*_by_stacking(contrast, landmark), *_by_touch(contrast, landmark)]
    if landmark.gives_a_direction:
        clauses += [*_by_distance(contrast, landmark), *by_facing(contrast, landmark)]
    for clause in clauses:
        yield replace(clause, cost=clause.cost + landmark.cost, landmarks=(landmark.row,))


def _by_two_landmarks(contrast: Contrast, landmarks: list[Landmark]) -> Iterator[TrueClause]:
    room = contrast.room
    gaps = room.gap[contrast.target]
    is_beside = (gaps < _BETWEEN_GAP) & (room.footprint_share[contrast.target] < _PLAINLY_STACKED)
    for first, second in combinations((landmark for landmark in landmarks if is_beside[landmark.row]), 2):
        if first.row in second.alike or not (first.is_unmistakable or second.is_unmistakable):
            continue
        truths = relation_truths.between(
            room, np.array(contrast.everyone), np.array(first.alike), np.array(second.alike)
        )
        own = truths[0, first.alike.index(first.row), second.alike.index(second.row)]
        if own > _PLAINLY_TRUE and truths[1:].max() < 2 * _PLAINLY_FALSE:
            cost = _BETWEEN_COST + (first.cost + second.cost + gaps[first.row] + gaps[second.row]) / 2
            yield TrueClause(f"between {first.name} and {second.name}", "between", cost, (first.row, second.row))


def _by_corner(contrast: Contrast) -> Iterator[TrueClause]:
    gaps = contrast.room.wall_gaps[contrast.everyone]
    from_corner = length(np.minimum(gaps[:, :2], gaps[:, 2:]))
    if from_corner[0] < _IN_A_CORNER and from_corner[1:].min() > _OUT_OF_CORNERS:
        yield TrueClause("in a corner of the room", "place", _CORNER_COST)


def _by_size(contrast: Contrast) -> Iterator[TrueClause]:
    room = contrast.room
    if room.kinds[contrast.target] in _OFTEN_HALF_SCANNED:
        return
    everyone = contrast.everyone
    last = len(contrast.peers)
    by_volume = plain_place([np.log(room.volume[everyone])], np.log(_VOLUME_RATIO))
    by_level = plain_place([room.center[everyone, 2], room.low[everyone, 2]], _LEVEL_MARGIN)
    for holds, comparative, superlative in (
        (by_volume == last, "larger", "largest"),
        (by_volume == 0, "smaller", "smallest"),
        (by_level == last, "higher", "highest"),
        (by_level == 0, "lower", "lowest"),
    ):
        if holds:
            yield TrueClause(f"the {contrast.degree(comparative, superlative)} one", "size", _SIZE_COST)


def _counts_alike(clause: TrueClause, sure: Contrast, landmark: Landmark) -> bool:
    """Return whether the target has the same rank without the peers that may or may not be in a scope."""
    return bool(sure.peers) and any(other.words == clause.words for other in _by_landmark(sure, landmark))


def _within(scope: Scope, landmarks: list[Landmark]) -> Iterator[TrueClause]:
    sure, possible = scope.members
    if not possible.peers:
        yield TrueClause(scope.words, "contact", scope.cost + _NEXT_TO_COST, scope.landmarks)
        return
    for landmark in landmarks:
        for clause in _by_landmark(possible, landmark):
            is_news = landmark.row not in scope.landmarks or clause.viewpoint
            if is_news and (not clause.counts or _counts_alike(clause, sure, landmark)):
                named = tuple(dict.fromkeys([*scope.landmarks, landmark.row]))
                yield replace(clause, scope=scope.words, cost=clause.cost + scope.cost + _SCOPE_COST, landmarks=named)


def _easiest_first(clauses: list[TrueClause]) -> list[TrueClause]:
    by_words: dict[str, TrueClause] = {}
    for clause in sorted(clauses, key=lambda clause: clause.cost + _COST_A_WORD * len(str(clause).split())):
        by_words.setdefault(str(clause), clause)
    return list(by_words.values())


def true_clauses(room: Room, target: int, peers: Sequence[int], landmark: int | None = None) -> list[TrueClause]:
    """Return clauses that single out the target, easiest first, naming `landmark` if given. Objects are rows."""
    contrast = Contrast(room, target, list(peers))
    if not peers:
        return []
    landmarks = landmarks_for(room, target, contrast.peers)
    clauses = list(_by_two_landmarks(contrast, landmarks))
    if landmark is not None:
        given = landmark_at(room, landmark, target)
        clauses = [clause for clause in clauses if landmark in clause.landmarks]
        if given and target not in given.alike:
            clauses += _by_landmark(contrast, given)
        return _easiest_first(clauses)
    for each in landmarks:
        clauses += _by_landmark(contrast, each)
    clauses += [*_by_corner(contrast), *_by_size(contrast), *by_its_neighbour(contrast)]
    if len(peers) >= _MANY_PEERS and sum(clause.cost < _EASY for clause in clauses) < _ENOUGH_EASY:
        for scope in scopes_of(contrast, landmarks)[:_MOST_SCOPES]:
            clauses += _within(scope, landmarks)
    return _easiest_first(clauses)
