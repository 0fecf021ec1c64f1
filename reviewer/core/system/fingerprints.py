"""Fast hashes of files' content, for noticing that they have changed."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from reviewer.core.words import digest

_READ_WHOLE = 4 << 20  # bytes; above this total only blocks are read, since a scene's photos can fill gigabytes
_BLOCKS = 64
_BLOCK_BYTES = 4096


def _blocks_of(path: Path, size: int, count: int) -> bytes:
    blocks = []
    with path.open("rb") as file:
        for number in range(count):
            file.seek(size * number // count)
            blocks.append(file.read(_BLOCK_BYTES))
    return b"".join(blocks)


def files_fingerprint(paths: Sequence[Path]) -> str:
    """Hash the files' names, sizes and content, reading only evenly spaced blocks of large content.

    Timestamps and folders are ignored, so a copy has the same fingerprint. Raises OSError.
    """
    sizes = [os.stat(path).st_size for path in paths]  # noqa: PTH116 (faster, over thousands of photos)
    content = hashlib.sha256()
    if sum(sizes) <= _READ_WHOLE:
        for path in paths:
            content.update(path.read_bytes())
    else:
        step = max(1, len(paths) // _BLOCKS)
        blocks_each = max(1, _BLOCKS // len(paths))
        for path, size in zip(paths[::step], sizes[::step], strict=True):
            content.update(_blocks_of(path, size, blocks_each))
    return digest([path.name for path in paths], sizes, content.hexdigest())
