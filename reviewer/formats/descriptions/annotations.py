"""A file of descriptions, recognised by its content."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TypeAlias

from reviewer.core.errors import ReviewerError
from reviewer.core.sample import Sample, Source
from reviewer.formats.descriptions import embodiedscan, multi3drefer, plain, referit3d, scan_family, scanrefer, vigil3d
from reviewer.formats.descriptions.dataset import Dataset
from reviewer.formats.tables.records import open_records

# The first dataset that recognises a file reads it, so those with more specific columns come first.
_IN_ORDER = (
    multi3drefer.DATASET,
    scanrefer.DATASET,
    vigil3d.DATASET,
    scan_family.BEACON3D,
    scan_family.VISTA_REFERIT3D,
    scan_family.VISTA,
    referit3d.SR3D,
    referit3d.NR3D,
    embodiedscan.DATASET,
    plain.ZSVG3D,
    plain.DATASET,
)
DATASETS = {dataset.name: dataset for dataset in _IN_ORDER}
_EXPECTED = "the records of ScanRefer, Nr3D or a dataset like them, or scene, object and description columns"

RowIdentity: TypeAlias = tuple[object, ...]


@dataclass(frozen=True)
class Annotations:
    """A file of descriptions, as it was read."""

    source: Source
    samples: list[Sample]
    records: list[str]  # each sample's text in the file, untouched


def dataset_of(source: Source) -> Dataset:
    return DATASETS[source.dataset]


def _datasets_with(columns: Collection[str]) -> list[Dataset]:
    return [dataset for dataset in DATASETS.values() if dataset.recognises(columns)]


def _with_whole_key(sample: Sample, dataset: Dataset, file_stem: str, seen: Counter[str]) -> Sample:
    """Add a row number or the file's name to a key that is not unique alone. `seen` counts earlier rows' keys."""
    key = sample.key
    if not dataset.has_row_ids:
        key = f"{key}/{seen[sample.key]}"
        seen[sample.key] += 1
    if not dataset.has_global_keys:
        key = f"{file_stem}/{key}"
    return sample if key == sample.key else replace(sample, key=key)


def read_annotations(path: Path, encoding: str | None = None) -> Annotations:
    file = open_records(path, lambda columns: bool(_datasets_with(columns)), _EXPECTED, encoding)
    first = next(file.records, None)
    if first is None:
        raise ReviewerError(f"{path}: it holds no records.")
    file = replace(file, records=chain([first], file.records))
    dataset = next(each for each in _datasets_with(file.columns) if each.fits(first.fields, path.name))
    file_stem = path.stem
    samples = []
    records = []
    seen: Counter[str] = Counter()
    for raw, sample in file.each(dataset.sample):
        samples.append(_with_whole_key(sample, dataset, file_stem, seen))
        records.append(raw)
    source = Source(
        name=path.name,
        path=str(path.resolve()),
        sha256=file.sha256,
        dataset=dataset.name,
        layout=file.layout,
        rows=len(samples),
    )
    return Annotations(source, samples, records)


def numbered_key(key: str, number: int) -> str:
    """Return the key under which the second or a later sample with the same key is stored."""
    return f"{key}~{number}"


def repeated_key(key: str) -> str | None:
    """Return the original key of a `numbered_key`, or None for any other key."""
    first, _, number = key.rpartition("~")
    return first if first and number.isdigit() else None


def row_identities(source: Source, samples: Iterable[Sample]) -> Iterator[RowIdentity]:
    """Yield an identity for each of a file's rows, which is the same in any file that holds the row.

    It is the scene, text and targets, with the key or, if keys depend on the file, the dataset. A count of earlier
    identical rows is added, so that a file's second such row matches another file's second.
    """
    has_global_keys = dataset_of(source).has_global_keys
    seen: Counter[RowIdentity] = Counter()
    for sample in samples:
        name = (repeated_key(sample.key) or sample.key) if has_global_keys else source.dataset
        content = (name, sample.scene_id, sample.description, sample.targets)
        yield (*content, seen[content])
        seen[content] += 1
