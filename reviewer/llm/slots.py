"""Limiting the calls in flight, to fewer where a server's requests share one context and overflow it together."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

REPLIES_BEFORE_MORE = 50  # an overflow loses all the calls in flight, so one more is seldom tried


@dataclass(eq=False)
class Slot:
    """The place of one call among those in flight."""

    most_at_once: int = 1  # calls in flight during this one, which is among them


class Slots:
    """A semaphore whose size halves after an overflow, and slowly grows back to `most`."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._allowed = most
        self._replies = 0  # since `_allowed` last changed
        self._taken: list[Slot] = []
        self._changed = threading.Condition()

    @contextmanager
    def taken(self) -> Iterator[Slot]:
        """Wait for a free slot, and hold it."""
        own = Slot()
        with self._changed:
            self._changed.wait_for(lambda: len(self._taken) < self._allowed)
            self._taken.append(own)
            for slot in self._taken:
                slot.most_at_once = max(slot.most_at_once, len(self._taken))
        try:
            yield own
        finally:
            with self._changed:
                self._taken.remove(own)
                self._changed.notify()

    def overflowed(self, slot: Slot) -> None:
        """Allow half as many calls as were in flight. Calls that fail together thus halve the number only once."""
        with self._changed:
            self._allowed = max(1, min(self._allowed, slot.most_at_once // 2))
            self._replies = 0

    def answered(self) -> None:
        with self._changed:
            self._replies += 1
            if self._replies >= REPLIES_BEFORE_MORE and self._allowed < self._most:
                self._allowed += 1
                self._replies = 0
                self._changed.notify()
