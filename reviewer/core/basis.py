"""What a verdict or trace was made from. It is stale once any of that changes."""

from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True, slots=True)
class Basis:
    """A fingerprint of each input that an engine read for one scene; None for those that it did not read.

    Every result also belongs to its sample's text and target, and to its run's settings.
    """

    objects: str | None = None  # as they were imported
    # The objects with all their corrections, for an engine that costs nothing to run again. Without it, a result
    # belongs only to the corrections that bear on its sample.
    corrected: str | None = None
    pictures: str | None = None  # the scan and its photos
    finder: str | None = None  # a folder of proposals or features
    twins: bool = False  # whether it took each sample's twins into account


class Staleness(StrEnum):
    """Which input of a result has changed. Where several have, the first of these is named."""

    EDIT = "edit"
    OBJECTS = "objects"
    PICTURES = "pictures"
    FINDER = "finder"
    TWINS = "twins"
    ENGINE = "engine"

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self]


_EXPLANATIONS = {
    Staleness.EDIT: "the sample was edited",
    Staleness.OBJECTS: "the scene's objects changed",
    Staleness.PICTURES: "the scan or its photos changed",
    Staleness.FINDER: "the proposals or features changed",
    Staleness.TWINS: "a sample with the same sentence changed",
    Staleness.ENGINE: "another version of the engine made it",
}
