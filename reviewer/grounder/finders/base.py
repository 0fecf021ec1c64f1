"""What every finder offers, and the settings that choose one."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Protocol

from reviewer.core.box import Array
from reviewer.core.scene import SceneObject
from reviewer.core.trace import Mark
from reviewer.spatial.room import Room

FINDERS = ("objects", "proposals", "openscene", "lerf", "fused")


@dataclass(frozen=True)
class FinderSettings:
    finder: str = "objects"
    folder: str | None = None  # of proposals or features
    encoder: str | None = None  # the image-text model that the features belong to
    classes: str | None = None  # how mask folders number their classes: nyu40, or the path of the label map

    @property
    def recorded(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    @classmethod
    def of_run(cls, settings: Any) -> "FinderSettings":
        return cls(**{name: settings[name] for name in cls.__dataclass_fields__ if name in settings})


class Finder(Protocol):
    """For one scene."""

    @property
    def has_true_objects(self) -> bool:
        """Whether the ids of what it finds are the scene's object ids."""

    def find(self, phrase: str, *, landmark: bool = False) -> list[SceneObject]:
        """What the phrase could name, best first."""

    def room(self, phrases: Sequence[str]) -> Room:
        """A room that holds at least what these phrases name."""

    def relevancy(self, phrase: str) -> tuple[Array, Array] | None:
        """Points and how well each answers the phrase, where the finder works on points."""


def mark(finder: Finder, item: SceneObject, score: float | None = None) -> Mark:
    """Only true objects have ids that mean anything outside the trace."""
    if finder.has_true_objects:
        return Mark(f"{item.label} #{item.id}", item.box, item.id, score)
    return Mark(f"{item.label} ({item.id})", item.box, None, score)
