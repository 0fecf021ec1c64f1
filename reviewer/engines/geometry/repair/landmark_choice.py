"""The landmarks that a repair may name, and how seldom people name each."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from reviewer.core.nouns import noun_words
from reviewer.engines.geometry.lexicon import plural
from reviewer.engines.geometry.name_match import NameMatch, kind_of
from reviewer.engines.geometry.repair.phrasing import cost_of_landmark
from reviewer.engines.geometry.room import Room
from reviewer.engines.geometry.walls import TOWARDS_WALLS

_VAGUE = frozenset({"object", "furniture", "structure", "doorframe", "decoration", "machine", "stand", "case"})
_SMALLEST = 0.25  # metres along its longest side
_AT_A_WALL = 0.5  # the least length of a backing

_NOT_NAMED_HERE = 3.0  # the cost of a landmark that the room's writers never name for such an object
_CONFUSED = {"door": ("doorframe",), "desk": ("table",), "table": ("desk",)}  # a reader takes these for one too


def is_plural(label: str) -> bool:
    words = noun_words(label)
    return bool(words) and not label.endswith(words[-1])


class Landmark(NamedTuple):
    """An object that a repair may name, and all the objects that its label could mean to a reader."""

    row: int
    label: str
    alike: list[int]  # rows, including its own
    cost: float
    shares_a_wall: bool = False  # whether all of `alike` are windows in one wall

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


def _named_by_writers(room: Room, target: int) -> set[str]:
    """Return the kinds of landmark that the room's writers name for objects of the target's kind."""
    alike = [item.id for item, kind in zip(room.objects, room.kinds, strict=True) if kind == room.kinds[target]]
    parses = [parsed for object_id in alike for parsed in room.testimony.parses.get(object_id, {}).values()]
    return {" ".join(kind_of(phrase.noun)) for parsed in parses for phrase in parsed.mentions}


def landmark_at(room: Room, row: int, target: int) -> Landmark | None:
    """Return the object at `row` as a landmark, or None for a wall, floor, ceiling or vague label."""
    label = room.objects[row].label
    kind = room.kinds[row]
    if room.is_structure[row] or kind in _VAGUE or not noun_words(label):
        return None
    is_alike = room.name_matches(noun_words(label)) >= NameMatch.SIBLING
    is_alike |= np.isin(room.kinds, _CONFUSED.get(label, ())) & (room.gap[row] > 0)
    alike = np.flatnonzero(is_alike).tolist()
    is_along_a_wall = (room.backing[alike] @ TOWARDS_WALLS.T > _AT_A_WALL).all(axis=0).any()
    cost = cost_of_landmark(kind, room.kinds[target])
    return Landmark(row, label, alike, cost, shares_a_wall=kind == "window" and bool(is_along_a_wall))


@lru_cache(maxsize=64)
def landmarks_for(room: Room, target: int) -> list[Landmark]:
    """Return the landmarks that are large enough to be seen, of another kind than the target, and on its side."""
    named = _named_by_writers(room, target)
    rows = np.flatnonzero((room.extent.max(axis=1) > _SMALLEST) & ~room.is_walled_off[target]).tolist()
    landmarks = (landmark_at(room, row, target) for row in rows)
    return [
        each._replace(cost=each.cost + _NOT_NAMED_HERE) if named and room.kinds[each.row] not in named else each
        for each in landmarks
        if each and target not in each.alike
    ]
