"""Atomic writes of files and folders, which never overwrite something of the user's.

`write_file` is for Reviewer's own files. A path that the user names goes through `output_file` or `output_folder`,
which write into a hidden staging folder and then rename. A lock there shows that its writer is alive, so the next
command can clear away what a killed one left. A folder that exists is refilled, since it may be a mount point.
"""

import json
import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from reviewer.core.errors import ReviewerError, os_errors_about

_ENDING = ".reviewer.partial"
_LOCK = "lock"
_WAIT = 1.0  # seconds; long enough for another command to check whether a staging folder is abandoned

_HEAD_BYTES = 1 << 20

# A callback that lists the removable files in an existing folder, or raises ReviewerError to refuse the folder.
Replaceable: TypeAlias = Callable[[Path], list[str]]

MANIFEST = "manifest.json"  # removed first and added last, so a folder that has one is complete
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")

# Inside the staging folder:
_NEW = "new"  # the folder of new files
_TO_REMOVE = "to-remove.json"  # exists from when the new files are written until the old ones are removed
_TO_MOVE = "to-move"  # exists from then until the new files are in place

# The magic bytes of each file extension.
_SIGNATURES = {
    ".png": (b"\x89PNG",),
    ".jpg": (b"\xff\xd8\xff",),
    ".jpeg": (b"\xff\xd8\xff",),
    ".bmp": (b"BM",),
    ".ppm": (b"P6",),
    ".tif": (b"II*\0", b"MM\0*"),
    ".tiff": (b"II*\0", b"MM\0*"),
    ".webp": (b"RIFF",),
    ".pdf": (b"%PDF-",),
    ".svg": (b"<?xml", b"<svg"),
}


def write_file(path: Path, content: bytes | Iterable[bytes], *, durable: bool = True) -> None:
    """Replace `path` atomically. `durable=False` skips the fsync, for files that can be made again."""
    real = Path(os.path.realpath(path))
    partial = real.with_name(f".{real.name}.{secrets.token_hex(4)}.partial")
    with os_errors_about(path):
        real.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.writelines([content] if isinstance(content, bytes) else content)
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            if real.exists():
                shutil.copymode(real, partial)
            partial.replace(real)
        finally:
            partial.unlink(missing_ok=True)


def staging_beside(path: Path) -> Path:
    return path.with_name(f".{path.name}{_ENDING}")


def staging_inside(folder: Path) -> Path:
    """Return the staging path inside an existing folder, which may be a mount point or have a read-only parent."""
    return folder / _ENDING


@contextmanager
def locked(staging: Path, output: Path, wait: float = _WAIT) -> Iterator[None]:
    """Create the staging folder if needed, and hold its lock to keep other writers out."""
    import filelock

    staging.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(staging / _LOCK, timeout=wait)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise ReviewerError(f"Another command is writing {output}. Try again when it has finished.") from None
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):  # Windows could not remove the lock file while it was held
            staging.rmdir()


def remove(staging: Path) -> None:
    shutil.rmtree(staging, ignore_errors=True)


def clear_abandoned_beside(path: Path) -> None:
    """Remove what killed commands left in the folder that holds `path`."""
    for leftover in path.parent.glob(f".*{_ENDING}"):
        if leftover.name != _ENDING and not leftover.is_symlink():
            # Skip it if its writer is alive, or if it is another user's.
            with suppress(ReviewerError, OSError), locked(leftover, path, wait=0):
                remove(leftover)


@dataclass(frozen=True)
class FileKind:
    """A kind of output file, with a test for whether an existing file is of that kind and so may be replaced."""

    name: str  # completes "x exists and is not ..."
    recognises: Callable[[Path], bool]


ONLY_NEW = FileKind("to be replaced", lambda path: False)


def same_as(content: bytes) -> FileKind:
    """Return a kind that lets a file be replaced only if it already holds `content`."""

    def is_equal(path: Path) -> bool:
        return path.stat().st_size == len(content) and path.read_bytes() == content

    return FileKind("the same as what would be written", is_equal)


def head_of(path: Path) -> bytes:
    """Return the start of a file, which is enough to recognise its kind."""
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def require_replaceable(path: Path, kind: FileKind) -> None:
    """Raise if `path` may not be replaced. Writing checks this too; call it first if the content is slow to make."""
    with os_errors_about(path):
        if not path.exists():
            return
        if not path.is_file():
            raise ReviewerError(f"{path} is not a file. Name the file to write.")
        if path.stat().st_size and not kind.recognises(path):
            raise ReviewerError(f"{path} exists and is not {kind.name}. It was left as it is; choose another name.")


@contextmanager
def output_file(path: Path, kind: FileKind) -> Iterator[Path]:
    """Yield a temporary path to write to, which replaces `path` unless the block raises.

    A link is followed and stays a link, and a file that is replaced passes on its mode.
    """
    require_replaceable(path, kind)
    real = Path(os.path.realpath(path))
    staging = staging_beside(real)
    draft = staging / f"draft{path.suffix}"
    with os_errors_about(path):
        clear_abandoned_beside(real)
        with locked(staging, path):
            try:
                yield draft
                with draft.open("rb+") as file:
                    os.fsync(file.fileno())
                require_replaceable(path, kind)
                if real.exists():
                    shutil.copymode(real, draft)
                draft.replace(real)
            finally:
                remove(staging)


def write_output(path: Path, content: bytes | Iterable[bytes], kind: FileKind) -> None:
    with output_file(path, kind) as draft, draft.open("wb") as file:
        file.writelines([content] if isinstance(content, bytes) else content)


def write_unless_different(files: dict[Path, bytes]) -> None:
    """Write all the files, or none if any of them exists with different content."""
    for path, content in files.items():
        require_replaceable(path, same_as(content))
    for path, content in files.items():
        write_output(path, content, same_as(content))


def is_empty(folder: Path) -> bool:
    ignored = (*_LITTER, staging_inside(folder).name)
    return all(path.name in ignored or _is_mount_litter(path) for path in folder.iterdir())


def _is_mount_litter(path: Path) -> bool:
    return path.name == "lost+found" and path.parent.is_mount()


def files_under(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def _require_room(folder: Path, name: str, outgoing: list[str]) -> None:
    """Raise if something that is not in `outgoing` is in the way of the file `name`."""
    path = folder / name
    if os.path.lexists(path) and name not in outgoing:
        raise ReviewerError(f"{folder} holds a {name} that Reviewer did not write. Move it, or choose a new folder.")
    for parent in Path(name).parents[:-1]:
        if (folder / parent).is_symlink() or (folder / parent).is_file():
            raise ReviewerError(f"{folder / parent} is not a plain folder. Move it, or choose a new folder.")


def _remove_with_empty_parents(folder: Path, name: str, incoming: Path) -> None:
    (folder / name).unlink(missing_ok=True)
    for parent in Path(name).parents[:-1]:
        path = folder / parent
        if path.is_dir() and not any(path.iterdir()) and not (incoming / parent).exists():
            path.rmdir()


def _finish_exchange(staging: Path, folder: Path) -> None:
    """Remove the old files, then move in the new ones, so that they never mix. This resumes an interrupted exchange."""
    if (staging / _TO_REMOVE).exists():
        outgoing = json.loads((staging / _TO_REMOVE).read_bytes())
        for name in sorted(outgoing, key=lambda name: name != MANIFEST):
            if is_plainly_inside(folder, name):
                _remove_with_empty_parents(folder, name, staging / _NEW)
        (staging / _TO_REMOVE).rename(staging / _TO_MOVE)
    if (staging / _TO_MOVE).exists():
        for name in sorted(files_under(staging / _NEW), key=lambda name: name == MANIFEST):
            _require_room(folder, name, outgoing=[])
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / _NEW / name).rename(folder / name)
        (staging / _TO_MOVE).unlink()


def is_plainly_inside(folder: Path, name: str) -> bool:
    """Return whether the untrusted `name` stays inside `folder`, and goes through no symlink and no `..`."""
    real = Path(os.path.realpath(folder))
    path = real / name
    return path.is_relative_to(real) and Path(os.path.realpath(path)) == path


@contextmanager
def _refilled(folder: Path, replaceable: Replaceable) -> Iterator[Path]:
    staging = staging_inside(folder)
    new = staging / _NEW
    with locked(staging, folder):
        try:
            _finish_exchange(staging, folder)
            replaceable(folder)  # so that a refusal comes before the work
            remove(new)
            new.mkdir()
            yield new
            outgoing = replaceable(folder)
            for name in files_under(new):
                _require_room(folder, name, outgoing)
                if name in outgoing:
                    shutil.copymode(folder / name, new / name)
            write_file(staging / _TO_REMOVE, json.dumps(outgoing).encode())
            _finish_exchange(staging, folder)
        finally:
            is_midway = (staging / _TO_REMOVE).exists() or (staging / _TO_MOVE).exists()
            if not is_midway:
                remove(staging)


@contextmanager
def _created(folder: Path) -> Iterator[Path]:
    staging = staging_beside(folder)
    with locked(staging, folder):
        try:
            (staging / _NEW).mkdir()
            yield staging / _NEW
            (staging / _NEW).rename(folder)
        finally:
            remove(staging)


@contextmanager
def output_folder(folder: Path, replaceable: Replaceable) -> Iterator[Path]:
    """Yield an empty folder, whose files are moved to `folder` unless the block raises."""
    real = Path(os.path.realpath(folder))
    with os_errors_about(folder):
        if real.exists() and not real.is_dir():
            raise ReviewerError(f"{folder} is a file, and was left as it is. Name a new or empty folder.")
        clear_abandoned_beside(real)
        filling = _refilled(real, replaceable) if real.exists() else _created(real)
        with filling as new:
            yield new


def figure_kind(path: Path) -> FileKind:
    """Return the kind for a picture in the format of the path's extension, or PNG if it has none."""
    ending = path.suffix.lower() or ".png"

    def recognises(existing: Path) -> bool:
        head = head_of(existing)
        if ending == ".svg" and b"<svg" not in head:  # any XML file may start with <?xml
            return False
        return head.startswith(_SIGNATURES.get(ending, ()))

    return FileKind("a picture", recognises)
