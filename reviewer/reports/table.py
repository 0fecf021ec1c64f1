"""A table of figures, which the terminal, the window and the report each draw in their own way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from reviewer.core.decisions.estimates import Interval
from reviewer.core.words import counted


@dataclass(frozen=True)
class Table:
    """Rows of text under a title, with a note on how to read them."""

    title: str
    columns: tuple[str, ...]
    rows: list[tuple[str, ...]]
    note: str = ""
    sizes: Sequence[int] = ()  # where its rows are estimates: the samples behind each

    def with_at_least(self, fewest: int) -> "Table":
        """Return the table without the rows that rest on under `fewest` samples, noting how many were dropped."""
        sizes = [size for size in self.sizes if size >= fewest]
        if len(sizes) == len(self.sizes):
            return self
        rows = [row for row, size in zip(self.rows, self.sizes, strict=True) if size >= fewest]
        remark = f"Left out, with fewer than {fewest} samples: {counted(len(self.rows) - len(rows), 'row')}."
        return replace(self, rows=rows, sizes=sizes, note=f"{self.note} {remark}".strip())


def percent(share: float | None, interval: Interval | None = None) -> str:
    if share is None:
        return "–"
    if interval is None:
        return f"{share:.1%}"
    low, high = interval
    return f"{share:.1%} ({100 * low:.1f}–{100 * high:.1f})"


def decimal(value: float | None, interval: Interval | None = None) -> str:
    if value is None:
        return "–"
    if interval is None:
        return f"{value:.3f}"
    low, high = interval
    return f"{value:.3f} ({low:.3f} to {high:.3f})"
