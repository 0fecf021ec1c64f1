"""Sending a file of requests to OpenAI's Batch API, and fetching its results."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from itertools import islice
from pathlib import Path
from typing import Final

from reviewer.core.files import ONLY_NEW, write_output
from reviewer.formats.text import read_bytes, read_text
from reviewer.llm.client import Client
from reviewer.llm.faults import Fault, Kind, RunStopped, explained, fault_in_error

URL: Final = "/v1/chat/completions"
_ENDED = ("completed", "expired", "cancelled")
_BATCHES_SEARCHED = 200  # the newest


class QueueFull(Exception):
    """The provider has refused a file for its tokens. None of its requests was worked on."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class Submission:
    """One request file in the Batch API. Small files beside it record its progress."""

    def __init__(self, client: Client, requests: Path) -> None:
        self._client = client
        self.requests = requests
        self._upload = requests.with_suffix(".upload")  # holds the id of the file, until its batch is known
        self._receipt = requests.with_suffix(".batch")  # holds the id of the batch
        self.is_cancelled = False  # as far as `fetch` has seen

    @property
    def is_submitted(self) -> bool:
        """Whether the file has been submitted, or may have been by a process that was killed meanwhile."""
        return self._receipt.exists() or self._upload.exists()

    def _refusal(self, fault: Fault) -> Exception:
        if fault.kind is Kind.QUEUE_FULL:
            return QueueFull(fault)
        return RunStopped(
            f"The Batch API did not take {self.requests.name}: {explained(fault, self._client.endpoint)}."
        )

    @contextmanager
    def _faults_explained(self) -> Iterator[None]:
        import openai

        try:
            yield
        except openai.OpenAIError as error:
            raise self._refusal(self._client.fault_of(error)) from None

    def _create(self, file_id: str) -> str:
        import openai

        try:
            return self._client.openai.batches.create(input_file_id=file_id, endpoint=URL, completion_window="24h").id
        except openai.APIStatusError as error:
            if error.status_code < HTTPStatus.INTERNAL_SERVER_ERROR:  # so there surely is no batch
                self._upload.unlink()
            raise

    def _made_before(self, file_id: str) -> str | None:
        newest = islice(self._client.openai.batches.list(limit=100), _BATCHES_SEARCHED)
        return next((batch.id for batch in newest if batch.input_file_id == file_id), None)

    def submit(self) -> None:
        """Upload the file and create its batch. The upload is recorded first, so a kill never leads to two batches."""
        with self._faults_explained():
            if self._upload.exists():
                file_id = read_text(self._upload).strip()
                batch_id = self._made_before(file_id) or self._create(file_id)
            else:
                content = (self.requests.name, read_bytes(self.requests))
                file_id = self._client.openai.files.create(file=content, purpose="batch").id
                write_output(self._upload, file_id.encode(), ONLY_NEW)
                batch_id = self._create(file_id)
        write_output(self._receipt, batch_id.encode(), ONLY_NEW)
        self._upload.unlink()

    def fetch(self, results: Path) -> None:
        """Write the results, if they are ready."""
        if not self._receipt.exists():
            self.submit()
        self._upload.unlink(missing_ok=True)
        api = self._client.openai
        with self._faults_explained():
            batch = api.batches.retrieve(read_text(self._receipt).strip())
            if batch.status == "failed":
                self._receipt.unlink()
                errors = (batch.errors.data if batch.errors else None) or []
                error = errors[0].to_dict() if errors else {"message": "it gave no reason"}
                raise self._refusal(fault_in_error(HTTPStatus.BAD_REQUEST, self._client.without_key(json.dumps(error))))
            self.is_cancelled = batch.status in ("cancelling", "cancelled")
            if batch.status in _ENDED:
                file_ids = filter(None, (batch.output_file_id, batch.error_file_id))
                text = "\n".join(api.files.content(file_id).text for file_id in file_ids)
                write_output(results, self._client.without_key(text).encode(), ONLY_NEW)
