"""Short names for what files hold, by which a change to them is noticed."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from reviewer.core.words import digest

_READ_WHOLE = 4 << 20  # bytes; more than this in all is sampled, since a scene's photos can fill gigabytes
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
    """Of every name and size, and of the content or blocks from all over it.

    Times and folders play no part, so a copy has the same fingerprint. Raises OSError.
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
