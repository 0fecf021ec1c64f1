"""Validation of the arguments of the Python API, as click does for the command line."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import SupportsFloat, TypeVar

from reviewer.core.errors import ReviewerError
from reviewer.core.words import listed, shortened
from reviewer.formats.tables import cells

Choice = TypeVar("Choice", bound=str)


def _mistake(name: str, value: object, expected: str) -> ReviewerError:
    return ReviewerError(f"{name} is {shortened(value)}, not {expected}.")


def _items(value: object) -> list[object]:
    """Return the value's items as a list. A single value becomes a list of one."""
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        return [value]
    is_scalar_array = getattr(value, "ndim", None) == 0
    return [value] if is_scalar_array else list(value)


def text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise _mistake(name, value, "text")
    return str(value)


def optional_text(value: object, name: str) -> str | None:
    return None if value is None else text(value, name)


def texts(value: object, name: str) -> tuple[str, ...]:
    return () if value is None else tuple(text(item, name) for item in _items(value))


def flag(value: object, name: str) -> bool:
    if not isinstance(value, bool):
        raise _mistake(name, value, "True or False")
    return value


def choice(value: object, name: str, choices: Sequence[Choice]) -> Choice:
    for known in choices:
        if isinstance(value, str) and value == known:
            return known
    raise _mistake(name, value, f"one of {listed(choices)}")


def path(value: object, name: str) -> Path:
    """Validate a path, and expand `~` as a shell would."""
    if not isinstance(value, str | os.PathLike) or "\0" in os.fsdecode(value) or not os.fsdecode(value):
        raise _mistake(name, value, "a path")
    return Path(os.path.expanduser(os.fsdecode(value)))  # noqa: PTH111 (pathlib's raises for an unknown user)


def paths(value: object, name: str) -> list[Path]:
    return [] if value is None else [path(item, name) for item in _items(value)]


def number(value: object, name: str, low: float = -math.inf, high: float = math.inf) -> float:
    is_truth = str(value) in ("True", "False")  # isinstance(value, bool) would miss NumPy's booleans
    try:
        result = float(value) if isinstance(value, str | SupportsFloat) and not is_truth else math.nan
    except (TypeError, ValueError, OverflowError):
        result = math.nan
    if not math.isfinite(result):
        raise _mistake(name, value, "a number")
    if not low <= result <= high:
        raise _mistake(name, value, f"{low:g} or more" if high == math.inf else f"from {low:g} to {high:g}")
    return result


def numbers(value: object, name: str) -> list[float]:
    return [number(item, f"a part of {name}") for item in _items(value)]


def whole_number(value: object, name: str) -> int:
    try:
        return cells.whole_number(value, name)
    except ValueError as error:
        raise ReviewerError(f"{error}.") from None


def object_ids(value: object, name: str) -> list[int]:
    """Return a list of object ids. `12`, `"12"` and `[12]` all give `[12]`."""
    return [whole_number(item, name) for item in _items(value)]
