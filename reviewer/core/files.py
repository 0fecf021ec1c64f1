"""Writing files and folders safely: whole or not at all, and never over something of the user's.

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


def write_file(path: Path, content: bytes | Iterable[bytes], *, durable: bool = True) -> None:
    """Replace `path` in one step. What can be made again need not be `durable` against a power cut."""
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


_ENDING = ".reviewer.partial"
_LOCK = "lock"
_WAIT = 1.0  # seconds; enough for another command to look whether the folder is abandoned


def staging_beside(path: Path) -> Path:
    return path.with_name(f".{path.name}{_ENDING}")


def staging_inside(folder: Path) -> Path:
    """For a folder that exists: it may be a mount point, or the only writable thing in its parent."""
    return folder / _ENDING


@contextmanager
def locked(staging: Path, output: Path, wait: float = _WAIT) -> Iterator[None]:
    """Make the folder if need be, and keep other writers out of it."""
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
            # Not if its writer is alive, or it is another user's.
            with suppress(ReviewerError, OSError), locked(leftover, path, wait=0):
                remove(leftover)


_HEAD_BYTES = 1 << 20


@dataclass(frozen=True)
class FileKind:
    """What is being written, and how to know another of the same."""

    name: str  # completes "x exists and is not ..."
    recognises: Callable[[Path], bool]


ONLY_NEW = FileKind("to be replaced", lambda path: False)


def same_as(content: bytes) -> FileKind:
    """For a file that may be written again, but not over anything different."""

    def is_equal(path: Path) -> bool:
        return path.stat().st_size == len(content) and path.read_bytes() == content

    return FileKind("the same as what would be written", is_equal)


def head_of(path: Path) -> bytes:
    """Enough of a file to know its kind by."""
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def require_replaceable(path: Path, kind: FileKind) -> None:
    """Writing checks this too. Call it beforehand where the content takes long to make."""
    with os_errors_about(path):
        if not path.exists():
            return
        if not path.is_file():
            raise ReviewerError(f"{path} is not a file. Name the file to write.")
        if path.stat().st_size and not kind.recognises(path):
            raise ReviewerError(f"{path} exists and is not {kind.name}. It was left as it is; choose another name.")


@contextmanager
def output_file(path: Path, kind: FileKind) -> Iterator[Path]:
    """Yield a path to write to. It takes the place of `path` if the block ends well.

    A link is followed and stays a link, and a file that is replaced passes on its mode.
    """
    require_replaceable(path, kind)
    real = Path(os.path.realpath(path))
    aside = staging_beside(real)
    draft = aside / f"draft{path.suffix}"
    with os_errors_about(path):
        clear_abandoned_beside(real)
        with locked(aside, path):
            try:
                yield draft
                with draft.open("rb+") as file:
                    os.fsync(file.fileno())
                require_replaceable(path, kind)
                if real.exists():
                    shutil.copymode(real, draft)
                draft.replace(real)
            finally:
                remove(aside)


def write_output(path: Path, content: bytes | Iterable[bytes], kind: FileKind) -> None:
    with output_file(path, kind) as draft, draft.open("wb") as file:
        file.writelines([content] if isinstance(content, bytes) else content)


def write_unless_different(files: dict[Path, bytes]) -> None:
    """Write all of them, or none if any would replace something else."""
    for path, content in files.items():
        require_replaceable(path, same_as(content))
    for path, content in files.items():
        write_output(path, content, same_as(content))


# Given a folder that exists, names the files in it that may go. It raises ReviewerError to refuse the folder.
Replaceable: TypeAlias = Callable[[Path], list[str]]

MANIFEST = "manifest.json"  # the first to go and the last to come, so a folder that has one is whole
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")

# Inside the staging folder:
_NEW = "new"  # the files to come
_TO_REMOVE = "to-remove.json"  # there once they are all written, until the old ones have gone
_TO_MOVE = "to-move"  # there from then on


def is_empty(folder: Path) -> bool:
    ignored = (*_LITTER, staging_inside(folder).name)
    return all(path.name in ignored or _is_mount_litter(path) for path in folder.iterdir())


def _is_mount_litter(path: Path) -> bool:
    return path.name == "lost+found" and path.parent.is_mount()


def files_under(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def _require_room(folder: Path, name: str, outgoing: list[str]) -> None:
    """Nothing that stays may be in the way of the file `name`."""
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


def _finish_exchange(aside: Path, folder: Path) -> None:
    """Old files out, then new files in, so the two never mix. After a kill it goes on from where it was."""
    if (aside / _TO_REMOVE).exists():
        outgoing = json.loads((aside / _TO_REMOVE).read_bytes())
        for name in sorted(outgoing, key=lambda name: name != MANIFEST):
            if is_plainly_inside(folder, name):
                _remove_with_empty_parents(folder, name, aside / _NEW)
        (aside / _TO_REMOVE).rename(aside / _TO_MOVE)
    if (aside / _TO_MOVE).exists():
        for name in sorted(files_under(aside / _NEW), key=lambda name: name == MANIFEST):
            _require_room(folder, name, outgoing=[])
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (aside / _NEW / name).rename(folder / name)
        (aside / _TO_MOVE).unlink()


def is_plainly_inside(folder: Path, name: str) -> bool:
    """Whether `name` leads through no link and no `..`. It may come from a file, so it cannot be trusted."""
    real = Path(os.path.realpath(folder))
    path = real / name
    return path.is_relative_to(real) and Path(os.path.realpath(path)) == path


@contextmanager
def _refilled(folder: Path, replaceable: Replaceable) -> Iterator[Path]:
    aside = staging_inside(folder)
    new = aside / _NEW
    with locked(aside, folder):
        try:
            _finish_exchange(aside, folder)
            replaceable(folder)  # so that a refusal comes before the work
            remove(new)
            new.mkdir()
            yield new
            outgoing = replaceable(folder)
            for name in files_under(new):
                _require_room(folder, name, outgoing)
                if name in outgoing:
                    shutil.copymode(folder / name, new / name)
            write_file(aside / _TO_REMOVE, json.dumps(outgoing).encode())
            _finish_exchange(aside, folder)
        finally:
            is_midway = (aside / _TO_REMOVE).exists() or (aside / _TO_MOVE).exists()
            if not is_midway:
                remove(aside)


@contextmanager
def _created(folder: Path) -> Iterator[Path]:
    aside = staging_beside(folder)
    with locked(aside, folder):
        try:
            (aside / _NEW).mkdir()
            yield aside / _NEW
            (aside / _NEW).rename(folder)
        finally:
            remove(aside)


@contextmanager
def output_folder(folder: Path, replaceable: Replaceable) -> Iterator[Path]:
    """Yield an empty folder. If the block ends well, its files become those of `folder`."""
    real = Path(os.path.realpath(folder))
    with os_errors_about(folder):
        if real.exists() and not real.is_dir():
            raise ReviewerError(f"{folder} is a file, and was left as it is. Name a new or empty folder.")
        clear_abandoned_beside(real)
        filling = _refilled(real, replaceable) if real.exists() else _created(real)
        with filling as new:
            yield new


# What the files of each ending start with.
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


def figure_kind(path: Path) -> FileKind:
    """A picture in the format that the ending names; without an ending, PNG."""
    ending = path.suffix.lower() or ".png"

    def recognises(existing: Path) -> bool:
        head = head_of(existing)
        if ending == ".svg" and b"<svg" not in head:  # any XML file starts as an SVG may
            return False
        return head.startswith(_SIGNATURES.get(ending, ()))

    return FileKind("a picture", recognises)
