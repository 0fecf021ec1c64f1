"""Sending a file of requests to OpenAI's Batch API, and fetching its results."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Final

from reviewer.core.system.files import ONLY_NEW, write_output
from reviewer.formats.text import read_bytes, read_text
from reviewer.llm.client import Client
from reviewer.llm.faults import Fault, Kind, RunStopped, explained, fault_in_error

if TYPE_CHECKING:
    from openai.types import Batch

URL: Final = "/v1/chat/completions"
_ENDED = ("completed", "expired", "cancelled")
_BATCHES_SEARCHED = 200  # the newest
_GONE = (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
_MAY_MEAN_GONE = (HTTPStatus.BAD_REQUEST, HTTPStatus.FORBIDDEN)  # not 401, which says that of the key
_NO_SUCH_ROUTE = (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED, HTTPStatus.NOT_IMPLEMENTED)
_SAYS_NO_SUCH_ROUTE = re.compile(
    r"(?:unsupported|unexpected|unknown|invalid) (?:endpoint|url|path|route)", re.IGNORECASE
)
_SAYS_GONE = re.compile(r"expired|deleted", re.IGNORECASE)
_NAMES_A_MODEL = re.compile(r"\b(?:model|deployment)(?:\b|_?not_?found)", re.IGNORECASE)


class QueueFull(Exception):
    """The provider has refused a file for its tokens. None of its requests was worked on."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class NotServed(RunStopped):
    """The server has no Batch API, or not this model. It has worked on none of the file, and never will."""


class Submission:
    """One request file in the Batch API. Small files beside it record its progress."""

    def __init__(self, client: Client, requests: Path) -> None:
        self._client = client
        self.requests = requests
        self._upload = requests.with_suffix(".upload")  # holds the id of the file, until its batch is known
        self._receipt = requests.with_suffix(".batch")  # holds the id of the batch
        self._missed = requests.with_suffix(".missed")  # is there once the provider has denied knowing the batch
        self.setback: str | None = None  # why `fetch` could not get all the results, and what the user can do

    @property
    def is_submitted(self) -> bool:
        """Whether the file has been submitted, or may have been by a process that was killed meanwhile."""
        return self._receipt.exists() or self._upload.exists()

    def _refusal(self, fault: Fault) -> Exception:
        if fault.kind is Kind.QUEUE_FULL:
            return QueueFull(fault)
        stop = NotServed if fault.kind is Kind.NO_SUCH_MODEL else RunStopped
        return stop(f"The Batch API did not take {self.requests.name}: {explained(fault, self._client.endpoint)}.")

    def _no_batch_api(self, sign: str) -> NotServed:
        return NotServed(
            f"{self._client.endpoint.base_url} has no Batch API ({sign}). "
            "Leave out --batch and --submit to ask it directly, or check --base-url."
        )

    def _id_of(self, made: object) -> str:
        """Return the id of a new file or batch. Some servers answer any path with HTTP 200, and an error or a page."""
        made_id = getattr(made, "id", None)
        if not isinstance(made_id, str):
            raise self._no_batch_api("its answer has no id")
        return made_id

    @contextmanager
    def _submitting(self) -> Iterator[None]:
        """Explain a refusal to take the file. HTTP 404 is about the model only if it says so."""
        import openai

        try:
            yield
        except json.JSONDecodeError:
            raise self._no_batch_api("its answer is not JSON") from None
        except openai.OpenAIError as error:
            fault = self._client.fault_of(error)
            lacks_something = isinstance(error, openai.APIStatusError) and error.status_code in _NO_SUCH_ROUTE
            if (lacks_something or _SAYS_NO_SUCH_ROUTE.search(str(error))) and not _NAMES_A_MODEL.search(str(error)):
                raise self._no_batch_api(fault.words) from None
            raise self._refusal(fault) from None

    @contextmanager
    def _fetching(self) -> Iterator[None]:
        import openai

        try:
            yield
        except openai.OpenAIError as error:
            reason = explained(self._client.fault_of(error), self._client.endpoint)
            raise RunStopped(f"The results of {self.requests.name} could not be fetched: {reason}.") from None

    def _create(self, file_id: str) -> str:
        import openai

        try:
            batch = self._client.openai.batches.create(input_file_id=file_id, endpoint=URL, completion_window="24h")
        except openai.APIStatusError as error:
            made_no_batch = error.status_code < HTTPStatus.INTERNAL_SERVER_ERROR or error.status_code in _NO_SUCH_ROUTE
            if made_no_batch:
                self._upload.unlink()
            raise
        return self._id_of(batch)

    def _batch_of_earlier_upload(self) -> str | None:
        """Find or create the batch of a file that a killed process uploaded. Returns None if there is no such file."""
        import openai

        if not self._upload.exists():
            return None
        file_id = read_text(self._upload).strip()
        for batch in islice(self._client.openai.batches.list(limit=100), _BATCHES_SEARCHED):
            if batch.input_file_id == file_id:
                return batch.id
        with suppress(openai.NotFoundError):  # the upload has expired
            return self._create(file_id)
        return None

    def submit(self) -> None:
        """Upload the file and create its batch. The upload is recorded first, so a kill never leads to two batches."""
        with self._submitting():
            batch_id = self._batch_of_earlier_upload()
            if batch_id is None:
                content = (self.requests.name, read_bytes(self.requests))
                file_id = self._id_of(self._client.openai.files.create(file=content, purpose="batch"))
                write_output(self._upload, file_id.encode(), ONLY_NEW)
                batch_id = self._create(file_id)
        write_output(self._receipt, batch_id.encode(), ONLY_NEW)
        self._upload.unlink()

    def _batch(self) -> "Batch | None":
        """Return the state of the batch, or None if the provider does not know it."""
        import openai

        try:
            return self._client.openai.batches.retrieve(read_text(self._receipt).strip())
        except openai.APIStatusError as error:
            if error.status_code not in _GONE:
                raise
        return None

    def _content(self, file_id: str) -> str:
        """Return the lines of an output file. There are none if it has expired."""
        import openai

        try:
            return self._client.openai.files.content(file_id).text
        except openai.APIStatusError as error:
            says_gone = error.status_code in _MAY_MEAN_GONE and _SAYS_GONE.search(str(error))
            if error.status_code not in _GONE and not says_gone:
                raise
        self.setback = (
            f"The provider no longer has the results of {self.requests.name}: they have expired or were deleted. "
            "To ask for them afresh, which is paid for again, give the command again."
        )
        return ""

    def _miss(self, results: Path) -> None:
        """Give an unknown batch up, but only at the second try, since another key may be all that is wrong."""
        if self._missed.exists():
            write_output(results, b"", ONLY_NEW)
            self._missed.unlink()
            return
        write_output(self._missed, b"", ONLY_NEW)
        self.setback = (
            f"{self._client.endpoint.base_url} does not know the batch of {self.requests.name}. "
            "If it was submitted with another key or URL, use those. "
            "If it has expired, give the command again to ask afresh, which is paid for again."
        )

    def fetch(self, results: Path) -> None:
        """Write the results, if they are ready. Those that are lost are left out, so a later stage asks for them."""
        if not self._receipt.exists():
            self.submit()
        self._upload.unlink(missing_ok=True)
        with self._fetching():
            batch = self._batch()
        if batch is None:
            self._miss(results)
            return
        self._missed.unlink(missing_ok=True)
        if batch.status == "failed":
            self._receipt.unlink()
            errors = (batch.errors.data if batch.errors else None) or []
            error = errors[0].to_dict() if errors else {"message": "it gave no reason"}
            raise self._refusal(fault_in_error(HTTPStatus.BAD_REQUEST, self._client.without_key(json.dumps(error))))
        if batch.status in ("cancelling", "cancelled"):
            self.setback = (
                f"The batch of {self.requests.name} was cancelled at the provider, so nothing more is submitted. "
                "What it had answered is kept. To ask for the rest, give the command again."
            )
        if batch.status in _ENDED:
            with self._fetching():
                text = "\n".join(map(self._content, filter(None, (batch.output_file_id, batch.error_file_id))))
            write_output(results, self._client.without_key(text).encode(), ONLY_NEW)
