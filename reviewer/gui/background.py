"""Work that must not hold up the window."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from reviewer.core.errors import ReviewerError

T = TypeVar("T")


class Lane(QObject):
    """One thread. Only the latest request matters: earlier ones are skipped, or their results dropped."""

    _finished = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._executor = ThreadPoolExecutor(1, "reviewer")
        self._latest: tuple[Future[Any], Callable[[Any], None], Callable[[str], None]] | None = None
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._latest is not None

    def run(self, work: Callable[[], T], done: Callable[[T], None], failed: Callable[[str], None]) -> None:
        """`done` and `failed` are called on the window's thread. `failed` gets a ReviewerError's message."""
        self.forget()
        self._latest = (future := self._executor.submit(work)), done, failed
        future.add_done_callback(self._finished.emit)

    def forget(self) -> None:
        if self._latest:
            self._latest[0].cancel()
        self._latest = None

    def _deliver(self, future: Future[Any]) -> None:
        if self._latest is None or future is not self._latest[0]:
            return
        (_, done, failed), self._latest = self._latest, None
        if (error := future.exception()) is None:
            done(future.result())
            return
        failed(str(error))
        if not isinstance(error, ReviewerError):
            raise error

    def close(self) -> None:
        self.forget()
        self._executor.shutdown(cancel_futures=True)
