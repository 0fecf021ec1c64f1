"""Checking left, right, north and "second from the left" together, in one view of the room.

A writer seldom says from where they look, but they look from one place for the whole description. So each candidate
is tried in four views, along the room's axes. A view counts for more where a writer is likely to have it, such as
facing the candidate's wall, and a candidate gains by the views in which all such clauses hold together.

Arrays here are views by candidates, and matrices have one for each view.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reviewer.core.box import Array
from reviewer.engines.geometry.check.candidates import Candidates
from reviewer.engines.geometry.check.checker import Checker, ClauseCheck
from reviewer.engines.geometry.check.view_priors import GAZES, view_cues
from reviewer.engines.geometry.clause_names import COMPASS, SIDEMOST, SIDES, TURNED, ClauseName
from reviewer.engines.geometry.cues import Context, Cue, Cues, Group, GroupedCues, GroupName, in_context
from reviewer.engines.geometry.maths import Threshold, right_of, within
from reviewer.engines.geometry.walls import TOWARDS_WALLS

_HALF = 0.5**0.5
# Each word's direction, as (to the right, ahead).
_POINTS: dict[ClauseName, tuple[float, float]] = {
    "left": (-1, 0),
    "leftmost": (-1, 0),
    "ordinal_left": (-1, 0),
    "turned_left": (-1, 0),
    "west": (-1, 0),
    "right": (1, 0),
    "rightmost": (1, 0),
    "ordinal_right": (1, 0),
    "turned_right": (1, 0),
    "east": (1, 0),
    "north": (0, 1),
    "upper": (0, 1),
    "far_side": (0, 1),
    "room_back": (0, 1),
    "back_row": (0, 1),
    "turned_away": (0, 1),
    "behind": (0, 1),
    "farthest": (0, 1),
    "south": (0, -1),
    "lower": (0, -1),
    "near_side": (0, -1),
    "room_front": (0, -1),
    "front_row": (0, -1),
    "ordinal_row": (0, -1),
    "turned_to_reader": (0, -1),
    "front": (0, -1),
    "fronted_by": (0, 1),
    "closest": (0, -1),
    "northeast": (_HALF, _HALF),
    "northwest": (-_HALF, _HALF),
    "southeast": (_HALF, -_HALF),
    "southwest": (-_HALF, -_HALF),
}
_WAYS = {name: right * right_of(GAZES) + ahead * GAZES for name, (right, ahead) in _POINTS.items()}  # in each view
_FRONT_AND_BACK: frozenset[ClauseName] = frozenset({"front", "fronted_by", "behind"})  # alone, they need no view

# Metres.
_BEST_SOFTNESS = 0.3
_ASIDE = 0.4  # at which one thing is clearly that way from another
_IN_THE_ROOM = 1.5
_ROW_WIDTH = 0.4
_NEIGHBOUR_FADE = 1.0
_BESIDE_REACH = 1.2
_WALL_REACH = 1.0
_FURTHER = Threshold(0.2, softness=0.08)

_THAT_WAY = Threshold(0.5, softness=0.15)  # the cosine between a word's direction and that from a landmark
_SAME_SPOT = 0.1
_TRUTH_FLOOR = 0.1
_NO_NEIGHBOUR = 0.3


class Views(NamedTuple):
    """The cues of each view, and the clauses that were read in them with their truths there."""

    cues: GroupedCues
    truths: dict[ClauseCheck, Array]
    is_stated: bool


@dataclass(frozen=True)
class _Pointing:
    """The candidates, measured along the direction of one word, such as "left", in each view."""

    candidates: Candidates
    ways: Array
    anchors: Array | None  # each candidate's row of the description's first landmark

    @cached_property
    def along(self) -> Array:
        return np.asarray(self.ways @ self.candidates.room.xy[self.candidates.rows].T)

    @cached_property
    def behind_peer(self) -> Array:
        """How much further that way each peer is than each candidate."""
        return np.asarray(self.along[:, None] - self.along[:, :, None])

    @cached_property
    def is_in_line(self) -> Array:
        across = right_of(self.ways) @ self.candidates.room.xy[self.candidates.rows].T
        return np.asarray(
            (np.abs(across[:, None] - across[:, :, None]) < _ROW_WIDTH) & np.isfinite(self.candidates.spacing)
        )

    def from_middle_of(self, rows: Array) -> tuple[Array, Array]:
        """Return each candidate's offset in this direction from its object in `rows`, and that object's half size."""
        room = self.candidates.room
        return self.along - self.ways @ room.xy[rows].T, np.abs(self.ways) @ room.extent[rows, :2].T / 2

    def among_peers(self) -> Cues:
        candidates = self.candidates
        room = candidates.room
        along = self.along
        closeness = np.exp(-candidates.spacing / _NEIGHBOUR_FADE)
        furthest = along[:, candidates.is_peer].max(axis=1, keepdims=True)
        average = along @ candidates.fit / candidates.fit.sum()
        outflanked = (_FURTHER.above(self.behind_peer) * closeness).max(axis=2)
        votes = (np.tanh(-self.behind_peer / _ASIDE) * closeness).sum(axis=2)
        to_the_wall = np.maximum(self.ways @ TOWARDS_WALLS.T, 0) @ room.wall_gaps[candidates.rows].T
        cues = {
            Cue.TRUTH: _FURTHER.above(along - average[:, None] + _FURTHER.at),
            Cue.BEST: np.exp(np.minimum(along - furthest, 0) / _BEST_SOFTNESS),
            Cue.OUTFLANKED: outflanked,
            Cue.LOCAL: votes / (closeness.sum(axis=1) + _NO_NEIGHBOUR),
            Cue.IN_THE_ROOM: np.tanh((along - (self.ways @ room.middle)[:, None]) / _IN_THE_ROOM),
            Cue.AT_THE_WALL: within(to_the_wall, _WALL_REACH),
        }
        if self.anchors is not None:
            offset, edge = self.from_middle_of(self.anchors)
            cues[Cue.OF_THE_ANCHOR] = np.tanh(offset / (edge + _SAME_SPOT))
        return cues

    def of_landmarks(self, landmarks: Candidates) -> Cues:
        """Return the cues for a relation. In each view, a candidate takes the landmark that suits it there."""
        candidates = self.candidates
        room = candidates.room
        offsets = self.along[:, :, None] - (self.ways @ room.xy[landmarks.rows].T)[:, None]
        spans = np.hypot(*np.moveaxis(candidates.towards(landmarks, room.offset), -1, 0)) + _SAME_SPOT
        nearness = within(candidates.towards(landmarks, room.gap), _BESIDE_REACH) * candidates.towards(
            landmarks, room.is_other
        )
        truths = _THAT_WAY.above(offsets / spans) * (nearness * landmarks.fit)
        truth = truths.max(axis=2)
        chosen = (truths + _SAME_SPOT * nearness * landmarks.fit).argmax(axis=2)
        offset = np.take_along_axis(offsets, chosen[..., None], axis=2)[..., 0]
        edge = np.take_along_axis(np.abs(self.ways) @ room.extent[landmarks.rows, :2].T / 2, chosen, axis=1)
        return {
            Cue.TRUTH: truth,
            Cue.SURE: np.log(truth + _TRUTH_FLOOR),
            Cue.AMOUNT: np.tanh(offset / _ASIDE),
            Cue.BEYOND: _FURTHER.above(offset - edge + _FURTHER.at),
        }

    def numbered(self, number: int) -> Cues:
        """Return the cues for an ordinal, counting from the end that the word points to."""
        is_before = self.behind_peer > _SAME_SPOT
        in_line = (is_before & self.is_in_line).sum(axis=2) + 1
        overall = (is_before & np.isfinite(self.candidates.spacing)).sum(axis=2) + 1
        row = self.is_in_line.sum(axis=2)
        return {
            Cue.TRUTH: (in_line == number).astype(float),
            Cue.NEARLY: np.exp(-np.abs(in_line - number)),
            Cue.OVERALL: (overall == number).astype(float),
            Cue.ROW: (row >= max(1, number - 1)).astype(float),
        }

    def turned(self) -> Cues:
        facing = self.ways @ self.candidates.room.front[self.candidates.rows].T
        return {Cue.TRUTH: _THAT_WAY.above(facing), Cue.AMOUNT: facing}


def _group_of(check: ClauseCheck) -> GroupName:
    clause = check.clause
    if clause.name in SIDES and clause.landmarks:
        return Group.BESIDE_INVERTED if clause.inverted else Group.BESIDE
    for names, group in (
        (SIDES, Group.SIDE),
        (SIDEMOST, Group.SIDEMOST),
        (COMPASS, Group.COMPASS),
        (TURNED, Group.TURNED),
        (("ordinal_left", "ordinal_right"), Group.ORDINAL_FROM_A_SIDE),
    ):
        if clause.name in names:
            return group
    return clause.name


def _pointed_by(check: ClauseCheck, checks: Sequence[ClauseCheck]) -> ClauseName | None:
    """Return the word that gives a clause its direction. In "second northernmost", the ordinal borrows "north"."""
    clause = check.clause
    if check.truth is None or clause.negated:
        return None
    if clause.name == "ordinal" and not clause.landmarks:
        directions = (other.clause for other in checks if other.clause.family == "direction")
        return next((direction.name for direction in directions if direction.name not in TURNED), None)
    if clause.name in ("closest", "farthest") and check.landmarks is not None:
        return None
    return clause.name if clause.name in _WAYS else None


def _measure(check: ClauseCheck, pointing: _Pointing, find: Callable[..., Candidates]) -> Cues:
    clause = check.clause
    if clause.family == "ordinal":
        return pointing.numbered(clause.number)
    if check.landmarks is not None:
        return pointing.of_landmarks(find(clause.landmarks[0]))
    return pointing.turned() if clause.name in TURNED else pointing.among_peers()


def _add(cues: GroupedCues, group: GroupName, more: Cues) -> None:
    """Add cues to a group in place, summing them where two clauses share the group."""
    so_far = cues.setdefault(group, {})
    for cue, values in more.items():
        so_far[cue] = so_far[cue] + values if cue in so_far else values


def _group_of_views(checker: Checker) -> Group:
    if checker.gaze is None:
        return Group.VIEW
    return Group.NATURAL_VIEW if checker.is_gaze_natural else Group.STATED_VIEW


def read_in_views(checker: Checker, candidates: Candidates, checks: Sequence[ClauseCheck]) -> Views | None:
    """Measure the clauses that depend on the view in all four views. Return None if there are none."""
    words = {check: word for check in checks if (word := _pointed_by(check, checks))}
    if len(candidates) == 1 or (checker.gaze is None and _FRONT_AND_BACK.issuperset(words.values())) or not words:
        return None
    anchors = next((check.landmarks[:, 0] for check in checks if check.landmarks is not None), None)
    measured: GroupedCues = {}
    truths = {}
    for check, word in words.items():
        cues = _measure(check, _Pointing(candidates, _WAYS[word], anchors), checker.find)
        truths[check] = cues[Cue.TRUTH]
        _add(measured, _group_of(check), cues)
    of_views = view_cues(checker, candidates, anchors)
    measured[_group_of_views(checker)] = of_views
    if not COMPASS.isdisjoint(words.values()):
        measured[Group.VIEW_WITH_A_COMPASS] = of_views
    grouped = {in_context(group, Context.IN_A_VIEW): cues for group, cues in measured.items()}
    if checker.is_about_a_seat:
        grouped |= {in_context(group, Context.FOR_A_SEAT): cues for group, cues in grouped.items()}
    return Views(grouped, truths, is_stated=checker.gaze is not None)
