"""What every finder offers."""

from collections.abc import Sequence
from typing import Protocol

from reviewer.core.box import Array
from reviewer.core.scene import SceneObject
from reviewer.core.trace import Mark
from reviewer.engines.geometry.room import Room


class Finder(Protocol):
    """Turns a noun phrase into boxes, in one scene."""

    @property
    def has_true_objects(self) -> bool:
        """Whether the ids of what it finds are the scene's object ids."""

    def find(self, phrase: str, *, landmark: bool = False) -> list[SceneObject]:
        """What the phrase could name, best first."""

    def room(self, phrases: Sequence[str]) -> Room:
        """A room that holds at least what these phrases name."""

    def relevancy(self, phrase: str) -> tuple[Array, Array] | None:
        """Points and how well each answers the phrase, where the finder works on points."""


def mark_of(finder: Finder, item: SceneObject, score: float | None = None) -> Mark:
    """What a finder found, for a trace. Only true objects have ids that mean anything outside it."""
    if finder.has_true_objects:
        return Mark(f"{item.label} #{item.id}", item.box, object_id=item.id, score=score)
    return Mark(f"{item.label} ({item.id})", item.box, score=score)
