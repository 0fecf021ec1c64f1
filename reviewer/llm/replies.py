"""Reading a model's reply, which may ignore the schema, be cut off or copy the prompt's example.

The prompts' examples are not valid JSON, but a server that enforces a schema makes a weak model's copy of one so.
"""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from reviewer.core.words import WORD
from reviewer.llm.question import Answer, Reply, RowsReply
from reviewer.llm.request import tokens_in

_EXAMPLE_LINE = re.compile(r'^(?:\{"| "command").*', re.MULTILINE)
_TEXT_VALUE = re.compile(r'[:\[]\s*"([^"]+)"')
_FEWEST_WORDS = 3  # shorter values, such as "yes", are choices that an answer may well repeat


def _words(text: str) -> tuple[str, ...]:
    return tuple(WORD.findall(text.lower()))


def placeholders_in(prompt: str) -> frozenset[tuple[str, ...]]:
    """Return the words of each text that stands for an answer in a prompt's example reply."""
    values = (_words(value) for line in _EXAMPLE_LINE.findall(prompt) for value in _TEXT_VALUE.findall(line))
    return frozenset(words for words in values if len(words) >= _FEWEST_WORDS)


def is_echo(value: object, placeholders: Collection[tuple[str, ...]]) -> bool:
    """Return whether a JSON value is one of the placeholders, or holds one."""
    if isinstance(value, str):
        return _words(value) in placeholders
    if isinstance(value, dict):
        value = list(value.values())
    return isinstance(value, list) and any(is_echo(part, placeholders) for part in value)


MAX_REPLY = 200_000  # characters
_MAX_LENIENT = 8_000  # characters; the JSON5 parser is slow
_MAX_OPENINGS = 50  # braces at which an object is looked for
_MAX_ROW_OPENINGS = 400
_PROBLEMS_NAMED = 3  # of a reply in the wrong form
_REFUSAL_LENGTH = 200  # characters that are kept
_IMPOSSIBLE_TOKENS = 1 << 40
_ENDLESS_WHITESPACE = 50  # characters; more than any indentation
_ESCAPED_WHITESPACE = re.compile(r"\\[nrt]|\\$")  # as within a JSON string, where the cap may cut an escape in two
_REASONING_FIELDS = ("reasoning_content", "reasoning")

_NOT_JSON = (ValueError, RecursionError)


@dataclass(frozen=True)
class _Completion:
    """What matters of a chat completion's first choice."""

    text: str
    finish_reason: object
    refusal: object
    thought: str  # in a think-block, or in a field of its own
    ran_on_in_whitespace: bool  # until it was cut off


@dataclass(frozen=True)
class TokenCounts:
    """What a server says that a call took."""

    input: int
    output: int  # with all thinking
    cached: int = 0  # of the input
    thinking: int = 0  # of the output
    hides_thinking: bool = False  # it showed only in the total


def _without_thinking(text: str) -> str:
    """Return what follows the last think-block, up to any that was left open."""
    after_closed = re.split(r"</think(?:ing)?>", text, flags=re.IGNORECASE)[-1]
    return re.split(r"<think(?:ing)?>", after_closed, flags=re.IGNORECASE)[0].strip()


def _well_formed_objects(text: str, openings: int = _MAX_OPENINGS) -> list[dict[str, Any]]:
    found = []
    start = text.find("{")
    for _ in range(openings):
        if start < 0:
            break
        try:
            value, end = json.JSONDecoder(strict=False).raw_decode(text, start)
            found.append(value)
        except _NOT_JSON:
            end = start + 1
        start = text.find("{", end)
    return found


def _sloppy_object(text: str) -> dict[str, Any] | None:
    """Parse the outermost object despite single quotes, trailing commas, comments or missing closing braces."""
    outermost = text[text.find("{") : text.rfind("}") + 1]
    if not 0 < len(outermost) < _MAX_LENIENT:
        return None
    with suppress(*_NOT_JSON):
        json.loads(outermost)
        return None  # it is well formed
    import json5

    left_open = max(0, outermost.count("{") - outermost.count("}"))
    with suppress(*_NOT_JSON):
        return dict(json5.loads(outermost.ljust(len(outermost) + left_open, "}")))
    return None


def json_objects(text: str) -> list[dict[str, Any]]:
    """Find the JSON objects in a text, whatever prose or code fences surround them."""
    found = _well_formed_objects(text)
    sloppy = _sloppy_object(text)
    if sloppy is not None:
        found.append(sloppy)
    return found


def _problems_in(error: ValidationError) -> str:
    problems = []
    for problem in error.errors()[:_PROBLEMS_NAMED]:
        field = ".".join(map(str, problem["loc"]))
        problems.append(f"{field}: {problem['msg']}")
    return "; ".join(problems)


def validated(text: str, reply_type: type[Reply], prompt: str = "") -> Reply:
    """Return the last object in the text that has the reply's form, and does not copy the example in `prompt`.

    Raises ValueError with what to mend in the last.
    """
    placeholders = placeholders_in(prompt)
    problems = []
    for candidate in reversed(json_objects(text)):
        if isinstance(rows := candidate.get("rows"), list):
            candidate["rows"] = [row for row in rows if not is_echo(row, placeholders)] or rows
        if is_echo(candidate, placeholders):
            problems.append("it repeats the example instead of answering")
            continue
        try:
            return reply_type.model_validate_json(json.dumps(candidate, ensure_ascii=False).encode(errors="replace"))
        except ValidationError as error:
            problems.append(_problems_in(error))
    raise ValueError(problems[0] if problems else "it holds no JSON object")


def _text_in(content: Any) -> str:
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content)
    text: str = (content or "")[:MAX_REPLY]
    return text.encode(errors="replace").decode()  # JSON allows half a surrogate pair


def _ends_in_whitespace(text: str) -> bool:
    plain = _ESCAPED_WHITESPACE.sub(" ", text)
    return len(plain) - len(plain.rstrip()) >= _ENDLESS_WHITESPACE


def _parsed(body: str) -> _Completion | None:
    try:
        choice = json.loads(body)["choices"][0]
        message = choice["message"]
        content = _text_in(message.get("content"))
        reasoning = next((message[name] for name in _REASONING_FIELDS if isinstance(message.get(name), str)), "")
    except (*_NOT_JSON, KeyError, IndexError, TypeError, AttributeError):
        return None
    text = _without_thinking(content)
    thought = _text_in(reasoning) + content.replace(text, "").strip()
    finish_reason = choice.get("finish_reason")
    if not content.strip() and finish_reason != "length":  # given a schema, vLLM can take the answer for thinking
        text = _without_thinking(_text_in(reasoning))
    has_ended = finish_reason == "stop" and text.rstrip().endswith(("}", "`"))  # some servers always say "stop"
    ran_on = not has_ended and _ends_in_whitespace(content or _text_in(reasoning))
    return _Completion(text, finish_reason, message.get("refusal"), thought, ran_on_in_whitespace=ran_on)


def is_completion(body: str) -> bool:
    return _parsed(body) is not None


def ran_on_in_whitespace(body: str) -> bool:
    """Return whether the model wrote whitespace until it was cut off, as some do when they are held to a schema."""
    completion = _parsed(body)
    return completion is not None and completion.ran_on_in_whitespace


def thought_up_to_the_cap(body: str) -> bool:
    """Return whether a reply was cut off because thinking left too little of the cap for the answer."""
    completion = _parsed(body)
    if completion is None or completion.finish_reason != "length" or completion.ran_on_in_whitespace:
        return False
    tokens = token_counts(body)
    thinking = max(tokens_in(completion.thought), tokens.thinking if tokens else 0)
    return thinking > tokens_in(completion.text) or not completion.text


def _rows_in(text: str, reply_type: type[Reply], prompt: str) -> Reply | None:
    """Salvage the whole rows of a reply that is cut off or broken between them."""
    if not issubclass(reply_type, RowsReply):
        return None
    objects = _well_formed_objects(text, _MAX_ROW_OPENINGS)
    with suppress(ValueError):
        return validated(json.dumps({"rows": objects}), reply_type, prompt)
    return None


def read_completion(body: str, reply_type: type[Reply], prompt: str = "") -> Answer[Reply]:
    """Read the answer in the body of a chat completion. `prompt` holds the instructions that it replies to."""
    completion = _parsed(body)
    if completion is None:
        return Answer(failure="the server's reply is not a chat completion")
    text = completion.text
    if completion.refusal or completion.finish_reason == "content_filter":
        reason = ascii(completion.refusal or "content filter")[:_REFUSAL_LENGTH]
        return Answer(failure=f"the model refused ({reason})", text=text)
    if completion.finish_reason == "length" and not completion.ran_on_in_whitespace:
        # Even a whole object in it might be a draft.
        failure = "the reply was cut off at the token limit; be briefer"
    else:
        try:
            return Answer(validated(text, reply_type, prompt), text=text)
        except ValueError as error:
            failure = f"the reply is not in the form asked for ({error})"
        if completion.ran_on_in_whitespace:
            failure = "the reply ran on in whitespace up to the token limit"
    if rows := _rows_in(text, reply_type, prompt):
        return Answer(rows, text=text)
    return Answer(failure=failure, text=text)


def _detail(usage: dict[str, Any], group: str, name: str) -> int:
    with suppress(ValueError, KeyError, TypeError, OverflowError):
        return max(0, int(usage[group][name]))
    return 0


def token_counts(body: str) -> TokenCounts | None:
    """Read the token counts in a chat completion. Returns None if it gives none that can be believed."""
    try:
        usage = json.loads(body)["usage"]
        prompt = int(usage["prompt_tokens"])
        total = int(usage.get("total_tokens") or 0)
        completion = int(usage.get("completion_tokens") or 0) if total else int(usage["completion_tokens"])
    except (*_NOT_JSON, KeyError, TypeError, OverflowError):
        return None
    hidden = max(0, total - prompt - completion)  # Gemini counts thinking only in the total
    if prompt < 0 or completion < 0 or not 0 < prompt + completion + hidden < _IMPOSSIBLE_TOKENS:
        return None
    return TokenCounts(
        input=prompt,
        output=completion + hidden,
        cached=min(prompt, _detail(usage, "prompt_tokens_details", "cached_tokens")),
        thinking=max(hidden, _detail(usage, "completion_tokens_details", "reasoning_tokens")),
        hides_thinking=hidden > 0,
    )
