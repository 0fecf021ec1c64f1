"""A run over many samples with a model."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from reviewer.core.batches import save_as_they_come
from reviewer.core.run import Progress, Run
from reviewer.core.scene import Scene
from reviewer.llm.client import RunStopped
from reviewer.llm.endpoint import Endpoint
from reviewer.llm.ledger import Ledger
from reviewer.llm.question import Asker, Question
from reviewer.llm.runner import Runner
from reviewer.llm.threads import in_threads
from reviewer.store.project import Project
from reviewer.store.states import State

T = TypeVar("T")


@dataclass(frozen=True)
class Job(Generic[T]):
    project: Project
    run: Run
    endpoint: Endpoint
    prompts: dict[str, str]
    work: list[tuple[Scene | None, list[State]]]
    # Makes ready for one scene, and returns what deals with each of its samples.
    for_scene: Callable[[Scene | None], Callable[[State, Asker], T]]
    save: Callable[[list[T]], None]
    later_calls: Callable[[list[Question]], list[float]]  # input tokens of the calls that follow the first ones

    def tasks(self) -> Iterator[tuple[Callable[[State, Asker], T], State]]:
        for scene, states in self.work:
            deal_with = self.for_scene(scene)
            yield from ((deal_with, state) for state in states)

    def start(self) -> None:
        self.project.runs.start(self.run)
        self.project.remember(f"prompts {self.run.id}", self.prompts)


def run_live(job: Job[T], budget: float | None, progress: Progress) -> None:
    ledger = Ledger(job.project, job.run, job.endpoint, budget)
    runner = Runner(ledger, progress)
    job.start()

    def results() -> Iterator[T]:
        for result in in_threads(lambda task: task[0](task[1], runner), job.tasks(), job.endpoint.concurrency):
            progress.spent = ledger.spent
            yield result

    try:
        save_as_they_come(results(), job.save, progress, stop_on_cancel=False)
    except RunStopped:
        if not progress.cancelled:
            raise
    finally:
        runner.stop("Stopped.")
        progress.spent = ledger.spent
        runner.close()
