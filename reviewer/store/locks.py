"""Locks between the processes that work on one project. The system frees those of a process that is killed."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from reviewer.core.errors import os_errors_about
from reviewer.core.words import digest

_TIMEOUT = 0.1  # seconds between calls of `while_waiting`
_POLL = 0.01


class Locks:
    """Named file locks, kept as empty files in the project's cache folder. They also work between threads."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _lock(self, name: str) -> BaseFileLock:
        return FileLock(self._folder / f"{digest(name)}.lock", thread_local=False)

    def _take(self, lock: BaseFileLock, timeout: float) -> bool:
        with os_errors_about(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
            with suppress(Timeout):
                lock.acquire(timeout=timeout, poll_interval=_POLL)
        return lock.is_locked

    @contextmanager
    def held(self, name: str, while_waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Wait for a lock, and hold it. `while_waiting` may raise, to give up."""
        lock = self._lock(name)
        while not self._take(lock, _TIMEOUT):
            while_waiting()
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def presence(self) -> Iterator[str]:
        """Yield a unique name for which `is_present` is true until the block ends or the process dies."""
        name = uuid.uuid4().hex
        with self.held(name):
            yield name
        with suppress(OSError):
            Path(self._lock(name).lock_file).unlink()

    def is_present(self, name: str) -> bool:
        lock = self._lock(name)
        if not Path(lock.lock_file).exists():
            return False
        if not self._take(lock, 0):
            return True
        lock.release()
        return False
