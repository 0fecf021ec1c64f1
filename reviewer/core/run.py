"""A run, which is one engine with its settings: its progress, its cost, and what its results were made from."""

import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, fields
from enum import StrEnum
from functools import cached_property
from typing import Literal, Self, TypeAlias, get_args

from reviewer.core.errors import Cancelled
from reviewer.core.words import counted, digest, listed

_NOTHING = 5e-5  # dollars; less than this prints as 0


@dataclass(frozen=True)
class Spending:
    """In dollars. A budget is held to the sum of all three."""

    counted: float = 0.0  # by the server's own token counts
    uncounted: float = 0.0  # the most that calls without such counts could come to
    in_batches: float = 0.0  # set aside for requests whose results are awaited

    def in_words(self) -> str:
        parts = [f"${self.counted:.4f} spent in all"]
        if self.uncounted > _NOTHING:
            parts.append(f"up to ${self.uncounted:.4f} more for calls that brought no token counts")
        if self.in_batches > _NOTHING:
            parts.append(f"${self.in_batches:.4f} set aside for batches")
        return ", ".join(parts)


GEOMETRY = "geometry"
MODEL = "model"  # the name by which the papers' own methods are chosen; their runs carry the model's name
LINEUP = "lineup"
LINEUP_THEN_JURY = "lineup+jury"
NO_AGENT = "no agent"
REWRITE_STEP = "rewrite"  # what the ledger calls a rewrite that is drafted outside any run

RunKind: TypeAlias = Literal["jury", "ground"]
Setting: TypeAlias = str | float | Mapping[str, str] | None


@dataclass(frozen=True)
class Run:
    """An engine with its settings. Runs stand side by side in a project."""

    kind: RunKind
    engine: str
    settings: Mapping[str, Setting] = field(default_factory=dict)
    given_name: str = field(default="", compare=False)  # by a curator
    is_hidden: bool = field(default=False, compare=False)  # it is kept, and gives no scores or picks

    @cached_property
    def id(self) -> str:
        """Follows from the settings alone, so a repeated command resumes and shards merge into one run."""
        return digest(self.kind, self.engine, dict(self.settings))[:10]

    @property
    def name(self) -> str:
        return self.given_name or self.own_name

    @property
    def own_name(self) -> str:
        """The engine, with its server, method, finder and preset where they are not the defaults."""
        variants = [self.settings.get(name) for name in ("server", "method", "finder", "preset")]
        unusual = [str(variant) for variant in variants if variant not in (None, "objects", "default")]
        return " · ".join([self.engine, *unusual])

    @property
    def is_built_in(self) -> bool:
        """Whether one of Reviewer's free engines made it, rather than a model or another program."""
        return "version" in self.settings and "prompts" not in self.settings

    def replaces(self, earlier: "Run") -> bool:
        """Whether it is the same built-in engine in another version or fit."""
        is_built_in = self.is_built_in and earlier.is_built_in
        others = [{name: run.settings.get(name) for name in ("folder", "encoder")} for run in (self, earlier)]
        return is_built_in and (self.kind, self.own_name, others[0]) == (earlier.kind, earlier.own_name, others[1])


@dataclass
class Progress:
    """How far a long job has come. The job updates it; whoever started the job watches, and may cancel."""

    total: int = 0
    done: int = 0
    failed: int = 0
    first_failure: str = ""
    skipped: int = 0
    spent: Spending | None = None
    stage: str = ""  # what a job of several stages is doing now
    besides: list[str] = field(default_factory=list)  # what else it has done, for the summary
    notes: list[str] = field(default_factory=list)  # what the user should know, each a sentence or two
    cancelled: bool = False
    on_note: Callable[[str], None] | None = None
    on_change: Callable[["Progress"], None] | None = None
    started: float = field(default_factory=time.monotonic)

    @property
    def rate(self) -> float:
        """Items a second."""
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
        """Tell the user something, once."""
        if text not in self.notes:
            self.notes.append(text)
            if self.on_note:
                self.on_note(text)

    def resume_from(self, earlier: "Progress") -> None:
        """Go back to the counts of a copy that was taken before a side job used this."""
        self.total = earlier.total
        self.done = earlier.done
        self.failed = earlier.failed
        self.first_failure = earlier.first_failure
        self.skipped = earlier.skipped
        self.stage = earlier.stage

    def raise_if_cancelled(self) -> None:
        """For a job that is done whole or not at all."""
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
    """A project's choice. With no runs, a sample's score is a model's, or else the geometry engine's."""

    runs: tuple[str, ...] = ()  # their ids
    rule: Rule = "ranked"

    def in_words(self, names: Mapping[str, str]) -> str:
        """`names` are by id."""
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
        """As part of a run's settings."""
        return {name: value for name, value in asdict(self).items() if value is not None}

    @classmethod
    def of_run(cls, settings: Mapping[str, Setting]) -> Self:
        """The finder that a stored run was made with."""
        own = {part.name: settings[part.name] for part in fields(cls) if part.name in settings}
        return cls(**own)  # type: ignore[arg-type]
