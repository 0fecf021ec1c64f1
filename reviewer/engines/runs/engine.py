"""The contract that every jury and every grounder keeps."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from reviewer.core.results.run import Run
from reviewer.core.results.trace import Trace
from reviewer.core.results.verdict import Verdict
from reviewer.core.sample import Query, Sample
from reviewer.core.scenes.scene import Scene
from reviewer.engines.runs.job import Job
from reviewer.llm.question import AnyQuestion
from reviewer.store.project import Project

Subject = TypeVar("Subject", Sample, Query)
Result = TypeVar("Result", Verdict, Trace)


@dataclass(frozen=True)
class Role(Generic[Subject, Result]):
    """What an engine is given of a sample, and how it reports a failure."""

    subject_of: Callable[[Sample], Subject]
    failed: Callable[[str], Result]


JURY: Role[Sample, Verdict] = Role(subject_of=lambda sample: sample, failed=Verdict.failed)
GROUNDER: Role[Query, Trace] = Role(subject_of=lambda sample: sample.query, failed=Trace.failed)


@dataclass(frozen=True)
class Estimate:
    """What a dry run found."""

    lines: list[str]  # what would be sent and what it would cost, in words
    questions: list[AnyQuestion] = field(default_factory=list)  # some of the very requests
    dollars: float | None = None  # where there is a price
    calls: int = 0


@dataclass(frozen=True)
class Unfinished:
    """What a run in stages of batch files has yet to do."""

    waiting: list[Path] = field(default_factory=list)  # request files without results
    over_budget: bool = False


class Engine(Protocol):
    """Gives verdicts, as a jury, or traces, as a grounder. Subclass `LocalEngine` or `ModelEngine` to make one.

    - `run` names all the settings that affect its results, so that the same choice resumes the same run.
    - Each result carries a `Basis` of all else that it depends on, so that it goes stale when that changes.
    - An error in one sample or scene becomes a failed result there. Only a FatalError ends the job.
    - A grounder is given the description and the scene, and nothing else of a sample.
    """

    @property
    def run(self) -> Run: ...

    def estimate(self, job: Job) -> Estimate:
        """Return what the job would send and cost. Nothing is sent or stored."""

    def carry_out(self, job: Job) -> Unfinished:
        """Start the job's run, and save a result for each of its samples."""


class Grounder(Engine, Protocol):
    """An `Engine` that can also ground free text."""

    def consult(self, project: Project, scene: Scene, sample: Sample) -> Trace:
        """Return a trace for a sample that need not be in the project. It is not stored, and errors are raised."""
