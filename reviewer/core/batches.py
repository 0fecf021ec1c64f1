"""Saving results in batches, so that a long job neither commits every row nor risks more than a moment."""

import time
from collections.abc import Callable, Iterable
from typing import TypeVar

from reviewer.core.run import Progress

T = TypeVar("T")


def save_as_they_come(
    results: Iterable[T], save: Callable[[list[T]], None], progress: Progress, *, stop_on_cancel: bool = True
) -> None:
    batch: list[T] = []
    due = time.monotonic() + 0.5
    try:
        for result in results:
            batch.append(result)
            progress.advance()
            if time.monotonic() > due:
                full, batch = batch, []
                save(full)
                due = time.monotonic() + 0.5
            if progress.cancelled and stop_on_cancel:
                break
    finally:
        if batch:
            save(batch)
