"""A file of records in any container: JSON, JSON Lines, delimited text or xlsx."""

import codecs
import hashlib
import json
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from reviewer.core.errors import ReviewerError
from reviewer.core.source import Layout
from reviewer.formats import csv_records, json_records, xlsx_records
from reviewer.formats.cells import Fields, column_name, named
from reviewer.formats.text import MAX_ROWS, decode, read_bytes

T = TypeVar("T")


@dataclass(frozen=True)
class RecordFile:
    path: Path
    sha256: str
    layout: Layout
    rows: Iterator[tuple[str, str, Fields]]

    @property
    def columns(self) -> set[str]:
        return set(map(column_name, self.layout.columns))

    def each(self, read: Callable[[Fields], T]) -> Iterator[tuple[str, T]]:
        """Each record's text and what `read` makes of it. A ValueError gets the file and row added."""
        for count, (place, raw, fields) in enumerate(self.rows, 1):
            if count > MAX_ROWS:
                raise ReviewerError(f"{self.path}: past the limit of {MAX_ROWS:,} rows. Split the file.")
            try:
                yield raw, read(fields)
            except ValueError as error:
                raise ReviewerError(f"{self.path}, {place}: {error}. Mend or remove that row.") from None


def open_records(
    path: Path, accepts: Callable[[Collection[str]], bool], expected: str, encoding: str | None = None
) -> RecordFile:
    """Recognise the container by content. `accepts` knows a header, and `expected` describes one."""

    def is_header(cells: Sequence[str]) -> bool:
        return accepts({column_name(cell) for cell in cells})

    data = read_bytes(path)
    if data.startswith(b"PK\x03\x04"):
        found = xlsx_records.read(data, path, is_header)
    else:
        text, encoding = decode(data, path, encoding)
        if not (start := text[:4096].lstrip()) and not text.strip():
            raise ReviewerError(f"{path}: the file is empty.")
        if start.startswith(("[", "{")) or path.suffix.lower() in (".json", ".jsonl"):
            found = json_records.read(text, path)
        else:
            found = csv_records.read(text, encoding, path, is_header)
    if found is None:
        raise ReviewerError(f"{path}: no header row found. Expected {expected}.")
    layout, rows = found
    if layout.columns and not is_header(layout.columns):
        raise ReviewerError(f"{path}, record 1: it has {list(layout.columns)[:8]}. Expected {expected}.")
    for name, count in Counter(filter(None, map(column_name, layout.columns))).items():
        if count > 1:
            raise ReviewerError(f"{path}: {count} columns are called {name!r}. Rename all but one.")
    return RecordFile(path, hashlib.sha256(data).hexdigest(), layout, rows)


def _cells(layout: Layout, raw: str) -> list[object]:
    return list(csv_records.cells_of(layout, raw) if layout.container == "csv" else json.loads(raw))


def fields_of(layout: Layout, raw: str) -> Fields:
    if layout.container in ("json", "jsonl"):
        return named(json.loads(raw))
    return csv_records.keyed(layout.columns, _cells(layout, raw))


def rewritten(layout: Layout, raw: str, changes: Fields) -> str:
    """A record with new values. Changes to fields that the record lacks are passed over."""
    if layout.container in ("json", "jsonl"):
        return json_records.rewritten(raw, changes)
    cells = _cells(layout, raw)
    cells += [""] * (len(layout.columns) - len(cells))
    for index, name in enumerate(map(column_name, layout.columns)):
        if name in changes:
            cells[index] = str(changes[name]) if isinstance(changes[name], list) else changes[name]
    return csv_records.line_of(cells, layout.delimiter) if layout.container == "csv" else json.dumps(cells)


def file_bytes(layout: Layout, raws: Iterable[str]) -> bytes:
    if layout.container == "xlsx":
        return xlsx_records.write(layout, raws)
    body = layout.separator.join(raws)
    text = layout.head + body + (layout.tail if body or layout.container == "json" else "")
    try:
        return text.encode(layout.encoding)
    except UnicodeEncodeError:  # an edit uses a letter that the file's code page lacks
        return codecs.BOM_UTF8 + text.encode()
