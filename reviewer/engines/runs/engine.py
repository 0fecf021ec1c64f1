"""The contract that every jury and every grounder keeps."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from reviewer.core.run import Basis, Run
from reviewer.core.sample import Query, Sample
from reviewer.core.scene import Scene
from reviewer.core.trace import Trace
from reviewer.core.verdict import Verdict
from reviewer.engines.runs.job import Job
from reviewer.llm.question import AnyQuestion
from reviewer.store.project import Project

Subject = TypeVar("Subject", Sample, Query)
Result = TypeVar("Result", Verdict, Trace)


@dataclass(frozen=True)
class Role(Generic[Subject, Result]):
    """What an engine is told of a sample, and what stands for its result where it has none."""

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
    """Gives verdicts, as a jury, or traces, as a grounder.

    - `run` names all the settings that affect its results, so that the same choice resumes the same run.
    - `basis` names all else that they depend on, so that they go stale when it changes.
    - An error in one sample or scene becomes a failed result there. Only a FatalError ends the job.
    - A grounder is told the description and the scene, and nothing else of a sample.

    `LocalEngine` and `ModelEngine` keep this contract for an engine that takes samples one by one. One that asks
    a model about several at once makes its own `Task`s, and hands them to `live.ask_live` or `batch_files.advance`.
    """

    @property
    def run(self) -> Run: ...

    def basis(self, scene: Scene) -> Basis:
        """What its results in a scene would be made from now."""

    def estimate(self, job: Job) -> Estimate:
        """What the job would send and cost. Nothing is sent or stored."""

    def carry_out(self, job: Job) -> Unfinished:
        """Start the job's run, and save a result for each of its samples."""

    def consult(self, project: Project, scene: Scene, sample: Sample) -> Verdict | Trace:
        """A result for a sample that need not be in the project. It is not stored, and errors are raised."""
