"""A run in stages of batch files, in OpenAI's JSONL layout."""

from collections.abc import Callable, Iterable
from pathlib import Path

from reviewer.core.errors import ReviewerError
from reviewer.llm.ledger import Ledger
from reviewer.llm.stops import RunStopped
from reviewer.running.batch_folder import waiting_in
from reviewer.running.batch_results import read_results
from reviewer.running.engine import Unfinished
from reviewer.running.job import Job
from reviewer.running.staging import Stage
from reviewer.running.submitting import Submitter
from reviewer.running.tasks import Task


def _next_stage(job: Job, ledger: Ledger, stage: Stage, tasks: Iterable[Task]) -> None:
    stage.write(tasks)
    job.save(stage.finished)
    if stage.is_last:
        ledger.give_up(stage.asker.dead_ends)
        job.project.staged_calls.lift_refusals(job.run.id)


def advance(job: Job, ledger: Ledger, tasks: Callable[[], Iterable[Task]], folder: Path) -> Unfinished:
    """Read the results that have arrived. Once all have, finish the tasks that can be, and write the next stage."""
    if folder.exists() and not folder.is_dir():
        raise ReviewerError(f"{folder} is a file, and was left as it is. --batch takes a folder.")
    submitter = Submitter(job, ledger, folder) if job.options.submit else None
    over_budget = False
    with job.project.locks.held(f"batches in {folder.resolve()}"), ledger.in_use(job.progress) as owner:
        cancelled = submitter.fetch() if submitter else []
        read_results(job, ledger, folder)
        if cancelled:
            raise RunStopped(
                f"The batch of {cancelled[0].name} was cancelled at the provider, so nothing more is submitted. "
                "What it had answered is kept. To ask for the rest, give the command again."
            )
        if submitter:
            submitter.submit()
        while not waiting_in(folder):  # again, if the provider has refused the stage as too large
            stage = Stage(job, ledger, folder, owner)
            _next_stage(job, ledger, stage, tasks())
            over_budget = stage.over_budget
            if not submitter or not waiting_in(folder):
                break
            submitter.submit()
    return Unfinished(waiting_in(folder), over_budget)
