"""The protocol that every finder implements."""

from collections.abc import Sequence
from typing import Protocol

from reviewer.core.box import Array
from reviewer.core.results.trace import Mark
from reviewer.core.scenes.scene import SceneObject
from reviewer.engines.geometry.room import Room


class Finder(Protocol):
    """Turns a noun phrase into boxes, in one scene."""

    @property
    def has_true_objects(self) -> bool:
        """Whether the ids of the objects found are the scene's object ids."""

    def find(self, phrase: str, *, landmark: bool = False) -> list[SceneObject]:
        """Return the objects that the phrase could name, best first."""

    def room(self, phrases: Sequence[str]) -> Room:
        """Return a room that holds at least the objects that these phrases name."""

    def relevancy(self, phrase: str) -> tuple[Array, Array] | None:
        """Return the points and how well each matches the phrase, or None if the finder does not work on points."""


def mark_of(finder: Finder, item: SceneObject, score: float | None = None) -> Mark:
    """Return a trace mark for a found object. Only a true object's id is stored, since no other is the scene's."""
    if finder.has_true_objects:
        return Mark(f"{item.label} #{item.id}", item.box, object_id=item.id, score=score)
    return Mark(f"{item.label} ({item.id})", item.box, score=score)
