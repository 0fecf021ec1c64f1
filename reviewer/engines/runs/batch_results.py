"""Reading the results of batch files. A line that failed is dealt with as the same fault would be in a live call."""

import json
from collections import Counter
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

from reviewer.core.errors import ReviewerError
from reviewer.core.words import counted
from reviewer.engines.runs.batch_requests import results_of
from reviewer.engines.runs.job import Job
from reviewer.formats.text import read_text
from reviewer.llm.client import without_key
from reviewer.llm.faults import ENDS_THE_RUN, MAY_PASS, Fault, Kind, RunStopped, explained, fault_in_error
from reviewer.llm.ledger import Ledger, Reservation
from reviewer.llm.request import RequestBody, RequestSize
from reviewer.llm.streaks import Streaks
from reviewer.store.tables.calls import Call

_MISSING = Fault(Kind.SERVER_ERROR, "its line is missing from the results", may_be_billed=True)
_FILE_GONE = Fault(Kind.SERVER_ERROR, "its batch file was removed", may_be_billed=True)
_KINDS_NAMED = 3


@dataclass(frozen=True)
class _Line:
    """One line of a results file."""

    call_id: str
    status: int
    body: str  # a reply, or an error


def _parsed(line: str, place: str) -> _Line:
    try:
        result = json.loads(line)
        call_id = str(result["custom_id"])
        response = result.get("response") or {}
        status = int(response.get("status_code") or HTTPStatus.OK)
        if response.get("body") and not result.get("error"):
            return _Line(call_id, status, json.dumps(response["body"]))
        return _Line(call_id, status, json.dumps({"error": result.get("error") or "the result is empty"}))
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError):
        raise ReviewerError(f"{place}: not a batch result. Remove the line, or get the file again.") from None


def _reservation_of(call: Call) -> Reservation:
    sent: RequestBody = json.loads(call.request)
    return Reservation(call.id, sent, RequestSize.of(sent))


class _Arrivals:
    """Records the results that no earlier command has read."""

    def __init__(self, job: Job, ledger: Ledger) -> None:
        self._job = job
        self._ledger = ledger
        self._streaks = Streaks()
        self._failed: list[tuple[Call, Fault]] = []

    def read(self, path: Path) -> None:
        key = self._ledger.endpoint.key()
        for number, text in enumerate(read_text(path).split("\n"), 1):
            if text.strip():
                place = f"{path}, line {number}"
                self._record(_parsed(without_key(text, key), place), place)

    def _record(self, line: _Line, place: str) -> None:
        call = self._job.project.calls.get(line.call_id)
        if call is None or call.run_id != self._job.run.id:
            raise ReviewerError(f"{place}: it answers another project or run. Use a folder for each run.")
        is_late = call.error in (_MISSING.words, _FILE_GONE.words)
        if call.state != "sent" and not is_late:
            return
        reservation = _reservation_of(call)
        if line.status != HTTPStatus.OK:
            self._fail(call, fault_in_error(line.status, line.body, reservation.sent))
        elif fault := self._ledger.record_reply(reservation, line.body):
            self._failed.append((call, fault))
        else:
            self._streaks.succeeded(call.step)

    def _fail(self, call: Call, fault: Fault) -> None:
        self._ledger.record_fault(_reservation_of(call), fault)
        self._failed.append((call, fault))

    def close_unanswered(self, folder: Path) -> None:
        """Close the calls for which no result can be expected any more."""
        staged = self._job.project.staged_calls
        run_id = self._job.run.id
        for file in staged.files(run_id):
            is_awaited = file.exists() and not results_of(file).exists()
            if file.parent != folder.resolve() or is_awaited:
                continue
            calls = staged.awaited(run_id, file)
            if results_of(file).exists():
                for call in calls:
                    self._fail(call, _MISSING)
            elif staged.was_written(run_id, file):
                for call in calls:
                    self._ledger.record_fault(_reservation_of(call), _FILE_GONE)
            else:
                staged.withdraw([call.id for call in calls])

    def _tell(self) -> None:
        counts = Counter(fault.kind for _, fault in self._failed)
        words = {fault.kind: fault.words for _, fault in reversed(self._failed)}
        for kind, count in counts.most_common(_KINDS_NAMED):
            self._job.progress.note(f"{counted(count, 'request')} of the batch failed: {words[kind]}.")

    def deal_with_failures(self) -> RunStopped | None:
        """Leave requests that may succeed later to be staged again, and mark the others as refused."""
        self._tell()
        endpoint = self._ledger.endpoint
        for_good = []
        for call, fault in self._failed:
            if fault.kind in ENDS_THE_RUN:
                return RunStopped(f"The run has stopped: {explained(fault, endpoint)}.")
            if self._ledger.habits.adapt_to(fault, json.loads(call.request)):
                continue
            earlier = self._job.project.calls.failures(call.request_hash, before=call.time)
            if fault.kind in MAY_PASS and (earlier + 1) % (endpoint.retries + 1):
                continue
            is_new = fault.kind not in MAY_PASS and not earlier
            if is_new and (reason := self._streaks.failed(fault.kind, call.key or call.request_hash, call.step)):
                return RunStopped(f"{reason}: {explained(fault, endpoint)}.")
            for_good.append((call, fault))
        for call, fault in for_good:
            self._job.project.staged_calls.refuse(call.id, explained(fault, endpoint))
        return None


def read_results(job: Job, ledger: Ledger, folder: Path) -> None:
    """Record all that has arrived. Raises RunStopped where it shows that a further stage would fail too."""
    arrivals = _Arrivals(job, ledger)
    with job.project.db.writing():
        for path in sorted(folder.glob("results-*.jsonl")):
            arrivals.read(path)
        arrivals.close_unanswered(folder)
        stop = arrivals.deal_with_failures()
    if stop:
        raise stop
