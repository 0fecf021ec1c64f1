"""A room's walls as straight pieces, seen from above: how far objects are from them, and which they separate.

A wall follows its `course` where the scan has points. Otherwise its box serves, if that is thin: a thick box spans a
corner, and says nothing of where the wall runs. Lengths are in metres.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from reviewer.core.box import Array
from reviewer.core.scenes.scene import SceneObject
from reviewer.engines.geometry.maths import length, right_of

TOWARDS_WALLS = np.array([[-1, 0], [0, -1], [1, 0], [0, 1]])  # in the order of `gaps`

_THIN = 0.6
_TRACED_THICKNESS = 0.1  # of a piece of a course
_PAST_THE_END = 0.15  # at which an object is still beside a wall
_SET_INTO_IT = 0.12  # from an object's centre to a wall's
_LEAST_HEIGHT = 1.4  # of a wall that one cannot reach over
_CLEAR_OF_IT = 0.1  # from a wall's face, beyond which a centre is surely on that side


class _Piece(NamedTuple):
    """A straight stretch of a wall, or a window that stands for one."""

    row: int  # of its object
    ends: Array  # 2 x 2
    thickness: float


def _pieces_of(row: int, item: SceneObject) -> Iterator[_Piece]:
    for ends in pairwise(item.course):
        yield _Piece(row, np.array(ends), _TRACED_THICKNESS)
    width, depth, _ = item.box.size
    if not item.course and min(width, depth) < _THIN:
        half = np.array([width, 0] if width > depth else [0, depth]) / 2
        yield _Piece(row, item.box.center[:2] + np.array([-half, half]), min(width, depth))


class Walls:
    """The pieces of one room's walls. `low` and `high` are the corners of all its objects' boxes."""

    def __init__(self, objects: Sequence[SceneObject], kinds: Sequence[str], low: Array, high: Array) -> None:
        rows = [row for row, kind in enumerate(kinds) if kind in ("wall", "window")]
        pieces = [piece for row in rows for piece in _pieces_of(row, objects[row])]
        self._rows = np.array([piece.row for piece in pieces], int)
        self._ends = np.array([piece.ends for piece in pieces]).reshape(-1, 2, 2)
        self._thickness = np.array([piece.thickness for piece in pieces])
        is_a_wall = np.array([kinds[piece.row] == "wall" for piece in pieces], bool)
        self._is_a_partition = is_a_wall & ((high - low)[self._rows, 2] > _LEAST_HEIGHT)
        self._low = low[:, :2]
        self._high = high[:, :2]
        self._xy = (self._low + self._high) / 2

    def gaps(self) -> Array:
        """Return each object's gap to a wall towards -x, -y, +x and +y. The scan's edge counts as a wall."""
        gaps = np.concatenate([self._low - self._low.min(axis=0), self._high.max(axis=0) - self._high], axis=1)
        spans = np.ptp(self._ends, axis=1)
        for across, along in ((0, 1), (1, 0)):
            parallel = (spans[:, across] < _THIN) & (spans[:, along] > spans[:, across])
            if parallel.any():
                to_lower, to_higher = self._gaps_to(parallel, across, along)
                gaps[:, across] = np.minimum(gaps[:, across], to_lower)
                gaps[:, across + 2] = np.minimum(gaps[:, across + 2], to_higher)
        return gaps

    def _gaps_to(self, pieces: Array, across: int, along: int) -> tuple[Array, Array]:
        """Return each object's gap to the nearest of some parallel pieces, on its lower and its higher side."""
        ends = self._ends[pieces]
        overlap = np.minimum(self._high[:, None], ends.max(axis=1)) - np.maximum(self._low[:, None], ends.min(axis=1))
        is_beside = (overlap[..., along] > -_PAST_THE_END) & (np.arange(len(self._xy))[:, None] != self._rows[pieces])
        gaps = np.where(is_beside, np.maximum(-overlap[..., across] - self._thickness[pieces] / 2, 0), np.inf)
        lines = ends[:, :, across].mean(axis=1)
        offset = self._xy[:, across, None] - lines
        # Something set into a wall has that wall on its outer side.
        inwards = (self._low[:, across].min() + self._high[:, across].max()) / 2 - lines
        wall_is_lower = np.where(np.abs(offset) < _SET_INTO_IT, inwards, offset) > 0
        return np.where(wall_is_lower, gaps, np.inf).min(axis=1), np.where(wall_is_lower, np.inf, gaps).min(axis=1)

    def separated(self) -> Array:
        """Return a mask of the pairs of objects between whose centres a wall runs."""
        found = np.zeros((len(self._xy), len(self._xy)), bool)
        partitions = self._is_a_partition
        for (start, end), thickness in zip(self._ends[partitions], self._thickness[partitions], strict=True):
            aside = (self._xy - start) @ right_of(end - start)
            right = np.flatnonzero(aside > thickness / 2 + _CLEAR_OF_IT)
            left = np.flatnonzero(aside < -thickness / 2 - _CLEAR_OF_IT)
            if len(right) and len(left):
                along = (self._xy - start) @ (end - start) / length(end - start) ** 2
                share = aside[right, None] / (aside[right, None] - aside[left])
                crossing = along[right, None] + share * (along[left] - along[right, None])
                found[np.ix_(right, left)] |= (crossing > 0) & (crossing < 1)
        return np.asarray(found | found.T)
