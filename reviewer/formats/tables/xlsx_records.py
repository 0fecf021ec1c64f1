"""The one sheet of a workbook that holds descriptions. A row is kept as a JSON list of its values."""

import io
import json
import re
import zipfile
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from reviewer.core.errors import ReviewerError
from reviewer.core.sample import Layout
from reviewer.formats.tables.cells import Record, is_blank
from reviewer.formats.tables.csv_records import HEADER_WITHIN, HeaderTest, keyed
from reviewer.formats.text import MAX_TEXT_BYTES

_NumberedRows: TypeAlias = Iterator[tuple[int, list[object]]]

SIGNATURE = b"PK\x03\x04"  # a workbook is a zip file
_MAX_SHEET_ROWS = 1 << 20  # Excel's own limit
_TIME_STAMP = re.compile(rb"\d{4}-\d\d-\d\dT[\d:]+Z")


def _stored(value: object) -> object:
    """Encode a date, a time or a duration for JSON, which has no such types."""
    if isinstance(value, timedelta):
        return {"text": str(value), "seconds": value.total_seconds()}
    return {"text": str(value), "kind": type(value).__name__} if isinstance(value, date | time) else str(value)


def value_of(cell: Any) -> object:
    """Decode a cell of a stored row, reversing `_stored`."""
    if not isinstance(cell, dict):
        return cell
    if "seconds" in cell:
        return timedelta(seconds=cell["seconds"])
    if cell["kind"] == "time":
        return time.fromisoformat(cell["text"])
    moment = datetime.fromisoformat(cell["text"])
    return moment.date() if moment.time() == time() else moment  # which is then shown without a time


def _sheets(data: bytes, path: Path) -> list[Any]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_TEXT_BYTES:
                raise ReviewerError(f"{path}: it unpacks to more than the limit of {MAX_TEXT_BYTES >> 20:,} MB.")
        return list(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets)
    except ReviewerError:
        raise
    except Exception:  # openpyxl lets its parsers' errors through
        raise ReviewerError(f"{path}: not a readable xlsx workbook. Save it again, as xlsx or CSV.") from None


def _rows(sheet: Any, path: Path) -> _NumberedRows:
    sheet.reset_dimensions()  # some writers state a size that is not true
    try:
        for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
            if number > _MAX_SHEET_ROWS:
                raise ReviewerError(f"{path}: sheet {sheet.title!r} has more than {_MAX_SHEET_ROWS:,} rows.")
            yield number, list(row)
    except ReviewerError:
        raise
    except Exception:  # openpyxl lets its parsers' errors through
        raise ReviewerError(f"{path}: sheet {sheet.title!r} is damaged. Save the workbook again.") from None


def _layout(title: str, rows: _NumberedRows, is_header: HeaderTest) -> Layout | None:
    """Consume the rows up to and including the header. Return None if the sheet has no header."""
    head = []
    for _, cells in islice(rows, HEADER_WITHIN):
        head.append(cells)
        columns = tuple("" if cell is None else str(cell) for cell in cells)
        if is_header(columns):
            return Layout("xlsx", head=json.dumps({"sheet": title, "rows": head}, default=_stored), columns=columns)
    return None


def _records(rows: _NumberedRows, layout: Layout) -> Iterator[Record]:
    for number, cells in rows:
        if not all(map(is_blank, cells)):
            yield Record(f"row {number}", json.dumps(cells, default=_stored), keyed(layout.columns, cells))


def read(data: bytes, path: Path, is_header: HeaderTest) -> tuple[Layout, Iterator[Record]] | None:
    """Return the layout and an iterator of records, or None if no sheet has a header."""
    by_title = {}
    for sheet in _sheets(data, path):
        rows = _rows(sheet, path)
        if layout := _layout(sheet.title, rows, is_header):
            by_title[sheet.title] = (layout, _records(rows, layout))
    if len(by_title) > 1:
        raise ReviewerError(f"{path}: sheets {list(by_title)} all hold records. Save each as a file of its own.")
    return next(iter(by_title.values()), None)


def write(layout: Layout, raws: Iterable[str]) -> bytes:
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    head = json.loads(layout.head)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet(head["sheet"])

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value_of(value)
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value))
        text.data_type = "s"  # never a formula
        return text

    for row in [*head["rows"], *map(json.loads, raws)]:
        sheet.append([cell(value) for value in row])
    saved = io.BytesIO()
    book.save(saved)
    return _undated(saved)


def _undated(workbook: io.BytesIO) -> bytes:
    """Return the workbook with fixed timestamps, so that equal exports have equal bytes."""
    undated = io.BytesIO()
    with zipfile.ZipFile(workbook) as source, zipfile.ZipFile(undated, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            if name == "docProps/core.xml":
                content = _TIME_STAMP.sub(b"2000-01-01T00:00:00Z", content)
            target.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return undated.getvalue()
