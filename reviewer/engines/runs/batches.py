"""A run in stages of batch files, in OpenAI's JSONL layout, and submitting those files to the Batch API."""

import json
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from reviewer.engines.runs.batch_requests import Stage, queued_tokens, results_of, waiting_in
from reviewer.engines.runs.batch_results import read_results
from reviewer.engines.runs.engine import Unfinished
from reviewer.engines.runs.job import Job
from reviewer.engines.runs.tasks import Task
from reviewer.llm.batch_api import NotServed, QueueFull, Submission
from reviewer.llm.client import Client
from reviewer.llm.faults import Fault, RunStopped, explained
from reviewer.llm.ledger import Ledger
from reviewer.llm.request import RequestSize


class Submitter:
    """Uploads a folder's request files to the Batch API, and fetches their results."""

    def __init__(self, job: Job, ledger: Ledger, folder: Path) -> None:
        self._job = job
        self._ledger = ledger
        self._folder = folder

    def _tokens_by_call(self, requests: Path) -> dict[str, int]:
        with requests.open("rb") as lines:
            calls = (json.loads(line) for line in lines if line.strip())
            return {call["custom_id"]: queued_tokens(self._ledger, RequestSize.of(call["body"])) for call in calls}

    def _withdraw(self, requests: Path) -> None:
        """Delete a file on which no server has worked, and release the money set aside for it."""
        call_ids = list(self._tokens_by_call(requests))
        requests.unlink()
        self._job.project.staged_calls.withdraw(call_ids)

    def _withdraw_if_too_large(self, requests: Path) -> bool:
        """Delete a file that exceeds the token cap, so that the next stage puts its requests into smaller ones."""
        most = self._ledger.habits.batch_tokens
        tokens = self._tokens_by_call(requests) if most else {}
        if not most or len(tokens) == 1 or sum(tokens.values()) <= most:
            return False
        self._withdraw(requests)
        return True

    def _learn_from(self, fault: Fault, requests: Path, *, was_alone: bool) -> None:
        habits = self._ledger.habits
        tokens = self._tokens_by_call(requests)
        total = sum(tokens.values())
        most = min(filter(None, (fault.limit, habits.batch_tokens)), default=total)
        if was_alone and len(tokens) == 1:
            endpoint = self._ledger.endpoint
            raise RunStopped(f"The Batch API takes not even one request: {explained(fault, endpoint)}.")
        if was_alone and total <= most:  # the provider counts more than we do, or other batches fill its queue
            most = total // 2
        habits.limit_batches(most)
        self._job.progress.note(
            f"The Batch API's queue is limited ({fault.words}). "
            f"Files of up to {most:,} tokens now go in turn; --batch-tokens sets that."
        )
        self._withdraw_if_too_large(requests)

    def fetch(self) -> list[str]:
        """Fetch the results of the files that have been submitted, and return the reasons to submit no more."""
        setbacks = []
        with closing(Client(self._ledger.endpoint)) as client:
            submissions = [Submission(client, requests) for requests in waiting_in(self._folder)]
            submitted = [submission for submission in submissions if submission.is_submitted]
            for submission in submitted:
                try:
                    submission.fetch(results_of(submission.requests))
                except QueueFull as refusal:
                    self._learn_from(refusal.fault, submission.requests, was_alone=len(submitted) == 1)
                except NotServed as refusal:
                    setbacks.append(str(refusal))
                    if not submission.is_submitted:
                        self._withdraw(submission.requests)
                if submission.setback:
                    setbacks.append(submission.setback)
        return setbacks

    def submit_new_stage(self) -> None:
        """Submit a stage that has just been written. Files that can never be taken go, or they would block a rerun."""
        try:
            self.submit()
        except NotServed:
            with closing(Client(self._ledger.endpoint)) as client:
                for requests in waiting_in(self._folder):
                    if not Submission(client, requests).is_submitted:
                        self._withdraw(requests)
            raise

    def submit(self) -> None:
        """Submit every waiting file. Under a token cap, submit only the next, and only once the last has ended."""
        with closing(Client(self._ledger.endpoint)) as client:
            submissions = [Submission(client, requests) for requests in waiting_in(self._folder)]
            is_queue_empty = not any(submission.is_submitted for submission in submissions)
            for submission in submissions:
                if self._ledger.habits.batch_tokens and not is_queue_empty:
                    return
                if submission.is_submitted or self._withdraw_if_too_large(submission.requests):
                    continue
                try:
                    submission.submit()
                    is_queue_empty = False
                except QueueFull as refusal:
                    self._learn_from(refusal.fault, submission.requests, was_alone=is_queue_empty)


class BatchFolder:
    """The folder of one run's batch files, while a command works in it."""

    def __init__(self, job: Job, ledger: Ledger, path: Path, owner: str) -> None:
        self._job = job
        self._ledger = ledger
        self._path = path
        self._owner = owner
        self._submitter = Submitter(job, ledger, path) if job.options.submit else None
        self._over_budget = False
        self.needs_a_stage = False

    @property
    def unfinished(self) -> Unfinished:
        return Unfinished(waiting_in(self._path), self._over_budget)

    def take_in_results(self) -> None:
        """Record the results that have arrived. The next stage is needed once all of them have."""
        setbacks = self._submitter.fetch() if self._submitter else []
        read_results(self._job, self._ledger, self._path)
        if setbacks:
            raise RunStopped(setbacks[0])
        if self._submitter:
            self._submitter.submit()
        self.needs_a_stage = not waiting_in(self._path)

    def write_stage(self, tasks: Iterable[Task]) -> None:
        """Save the results of the tasks that stored replies can finish, and write the requests of the others."""
        stage = Stage(self._job, self._ledger, self._path, self._owner)
        stage.write(tasks)
        self._job.save(stage.finished)
        if stage.is_last:
            self._ledger.give_up(stage.asker.dead_ends)
            self._job.project.staged_calls.lift_refusals(self._job.run.id)
        self._over_budget = stage.over_budget
        self.needs_a_stage = False
        if self._submitter and waiting_in(self._path):
            self._submitter.submit_new_stage()
            self.needs_a_stage = not waiting_in(self._path)  # the provider has refused the stage as too large
