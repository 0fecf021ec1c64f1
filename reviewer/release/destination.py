"""The folder that an export goes to.

Only an empty one, or an untouched earlier export of the same files, is ever replaced.
"""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from reviewer.core.errors import ReviewerError, naming
from reviewer.core.files import staged_folder
from reviewer.core.source import Source

MANIFEST = "manifest.json"
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")


def fingerprints(folder: Path) -> Iterator[tuple[str, str]]:
    """Each file's name and SHA-256, the manifest aside."""
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path != folder / MANIFEST and path.name not in _LITTER:
            with path.open("rb") as file:
                yield path.relative_to(folder).as_posix(), hashlib.file_digest(file, "sha256").hexdigest()


def _obstacle(folder: Path, sources: Sequence[Source]) -> str | None:
    if all(path.name in _LITTER for path in folder.iterdir()):
        return None
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        ours = {source.sha256 for source in sources}
        if foreign := [file["name"] for file in manifest["files"] if file["source_sha256"] not in ours]:
            return f"an export of {foreign[0]}, which is not in this project"
        touched = (name for name, fingerprint in fingerprints(folder) if manifest["sha256"].get(name) != fingerprint)
        return next((f"{name}, which no export wrote as it is now" for name in touched), None)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return "files that no export wrote"


@contextmanager
def new_folder(folder: Path, sources: Sequence[Source]) -> Iterator[Path]:
    for path in (Path(source.path) for source in sources):
        if path.exists() and path.resolve().is_relative_to(folder.resolve()):
            raise ReviewerError(f"{folder} holds the source file {path.name}. Choose a new folder.")
    with naming(folder):
        if folder.exists() and (obstacle := _obstacle(folder, sources)):
            raise ReviewerError(f"{folder} holds {obstacle}. Choose a new or empty folder.")
    with staged_folder(folder) as staged:
        yield staged
