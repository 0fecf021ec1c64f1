"""Writing the next stage of batch files. The results of `requests-001-01.jsonl` come as `results-001-01.jsonl`."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from reviewer.core.system.files import ONLY_NEW, write_output
from reviewer.engines.runs.job import Job
from reviewer.engines.runs.tasks import Task
from reviewer.llm import batch_api
from reviewer.llm.askers import StoredReplies, Unanswered
from reviewer.llm.ledger import Ledger, Obstacle, Request
from reviewer.llm.question import AnyQuestion
from reviewer.llm.request import RequestSize, cap_of
from reviewer.store.tables.runs import NewResult


def results_of(requests: Path) -> Path:
    return requests.with_name(requests.name.replace("requests-", "results-", 1))


def waiting_in(folder: Path) -> list[Path]:
    """Return the request files that have no results yet."""
    return [path for path in sorted(folder.glob("requests-*.jsonl")) if not results_of(path).exists()]


def last_stage(folder: Path) -> int:
    matches = (re.match(r"(?:requests|results)-(?P<stage>\d+)-", path.name) for path in folder.glob("*.jsonl"))
    return max((int(match["stage"]) for match in matches if match), default=0)


def requests_file(folder: Path, stage: int, part: int) -> Path:
    return folder / f"requests-{stage:03}-{part:02}.jsonl"


MAX_REQUESTS = 50_000  # in one file, as the Batch API demands
MAX_BYTES = 200_000_000
_LINE_BYTES = 120  # around a request's body
_PILOT_SHARE = 0.1  # of the budget, for requests of a kind that the server has not counted yet
_QUEUE_MARGIN = 1.1  # on the tokens that a provider is likely to count as queued
_BYTES_PER_SCHEMA_TOKEN = 3


def queued_tokens(ledger: Ledger, size: RequestSize) -> int:
    return round(_QUEUE_MARGIN * (size.likely(ledger.endpoint) + size.schema_bytes / _BYTES_PER_SCHEMA_TOKEN))


class Stage:
    """Takes each task as far as stored replies reach, and writes the requests that would take it further."""

    def __init__(self, job: Job, ledger: Ledger, folder: Path, owner: str) -> None:
        self._job = job
        self._ledger = ledger
        self._folder = folder
        self._owner = owner
        self._number = last_stage(folder) + 1
        self._most_tokens = ledger.habits.batch_tokens
        self._part = 1
        self._lines: list[bytes] = []
        self._bytes = 0
        self._tokens = 0
        self._pilot_dollars = 0.0
        self._request_hashes: set[str] = set()
        self.asker = StoredReplies(ledger)
        self.finished: list[NewResult] = []
        self.is_last = True  # no task needs another reply
        self.over_budget = False

    @property
    def _file(self) -> Path:
        return requests_file(self._folder, self._number, self._part)

    def write(self, tasks: Iterable[Task]) -> None:
        for task in tasks:
            known_dead_ends = len(self.asker.dead_ends)
            try:
                for result in task.results(self.asker):
                    self.finished.append(result)
            except Unanswered as unanswered:
                del self.asker.dead_ends[known_dead_ends:]  # the next stage needs them to get this far again
                for request in self._requests(task, unanswered.questions):
                    self.is_last = False
                    self._add(request)
        self._end_file()

    def _requests(self, task: Task, questions: list[AnyQuestion]) -> Iterator[Request]:
        if self.over_budget:
            return
        try:
            requests = [self._ledger.request(question) for question in questions]
        except Exception as error:  # its pictures are drawn only now
            self.finished.extend(task.failures(error))
            return
        yield from requests

    def _waits_for_the_pilot(self, request: Request) -> bool:
        """Hold a request back until the server has counted its kind, since a batch cannot be stopped halfway."""
        account = self._ledger.account
        if account.budget is None or self._ledger.habits.has_counted(request.size):
            return False
        is_first = self._pilot_dollars == 0
        self._pilot_dollars += account.most_cost(request.size, cap_of(request.recorded))
        if is_first or self._pilot_dollars <= _PILOT_SHARE * account.budget:
            return False
        self._job.progress.note("This stage is kept small, to learn how the server counts tokens. The rest follows.")
        return True

    def _has_room_for(self, size: int, tokens: int) -> bool:
        if self._most_tokens and self._tokens + tokens > self._most_tokens:
            return False
        return len(self._lines) < MAX_REQUESTS and self._bytes + size <= MAX_BYTES

    def _add(self, request: Request) -> None:
        if self.over_budget or request.hash in self._request_hashes or self._waits_for_the_pilot(request):
            return
        size = len(json.dumps(request.body)) + _LINE_BYTES
        tokens = queued_tokens(self._ledger, request.size)
        if not self._has_room_for(size, tokens):
            self._end_file()
        reservation = self._ledger.reserve(request, self._owner, self._file.resolve())
        if reservation is Obstacle.NO_MONEY:
            self.over_budget = True
            return
        if reservation is Obstacle.ASKED_ELSEWHERE:
            self._job.progress.note("Another command is asking some of these requests. Run this again after it.")
            return
        line = {"custom_id": reservation.call_id, "method": "POST", "url": batch_api.URL, "body": request.body}
        self._lines.append(json.dumps(line).encode() + b"\n")
        self._bytes += size
        self._tokens += tokens
        self._request_hashes.add(request.hash)

    def _end_file(self) -> None:
        if not self._lines:
            return
        write_output(self._file, self._lines, ONLY_NEW)
        self._job.project.staged_calls.mark_written(self._job.run.id, self._file.resolve())
        self._part += 1
        self._lines = []
        self._bytes = 0
        self._tokens = 0
