"""Delimited text. The delimiter and the header row are found by looking for known columns."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeAlias

from reviewer.core.errors import ReviewerError
from reviewer.core.sample import Layout
from reviewer.formats.tables.cells import Fields, Record, column_name
from reviewer.formats.text import MAX_ROWS, Decoded, too_many_rows

HeaderTest: TypeAlias = Callable[[Sequence[str]], bool]

HEADER_WITHIN = 30  # rows from the top
_CELLS_OF_A_ROW = 2  # a line with this many cells shaped like those above, such as a scene and an id, is a row
_DELIMITERS = (",", ";", "\t", "|")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_PADDED_QUOTE = re.compile(r'"[ \t\xa0]+(?=[,;|\r\n]|$)')  # a closing quote with spaces after it
_QUOTED = r'"(?:[^"]|"")*+"'
_FORMULA_SIGNS = ("=", "+", "-", "@")


class _Row(NamedTuple):
    """A row, which takes several lines where a quoted cell has line ends in it."""

    first_line: int
    raw: str
    cells: list[str]


def _require_closed_quotes(raw: str, delimiter: str) -> None:
    """Raise csv.Error if a quote is never closed, since it would swallow the rows below it."""
    lines = io.StringIO(_PADDED_QUOTE.sub('"', raw), newline="")
    next(csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True))


def _with_quoted_words(cells: list[str], raw: str, delimiter: str) -> list[str]:
    """Restore the quotes that the csv module drops from a cell that only begins with one, such as `"big" chair`."""
    if '"' not in raw:
        return cells
    sign = re.escape(delimiter)
    as_written = re.findall(rf"(?:^|{sign}) *((?:{_QUOTED})?[^{sign}\r\n]*)", raw)
    if len(as_written) != len(cells):
        return cells
    return [own if re.match(rf"{_QUOTED}\s*\S", own) else cell for own, cell in zip(as_written, cells, strict=True)]


def _rows(text: str, delimiter: str, path: Path) -> Iterator[_Row]:
    # The csv module does not give a row's raw text, so record the lines that it consumes.
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for match in _LINE.finditer(text):
            taken.append(match[0])
            yield match[0]

    line = 1
    try:
        for cells in csv.reader(lines(), delimiter=delimiter, skipinitialspace=True):
            raw = "".join(taken)
            if len(taken) > 1:
                _require_closed_quotes(raw, delimiter)
            yield _Row(line, raw, _with_quoted_words(cells, raw, delimiter))
            line += len(taken)
            taken.clear()
    except csv.Error as error:
        raise ReviewerError(f"{path}, line {line}: {error}. Look for an unclosed quote or a huge cell.") from None


def padded(cells: Sequence[object], width: int) -> list[object]:
    """Pad a short row with empty cells."""
    missing = width - len(cells)
    return [*cells] + [""] * missing


def keyed(columns: Sequence[str], cells: Sequence[object]) -> Fields:
    """Return a row's cells by the names of their columns."""
    return {column_name(name): cell for name, cell in zip(columns, padded(cells, len(columns)), strict=False)}


def _up_to_header(rows: Iterator[_Row], is_header: HeaderTest) -> list[_Row]:
    """Consume and return any title rows and the header. Return [] if there is no header."""
    taken = []
    try:
        for row in islice(rows, HEADER_WITHIN):
            taken.append(row)
            if is_header(row.cells):
                return taken
    except ReviewerError:
        pass  # the quotes make no sense with this delimiter
    return []


def _layout(decoded: Decoded, head: list[_Row], delimiter: str) -> Layout:
    header = head[-1]
    line_end = header.raw.removeprefix(header.raw.rstrip("\r\n")) or "\n"
    return Layout(
        "csv",
        head=decoded.mark + "".join(row.raw for row in head),
        separator=line_end,
        tail=line_end if decoded.text.endswith(("\r", "\n")) else "",
        encoding=decoded.encoding,
        delimiter=delimiter,
        columns=tuple(header.cells),
    )


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell.strip(' "\r\n'))


def _has_stray_quote(row: _Row, layout: Layout) -> bool:
    """Return whether a quoted cell has swallowed what looks like further rows, or the rest of its own row."""
    width = len(layout.columns)
    first_line, *further_lines = [line.split(layout.delimiter) for line in _LINE.findall(row.raw)]
    for cells in further_lines:
        alike = [above for above, cell in zip(first_line, cells, strict=False) if _shape(above) == _shape(cell) != ""]
        if len(alike) >= _CELLS_OF_A_ROW:
            return True
        if len(cells) >= width and (layout.delimiter == "\t" or _shape(cells[0]) == _shape(row.cells[0])):
            return True
    return len(row.cells) < width <= len(row.raw.split(layout.delimiter)) and row.raw.count('"') % 2 == 1


def _records(rows: Iterator[_Row], layout: Layout, path: Path) -> Iterator[Record]:
    width = len(layout.columns)
    for row in rows:
        line, raw, cells = row
        is_empty = not "".join(cells).strip().strip("`")  # backticks close a table that was pasted from a chat
        is_header_again = tuple(cells) == layout.columns
        if is_empty or is_header_again:
            continue
        if '"' in raw and _has_stray_quote(row, layout):
            raise ReviewerError(
                f"{path}, line {line}: a cell begins with a quote that swallows the cells or rows after it. "
                "Remove that quote, or put the whole cell in quotes and double those inside it."
            )
        if "".join(cells[width:]).strip():
            raise ReviewerError(
                f"{path}, line {line}: {len(cells)} cells under {width} headings. "
                f"Put quotes around text that contains {layout.delimiter!r}."
            )
        yield Record(f"line {line}", raw.rstrip("\r\n"), keyed(layout.columns, cells))


def _refuse_too_many(text: str, delimiter: str, head: int, path: Path) -> None:
    """Count the rows of a long file before any is read in earnest, which takes ten times as long."""
    if max(text.count("\n"), text.count("\r")) < MAX_ROWS:
        return
    with suppress(csv.Error):  # reading it will say where
        rows = csv.reader((line[0] for line in _LINE.finditer(text)), delimiter=delimiter)
        if next(islice(filter(any, rows), MAX_ROWS + head, None), None):
            raise too_many_rows(path)


def read(decoded: Decoded, path: Path, is_header: HeaderTest) -> tuple[Layout, Iterator[Record]] | None:
    """Return the layout and an iterator of records, or None if no header is found."""
    for delimiter in _DELIMITERS:
        rows = _rows(decoded.text, delimiter, path)
        if head := _up_to_header(rows, is_header):
            _refuse_too_many(decoded.text, delimiter, len(head), path)
            layout = _layout(decoded, head, delimiter)
            return layout, _records(rows, layout, path)
    return None


def cells_of(layout: Layout, raw: str) -> list[str]:
    cells = next(csv.reader(io.StringIO(raw, newline=""), delimiter=layout.delimiter, skipinitialspace=True))
    return _with_quoted_words(cells, raw, layout.delimiter)


def line_of(cells: Sequence[object], delimiter: str = ",") -> str:
    line = io.StringIO()
    csv.writer(line, delimiter=delimiter).writerow(cells)
    return line.getvalue().removesuffix("\r\n")


def as_text(cell: object) -> object:
    """Keep a spreadsheet from running a cell that looks like a formula."""
    if isinstance(cell, str) and (cell.lstrip().startswith(_FORMULA_SIGNS) or cell.startswith(("\t", "\r"))):
        return f"'{cell}"
    return cell
