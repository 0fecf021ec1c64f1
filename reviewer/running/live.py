"""A run that asks the endpoint directly, with many tasks under way at once."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile

from reviewer.llm.ledger import Ledger
from reviewer.llm.runner import Runner, with_runner
from reviewer.llm.stops import RunStopped
from reviewer.llm.threads import in_threads
from reviewer.running.job import Job
from reviewer.running.tasks import Task
from reviewer.store.runs import NewResult

_COUNT_MONEY_EVERY = 0.5  # seconds


def _results(job: Job, ledger: Ledger, tasks: Iterable[Task], runner: Runner) -> Iterator[NewResult]:
    stops: list[RunStopped] = []

    def work(task: Task) -> list[NewResult]:
        """A task about many samples may have results to keep when the run stops."""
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


def ask_live(job: Job, ledger: Ledger, tasks: Callable[[], Iterable[Task]]) -> None:
    """Work through the tasks, and save their results as they come. `tasks` gives those that are still to be done."""

    def work(runner: Runner) -> None:
        # Calls in flight are paid for, so their results are kept after a cancellation.
        job.save(_results(job, ledger, tasks(), runner), stop_on_cancel=False)

    try:
        with_runner(ledger, job.progress, work)
    except RunStopped:
        if not job.progress.cancelled:
            raise
