"""A description and the objects that it is meant to single out."""

import hashlib
from dataclasses import dataclass

from reviewer.core.box import Box

MAX_DESCRIPTION = 10_000  # characters


@dataclass(frozen=True, slots=True)
class Query:
    """All that a grounder may know of a sample. It has no field that could hold the target."""

    scene_id: str
    description: str


@dataclass(frozen=True, slots=True)
class Sample:
    key: str
    scene_id: str
    description: str
    targets: tuple[int, ...]
    label: str = ""  # the class that the source record names
    box: Box | None = None  # a curator's correction of the target's box

    @property
    def query(self) -> Query:
        return Query(self.scene_id, self.description)

    @property
    def version(self) -> str:
        """Names the text and target, so that a verdict or trace of another version shows as stale."""
        return hashlib.blake2b(f"{self.targets}{self.description}".encode(), digest_size=8).hexdigest()
