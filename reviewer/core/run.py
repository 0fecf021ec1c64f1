"""One engine with its settings, applied to samples."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeAlias

from reviewer.core.words import digest

GEOMETRY = "geometry"
RunKind: TypeAlias = Literal["jury", "ground"]


@dataclass(frozen=True)
class Run:
    kind: RunKind
    engine: str
    settings: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def id(self) -> str:
        """Follows from the settings alone, so a repeated command resumes and shards merge into one run."""
        return digest(self.kind, self.engine, dict(self.settings))[:10]

    @property
    def name(self) -> str:
        variants = [self.settings.get(name) for name in ("finder", "preset")]
        return " · ".join([self.engine, *(v for v in variants if v not in (None, "objects", "default"))])


@dataclass
class Progress:
    """How far a long job has come. The job updates it; whoever started the job watches, and may cancel."""

    total: int = 0
    done: int = 0
    failed: int = 0
    skipped: int = 0
    spent: float | None = None
    cancelled: bool = False
    on_change: Callable[["Progress"], None] | None = None

    def advance(self, count: int = 1) -> None:
        self.done += count
        if self.on_change:
            self.on_change(self)
