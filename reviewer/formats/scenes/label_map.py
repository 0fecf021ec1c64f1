"""ScanNet's `scannetv2-labels.combined.tsv`."""

from collections.abc import Iterable
from pathlib import Path

from reviewer.formats.tables import cells
from reviewer.formats.tables.records import open_records

FILE_NAME = "scannetv2-labels.combined.tsv"


def find_label_map(folders: Iterable[Path]) -> Path | None:
    """Look for the label map in each folder of scans or annotations, and in its parent."""
    for folder in map(Path.resolve, folders):
        for path in (folder / FILE_NAME, folder.parent / FILE_NAME):
            if path.is_file():
                return path
    return None


def read_label_map(path: Path) -> dict[str, str]:
    """Return each raw label's NYU40 class."""
    file = open_records(path, {"raw_category", "nyu40class"}.issubset, "raw_category and nyu40class columns")
    pairs = file.read_all(lambda row: (cells.label(row, "raw_category"), cells.label(row, "nyu40class")))
    return {label: nyu40_class for label, nyu40_class in pairs if label}


def read_scannet200_names(path: Path) -> dict[int, str]:
    """Return ScanNet200's class names by the `id` column. Of rows with the same id, the first counts."""
    file = open_records(path, {"id", "category"}.issubset, "id and category columns")
    names: dict[int, str] = {}
    for number, name in file.read_all(lambda row: (cells.integer(row, "id"), cells.label(row, "category"))):
        names.setdefault(number, name)
    return names
