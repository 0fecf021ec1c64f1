"""ScanNet's `scannetv2-labels.combined.tsv`."""

from collections.abc import Iterable
from pathlib import Path

from reviewer.formats import cells
from reviewer.formats.records import open_records

FILE_NAME = "scannetv2-labels.combined.tsv"


def find_label_map(folders: Iterable[Path]) -> Path | None:
    """It is usually in a folder of scans or annotations, or just above."""
    places = [place / FILE_NAME for folder in folders for place in (folder.resolve(), folder.resolve().parent)]
    return next((path for path in places if path.is_file()), None)


def read_label_map(path: Path) -> dict[str, str]:
    """Each raw label's NYU40 class."""
    file = open_records(path, {"raw_category", "nyu40class"}.issubset, "raw_category and nyu40class columns")
    pairs = file.each(lambda row: (cells.label(row, "raw_category"), cells.label(row, "nyu40class")))
    return dict(pair for _, pair in pairs if pair[0])


def read_scannet200_names(path: Path) -> dict[int, str]:
    """ScanNet200 numbers its classes by this file's `id` column."""
    file = open_records(path, {"id", "category"}.issubset, "id and category columns")
    pairs = [pair for _, pair in file.each(lambda row: (cells.integer(row, "id"), cells.label(row, "category")))]
    return dict(reversed(pairs))
