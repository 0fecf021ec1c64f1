"""A JSON list of records, or JSON Lines. Each record keeps the exact text that it had in the file."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from reviewer.core.errors import ReviewerError
from reviewer.core.sample import Layout
from reviewer.formats.tables.cells import Changes, Record, column_name, named
from reviewer.formats.text import MAX_NESTING, MAX_ROWS, Decoded, json_error, too_many_rows

_NOT_SPACE = re.compile(r"\S")
_LINE_END = re.compile(r"\r\n|\r|\n")  # not splitlines(), which also splits a text at U+2028
_DECODER = json.JSONDecoder()
_KEYS_OF_EVERY_RECORD = 3  # its scene, object and text; the others may be optional
_LINE_END_WITHIN = 2_000  # characters from the start in which the kind of line end is looked for


class _Span(NamedTuple):
    """A record, and where its text starts and ends."""

    start: int
    end: int
    record: dict[str, object]


def _after_space(text: str, at: int) -> int:
    match = _NOT_SPACE.search(text, at)
    return match.start() if match else len(text)


def _depth(value: object) -> int:
    """Return the nesting depth of a JSON value."""
    if isinstance(value, dict):
        value = list(value.values())
    if not isinstance(value, list):
        return 0
    return 1 + max(map(_depth, value), default=0)


def _span_at(text: str, start: int, path: Path) -> _Span:
    record, end = _DECODER.raw_decode(text, start)
    # Counting brackets is quick, and spares nearly every record the walk.
    brackets = text.count("[", start, end) + text.count("{", start, end)
    if brackets > MAX_NESTING and _depth(record) > MAX_NESTING:
        raise RecursionError
    if not isinstance(record, dict):
        line = text.count("\n", 0, start) + 1
        raise ReviewerError(f"{path}, line {line}: expected a record in braces.")
    return _Span(start, end, record)


def _spans_of_list(text: str, path: Path) -> Iterator[_Span]:
    at = _after_space(text, text.index("[") + 1)
    while not text.startswith("]", at):
        span = _span_at(text, at, path)
        yield span
        at = _after_space(text, span.end)
        if text.startswith(",", at):
            at = _after_space(text, at + 1)
        elif not text.startswith("]", at):
            raise json.JSONDecodeError("Expecting ',' or ']'", text, at)
    after_list = _after_space(text, at + 1)
    if after_list < len(text):
        raise json.JSONDecodeError("Extra data", text, after_list)


def _spans_of_lines(text: str, path: Path) -> Iterator[_Span]:
    at = _after_space(text, 0)
    while at < len(text):
        span = _span_at(text, at, path)
        yield span
        at = _after_space(text, span.end)
        if text.startswith(",", at):
            at = _after_space(text, at + 1)


def _is_list(text: str) -> bool:
    return text.startswith("[", _after_space(text, 0))


def _spans(text: str, path: Path) -> Iterator[_Span]:
    try:
        yield from _spans_of_list(text, path) if _is_list(text) else _spans_of_lines(text, path)
    except (ValueError, RecursionError) as error:
        raise json_error(path, error) from None


def _layout(text: str, path: Path) -> Layout:
    """Infer the columns and the text between records from the first two records."""
    spans = list(islice(_spans(text, path), 2))
    columns = tuple(spans[0].record) if spans else ()
    if not _is_list(text):
        line_end = "\r\n" if "\r\n" in text[:_LINE_END_WITHIN] else "\n"
        return Layout("jsonl", separator=line_end, tail=line_end, columns=columns)
    if not spans:
        return Layout("json", head="[", separator=", ", tail="]")
    after_last_record = text[text.rfind("}") + 1 :]
    return Layout(
        "json",
        head=text[: spans[0].start],
        separator=text[spans[0].end : spans[1].start] if len(spans) > 1 else ", ",
        tail=after_last_record.replace(",", ""),  # a trailing comma is read, but never written
        columns=columns,
    )


def read(decoded: Decoded, path: Path) -> tuple[Layout, Iterator[Record]]:
    text = decoded.text
    records = (
        Record(f"record {number}", text[span.start : span.end], named(span.record))
        for number, span in enumerate(_spans(text, path), 1)
    )
    layout = _layout(text, path)
    # Records are counted by their keys, so that a file past the limit is refused before any is read.
    frequent = sum(text.count(json.dumps(name)) > MAX_ROWS for name in layout.columns)
    if layout.columns and frequent >= min(len(layout.columns), _KEYS_OF_EVERY_RECORD):
        raise too_many_rows(path)
    if not decoded.is_unicode:
        layout = replace(layout, json_code_page=decoded.encoding)
    return layout, records


def _indent_of(line: str) -> str:
    return line.removesuffix(line.lstrip())


def rewritten(raw: str, changes: Changes) -> str:
    """Return the record with new values for the fields that it has, indented as it was."""
    record = {name: changes.get(column_name(name), value) for name, value in json.loads(raw).items()}
    lines = _LINE_END.split(raw)
    if len(lines) < 3:  # its fields are not on separate lines
        return json.dumps(record)
    brace_indent = _indent_of(lines[-1])
    step = _indent_of(lines[1])[len(brace_indent) :]
    line_end = "\r\n" if "\r\n" in raw else "\n"
    return json.dumps(record, indent=step).replace("\n", line_end + brace_indent)
