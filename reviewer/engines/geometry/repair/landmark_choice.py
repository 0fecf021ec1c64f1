"""The landmarks that a repair may name, and how much effort each costs a reader."""

from typing import NamedTuple

import numpy as np

from reviewer.core.nouns import noun_words
from reviewer.engines.geometry.lexicon import plural, usual_landmarks
from reviewer.engines.geometry.name_match import NameMatch
from reviewer.engines.geometry.room import Room
from reviewer.engines.geometry.walls import TOWARDS_WALLS

_VAGUE = frozenset({"object", "furniture", "structure", "doorframe", "decoration", "machine", "stand", "case"})
_SMALLEST = 0.25  # metres along its longest side
_AT_A_WALL = 0.5  # the least length of a backing

# Costs, in the unit of `TrueClause.cost`.
_PER_PLACE_FOR_THE_KIND = 0.05  # for each place down the list of usual landmarks for the target's kind
_USUAL = 0.4
_PER_PLACE_FOR_ANY = 0.01
_UNUSUAL = 4.0
_ONE_OF_SEVERAL = 0.3


def is_plural(label: str) -> bool:
    words = noun_words(label)
    return bool(words) and not label.endswith(words[-1])


class Landmark(NamedTuple):
    """An object that a repair may name, and all the objects that its label could mean to a reader."""

    row: int
    label: str
    alike: list[int]  # rows, including its own
    cost: float
    shares_a_wall: bool = False  # whether all of `alike` are on one wall, as windows often are

    @property
    def gives_a_direction(self) -> bool:
        return self.is_unmistakable or self.shares_a_wall

    @property
    def name_of_all(self) -> str:
        """The label after "the", in the plural if the room has several."""
        if self.is_unmistakable or is_plural(self.label):
            return f"the {self.label}"
        return f"the {plural(self.label)}"

    @property
    def is_unmistakable(self) -> bool:
        return len(self.alike) == 1

    @property
    def name(self) -> str:
        """The label with its article: "the" if the room has only one, and otherwise "a", "an" or none."""
        if self.is_unmistakable:
            return f"the {self.label}"
        if is_plural(self.label):
            return self.label
        return f"an {self.label}" if self.label[0] in "aeiou" else f"a {self.label}"


def _cost(kind: str, target_kind: str) -> float:
    if kind in usual_landmarks(target_kind):
        return _PER_PLACE_FOR_THE_KIND * usual_landmarks(target_kind).index(kind)
    if kind in usual_landmarks(None):
        return _USUAL + _PER_PLACE_FOR_ANY * usual_landmarks(None).index(kind)
    return _UNUSUAL


def landmark_at(room: Room, row: int, target: int) -> Landmark | None:
    """Return the object at `row` as a landmark, or None for a wall, floor, ceiling or vague label."""
    label = room.objects[row].label
    if room.is_structure[row] or room.kinds[row] in _VAGUE or not noun_words(label):
        return None
    alike = np.flatnonzero(room.name_matches(noun_words(label)) >= NameMatch.SIBLING).tolist()
    cost = _cost(room.kinds[row], room.kinds[target])
    if len(alike) == 1:
        return Landmark(row, label, alike, cost)
    shares_a_wall = bool((room.backing[alike] @ TOWARDS_WALLS.T > _AT_A_WALL).all(axis=0).any())
    return Landmark(row, label, alike, cost + _ONE_OF_SEVERAL, shares_a_wall=shares_a_wall)


def landmarks_for(room: Room, target: int, peers: list[int]) -> list[Landmark]:
    """Return the landmarks that are large enough to be seen, and of another kind than the target."""
    rows = np.flatnonzero(room.extent.max(axis=1) > _SMALLEST).tolist()
    landmarks = (landmark_at(room, row, target) for row in rows if row != target and row not in peers)
    return [landmark for landmark in landmarks if landmark and target not in landmark.alike]
