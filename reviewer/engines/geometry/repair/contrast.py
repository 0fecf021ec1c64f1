"""The types that repairs share: a target with its peers, and a clause that tells it from them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reviewer.core.box import Array
from reviewer.engines.geometry.repair.phrasing import ClauseKind
from reviewer.engines.geometry.room import Room

_LEAST_DIFFERENCE = 0.02  # so that of two things that touch a table, neither is called closer
_IN_LINE = 0.5  # metres; the greatest width of a row


@dataclass(frozen=True)
class TrueClause:
    """Words that follow "it is", and hold of the target and of no peer."""

    words: str
    kind: ClauseKind | Literal["borrowed"]
    cost: float = 0  # how seldom people would say it, in log-odds
    landmarks: tuple[int, ...] = ()  # rows
    opening: str = ""  # what goes before "it is", such as "facing the window" or "of the blue chairs"
    source: str = ""  # the key of the description that a borrowed clause comes from

    @property
    def names_a_side(self) -> bool:
        return "left" in self.words or "right" in self.words

    def __str__(self) -> str:
        return f"{self.words}, {self.opening}" if self.opening else self.words


@dataclass(frozen=True)
class Contrast:
    """A target and the peers to tell it from, as rows of the room. There is at least one peer."""

    room: Room
    target: int
    peers: list[int]

    @property
    def everyone(self) -> list[int]:
        """The rows of the target and then its peers."""
        return [self.target, *self.peers]

    @property
    def line(self) -> int | None:
        """The axis along which the target and its peers stand in one row, if they do."""
        spread = np.ptp(self.room.center[self.everyone], axis=0)
        axis = int(spread[:2].argmax())
        return axis if np.delete(spread, axis).max() < _IN_LINE else None

    def degree(self, comparative: str, superlative: str) -> str:
        return superlative if len(self.peers) > 1 else comparative


def plain_place(measures: list[Array], margin: float) -> int | None:
    """Return how many peers rank before the target, least first. Each measure has a value for each of `everyone`.

    Return None if a peer is within `margin` of the target by the first measure, or if another measure disagrees.
    """
    ahead = np.array([values[0] - values[1:] for values in measures])
    is_before = ahead[0] > 0
    if np.abs(ahead[0]).min() < margin or (ahead * np.sign(ahead[0])).min() < _LEAST_DIFFERENCE:
        return None
    return int(is_before.sum())
