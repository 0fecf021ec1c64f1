"""What a dataset's module provides: how to read a record, and what an edit changes in it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from reviewer.core.sample import Sample
from reviewer.core.scene import Scene
from reviewer.formats.cells import Fields


@dataclass(frozen=True, slots=True)
class Retarget:
    scene: Scene
    targets: tuple[int, ...]
    free_id: Callable[[], int]  # claims an `ann_id` that is unused under the new target


@dataclass(frozen=True)
class Dataset:
    name: str
    recognises: Callable[[Collection[str]], bool]
    # A sample's key is the part that the record gives; `annotations` makes it unique.
    sample: Callable[[Fields], Sample]
    with_text: Callable[[Fields, str], dict[str, Any]]
    with_target: Callable[[Fields, Retarget], dict[str, Any]]
    warnings: Callable[[Fields], list[str]] = lambda fields: []
    several_targets: bool = False
    numbers_its_rows: bool = True  # False where records carry no id, so that keys must count rows


def like(old: Any, number: int) -> int | str:
    """An id in the type that the record used for it."""
    return str(number) if isinstance(old, str) else number


def underscored(label: str) -> str:
    return "_".join(label.split())
