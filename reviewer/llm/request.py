"""The body of a chat completion request: its parameters, its reply's JSON schema and its size in tokens."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import Any, Final, Literal, Required, TypeAlias, TypedDict, get_args

from pydantic import BaseModel

from reviewer.llm.endpoint import Endpoint
from reviewer.llm.question import AnyQuestion, MessageBody

_LEFT_OUT = ("$defs", "default", "title", "description")


def _tightened(node: Any, definitions: dict[str, Any]) -> Any:
    if isinstance(node, list):
        return [_tightened(item, definitions) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        name = node["$ref"].removeprefix("#/$defs/")
        return _tightened(definitions[name], definitions)
    schema = {}
    for keyword, value in node.items():
        if keyword not in _LEFT_OUT and keyword != "properties":
            schema[keyword] = _tightened(value, definitions)
    if "properties" in node:
        fields = {name: _tightened(value, definitions) for name, value in node["properties"].items()}
        schema |= {"properties": fields, "required": list(fields), "additionalProperties": False}
    return schema


@cache
def strict_schema(reply_type: type[BaseModel]) -> dict[str, Any]:
    """Return a reply's JSON schema with every field required, no other allowed, and references inlined."""
    schema = reply_type.model_json_schema()
    return dict(_tightened(schema, schema.get("$defs", {})))


OptionalParameter: TypeAlias = Literal[
    "max_tokens", "max_completion_tokens", "temperature", "top_p", "seed", "response_format"
]
OPTIONAL_PARAMETERS: tuple[OptionalParameter, ...] = get_args(OptionalParameter)
SYSTEM_ROLE: Final = "system role"  # a server may reject it, as it may a parameter
SCHEMA: Final = "response_format"

_ALIASES = {SCHEMA: ("json_schema", "JSON mode", "JSON schema")}  # other words by which an error may name a parameter


class RequestBody(TypedDict, total=False):
    """What is posted. Stored replies are found by a hash of it, so a change here makes users pay again."""

    model: Required[str]
    messages: Required[list[MessageBody]]
    max_tokens: int
    max_completion_tokens: int
    temperature: float
    top_p: float
    seed: int
    response_format: dict[str, object]


def request_body(
    endpoint: Endpoint,
    question: AnyQuestion,
    rejected: Collection[str] = (),
    *,
    thinking: int = 0,
    by_reference: bool = False,
) -> RequestBody:
    """Build a request without the `rejected` parameters. With `by_reference`, pictures are only named."""
    if SYSTEM_ROLE in rejected:
        question = question.without_system_role()
    body: RequestBody = {
        "model": endpoint.model,
        "messages": [message.body(by_reference=by_reference) for message in question.messages],
    }
    # max_tokens is tried first: a model that needs the newer name says so, while local servers silently ignore it.
    if "max_tokens" in rejected:
        body["max_completion_tokens"] = endpoint.max_tokens + thinking
    else:
        body["max_tokens"] = endpoint.max_tokens + thinking
    if question.temperature is not None:
        body["temperature"] = question.temperature
    if question.top_p is not None:
        body["top_p"] = question.top_p
    if endpoint.temperature is not None:
        body["temperature"] = endpoint.temperature
    if question.repeat:
        body["seed"] = question.repeat
    if question.send_schema:
        schema = {"name": question.reply_type.__name__, "strict": True, "schema": strict_schema(question.reply_type)}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    for parameter in OPTIONAL_PARAMETERS:
        if parameter in rejected:
            body.pop(parameter, None)
    return body


def cap_of(body: RequestBody) -> int | None:
    """Return a request's limit on the tokens of the reply."""
    return body.get("max_tokens") or body.get("max_completion_tokens")


def rejected_parameter(error: str, sent: Collection[str]) -> OptionalParameter | None:
    """Return the optional parameter, of those that were sent, that a server's error names first."""
    mentions = []
    for parameter in OPTIONAL_PARAMETERS:
        for word in (parameter, *_ALIASES.get(parameter, ())):
            if parameter in sent and word in error:
                mentions.append((error.find(word), parameter))
    if not mentions:
        return None
    _, first = min(mentions)
    return first


# As today's tokenizers cut text: a word with the space before it, up to three digits, a few signs, or other spaces.
# Counting bytes would not do, since a table of numbers has twice the tokens of prose of its length.
_TOKEN = re.compile(r" ?[A-Za-z]{1,10}|\d{1,3}| ?[!-/:-@\[-`{-~]{1,3}\n*|\s+|.")

# The bound on a request's input tokens is about twice what is usual.
_TOKENS_PER_REQUEST = 50
_BYTES_PER_TOKEN = 2
_PICTURE_MARGIN = 2  # times the endpoint's estimate for a picture


def tokens_in(text: str) -> int:
    return len(_TOKEN.findall(text))


def likely_tokens(question: AnyQuestion, endpoint: Endpoint) -> int:
    """Estimate the input tokens of a question: its text, the reply's schema and the pictures."""
    texts = [text for message in question.messages for text in message.texts]
    schema = json.dumps(strict_schema(question.reply_type), separators=(",", ":"))
    return sum(map(tokens_in, [*texts, schema])) + endpoint.image_tokens * len(question.pictures)


@dataclass(frozen=True)
class RequestSize:
    """How large a request is. It is taken from the body, so that it can be had of a call that was recorded long ago."""

    text_bytes: int
    text_tokens: int
    schema_bytes: int  # not every server counts the reply's schema
    pictures: int

    @classmethod
    def of(cls, body: RequestBody) -> "RequestSize":
        texts = []
        pictures = 0
        for message in body["messages"]:
            content = message["content"]
            if isinstance(content, str):
                texts.append(content)
            else:
                texts += [part["text"] for part in content if part["type"] == "text"]
                pictures += sum(part["type"] == "image_url" for part in content)
        text = "\n".join(texts)
        schema = json.dumps(body.get("response_format", ""))
        return cls(
            text_bytes=len(text.encode()), text_tokens=tokens_in(text), schema_bytes=len(schema), pictures=pictures
        )

    def likely(self, endpoint: Endpoint) -> int:
        return self.text_tokens + endpoint.image_tokens * self.pictures

    def bound(self, endpoint: Endpoint) -> float:
        """The most input tokens that a usual server would count."""
        for_pictures = _PICTURE_MARGIN * endpoint.image_tokens * self.pictures
        return _TOKENS_PER_REQUEST + (self.text_bytes + self.schema_bytes) / _BYTES_PER_TOKEN + for_pictures
