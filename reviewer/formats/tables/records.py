"""A file of records in any container: JSON, JSON Lines, delimited text or xlsx."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from reviewer.core.errors import ReviewerError
from reviewer.core.sample import Layout
from reviewer.formats.tables import csv_records, json_records, xlsx_records
from reviewer.formats.tables.cells import Changes, Fields, Record, column_name, named
from reviewer.formats.tables.csv_records import HeaderTest
from reviewer.formats.text import MAX_ROWS, decode, read_bytes, too_many_rows

T = TypeVar("T")

_START = 4096  # characters in which the first bracket of JSON is looked for
_START_OF_JSON = re.compile(r'(\[\s*)?\{\s*"')
_COLUMNS_QUOTED = 60  # in a message


@dataclass(frozen=True)
class RecordFile:
    """An opened file, whose records can be iterated once."""

    path: Path
    sha256: str
    layout: Layout
    records: Iterator[Record]

    @property
    def columns(self) -> set[str]:
        return set(map(column_name, self.layout.columns))

    def each(self, read: Callable[[Fields], T]) -> Iterator[tuple[str, T]]:
        """Yield each record's text and `read(fields)`. A ValueError is reported with the file and row."""
        for count, record in enumerate(self.records, 1):
            if count > MAX_ROWS:
                raise too_many_rows(self.path)
            try:
                yield record.raw, read(record.fields)
            except ValueError as error:
                raise ReviewerError(f"{self.path}, {record.place}: {error}. Mend or remove that row.") from None

    def read_all(self, read: Callable[[Fields], T]) -> list[T]:
        """Return `read(fields)` for each record."""
        return [value for _, value in self.each(read)]


def _read_container(
    data: bytes, path: Path, is_header: HeaderTest, encoding: str | None
) -> tuple[Layout, Iterator[Record]] | None:
    if data.startswith(xlsx_records.SIGNATURE):
        return xlsx_records.read(data, path, is_header)
    decoded = decode(data, path, encoding)
    if not decoded.text or decoded.text.isspace():
        raise ReviewerError(f"{path}: the file is empty.")
    start = decoded.text[:_START].lstrip()
    if _START_OF_JSON.match(start) or path.suffix.lower() in (".json", ".jsonl"):
        return json_records.read(decoded, path)
    found = csv_records.read(decoded, path, is_header)  # a title may begin with a bracket too
    if found is None and start.startswith(("[", "{")):
        return json_records.read(decoded, path)  # which will say what is wrong with it
    return found


def _require_distinct_columns(layout: Layout, path: Path) -> None:
    for name, count in Counter(map(column_name, layout.columns)).items():
        if name and count > 1:
            raise ReviewerError(f"{path}: {count} columns are called {name!r}. Rename all but one.")


def open_records(
    path: Path, accepts: Callable[[Collection[str]], bool], expected: str, encoding: str | None = None
) -> RecordFile:
    """Open a file of records, recognising its container by its content.

    `accepts` says whether some column names are the wanted header, and `expected` describes that header to the user.
    """

    def is_header(cells: Sequence[str]) -> bool:
        return accepts({column_name(cell) for cell in cells})

    data = read_bytes(path)
    found = _read_container(data, path, is_header, encoding)
    if found is None:
        raise ReviewerError(f"{path}: no header row found. Expected {expected}.")
    layout, records = found
    if layout.columns and not is_header(layout.columns):
        raise ReviewerError(f"{path}, record 1: it has {list(layout.columns[:_COLUMNS_QUOTED])}. Expected {expected}.")
    _require_distinct_columns(layout, path)
    return RecordFile(path, hashlib.sha256(data).hexdigest(), layout, records)


def _cells(layout: Layout, raw: str) -> list[object]:
    """Return the cells of a row of delimited text or of a workbook."""
    if layout.container == "csv":
        return list(csv_records.cells_of(layout, raw))
    return list(json.loads(raw))


def fields_of(layout: Layout, raw: str) -> Fields:
    if layout.is_json:
        return named(json.loads(raw))
    return csv_records.keyed(layout.columns, [xlsx_records.value_of(cell) for cell in _cells(layout, raw)])


def rewritten(layout: Layout, raw: str, changes: Changes) -> str:
    """Return a record with new values, ignoring changes to fields that it lacks."""
    if layout.is_json:
        return json_records.rewritten(raw, changes)
    cells = csv_records.padded(_cells(layout, raw), len(layout.columns))
    for index, name in enumerate(map(column_name, layout.columns)):
        if name in changes:
            value = changes[name]
            cells[index] = str(value) if isinstance(value, list | dict) else value
    if layout.container == "csv":
        return csv_records.line_of(cells, layout.delimiter)
    return json.dumps(cells)


def unwritable_character(layout: Layout, raw: str) -> str | None:
    """Return the first character of a record that the file's encoding cannot hold, if any."""
    try:
        raw.encode(layout.encoding)
    except UnicodeEncodeError as error:
        return raw[error.start]
    return None


def file_bytes(layout: Layout, raws: Iterable[str]) -> bytes:
    """Serialise records as a whole file. Raises UnicodeEncodeError if one has an `unwritable_character`."""
    if layout.container == "xlsx":
        return xlsx_records.write(layout, raws)
    body = layout.separator.join(raws)
    # Without records, only a JSON list needs its tail: the closing bracket.
    tail = layout.tail if body or layout.container == "json" else ""
    return (layout.head + body + tail).encode(layout.encoding)
