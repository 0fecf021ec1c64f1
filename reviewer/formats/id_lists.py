"""Writing object ids into a cell in the style that its file uses."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain

from reviewer.formats.dataset import id_like

# What stands before the first id, between the first two, and after the last.
_SEVERAL = re.compile(r"""([\s\[('"]*)\d+([\s,;|'"]+)(?:.*\D)?\d+([\s\])'"]*)""")
_DECIMAL_COMMA = re.compile(r"\d+,0+")
_BRACKETS = re.compile(r"\s*[\[(]")


def _joined_like(example: object, ids: Sequence[int]) -> str | None:
    """None unless the example is text that holds several ids."""
    found = _SEVERAL.fullmatch(example) if isinstance(example, str) and not _DECIMAL_COMMA.fullmatch(example) else None
    if found is None:
        return None
    before, between, after = found.groups()
    return before + between.join(map(str, ids)) + after


def ids_like(old: object, ids: Sequence[int], others: Iterable[object] = ()) -> object:
    """As the old cell has it or, for several ids where that had one, as the first of the `others` that has several."""
    if isinstance(old, list):
        return [id_like(old[0] if old else 0, each) for each in ids]
    is_bracketed = isinstance(old, str) and _BRACKETS.match(old)
    if len(ids) == 1 and not is_bracketed:
        return id_like(old, ids[0])
    for example in chain([old], others) if ids else ():
        if joined := _joined_like(example, ids):
            return joined
    return str(list(ids)) if is_bracketed else list(ids)
