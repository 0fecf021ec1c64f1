"""Naming a few of many look-alikes, so that a short clause can tell the target from the rest of those."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

from reviewer.core.box import Array
from reviewer.engines.geometry.check.relation_truths import way_to_rows
from reviewer.engines.geometry.lexicon import noun_list
from reviewer.engines.geometry.repair.contrast import Contrast, plain_place
from reviewer.engines.geometry.repair.landmark_choice import Landmark

# Metres.
_LARGE_ENOUGH = 0.6  # along its longest side, for several things to be at it
_AT = 0.3  # the greatest gap to a landmark
_NOT_AT = 0.6
_NOT_BY = 1.0
_IN_LINE = 0.25  # the greatest difference in depth from the target
_ROW_DEPTH = 0.45  # between the centres of a row's foremost and hindmost
_NEXT_ROW = 0.7  # from the foremost centre to the next row
_CLEAR_OF_THE_ROWS = 0.3  # between a landmark's centre and the first row
_MARGIN = 0.3  # by which one table is closer to a landmark than the others

_TURNED_ALIKE = 0.8  # a cosine; the seat at the head of a table is in neither of its rows
_FEWEST_IN_A_ROW = 3
_AT_COST = 0.5
_ROW_COST = 1.0
_FAR_ROW_COST = 1.8
_TOLD_APART_COST = 1.0


class Members(NamedTuple):
    """The target with the peers surely in a scope, and with those possibly in it. A clause must suit both."""

    sure: Contrast
    possible: Contrast


class Scope(NamedTuple):
    """Words that follow "those", and the objects that they select."""

    words: str
    members: Members
    cost: float
    landmarks: tuple[int, ...]  # rows


def _members(contrast: Contrast, is_in: Array, is_out: Array) -> Members | None:
    """Return a scope's members, or None unless the target is clearly in it and some peer is clearly out."""
    if not is_in[0] or not is_out.any():
        return None
    sure = replace(contrast, peers=list(compress(contrast.peers, is_in[1:])))
    possible = replace(contrast, peers=list(compress(contrast.peers, ~is_out[1:])))
    return Members(sure, possible)


def _names(contrast: Contrast, landmark: Landmark, sole: list[Landmark]) -> Iterator[tuple[str, Landmark | None]]:
    """Yield a unique name for a landmark, if any, with the second landmark that it needs to be unique, or None."""
    if landmark.is_unmistakable:
        yield landmark.name, None
        return
    room = contrast.room
    alike = [landmark.row, *(row for row in landmark.alike if row != landmark.row)]
    for other in sole:
        place = plain_place([room.distance[alike, other.row], room.gap[alike, other.row]], _MARGIN)
        if place in (0, len(alike) - 1):
            words = "closest to" if place == 0 else "farthest from"
            yield f"the {landmark.label} that is {words} {other.name}", other
            return


def _at_landmarks(contrast: Contrast, landmarks: list[Landmark], sole: list[Landmark]) -> Iterator[Scope]:
    room = contrast.room
    for landmark in landmarks:
        gaps = room.gap[contrast.everyone, landmark.row]
        is_a_surface = tuple(room.kinds[landmark.row].split()[-1:]) in noun_list("surfaces")
        members = _members(contrast, gaps < _AT, gaps > (_NOT_AT if is_a_surface else _NOT_BY))
        if members is None or room.extent[landmark.row].max() < _LARGE_ENOUGH:
            continue
        is_on_it = (room.low[members.sure.everyone, 2] > room.center[landmark.row, 2]).all()
        preposition = "by"
        if is_a_surface:
            preposition = "on" if is_on_it else "at"
        for name, further in _names(contrast, landmark, sole):
            cost = _AT_COST + landmark.cost + (_TOLD_APART_COST + further.cost if further else 0)
            rows = (landmark.row, further.row) if further else (landmark.row,)
            yield Scope(f"{preposition} {name}", members, cost, rows)


def _is_a_row(contrast: Contrast) -> bool:
    """Return whether the target and its peers are enough to make a row, and are at one height."""
    levels = contrast.room.center[contrast.everyone, 2]
    return len(levels) >= _FEWEST_IN_A_ROW and levels.max() - levels.min() < _ROW_DEPTH


def _in_rows(contrast: Contrast, landmark: Landmark) -> Iterator[Scope]:
    room = contrast.room
    positions = room.xy[contrast.everyone]
    depths = (positions - room.xy[landmark.row]) @ way_to_rows(room, landmark.row, positions.mean(axis=0))
    if depths.min() < _CLEAR_OF_THE_ROWS:
        return
    is_turned_alike = room.front[contrast.everyone] @ room.front[contrast.target] > _TURNED_ALIKE
    is_in_line = (abs(depths - depths[0]) < _IN_LINE) & (is_turned_alike | ~room.is_seat_at_table[contrast.everyone])
    for words, behind, cost in (
        ("closest to", depths - depths.min(), _ROW_COST),
        ("farthest from", depths.max() - depths, _FAR_ROW_COST),
    ):
        members = _members(contrast, (behind < _ROW_DEPTH) & is_in_line, behind > _NEXT_ROW)
        if members and _is_a_row(members.sure):
            yield Scope(f"in the row {words} {landmark.name_of_all}", members, cost + landmark.cost, (landmark.row,))


def scopes_of(contrast: Contrast, landmarks: list[Landmark]) -> list[Scope]:
    """Return the lowest-cost scope for each set of peers that can be named, sorted by cost."""
    sole = sorted((landmark for landmark in landmarks if landmark.is_unmistakable), key=lambda landmark: landmark.cost)
    scopes = list(_at_landmarks(contrast, landmarks, sole))
    for landmark in landmarks:
        if landmark.gives_a_direction:
            scopes += _in_rows(contrast, landmark)
    by_peers: dict[tuple[int, ...], Scope] = {}
    for scope in sorted(scopes, key=lambda scope: scope.cost):
        by_peers.setdefault(tuple(scope.members.possible.peers), scope)
    return list(by_peers.values())
