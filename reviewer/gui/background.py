"""Runs slow work on a background thread, so that the window stays responsive."""

import queue
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from reviewer.core.errors import ReviewerError

T = TypeVar("T")


def ignore(outcome: object) -> None:
    """Do nothing. Pass it as the callback for a result or a failure that does not matter."""


@dataclass(eq=False)
class _Task:
    """A function to run, its callbacks, and its result or error."""

    work: Callable[[], Any]
    done: Callable[[Any], None]
    failed: Callable[[str], None]
    is_wanted: bool = True
    result: Any = None
    error: BaseException | None = None


class _Worker(threading.Thread):
    """A thread that runs tasks in order. It is a daemon, so a call that hangs cannot stop the program exiting."""

    def __init__(self, report: Callable[[_Task], None]) -> None:
        super().__init__(name="reviewer", daemon=True)
        self.tasks: queue.SimpleQueue[_Task | None] = queue.SimpleQueue()
        self._report: Callable[[_Task], None] | None = report
        self._reporting = threading.Lock()

    def run(self) -> None:
        while task := self.tasks.get():
            if task.is_wanted:
                self._do(task)
            del task  # or its scene would stay in memory until the next task

    def _do(self, task: _Task) -> None:
        try:
            task.result = task.work()
        except BaseException as error:
            task.error = error
        with self._reporting:
            if self._report:
                self._report(task)

    def dismiss(self) -> None:
        """Make the thread exit after its current task, without reporting the result."""
        with self._reporting:
            self._report = None
        self.tasks.put(None)


class LatestTaskRunner(QObject):
    """Runs tasks on one thread. Only the latest counts: earlier ones are skipped, or their results dropped."""

    _finished = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._worker: _Worker | None = None
        self._latest: _Task | None = None
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._latest is not None

    def run(self, work: Callable[[], T], *, done: Callable[[T], None], failed: Callable[[str], None]) -> None:
        """Run `work` in the background, then call `done(result)` or `failed(message)` on the GUI thread."""
        self.forget()
        if self._worker is None:
            self._worker = _Worker(self._finished.emit)
            self._worker.start()
        self._latest = _Task(work, done, failed)
        self._worker.tasks.put(self._latest)

    def forget(self) -> None:
        """Drop the latest task, so that neither of its callbacks is called."""
        if self._latest:
            self._latest.is_wanted = False
        self._latest = None

    def _deliver(self, task: _Task) -> None:
        if task is not self._latest:
            return
        self._latest = None
        if task.error is None:
            task.done(task.result)
            return
        task.failed(str(task.error))
        if not isinstance(task.error, ReviewerError):
            raise task.error

    def abandon(self) -> None:
        """Close without waiting. The running task goes on to its end, so it must use nothing that may be closed."""
        self.close(wait=0)

    def close(self, wait: float | None = None) -> None:
        """Stop the thread, waiting up to `wait` seconds for the running task. A later `run` starts a new thread."""
        self.forget()
        if worker := self._worker:
            self._worker = None
            worker.dismiss()
            worker.join(wait)
