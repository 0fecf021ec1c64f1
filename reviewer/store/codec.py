"""JSON serialisation of the frozen types in `reviewer.core`."""

from collections.abc import Iterable
from functools import cache
from typing import Any, TypeVar

import pydantic.fields  # noqa: F401 (left for later, it may trip over the import hook that Qt installs)
from pydantic import TypeAdapter, ValidationError

from reviewer.core.errors import ReviewerError

T = TypeVar("T")


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def dump(value: object) -> str:
    """Serialise a value as JSON. Defaults are left out, so a stored field's default must never change."""
    kind: type = type(value)
    return _adapter(kind).dump_json(value, exclude_defaults=True).decode()


def load(kind: type[T], text: str) -> T:
    try:
        value: T = _adapter(kind).validate_json(text)  # type: ignore[arg-type]
    except ValidationError as error:
        raise ReviewerError(f"A stored {kind.__name__.lower()} is damaged. Restore a backup.") from error
    return value


def dump_ids(object_ids: Iterable[int]) -> str:
    return " ".join(map(str, object_ids))


def load_ids(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split()))
