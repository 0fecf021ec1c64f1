"""Naming a few of many look-alikes, so that a short clause can tell the target from the rest of those."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import compress
from typing import NamedTuple, TypeAlias

import numpy as np

from reviewer.core.box import Array
from reviewer.engines.geometry.check.relation_truths import way_to_rows
from reviewer.engines.geometry.lexicon import noun_list
from reviewer.engines.geometry.repair.contrast import Contrast, TrueClause
from reviewer.engines.geometry.repair.landmark_choice import Landmark

# Metres. No peer may lie between the two of a pair, where a reader could not tell whether it is in the scope.
_AT = 0.35  # of gap
_NOT_AT = 0.6
_ROW_DEPTH = 0.4  # behind the foremost centre
_BETWEEN_ROWS = 0.35
_FEWEST_IN_A_ROW = 3

_NOT_OVER = 0.1  # the share of a footprint
_OVER = 0.5
_MOST_OVER = 1.3  # of gap
_HIGHER = 0.15

_OBLONG = 1.3  # a table's length over its width, from which it has long sides
# A seat's offsets from the middle of a table, where 1 is the table's edge.
_OFF_THE_MIDDLE = 0.3
_OFF_THE_END = 0.6  # of its offset along the table
_PAST_THE_END = 1.1

_LARGE = 0.8  # metres along the longest side of what a row is placed by


# Gives words for a landmark that tell it from others of its kind, such as "the left bed".
Naming: TypeAlias = Callable[[Landmark], TrueClause | None]


class Scope(NamedTuple):
    """Words such as "at the desk", and the target with the peers that they select. There may be none of those."""

    words: str
    contrast: Contrast
    landmarks: tuple[int, ...]  # rows
    cost: float
    is_seen_from_all_sides: bool = False  # so that readers would not agree on its left


def _with_it(contrast: Contrast, landmark: Landmark) -> tuple[str, Array] | None:
    """Return how the target stands to a landmark, and which of `everyone` do so, unless that is unclear for any."""
    room = contrast.room
    row = landmark.row
    gaps = room.gap[contrast.everyone, row]
    shares = room.footprint_share[contrast.everyone, row]
    kind = tuple(room.kinds[row].split()[-1:])
    if (room.kinds[contrast.target],) in noun_list("seats"):
        is_clear = not ((gaps > _AT) & (gaps < _NOT_AT)).any()
        return ("at", gaps < _AT) if is_clear and kind in noun_list("surfaces") else None
    is_higher = room.center[contrast.everyone, 2] > room.center[row, 2]
    is_in = (shares > _OVER) & (gaps < _MOST_OVER) & (is_higher == is_higher[0])
    is_out = ((shares < _NOT_OVER) & (gaps > _AT / 2)) | (is_higher != is_higher[0])
    if not (is_in | is_out).all() or room.extent[row].max() < _LARGE:
        return None
    if gaps[is_in].min(initial=np.inf) > _HIGHER:
        return "above" if is_higher[0] else "under", is_in
    return ("on", is_in) if is_higher[0] and kind in noun_list("bearers") | noun_list("surfaces") else None


def _first_row(depths: Array) -> Array | None:
    """Return which objects are in the foremost row, or None unless a plain gap parts them from the rest."""
    ordered = np.sort(depths - depths.min())
    gaps = np.flatnonzero(np.diff(ordered) > _BETWEEN_ROWS)
    if not len(gaps) or ordered[gaps[0]] > _ROW_DEPTH:
        return None
    return np.asarray(depths - depths.min() <= ordered[gaps[0]])


def _in_a_row(contrast: Contrast, landmark: Landmark) -> Iterator[tuple[str, Array]]:
    room = contrast.room
    stands_in_rows = (room.kinds[contrast.target],) in noun_list("in_rows")
    if not (stands_in_rows and landmark.gives_a_direction) or room.extent[landmark.row].max() < _LARGE:
        return
    positions = room.xy[contrast.everyone]
    depths = (positions - room.xy[landmark.row]) @ way_to_rows(room, landmark.row, positions.mean(axis=0))
    for words, is_in in (("closest to", _first_row(depths)), ("farthest from", _first_row(-depths))):
        if is_in is not None and min(is_in.sum(), (~is_in).sum()) >= _FEWEST_IN_A_ROW and depths.min() > _AT:
            yield f"in the row {words} {landmark.name_of_all}", is_in


def _on_its_side(contrast: Contrast, table: Landmark, landmarks: list[Landmark]) -> tuple[str, Array, Landmark] | None:
    """Return words for the target's long side of a table, which seats are there, and the landmark that names it."""
    room = contrast.room
    sides = room.extent[table.row, :2]
    is_a_table = (room.kinds[table.row].split()[-1],) in noun_list("surfaces")
    if (
        not is_a_table
        or (room.kinds[contrast.target],) not in noun_list("seats")
        or sides.max() < _OBLONG * sides.min()
    ):
        return None
    along = int(sides.argmax())
    offsets = room.offset[:, table.row] / (sides / 2)  # 1 is at the table's edge
    across = offsets[:, 1 - along] * np.sign(offsets[contrast.target, 1 - along])
    everyone = contrast.everyone
    is_in = (room.gap[everyone, table.row] < _AT) & (across[everyone] > np.abs(offsets[everyone, along]) * _OFF_THE_END)
    is_in &= (across[everyone] > _OFF_THE_MIDDLE) & (np.abs(offsets[everyone, along]) < _PAST_THE_END)
    for landmark in sorted(landmarks, key=lambda each: (across[each.row] < 0, each.cost)):
        is_large = landmark.gives_a_direction and room.extent[landmark.row].max() > _LARGE
        is_abreast = (room.overlap[table.row, landmark.alike, along] > 0).any()
        if is_large and is_abreast and room.overlap[table.row, landmark.row, 1 - along] < 0:
            return (
                f"{'closest to' if across[landmark.row] > 0 else 'farthest from'} {landmark.name_of_all}",
                is_in,
                landmark,
            )
    return None


def _against_a_wall(contrast: Contrast) -> Array | None:
    """Return which seats stand against a wall, or None if that is unclear for any."""
    room = contrast.room
    everyone = contrast.everyone
    if (room.kinds[contrast.target],) not in noun_list("seats"):
        return None
    gaps = room.wall_gaps[everyone].min(axis=1)
    is_in = gaps < _AT / 2
    return is_in if (is_in | (gaps > _AT)).all() else None


def scopes_of(contrast: Contrast, landmarks: list[Landmark], name: Naming) -> Iterator[Scope]:
    """Yield the scopes that hold the target and leave out some peer: what they are at, on or above, or their row."""

    def narrowed(is_in: Array) -> Contrast:
        return replace(contrast, peers=list(compress(contrast.peers, is_in[1:])))

    is_at_a_wall = _against_a_wall(contrast)
    if is_at_a_wall is not None and is_at_a_wall[0] and not is_at_a_wall.all():
        yield Scope("against the wall", narrowed(is_at_a_wall), (), 0)
    for landmark in landmarks:
        for words, is_in in _in_a_row(contrast, landmark):
            if is_in[0] and is_in[1:].any() and not is_in.all():
                yield Scope(words, narrowed(is_in), (landmark.row,), landmark.cost, is_seen_from_all_sides=True)
        if side := _on_its_side(contrast, landmark, landmarks):
            words, is_in, beyond = side
            if is_in[0] and is_in[1:].any() and landmark.is_unmistakable:
                words = f"on the side of {landmark.name} {words}"
                yield Scope(
                    words, narrowed(is_in), (landmark.row, beyond.row), landmark.cost, is_seen_from_all_sides=True
                )
        preposition, is_in = _with_it(contrast, landmark) or ("", np.array([False]))
        if is_in[0] and not is_in.all() and (named := name(landmark)):
            rows = (landmark.row, *named.landmarks)
            cost = max(landmark.cost, named.cost)
            words = f"{preposition} {named.words}"
            yield Scope(words, narrowed(is_in), rows, cost, is_seen_from_all_sides=preposition == "at")
