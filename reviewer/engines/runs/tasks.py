"""Pieces of work for a model, and doing many of them at once against a live endpoint."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from typing import Protocol

from reviewer.core.errors import reason_for
from reviewer.core.results.run import Basis
from reviewer.core.results.trace import Trace
from reviewer.core.results.verdict import Verdict
from reviewer.core.scenes.scene import Scene
from reviewer.core.scenes.view import View
from reviewer.core.system.parallel import in_threads
from reviewer.engines.runs.job import Job
from reviewer.llm.askers import Unanswered
from reviewer.llm.faults import RunStopped
from reviewer.llm.ledger import Ledger
from reviewer.llm.question import Answer, AnyAnswer, Asker, Picture, Question, Reply
from reviewer.llm.runner import Runner
from reviewer.pictures.jpegs import jpeg_of, reference_of
from reviewer.pictures.scene_pictures import ScenePictures
from reviewer.store.tables.runs import NewResult
from reviewer.store.tables.states import State

_COUNT_MONEY_EVERY = 0.5  # seconds


def picture_of(pictures: ScenePictures, view: View) -> Picture:
    """Wrap a view as a request image that is rendered lazily."""
    return Picture(reference_of(pictures, view), partial(jpeg_of, pictures, view))


class Task(Protocol):
    """Asks a model about one sample or several. Live runs and batch files need to know no more of an engine."""

    def results(self, asker: Asker) -> Iterable[NewResult]:
        """Yield the task's results. Given the same replies, it must ask the same questions.

        An error becomes `failures`, except for a FatalError and for Unanswered, which pass through.
        What has been yielded by then is kept.
        """

    def failures(self, error: Exception) -> list[NewResult]:
        """Return a failed result, with this error as its reason, for each sample that has no result yet."""


@dataclass(frozen=True)
class KeyedAsker:
    """Has the ledger record every call under a sample's key, which the engine therefore need not be told."""

    asker: Asker
    key: str

    def ask(self, questions: Sequence[Question[Reply]]) -> list[Answer[Reply]]:
        return self.asker.ask([replace(question, key=self.key) for question in questions])

    def give_up(self, answers: Sequence[AnyAnswer]) -> None:
        self.asker.give_up(answers)


@dataclass(frozen=True)
class SampleTask:
    """A `Task` about one sample."""

    state: State
    work: Callable[[Asker], Verdict | Trace]
    failed: Callable[[str], Verdict | Trace]
    scene: Scene | None = None
    basis: Basis = Basis()  # noqa: RUF009 (it is frozen)

    def results(self, asker: Asker) -> list[NewResult]:
        try:
            value = self.work(KeyedAsker(asker, self.state.source.key))
        except Unanswered:
            raise
        except Exception as error:
            return self.failures(error)
        return [NewResult(self.state, value, self.scene, self.basis)]

    def failures(self, error: Exception) -> list[NewResult]:
        return [NewResult(self.state, self.failed(reason_for(error)), self.scene, self.basis)]


def live_results(job: Job, ledger: Ledger, tasks: Iterable[Task], runner: Runner) -> Iterator[NewResult]:
    """Work on many tasks at once, each in a thread, and yield their results as they finish."""
    stops: list[RunStopped] = []

    def work(task: Task) -> list[NewResult]:
        """Collect a task's results, including those that it had finished when the run stopped."""
        finished = []
        try:
            for result in task.results(runner):
                finished.append(result)
        except RunStopped as stop:
            stops.append(runner.stop(stop))
        return finished

    due = 0.0
    until_stopped = takewhile(lambda task: not stops, tasks)
    for of_one_task in in_threads(work, until_stopped, ledger.endpoint.concurrency):
        if time.monotonic() > due:
            job.progress.spent = ledger.account.spending
            due = time.monotonic() + _COUNT_MONEY_EVERY
        yield from of_one_task
    if stops:
        raise stops[0]
