"""The types that repairs share: a target with its peers, and a clause that tells it from them."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from reviewer.core.box import Array
from reviewer.engines.geometry.room import Room

ClauseKind: TypeAlias = Literal["contact", "distance", "between", "order", "viewpoint", "size", "place"]

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_LEAST_DIFFERENCE = 0.02  # so that of two things that touch a table, neither is called closer


@dataclass(frozen=True)
class TrueClause:
    """Words that follow "it is", and hold of the target and of no peer."""

    words: str
    kind: ClauseKind
    cost: float  # the effort that it asks of a reader; 1 is about that of a landmark a metre further off
    landmarks: tuple[int, ...] = ()  # rows
    viewpoint: str = ""  # such as "facing the window"
    scope: str = ""  # such as "at the round table", where the words compare only among the peers that are there

    @property
    def counts(self) -> bool:
        return not set(ORDINALS).isdisjoint(self.words.split())

    @property
    def statement(self) -> str:
        """The clause as a whole sentence, in lower case and without its full stop."""
        if self.scope:
            viewpoint = f" when {self.viewpoint}" if self.viewpoint else ""
            return f"of those {self.scope}, it is {self.words}{viewpoint}"
        return f"{self.viewpoint}, it is {self.words}" if self.viewpoint else f"it is {self.words}"

    def __str__(self) -> str:
        scope = f"of those {self.scope}" if self.scope else ""
        return ", ".join(filter(None, (self.words, scope, self.viewpoint)))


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
