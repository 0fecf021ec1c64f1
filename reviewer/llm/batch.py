"""A run in stages of batch files, in OpenAI's JSONL layout.

Each call to `advance` reads the results that have arrived, finishes the samples that it can, and writes
the next stage. For `requests-001-01.jsonl`, results are expected as `results-001-01.jsonl`.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reviewer.core.batches import save_as_they_come
from reviewer.core.errors import ReviewerError
from reviewer.core.files import write_file
from reviewer.core.run import Progress
from reviewer.formats.text import read_bytes, read_text
from reviewer.llm.client import OPTIONAL_PARAMETERS, Client, RunStopped, rejected_parameter, request_body
from reviewer.llm.job import Job
from reviewer.llm.ledger import Ledger, Ticket
from reviewer.llm.question import Question
from reviewer.llm.stored import FromLedger, Unanswered

MAX_REQUESTS = 50_000
MAX_BYTES = 200_000_000
_URL = "/v1/chat/completions"


@dataclass
class BatchState:
    waiting: list[Path] = field(default_factory=list)  # request files without results
    over_budget: bool = False


def results_of(requests: Path) -> Path:
    return requests.with_name(requests.name.replace("requests-", "results-", 1))


def _waiting(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.glob("requests-*.jsonl")) if not results_of(path).exists()]


def _read_results(job: Job[Any], ledger: Ledger, client: Client, path: Path) -> None:
    with job.project.db.writing():
        for number, line in enumerate(read_text(path).split("\n"), 1):
            if not line.strip():
                continue
            try:
                result = json.loads(client.scrubbed(line))
                call, response = job.project.calls.get(str(result["custom_id"])), result.get("response") or {}
                succeeded = response.get("status_code", 200) == 200 and isinstance(response.get("body"), dict)
            except (ValueError, KeyError, TypeError, AttributeError):
                raise ReviewerError(
                    f"{path}, line {number}: not a batch result. Remove the line, or get the file again."
                ) from None
            if call is None or call["run_id"] != job.run.id:
                raise ReviewerError(
                    f"{path}, line {number}: it answers another project or run. Use a folder for each run."
                )
            if call["state"] != "sent":
                continue
            ticket = Ticket(call["id"], call["cost"])
            if succeeded:
                ledger.settle(ticket, json.dumps(response["body"]))
                continue
            error = json.dumps(result.get("error") or response.get("body"))[:400]
            ledger.fail(ticket, error, may_be_billed=False)
            if parameter := rejected_parameter(error, OPTIONAL_PARAMETERS):
                ledger.reject(parameter)


def _write_stage(folder: Path, lines: Iterable[bytes]) -> None:
    stage = 1 + len({path.name.split("-")[1] for path in folder.glob("requests-*.jsonl")})
    part: list[bytes] = []
    number = size = 0

    def write() -> None:
        write_file(folder / f"requests-{stage:03}-{number + 1:02}.jsonl", part)

    for line in lines:
        if part and (len(part) >= MAX_REQUESTS or size + len(line) > MAX_BYTES):
            write()
            part, size, number = [], 0, number + 1
        part.append(line)
        size += len(line)
    if part:
        write()


def _exchange(client: Client, requests: Path) -> None:
    """Submit a file to the Batch API, or fetch its results if they are ready."""
    import openai

    api, receipt = client.openai, requests.with_suffix(".batch")
    try:
        if not receipt.exists():
            file = api.files.create(file=(requests.name, read_bytes(requests)), purpose="batch")
            batch = api.batches.create(input_file_id=file.id, endpoint="/v1/chat/completions", completion_window="24h")
            write_file(receipt, batch.id.encode())
            return
        batch = api.batches.retrieve(read_text(receipt).strip())
        if batch.status == "failed":
            receipt.unlink()
            causes = "; ".join(str(error.message) for error in (batch.errors.data or [])[:2]) if batch.errors else ""
            raise RunStopped(
                f"The batch for {requests.name} was refused ({client.scrubbed(causes)}). Run again to resubmit it."
            )
        if batch.status in ("completed", "expired", "cancelled"):
            files = filter(None, (batch.output_file_id, batch.error_file_id))
            write_file(
                results_of(requests),
                client.scrubbed("\n".join(api.files.content(i).text for i in files)).encode(),
            )
    except openai.OpenAIError as error:
        raise RunStopped(f"The Batch API failed for {requests.name}: {client.sorted_fault(error)}") from None


def advance(
    job: Job[Any], folder: Path, budget: float | None, progress: Progress, *, submit: bool = False
) -> BatchState:
    ledger, client, state = (
        Ledger(job.project, job.run, job.endpoint, budget),
        Client(job.endpoint),
        BatchState(),
    )
    job.start()
    for requests in _waiting(folder) if submit else []:
        _exchange(client, requests)
    for results in sorted(folder.glob("results-*.jsonl")):
        _read_results(job, ledger, client, results)
    if not _waiting(folder):
        asker, finished, staged = FromLedger(ledger), [], set()

        def line_for(question: Question) -> Iterator[bytes]:
            if (request_hash := ledger.request_hash(question)) in staged or state.over_budget:
                return
            body = request_body(job.endpoint, question, ledger.rejected)
            if ticket := ledger.open(question):
                staged.add(request_hash)
                yield (
                    json.dumps({"custom_id": ticket.id, "method": "POST", "url": _URL, "body": body}).encode() + b"\n"
                )
            else:
                state.over_budget = True

        def lines() -> Iterator[bytes]:
            for deal_with, sample in job.tasks():
                known = len(asker.dead_ends)
                try:
                    finished.append(deal_with(sample, asker))
                except Unanswered as unanswered:
                    del asker.dead_ends[known:]  # the next stage needs them to get this far again
                    yield from (line for question in unanswered.questions for line in line_for(question))

        _write_stage(folder, lines())
        save_as_they_come(finished, job.save, progress)
        if not staged:
            ledger.give_up(asker.dead_ends)
        for requests in _waiting(folder) if submit else []:
            _exchange(client, requests)
    client.close()
    progress.spent, state.waiting = ledger.spent, _waiting(folder)
    return state
