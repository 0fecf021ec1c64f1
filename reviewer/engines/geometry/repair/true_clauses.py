"""Writing short clauses that are plainly true of one object and of none of its peers. Lengths are in metres."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import combinations, compress

import numpy as np

from reviewer.engines.geometry.check import relation_truths
from reviewer.engines.geometry.clause_names import ClauseName
from reviewer.engines.geometry.lexicon import noun_list, plural
from reviewer.engines.geometry.maths import length
from reviewer.engines.geometry.repair.contrast import Contrast, TrueClause, plain_place
from reviewer.engines.geometry.repair.landmark_choice import Landmark, is_plural, landmark_at, landmarks_for
from reviewer.engines.geometry.repair.phrasing import cost_of_kind
from reviewer.engines.geometry.repair.scopes import scopes_of
from reviewer.engines.geometry.repair.true_sides import along_a_wall, by_facing, by_side_of
from reviewer.engines.geometry.room import Room

_STACKED_WORDS: dict[ClauseName, str] = {
    "on": "on {}",
    "under": "under {}",
    "above": "above {}",
    "supporting": "the one with {} on it",
}
# The clauses that can name a landmark, and how. Its label goes in the braces.
_AS_A_NAME = {
    r"the one on the (left|right)": r"the \1 {}",
    r"the one in the middle": "the middle {}",
    r"the (\w+most) one": r"the \1 {}",
    r"the one ((clos|farth).+)": r"the {} \1",
    r"(next to|near) (.+)": r"the {} by \2",
    r"in the corner of the room": "the {} in the corner",
}
_PLAINLY_STACKED = 0.6  # the share of the smaller footprint that the two have in common
_SUNK_IN = 0.12  # by which their heights may overlap
_SUNK_IN_SHARE = 0.25  # of the lower one's height
_ON_TOP = 0.1  # the greatest gap to what a thing is on
_MOST_ABOVE = 1.3
_PLAINLY_TRUE = 0.8
_PLAINLY_FALSE = 0.15

_NEXT_TO = 0.3
_NEAR = 0.9
_FURTHER_OFF = 0.9  # by which every peer must be further from what the target is next to or near
_FURTHER_OFF_THAN_TOUCHING = 0.55
_MARGIN = 0.3  # that one can see between two distances
_MARGIN_A_METRE = 0.1  # added to it for each metre to the landmark
_OF_THE_MARGIN = 0.7  # by which the gaps must differ too
_AFAR = 2.0
_SEEN_FROM_AFAR = 0.8  # a landmark's longest side
_FARTHEST_SEEN = 4.0
_BETWEEN_GAP = 0.7  # to each landmark
_TUCKED_IN = 0.25  # of a seat's centre, under a table
_OBLONG = 1.5  # a table's length over its width, from which it has ends
_IN_A_CORNER = 0.4
_OUT_OF_CORNERS = 1.3
_AT_A_WALL = 0.5

_LEVEL_MARGIN = 0.3
_VOLUME_RATIO = 2.5
_HEIGHT_RATIO = 1.4
_ON_THE_FLOOR = 0.2
_OFTEN_HALF_SCANNED = frozenset({"chair", "armchair", "couch", "door", "window", "curtain"})  # so their size is unsure
_OFTEN_UNLABELLED = frozenset({"picture", "poster", "book", "box", "paper", "sign"})
_MOST_AROUND_A_MIDDLE = 4  # peers

_COST_A_METRE = 0.5  # to a landmark; about the rate at which writers stop naming one
_SCOPE_COST = 1.0
_MOST_SCOPES = 3
_PLAIN = 3.0  # scopes are tried only where no clause costs less


def _by_stacking(contrast: Contrast, landmark: Landmark) -> Iterator[TrueClause]:
    room = contrast.room
    pair = (contrast.target, landmark.row)
    lower, upper = sorted(pair, key=lambda row: room.low[row, 2])
    most_overlap = min(_SUNK_IN, _SUNK_IN_SHARE * room.extent[lower, 2])
    is_over = room.footprint_share[pair] > _PLAINLY_STACKED and room.overlap[pair][2] < most_overlap
    if not is_over or room.gap[pair] > _MOST_ABOVE:
        return
    can_bear_it = room.extent[lower, :2].prod() > room.extent[upper, :2].prod()
    is_resting = room.gap[pair] < _ON_TOP and can_bear_it
    names: tuple[ClauseName, ...] = ("on", "supporting") if is_resting else ("above", "under")
    for name in names:
        truths = relation_truths.holds(room, name)
        if truths[pair] > _PLAINLY_TRUE and truths[np.ix_(contrast.peers, landmark.alike)].max() < _PLAINLY_FALSE:
            yield TrueClause(_STACKED_WORDS[name].format(landmark.name), "stacked")


def _by_nearness(contrast: Contrast, landmark: Landmark) -> Iterator[TrueClause]:
    room = contrast.room
    pair = (contrast.target, landmark.row)
    gap = room.gap[pair]
    is_beside = gap < _NEAR and room.footprint_share[pair] < _PLAINLY_STACKED
    further = _FURTHER_OFF if gap > _NEXT_TO / 2 else _FURTHER_OFF_THAN_TOUCHING
    has_unlabelled_kin = room.kinds[landmark.row] in _OFTEN_UNLABELLED
    if is_beside and not has_unlabelled_kin and room.gap[np.ix_(contrast.peers, landmark.alike)].min() > gap + further:
        is_level = room.overlap[pair][2] > 0
        yield TrueClause(f"{'next to' if gap < _NEXT_TO and is_level else 'near'} {landmark.name}", "next to")


def _by_distance(contrast: Contrast, landmark: Landmark) -> Iterator[TrueClause]:
    """Yield clauses that rank by distance. Gaps and centre distances must agree, as a reader may use either."""
    room = contrast.room
    pairs = np.ix_(contrast.everyone, landmark.alike)
    gaps = room.floor_gap[pairs].min(axis=1)
    distances = length(room.offset[pairs]).min(axis=1)
    margin = _MARGIN + _MARGIN_A_METRE * gaps[0]
    place = plain_place([distances, gaps], margin)
    if place is None or np.abs(gaps[1:] - gaps[0]).min() < margin * _OF_THE_MARGIN:
        return
    if room.extent[landmark.row].max() < _SEEN_FROM_AFAR and gaps.min() > _AFAR:
        return
    name = landmark.name_of_all
    is_part_of_it = room.kinds[contrast.target] == "door" and gaps[0] == 0
    if place == 0 and gaps[0] < _FARTHEST_SEEN and not is_part_of_it:
        yield TrueClause(f"the one {contrast.degree('closer', 'closest')} to {name}", "closest")
    elif place == len(contrast.peers):
        yield TrueClause(f"the one {contrast.degree('farther', 'farthest')} from {name}", "farthest")
    elif place == 1 and contrast.line is not None:
        yield TrueClause(f"the second one from {name}", "order")


def _at_an_end(contrast: Contrast, landmarks: list[Landmark]) -> Iterator[TrueClause]:
    """Yield "at the end of the table" for a seat, with a second landmark if there is a seat at the other end too."""
    room = contrast.room
    if (room.kinds[contrast.target],) not in noun_list("seats"):
        return
    for table in landmarks:
        sides = room.extent[table.row, :2]
        if room.kinds[table.row] != "table" or not table.is_unmistakable or sides.max() < _OBLONG * sides.min():
            continue
        along = int(sides.argmax())
        past = np.abs(room.offset[contrast.everyone, table.row]) - sides / 2
        gaps = room.gap[contrast.everyone, table.row]
        is_at_an_end = (past[:, along] > -_TUCKED_IN) & (past[:, 1 - along] < -_SUNK_IN) & (gaps < _NEAR)
        others = list(compress(contrast.peers, is_at_an_end[1:]))
        if not is_at_an_end[0] or gaps[0] > _NEXT_TO or len(others) > 1:
            continue
        words = f"at the end of {table.name}"
        if not others:
            yield TrueClause(words, "next to", table.cost, (table.row,))
        for other in landmarks if others else ():
            for clause in _by_landmark(replace(contrast, peers=others), other):
                if clause.kind == "closest" and other.row != table.row:
                    nearer = f"{words} closest to {other.name_of_all}"
                    yield TrueClause(nearer, "closest", clause.cost, (table.row, other.row))


def _by_landmark(contrast: Contrast, landmark: Landmark) -> Iterator[TrueClause]:
    clauses = [*_by_stacking(contrast, landmark), *_by_nearness(contrast, landmark), *by_side_of(contrast, landmark)]
    if landmark.gives_a_direction:
        clauses += [*_by_distance(contrast, landmark), *by_facing(contrast, landmark)]
    nearest = float(contrast.room.gap[contrast.everyone, landmark.row].min())
    for clause in clauses:
        yield replace(clause, cost=landmark.cost + _COST_A_METRE * nearest, landmarks=(landmark.row,))


def _by_two_landmarks(contrast: Contrast, landmarks: list[Landmark]) -> Iterator[TrueClause]:
    room = contrast.room
    target = contrast.target
    is_beside = (room.gap[target] < _BETWEEN_GAP) & (room.overlap[target, :, 2] > 0)
    is_beside &= room.footprint_share[target] < _PLAINLY_FALSE
    for first, second in combinations((landmark for landmark in landmarks if is_beside[landmark.row]), 2):
        if first.row in second.alike or not (first.is_unmistakable or second.is_unmistakable):
            continue
        truths = relation_truths.between(
            room, np.array(contrast.everyone), np.array(first.alike), np.array(second.alike)
        )
        own = truths[0, first.alike.index(first.row), second.alike.index(second.row)]
        if own > _PLAINLY_TRUE and truths[1:].max() < 2 * _PLAINLY_FALSE:
            words = f"between {first.name} and {second.name}"
            yield TrueClause(words, "between", max(first.cost, second.cost), (first.row, second.row))


def _by_place(contrast: Contrast) -> Iterator[TrueClause]:
    room = contrast.room
    gaps = room.wall_gaps[contrast.everyone]
    from_corner = length(np.minimum(gaps[:, :2], gaps[:, 2:]))
    if from_corner[0] < _IN_A_CORNER and from_corner[1:].min() > _OUT_OF_CORNERS:
        yield TrueClause("in the corner of the room", "corner")
    axis = contrast.line
    if axis is None or len(contrast.peers) == 1:
        return
    place = plain_place([room.xy[contrast.everyone, axis]], _MARGIN)
    if place is not None and 2 * place == len(contrast.peers) <= _MOST_AROUND_A_MIDDLE:
        yield TrueClause("the one in the middle", "middle")
        return
    to_low, to_high = gaps[:, [axis, axis + 2]].min(axis=0)
    meets_one_wall = min(to_low, to_high) < _AT_A_WALL and max(to_low, to_high) > _OUT_OF_CORNERS
    is_along_a_wall = gaps[:, [1 - axis, 3 - axis]].min() < _OUT_OF_CORNERS
    if place is not None and meets_one_wall and not is_along_a_wall:
        from_the_wall = place if to_low < to_high else len(contrast.peers) - place
        if from_the_wall == 1:
            yield TrueClause("the second one from the wall", "order")


def _by_size(contrast: Contrast) -> Iterator[TrueClause]:
    room = contrast.room
    everyone = contrast.everyone
    last = len(contrast.peers)
    by_level = plain_place([room.center[everyone, 2], room.low[everyone, 2]], _LEVEL_MARGIN)
    if by_level in (0, last) and room.low[everyone, 2].max() > room.floor + _MOST_ABOVE / 2:
        words = contrast.degree("upper", "highest") if by_level else contrast.degree("lower", "lowest")
        yield TrueClause(f"the {words} one", "height")
    if room.kinds[contrast.target] in _OFTEN_HALF_SCANNED:
        return
    longest = room.extent[everyone].max(axis=1)
    by_volume = plain_place([np.log(room.volume[everyone]), np.log(room.largest_face[everyone])], np.log(_VOLUME_RATIO))
    if longest.max() < _SEEN_FROM_AFAR or by_volume != plain_place([np.log(longest)], np.log(_HEIGHT_RATIO)):
        by_volume = None  # the boxes of small things differ by how they are turned, and by what the scan missed
    all_stand = room.low[everyone, 2].max() < room.floor + _ON_THE_FLOOR
    by_height = plain_place([np.log(room.extent[everyone, 2])], np.log(_HEIGHT_RATIO)) if all_stand else None
    for holds, comparative, superlative in (
        (by_height == last, "taller", "tallest"),
        (by_height == 0, "shorter", "shortest"),
        (by_volume == last, "larger", "largest"),
        (by_volume == 0, "smaller", "smallest"),
    ):
        if holds:
            yield TrueClause(f"the {contrast.degree(comparative, superlative)} one", "size")


def _all_clauses(contrast: Contrast, landmarks: list[Landmark]) -> list[TrueClause]:
    clauses = [clause for each in landmarks for clause in _by_landmark(contrast, each)]
    clauses += [*_by_two_landmarks(contrast, landmarks), *_by_place(contrast), *_by_size(contrast)]
    return [*clauses, *_at_an_end(contrast, landmarks), *along_a_wall(contrast)]


def _name_of(room: Room, landmarks: list[Landmark], landmark: Landmark) -> TrueClause | None:
    """Return words that tell a landmark from others of its kind: "the left bed", "the table closest to the door"."""
    if landmark.is_unmistakable:
        return TrueClause(landmark.name, "stacked")
    if len({room.kinds[row] for row in landmark.alike}) > 1:  # nobody compares a desk with a table
        return None
    others = [row for row in landmark.alike if row != landmark.row]
    sole = [each for each in landmarks if each.gives_a_direction and each.row not in landmark.alike]
    for clause in _likeliest_first(_all_clauses(Contrast(room, landmark.row, others), sole)):
        for pattern, words in _AS_A_NAME.items() if not clause.opening else ():
            if found := re.fullmatch(pattern, clause.words):
                return replace(clause, words=found.expand(words.format(landmark.label)))
    return None


def _within_scopes(contrast: Contrast, landmarks: list[Landmark]) -> Iterator[TrueClause]:
    """Yield clauses that compare only a few of many peers: "of the chairs at the desk, it is the one closer to..."."""
    room = contrast.room
    label = room.objects[contrast.target].label
    group = label if is_plural(label) else plural(label)
    scopes = scopes_of(contrast, landmarks, partial(_name_of, room, landmarks))
    for scope in sorted(scopes, key=lambda scope: scope.cost)[:_MOST_SCOPES]:
        if not scope.contrast.peers:
            yield TrueClause(scope.words, "stacked", scope.cost, scope.landmarks)
            continue
        others = [each for each in landmarks if each.row not in scope.landmarks]
        clauses = [each for each in _all_clauses(scope.contrast, others) if each.kind not in ("facing", "side of")]
        if scope.is_seen_from_all_sides:
            clauses = [each for each in clauses if not each.names_a_side]
        for clause in clauses:
            cost = max(clause.cost, scope.cost) + _SCOPE_COST
            rows = (*scope.landmarks, *clause.landmarks)
            yield replace(clause, opening=f"of the {group} {scope.words}", cost=cost, landmarks=rows)


def _likeliest_first(clauses: list[TrueClause]) -> list[TrueClause]:
    costed = [replace(each, cost=each.cost + cost_of_kind(each.kind)) for each in clauses if each.kind != "borrowed"]
    by_words: dict[str, TrueClause] = {}
    for clause in sorted(costed, key=lambda clause: clause.cost):
        by_words.setdefault(str(clause), clause)
    return list(by_words.values())


@lru_cache(maxsize=256)
def true_clauses(room: Room, target: int, peers: tuple[int, ...]) -> list[TrueClause]:
    """Return clauses that single out the target, first those that people would likeliest say. Objects are rows."""
    if not peers:
        return []
    contrast = Contrast(room, target, list(peers))
    landmarks = [each for each in landmarks_for(room, target) if each.row not in peers]
    clauses = _all_clauses(contrast, landmarks)
    if all(clause.cost > _PLAIN for clause in clauses):
        clauses += _within_scopes(contrast, landmarks)
    return _likeliest_first(clauses)


def clauses_naming(room: Room, target: int, peers: Sequence[int], landmark: int) -> list[TrueClause]:
    """Return the clauses that name one landmark, however seldom people would."""
    given = landmark_at(room, landmark, target)
    if not peers or given is None or target in given.alike:
        return []
    contrast = Contrast(room, target, list(peers))
    between = [each for each in _by_two_landmarks(contrast, landmarks_for(room, target)) if landmark in each.landmarks]
    return _likeliest_first([*between, *_by_landmark(contrast, given)])
