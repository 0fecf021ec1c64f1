"""One request through the openai client, with every way that it can go wrong sorted by its kind."""

import time
from collections.abc import Collection, Mapping
from contextlib import closing
from dataclasses import replace
from email.utils import parsedate_to_datetime
from typing import Any

from pydantic import BaseModel

from reviewer.core.errors import ReviewerError
from reviewer.llm.endpoint import Endpoint
from reviewer.llm.faults import Fault, Kind, RunStopped, explained, fault_in_error, fault_in_reply
from reviewer.llm.question import Message, Question
from reviewer.llm.replies import is_completion, thought_up_to_the_cap
from reviewer.llm.request import OptionalParameter, RequestBody, request_body

_SHORTEST_KEY = 8  # characters; a stand-in such as "x" is no secret, and is part of other words
_LARGEST_REPLY = 20_000_000  # bytes
_CHECK_SECONDS = 60  # for a check of the connection


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """Return the seconds that a Retry-After header asks for. It may give a number or a date."""
    try:
        if "retry-after-ms" in headers:
            return float(headers["retry-after-ms"]) / 1000
        text = headers["retry-after"]
        if text[:1].isdigit():
            return float(text)
        return parsedate_to_datetime(text).timestamp() - time.time()
    except (KeyError, ValueError):
        return None


def without_key(text: str, key: str | None) -> str:
    """Remove the API key from a text, since servers echo keys in their errors."""
    if key and len(key) >= _SHORTEST_KEY:
        return text.replace(key, "[key]")
    return text


class Client:
    """A connection to one endpoint. It keeps the key out of every reply and error that it passes on."""

    def __init__(self, endpoint: Endpoint, key: str | None = None) -> None:
        import openai

        self.endpoint = endpoint
        self._key = key or endpoint.key()
        if self._key and not (self._key.isascii() and self._key.isprintable()):
            raise RunStopped("The API key has characters that a key cannot have. Copy it again.")
        # A key and a URL are always given, so that the client never takes one from the environment by itself.
        settings: dict[str, Any] = {"api_key": self._key or "none", "max_retries": 0, "timeout": endpoint.timeout}
        self.openai: openai.OpenAI
        if endpoint.api_version:
            self.openai = openai.AzureOpenAI(
                azure_endpoint=endpoint.base_url, api_version=endpoint.api_version, **settings
            )
        else:
            self.openai = openai.OpenAI(base_url=endpoint.base_url, **settings)

    def without_key(self, text: str) -> str:
        return without_key(text, self._key)

    def _timed_out(self) -> Fault:
        return Fault(Kind.TIMEOUT, f"no reply within {self.endpoint.timeout:g} s", may_be_billed=True)

    def _post(self, body: RequestBody) -> str | Fault:
        """Post a request under one overall timeout. The client's own is per read, which a slow reply never reaches."""
        deadline = time.monotonic() + self.endpoint.timeout
        received = bytearray()
        # The body goes as `extra_body`, since the client's walk over its parameters costs more than the request.
        create = self.openai.chat.completions.with_streaming_response.create
        with create(model=body["model"], messages=[], extra_body=body) as response:
            for chunk in response.iter_bytes():
                received += chunk
                if time.monotonic() > deadline:
                    return self._timed_out()
                if len(received) > _LARGEST_REPLY:
                    return Fault(Kind.OTHER, f"the reply is over {_LARGEST_REPLY:,} bytes", may_be_billed=True)
        return self.without_key(received.decode(errors="replace"))

    def send(self, body: RequestBody) -> str | Fault:
        """Return the body that came with HTTP 200, or else the fault."""
        try:
            return self._post(body)
        except Exception as error:
            return self.fault_of(error, body)

    def fault_of(self, error: Exception, sent: Collection[str] = ()) -> Fault:
        """Classify an error of the openai client. `sent` names the request's parameters."""
        import openai

        if isinstance(error, openai.APIStatusError):
            fault = fault_in_error(error.status_code, self.without_key(error.response.text), sent)
            wait = _retry_after(error.response.headers)
            return fault if wait is None else replace(fault, wait=wait)
        cause = error.__cause__ if isinstance(error, openai.APIConnectionError) else error
        name = type(cause).__name__  # of the HTTP library's error, which is not wrapped while a body is read
        if name.startswith("Connect"):
            return Fault(Kind.UNREACHABLE, f"{self.endpoint.base_url} cannot be reached")
        if "Timeout" in name:
            return self._timed_out()
        if cause is not error or name in ("ReadError", "RemoteProtocolError"):
            return Fault(Kind.SERVER_ERROR, "the connection broke", may_be_billed=True)
        return Fault(Kind.OTHER, self.without_key(f"{name}: {error}"), may_be_billed=True)

    def close(self) -> None:
        self.openai.close()


def _fault_in_check(outcome: str | Fault, body: RequestBody) -> Fault | None:
    if isinstance(outcome, Fault):
        return outcome
    if error := fault_in_reply(outcome, body):
        return error
    if not is_completion(outcome):
        return Fault(Kind.OTHER, "the server's reply is not a chat completion")
    if thought_up_to_the_cap(outcome):
        return Fault(Kind.THINKING, "the model used its whole reply to think")
    return None


def check_connection(endpoint: Endpoint, key: str | None = None) -> str:
    """Ask for one word, and say how it went. Raises ReviewerError with the remedy."""
    # Any reply will do, so no form is asked for.
    question = Question("test", (Message.from_user("Reply with the word: ready"),), BaseModel, send_schema=False)
    rejected: list[OptionalParameter] = []
    thinking = 0
    impatient = endpoint.model_copy(update={"timeout": min(endpoint.timeout, _CHECK_SECONDS)})
    with closing(Client(impatient, key)) as client:
        started = time.monotonic()
        while True:
            body = request_body(endpoint, question, rejected, thinking=thinking)
            fault = _fault_in_check(client.send(body), body)
            if fault is None:
                return f"{endpoint.model} answered in {time.monotonic() - started:.1f} s."
            if fault.parameter:
                rejected.append(fault.parameter)
            elif fault.kind is Kind.THINKING and thinking < endpoint.thinking_allowed:
                thinking = endpoint.thinking_allowed
            else:
                raise ReviewerError(f"The test failed: {explained(fault, endpoint)}.")
