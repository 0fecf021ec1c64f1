"""A run, which is one engine with its settings: its progress, its cost, and what its results were made from."""

import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, fields
from enum import StrEnum
from functools import cached_property
from typing import Literal, Self, TypeAlias, get_args

from reviewer.core.errors import Cancelled
from reviewer.core.words import counted, digest, listed

_NEGLIGIBLE = 5e-5  # dollars; less than this prints as 0

GEOMETRY = "geometry"
MODEL = "model"  # selects the papers' own methods; their runs are named after the model
LINEUP = "lineup"
LINEUP_THEN_JURY = "lineup+jury"
NO_AGENT = "no agent"
REWRITE_STEP = "rewrite"  # the ledger's step name for a rewrite that is drafted outside any run

RunKind: TypeAlias = Literal["jury", "ground"]
Setting: TypeAlias = str | float | Mapping[str, str] | None


@dataclass(frozen=True)
class Spending:
    """In dollars. A budget is held to the sum of all three."""

    counted: float = 0.0  # by the server's own token counts
    uncounted: float = 0.0  # the most that calls without token counts could cost
    in_batches: float = 0.0  # set aside for requests whose results are awaited

    def in_words(self) -> str:
        parts = [f"${self.counted:.4f} spent in all"]
        if self.uncounted > _NEGLIGIBLE:
            parts.append(f"up to ${self.uncounted:.4f} more for calls that brought no token counts")
        if self.in_batches > _NEGLIGIBLE:
            parts.append(f"${self.in_batches:.4f} set aside for batches")
        return ", ".join(parts)


@dataclass(frozen=True)
class Run:
    """An engine with its settings. A project can hold many runs."""

    kind: RunKind
    engine: str
    settings: Mapping[str, Setting] = field(default_factory=dict)
    given_name: str = field(default="", compare=False)  # by a curator
    is_hidden: bool = field(default=False, compare=False)  # a hidden run is kept, but gives no scores or picks

    @cached_property
    def id(self) -> str:
        """A hash of the kind, engine and settings, so a repeated command resumes and shards merge into one run."""
        return digest(self.kind, self.engine, dict(self.settings))[:10]

    @property
    def name(self) -> str:
        return self.given_name or self.own_name

    @property
    def own_name(self) -> str:
        """The default name: the engine, with any server, method, finder or preset that is not the default."""
        variants = [self.settings.get(name) for name in ("server", "method", "finder", "preset")]
        unusual = [str(variant) for variant in variants if variant not in (None, "objects", "default")]
        return " · ".join([self.engine, *unusual])

    @property
    def is_built_in(self) -> bool:
        """Whether one of Reviewer's free engines made the run, rather than a model or another program."""
        return "version" in self.settings and "prompts" not in self.settings

    def replaces(self, earlier: "Run") -> bool:
        """Return whether this run is the same built-in engine as `earlier`, ignoring version and fitted weights."""
        is_built_in = self.is_built_in and earlier.is_built_in
        others = [{name: run.settings.get(name) for name in ("folder", "encoder")} for run in (self, earlier)]
        return is_built_in and (self.kind, self.own_name, others[0]) == (earlier.kind, earlier.own_name, others[1])


@dataclass
class Progress:
    """The progress of a long job. The job updates it; the caller watches it, and may set `cancelled`."""

    total: int = 0
    done: int = 0
    failed: int = 0
    first_failure: str = ""
    skipped: int = 0
    spent: Spending | None = None
    stage: str = ""  # what a job of several stages is doing now
    besides: list[str] = field(default_factory=list)  # further phrases for the summary
    notes: list[str] = field(default_factory=list)  # what the user should know, each a sentence or two
    cancelled: bool = False
    on_note: Callable[[str], None] | None = None
    on_change: Callable[["Progress"], None] | None = None
    started: float = field(default_factory=time.monotonic)

    @property
    def rate(self) -> float:
        """Items done per second."""
        return self.done / max(time.monotonic() - self.started, 1e-6)

    @property
    def detail(self) -> str:
        doing = self.stage or f"{self.rate:,.1f}/s"
        return doing if self.spent is None else f"{doing}  ${self.spent.counted:.2f}"

    @property
    def summary(self) -> str:
        parts = [f"{counted(self.done - self.failed, 'sample')} done"]
        if self.failed:
            parts.append(f"{self.failed:,} without an opinion")
        if self.skipped:
            parts.append(f"{self.skipped:,} done before")
        parts += self.besides
        if self.spent is not None:
            parts.append(self.spent.in_words())
        return ", ".join(parts)

    def fail(self, key: str, reason: str) -> None:
        self.failed += 1
        self.first_failure = self.first_failure or f"The first without an opinion is {key}: {reason}"

    def note(self, text: str) -> None:
        """Add a note for the user, unless it is a repeat."""
        if text not in self.notes:
            self.notes.append(text)
            if self.on_note:
                self.on_note(text)

    def resume_from(self, earlier: "Progress") -> None:
        """Restore the counts from a copy that was taken before a side job reused this object."""
        self.total = earlier.total
        self.done = earlier.done
        self.failed = earlier.failed
        self.first_failure = earlier.first_failure
        self.skipped = earlier.skipped
        self.stage = earlier.stage

    def raise_if_cancelled(self) -> None:
        """Raise Cancelled if the job was cancelled. Its message suits only all-or-nothing jobs."""
        if self.cancelled:
            raise Cancelled("Cancelled. Nothing was changed.")

    def advance(self, count: int = 1) -> None:
        self.done += count
        if self.on_change:
            self.on_change(self)


Rule: TypeAlias = Literal[
    "ranked",  # the first of the runs that has an opinion
    "any",  # the lowest score, so that a sample is flagged if any run flags it
    "most",  # the middle score, or the higher of two, so that it is flagged if more than half do
]
RULES: tuple[Rule, ...] = get_args(Rule)


@dataclass(frozen=True)
class Scoring:
    """A project's choice of the runs that give its scores. With none, a model outranks the geometry engine."""

    runs: tuple[str, ...] = ()  # their ids
    rule: Rule = "ranked"

    def in_words(self, names: Mapping[str, str]) -> str:
        """Describe the choice for display. `names` maps run ids to names."""
        chosen = list(dict.fromkeys(names.get(run_id, run_id) for run_id in self.runs))
        if not chosen:
            return "no run"
        if len(chosen) == 1:
            return chosen[0]
        if self.rule == "ranked":
            return ", or else ".join(chosen)
        return f"{self.rule} of {listed(chosen)}"


@dataclass(frozen=True, slots=True)
class Basis:
    """A fingerprint of each input that an engine read for one scene; None for those that it did not read.

    Every result also belongs to its sample's text and target, and to its run's settings.
    """

    objects: str | None = None  # as they were imported
    # The objects with all their corrections, for an engine that is free to run again. If this is None, a result
    # depends only on the corrections that bear on its sample.
    corrected: str | None = None
    pictures: str | None = None  # the scan and its photos
    finder: str | None = None  # a folder of proposals or features
    twins: bool = False  # whether the engine took each sample's twins into account


class Staleness(StrEnum):
    """The input whose change made a result stale. If several have changed, the first listed here is reported."""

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


FinderName: TypeAlias = Literal["objects", "proposals", "openscene", "lerf", "fused"]


@dataclass(frozen=True)
class FinderSettings:
    """Where a grounder looks for the objects that a phrase names."""

    finder: FinderName = "objects"
    folder: str | None = None  # of proposals or features
    encoder: str | None = None  # the image-text model that the features belong to
    classes: str | None = None  # how mask folders number their classes: nyu40, or the path of the label map

    @property
    def recorded(self) -> dict[str, Setting]:
        """The fields that are set, to be stored among a run's settings."""
        return {name: value for name, value in asdict(self).items() if value is not None}

    @classmethod
    def of_run(cls, settings: Mapping[str, Setting]) -> Self:
        """Read the finder's settings from those of a stored run."""
        own = {part.name: settings[part.name] for part in fields(cls) if part.name in settings}
        return cls(**own)  # type: ignore[arg-type]
