"""What a server's error means, and what the user can do about it. Live calls and batches share this."""

import json
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from http import HTTPStatus
from typing import Any

from reviewer.core.errors import FatalError
from reviewer.llm.endpoint import Endpoint
from reviewer.llm.request import OptionalParameter, rejected_parameter


class RunStopped(FatalError):
    """Going on would fail in the same way, or cost more than was allowed. What was finished is kept."""


class BudgetReached(RunStopped):
    """The next call could cost more than is left."""


class TooManyPictures(RunStopped):
    """The server's limit on pictures has just been learned, so the requests must be written again."""


_WORDS_KEPT = 300  # characters of a server's message
_TEXT_SEARCHED = 4000  # characters of an error's body


class Kind(Enum):
    """The kinds of fault, each of which is handled differently."""

    BAD_KEY = auto()
    NO_CREDIT = auto()
    DAILY_LIMIT = auto()
    NO_SUCH_MODEL = auto()
    TEXT_ONLY = auto()

    RATE_LIMIT = auto()
    SERVER_ERROR = auto()
    TIMEOUT = auto()
    UNREACHABLE = auto()
    CONTEXT_FULL = auto()  # the server's context, which the requests in flight may share

    PARAMETER = auto()
    SYSTEM_ROLE = auto()  # the model's chat template has none
    WHITESPACE = auto()  # under a schema, the model wrote it up to the cap on a reply
    TOO_MANY_PICTURES = auto()
    THINKING = auto()  # it used up the cap on a reply
    TOO_LONG = auto()  # the prompt, or the cap on a reply
    QUEUE_FULL = auto()  # the Batch API's

    MODERATION = auto()
    FORBIDDEN = auto()
    PROMPT_CUT = auto()
    UNUSABLE = auto()  # a reply that is not in the form asked for
    OTHER = auto()


ENDS_THE_RUN = frozenset({Kind.BAD_KEY, Kind.NO_CREDIT, Kind.DAILY_LIMIT, Kind.NO_SUCH_MODEL, Kind.TEXT_ONLY})
MAY_PASS = frozenset({Kind.RATE_LIMIT, Kind.SERVER_ERROR, Kind.TIMEOUT, Kind.UNREACHABLE, Kind.CONTEXT_FULL})


@dataclass(frozen=True)
class Fault:
    """Why a call brought no answer."""

    kind: Kind
    words: str  # the server's own, where it gave any
    wait: float | None = None  # seconds that it asks for before a retry
    parameter: OptionalParameter | None = None  # that it refused
    limit: int | None = None  # on pictures, or on queued tokens, that it named
    may_be_billed: bool = False


@dataclass(frozen=True)
class _Error:
    """The fields of a server's error."""

    status: int | None
    text: str  # of the body, with its codes and details

    def says(self, pattern: str) -> bool:
        return re.search(pattern, self.text, re.IGNORECASE) is not None

    @property
    def is_about_the_request(self) -> bool:
        return self.status not in (HTTPStatus.UNAUTHORIZED, HTTPStatus.PAYMENT_REQUIRED, HTTPStatus.TOO_MANY_REQUESTS)

    @property
    def is_the_servers(self) -> bool:
        return (self.status or 0) >= HTTPStatus.INTERNAL_SERVER_ERROR


def _saying(pattern: str) -> Callable[[_Error], bool]:
    return lambda error: error.says(pattern)


def _of_the_request(pattern: str) -> Callable[[_Error], bool]:
    return lambda error: error.is_about_the_request and error.says(pattern)


def _of_the_server(pattern: str) -> Callable[[_Error], bool]:
    return lambda error: error.is_the_servers and error.says(pattern)


def _with_status(*statuses: int) -> Callable[[_Error], bool]:
    return lambda error: error.status in statuses


_IMAGES = r"(?:image|picture)(?:s|\(s\))?"
_AT_MOST = "(?:at most|up to|more than|maximum of|limit of|only)"
_PICTURE_LIMIT = re.compile(
    rf"{_AT_MOST} (\d+|one) {_IMAGES}|{_IMAGES}[^.]{{0,60}}?(?:max|limit|allowed)[^.\d]{{0,20}}(\d+)", re.IGNORECASE
)
_QUEUE_LIMIT = re.compile(r"limit(?::| of| is) (\d[\d,]*)([km]?)\b", re.IGNORECASE)
_THOUSANDS = {"": 1, "k": 1000, "m": 1_000_000}
_DELAY = re.compile(
    r'(?:retryDelay\\?": ?\\?"|(?:retry|try again) (?:in|after) )(\d+(?:\.\d+)?) ?(ms|s)', re.IGNORECASE
)
_SYSTEM = r"\b(?:system|developer)[\W_]{0,3}(?:role|message|prompt|instruction)"
_REFUSED = r"(?:(?:not|n't) (?:\w+ )?(?:support|allow|accept|enabled|permit)|unsupported)"
_NO_SYSTEM_ROLE = "|".join(
    (
        rf"{_SYSTEM}[^.]{{0,40}}{_REFUSED}",
        rf"{_REFUSED}[^.]{{0,40}}{_SYSTEM}",
        rf"incompatible with (?:an? |the )?{_SYSTEM}",
        r"\broles?\b[^.]{0,60}\bsystem\b",
        r"\broles? (?:must|should) alternate|alternat\w+ (?:between )?\W*(?:user|roles)",
        r"\bonly \W*user\b[^.]{0,30}\b(?:assistant|model)\b",
        r"(?:start|begin) with (?:an? |the )?\W*user\b|first message must[^.]{0,30}\buser\b",
    )
)
_CONTEXT = "context.(?:length|window|size)"

# The first that applies counts. Words go before the status, since providers differ most in the status.
_RULES: tuple[tuple[Kind, Callable[[_Error], bool]], ...] = (
    (Kind.QUEUE_FULL, _saying("token_limit_exceeded|enqueued token")),
    (Kind.MODERATION, _of_the_request("moderation|flagged|content_filter|content.policy|content management")),
    (Kind.BAD_KEY, _with_status(HTTPStatus.UNAUTHORIZED)),
    (Kind.BAD_KEY, _saying("invalid_api_key|API_KEY_INVALID|API key not valid")),
    (Kind.NO_CREDIT, _with_status(HTTPStatus.PAYMENT_REQUIRED)),
    (Kind.NO_CREDIT, _saying("insufficient_quota|billing_hard_limit|insufficient balance|credits are depleted")),
    (Kind.NO_CREDIT, _saying(r"quota exceeded for metric[^\"]*limit: 0\b")),
    (Kind.TOO_LONG, _saying("request too large")),  # for a minute's tokens, so no pause would help
    (Kind.DAILY_LIMIT, _saying("PerDay|per.day")),
    (Kind.RATE_LIMIT, _saying("RESOURCE_EXHAUSTED|retryDelay|PerMinute|retry in \\d")),  # Gemini calls this a quota
    (Kind.NO_CREDIT, _saying("exceeded your current quota")),
    (Kind.RATE_LIMIT, _with_status(HTTPStatus.TOO_MANY_REQUESTS)),
    (Kind.TEXT_ONLY, _saying("not a multimodal|image input is not supported|image_url is only supported")),
    (Kind.TEXT_ONLY, _saying("(?:not|n't) support (?:image|vision|multimodal)|no endpoints found that support image")),
    (
        Kind.TOO_MANY_PICTURES,
        _saying(rf"too many {_IMAGES}|number of {_IMAGES}|(?:\d|one) {_IMAGES} (?:may|can|is|per|in)"),
    ),
    (Kind.TOO_MANY_PICTURES, _saying(rf"{_AT_MOST} (?:\d+|one) {_IMAGES}")),
    (Kind.SYSTEM_ROLE, lambda error: error.says(_NO_SYSTEM_ROLE) and not error.says(_CONTEXT)),
    (Kind.NO_SUCH_MODEL, _with_status(HTTPStatus.NOT_FOUND)),
    (Kind.NO_SUCH_MODEL, _saying("model_not_found|DeploymentNotFound|not a valid model")),
    (Kind.FORBIDDEN, _with_status(HTTPStatus.FORBIDDEN)),
    (Kind.THINKING, _saying("could not finish the message")),
    (Kind.CONTEXT_FULL, _saying("context size has been exceeded|kv.cache is full|(?:space|slot) in the kv.cache")),
    (Kind.CONTEXT_FULL, _saying("(?:find a|no) (?:kv|memory) slot")),
    (Kind.CONTEXT_FULL, _of_the_server(_CONTEXT)),
    (Kind.CONTEXT_FULL, _of_the_server("failed to process (?:image|mtmd chunk)")),  # llama.cpp has no room for it
    (Kind.TOO_LONG, _saying(f"{_CONTEXT}|too large|(?:prompt|input) (?:is )?too long")),
    (
        Kind.TOO_LONG,
        _saying(r"max_(?:completion_|output_)?tokens[^.]*(?:less than|at most|exceed|range|maximum|<=|> \d)"),
    ),
    (Kind.SERVER_ERROR, _with_status(HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT)),
    (Kind.SERVER_ERROR, lambda error: error.is_the_servers),
)


def _unwrapped(body: object) -> dict[str, Any]:
    """Find the error object. Gemini puts it in a list, and vLLM leaves out the outer `error`."""
    if isinstance(body, list) and body:
        body = body[0]
    if not isinstance(body, dict):
        return {}
    error = body.get("error") or body
    return error if isinstance(error, dict) else {"message": error}


def _delay_in(text: str) -> float | None:
    found = _DELAY.search(text)
    if found is None:
        return None
    seconds = float(found[1])
    return seconds / 1000 if found[2].lower() == "ms" else seconds


def _picture_limit(text: str) -> int | None:
    found = _PICTURE_LIMIT.search(text)
    if found is None:
        return None
    number = found[1] or found[2]
    return int(number) if number.isdigit() else 1


def _queue_limit(text: str) -> int | None:
    found = _QUEUE_LIMIT.search(text)
    return int(found[1].replace(",", "")) * _THOUSANDS[found[2].lower()] if found else None


def _kind_of(error: _Error, details: dict[str, Any]) -> Kind:
    for kind, applies in _RULES:
        if applies(error):
            return kind
    is_our_mistake = error.status is not None or "invalid" in f"{details.get('type')} {details.get('code')}"
    return Kind.OTHER if is_our_mistake else Kind.SERVER_ERROR


def fault_in_error(status: int | None, body: str, sent: Collection[str] = ()) -> Fault:
    """Classify a body that holds an error, under any HTTP status. `sent` names the request's parameters."""
    details: dict[str, Any] = {}
    with suppress(ValueError, RecursionError):
        details = _unwrapped(json.loads(body))
    if status in (None, HTTPStatus.OK):
        code = str(details.get("code"))
        status = int(code) if re.fullmatch(r"[45]\d\d", code) else None
    message = " ".join(str(details.get("message") or body).split())[:_WORDS_KEPT].rstrip(".")
    storable = message.encode(errors="replace").decode()
    words = f"HTTP {status}: {storable}" if status else storable
    fault = Fault(_kind_of(_Error(status, body[:_TEXT_SEARCHED]), details), words, wait=_delay_in(body))
    if fault.kind is Kind.TOO_MANY_PICTURES:
        limit = _picture_limit(message)
        return replace(fault, kind=Kind.TEXT_ONLY) if limit == 0 else replace(fault, limit=limit)
    if fault.kind is Kind.QUEUE_FULL:
        return replace(fault, limit=_queue_limit(message))
    if fault.kind is Kind.THINKING:
        return replace(fault, may_be_billed=True)
    if fault.kind is Kind.OTHER and (parameter := rejected_parameter(f"{details.get('param')} {body}", sent)):
        return replace(fault, kind=Kind.PARAMETER, parameter=parameter)
    return fault


def fault_in_reply(body: str, sent: Collection[str] = ()) -> Fault | None:
    """Find an error in a body that came with HTTP 200. OpenRouter puts one at the top, or in the choice."""
    with suppress(ValueError, RecursionError, AttributeError, LookupError, TypeError):
        reply = json.loads(body)
        if isinstance(reply, list):
            reply = reply[0]
        if reply.get("object") == "error":
            return fault_in_error(None, json.dumps(reply), sent)
        error = reply.get("error") or reply["choices"][0].get("error")
        if error:
            return fault_in_error(None, json.dumps({"error": error}), sent)
        if reply["choices"][0].get("finish_reason") == "error":
            return Fault(Kind.SERVER_ERROR, "the server broke off its reply")
    return None


# What has happened, where the server's words may not say it.
_MEANINGS = {
    Kind.BAD_KEY: "{host} refused the key",
    Kind.FORBIDDEN: "{host} refused the key",
    Kind.NO_CREDIT: "the account at {host} has no quota left",
    Kind.DAILY_LIMIT: "the account at {host} has reached its limit for the day",
    Kind.NO_SUCH_MODEL: "{base_url} does not serve {model!r}",
    Kind.TEXT_ONLY: "{model} takes no pictures",
}

_REMEDIES = {
    Kind.BAD_KEY: "Set {key_env} to a valid one",
    Kind.FORBIDDEN: "Set {key_env} to one that may use this model",
    Kind.NO_CREDIT: "Add credit, then run again",
    Kind.DAILY_LIMIT: "Run again tomorrow",
    Kind.NO_SUCH_MODEL: "Check --model, and that --base-url ends in /v1",
    Kind.TEXT_ONLY: "Add --no-pictures, which sets max_images to 0",
    Kind.RATE_LIMIT: "Lower --concurrency, or run again later",
    Kind.SERVER_ERROR: "Look at the server's log or status page, then run again",
    Kind.TIMEOUT: "Raise --timeout, or lower --concurrency",
    Kind.UNREACHABLE: "Check the URL and that the server is running, then run again",
    Kind.CONTEXT_FULL: "Raise the server's context size, or have it work on fewer requests at once",
    Kind.SYSTEM_ROLE: "Check the chat template that the server uses for this model",
    Kind.WHITESPACE: "Choose another --model, or have the server forbid free whitespace under a schema",
    Kind.TOO_MANY_PICTURES: "Lower max_images (--max-images)",
    Kind.THINKING: "Raise max_tokens (--max-tokens), or choose a model that thinks less",
    Kind.TOO_LONG: "Raise the server's context size, or lower --max-tokens or --max-images",
    Kind.QUEUE_FULL: "Wait for the account's other batches to end, then run again",
    Kind.MODERATION: "If the pictures are the cause, add --no-pictures; otherwise use another provider",
    Kind.PROMPT_CUT: "Raise its context size (num_ctx, in Ollama)",
    Kind.UNUSABLE: "Choose a stronger --model, or a server that enforces a JSON schema",
}
_FOR_OTHERS = "Check --model, --base-url and the endpoint's other settings"
_FOR_A_SERVER_WITHOUT_A_VARIABLE = (
    "OPENAI_API_KEY goes only to OpenAI, or to the server that OPENAI_BASE_URL names. For this one, name a variable "
    "as key_env in endpoints.toml and use --endpoint, or save its key under Run > Endpoints"
)
_FOR_AZURE_NOT_FOUND = (
    "With api_version set, base_url is the resource's own address, with no /openai or /v1 after it, "
    "and model is the name of the deployment"
)


def _remedy(kind: Kind, endpoint: Endpoint) -> str:
    if kind is Kind.NO_SUCH_MODEL and endpoint.api_version:
        return _FOR_AZURE_NOT_FOUND
    if kind in (Kind.BAD_KEY, Kind.FORBIDDEN) and not endpoint.key_variable:
        return _FOR_A_SERVER_WITHOUT_A_VARIABLE
    return _REMEDIES.get(kind, _FOR_OTHERS).format(key_env=endpoint.key_variable)


def explained(fault: Fault, endpoint: Endpoint) -> str:
    """Return the server's message and the setting that mends it, with no full stop, to end a sentence with."""
    what = fault.words
    if meaning := _MEANINGS.get(fault.kind):
        names = {"host": endpoint.host, "base_url": endpoint.base_url, "model": endpoint.model}
        what = f"{meaning.format_map(names)} ({fault.words})"
    return f"{what}. {_remedy(fault.kind, endpoint)}"
