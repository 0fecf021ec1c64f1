"""A patch holds only what cleaning changed, so it can be shared where the dataset cannot."""

import hashlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Literal, TypeAlias

from pydantic import BaseModel, ValidationError

from reviewer.core.errors import ReviewerError
from reviewer.core.sample import Layout
from reviewer.core.system.files import write_unless_different
from reviewer.export import first_release
from reviewer.export.companions import Companion, paired_with
from reviewer.export.plan import OBJECTS_FILE, ObjectEntry
from reviewer.export.sidecars import json_bytes
from reviewer.formats.descriptions.annotations import Annotations, dataset_of, read_annotations
from reviewer.formats.tables import records
from reviewer.formats.tables.cells import Changes
from reviewer.formats.text import read_bytes, read_json

FileCheck: TypeAlias = Literal["matches", "differs", "missing"]


class FilePatch(BaseModel):
    """How to make one cleaned file from its source. Rows are counted from 0, in the source file."""

    name: str
    source_sha256: str
    sha256: str = ""  # of the cleaned file
    encoding: str | None = None  # of the source
    drop: list[int]
    change: dict[int, Changes]
    origins: dict[str, int] = {}  # how many rows were typed, repaired, dropped by a threshold, or decided in bulk

    def applied(self, layout: Layout, raws: Iterable[str]) -> bytes:
        """Return the cleaned file's bytes. Both `export` and `apply` use this, so they cannot drift apart."""
        dropped = set(self.drop)
        kept = []
        for row, raw in enumerate(raws):
            if row not in dropped:
                kept.append(records.rewritten(layout, raw, self.change[row]) if row in self.change else raw)
        return records.file_bytes(layout, kept)


class Patch(BaseModel):
    """The whole of `patch.json`."""

    reviewer_patch: Literal[1]  # the version of this format
    files: list[FilePatch]
    objects: list[ObjectEntry] = []

    def as_json(self) -> dict[str, object]:
        return self.model_dump(mode="json", exclude=None if self.objects else {"objects"})

    def object_files(self) -> dict[str, bytes]:
        """Return the file of corrected objects as {name: content}, or {} if no object was corrected."""
        entries = [entry.model_dump(mode="json") for entry in self.objects]
        return {OBJECTS_FILE: json_bytes(entries)} if entries else {}


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _is_plain_name(name: str) -> bool:
    has_separator = any(mark in name for mark in "/\\\0")
    return name not in ("", ".", "..") and not has_separator and not Path(name).drive


def read_patch(path: Path) -> Patch:
    try:
        patch = Patch.model_validate(read_json(path))
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"])) or "top"
        raise ReviewerError(f"{path}: not a patch that this Reviewer reads (see its {where}).") from None
    for file in patch.files:
        if not _is_plain_name(file.name):
            raise ReviewerError(f"{path}: {file.name!r} is not a plain file name.")
    return patch


def _cleaned(file: FilePatch, annotations: Annotations) -> bytes | None:
    """Return the cleaned file, or None if patching the source does not give the hash in the patch."""
    as_read = (annotations.source.layout, annotations.records)
    for layout, raws in chain([as_read], first_release.other_forms(*as_read)):
        with suppress(UnicodeEncodeError):
            cleaned = file.applied(layout, raws)
            if sha256(cleaned) == file.sha256:
                return cleaned
    return None


def _side_files(file: FilePatch, annotations: Annotations) -> dict[str, bytes]:
    dropped = set(file.drop)
    scene_ids = {sample.scene_id for row, sample in enumerate(annotations.samples) if row not in dropped}
    return dataset_of(annotations.source).side_files(file.name, scene_ids)


def apply_patch(path: Path, sources: Sequence[Path], folder: Path, companions: Sequence[Path] = ()) -> list[str]:
    """Rebuild the cleaned files from the user's own copies of the sources, and return their names."""
    patch = read_patch(path)
    by_source_hash = {file.source_sha256: file for file in patch.files}
    rebuilt = {}
    dropped = {}
    samples = {}
    for source in sources:
        file = by_source_hash.get(sha256(read_bytes(source)))
        if file is None:
            raise ReviewerError(f"{source}: the patch was not made from this file. Use the unchanged original.")
        annotations = read_annotations(source, file.encoding)
        cleaned = _cleaned(file, annotations)
        if cleaned is None:
            raise ReviewerError(f"{path}: the rebuilt {file.name} has the wrong hash. Get the patch again.")
        rebuilt[file.name] = cleaned
        rebuilt |= _side_files(file, annotations)
        dropped[file.name] = file.drop
        samples[file.name] = annotations.samples
    for companion in map(Companion, companions):
        rebuilt[companion.name] = companion.without(dropped[paired_with(companion, samples)])
    rebuilt |= patch.object_files()
    write_unless_different({folder / name: content for name, content in rebuilt.items()})
    return list(rebuilt)


def _check(path: Path, wanted_sha256: str) -> FileCheck:
    if not path.is_file():
        return "missing"
    return "matches" if sha256(read_bytes(path)) == wanted_sha256 else "differs"


def verify_patch(path: Path, folder: Path) -> dict[str, FileCheck]:
    """Check each file in the folder against its hash in the patch, and return the results by name."""
    patch = read_patch(path)
    hashes = {file.name: file.sha256 for file in patch.files}
    hashes |= {name: sha256(content) for name, content in patch.object_files().items()}
    return {name: _check(folder / name, wanted) for name, wanted in hashes.items()}
