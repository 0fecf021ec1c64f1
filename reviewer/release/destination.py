"""The folder that an export goes to. Only an empty one, or an untouched earlier export, is ever replaced."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from reviewer.core.errors import ReviewerError, naming
from reviewer.core.files import staged_folder

MANIFEST = "manifest.json"
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")


def fingerprints(folder: Path) -> Iterator[tuple[str, str]]:
    """Each file's name and SHA-256, the manifest aside."""
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path != folder / MANIFEST and path.name not in _LITTER:
            with path.open("rb") as file:
                yield path.relative_to(folder).as_posix(), hashlib.file_digest(file, "sha256").hexdigest()


def _is_replaceable(folder: Path) -> bool:
    if all(path.name in _LITTER for path in folder.iterdir()):
        return True
    try:
        listed = json.loads((folder / MANIFEST).read_bytes())["sha256"]
        return all(listed[name] == fingerprint for name, fingerprint in fingerprints(folder))
    except (OSError, ValueError, KeyError, TypeError):
        return False


@contextmanager
def new_folder(folder: Path, sources: Iterable[Path]) -> Iterator[Path]:
    for source in sources:
        if source.exists() and source.resolve().is_relative_to(folder.resolve()):
            raise ReviewerError(f"{folder} holds the source file {source.name}. Choose a new folder.")
    with naming(folder):
        if folder.exists() and not _is_replaceable(folder):
            raise ReviewerError(f"{folder} holds files that no export wrote. Choose a new or empty folder.")
    with staged_folder(folder) as staged:
        yield staged
