"""Handles uncaught exceptions: saves the draft, writes a log and shows a message. The window stays open."""

import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from types import TracebackType

from PySide6.QtCore import QTimer

from reviewer.core.errors import ReviewerError
from reviewer.core.resources import config_folder
from reviewer.core.version import __version__
from reviewer.gui.widgets import tell
from reviewer.gui.window import Window

_HEARTBEAT = 300  # ms


class _Reporter:
    """The window's sys.excepthook."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self._is_showing = False

    def __call__(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, ReviewerError):  # expected, such as a locked database; its message gives the remedy
            self._window.say(str(error))
            return
        log = config_folder() / "errors.log"
        with suppress(OSError):
            log.parent.mkdir(parents=True, exist_ok=True)
            with log.open("a", encoding="utf-8", errors="replace") as file:
                file.write(f"\n{datetime.now():%Y-%m-%d %H:%M:%S} Reviewer {__version__}\n")
                traceback.print_exception(kind, error, trace, file=file)
        with suppress(ReviewerError):
            self._window.keep_work()
        if self._is_showing:  # an error in painting would otherwise stack up messages without end
            return
        self._is_showing = True
        comfort = f"Your decisions are on disk, and you can go on. The details are in {log}."
        tell(self._window, "Something went wrong", f"{kind.__name__}: {error}\n\n{comfort}")
        self._is_showing = False


@contextmanager
def reported(window: Window) -> Iterator[None]:
    """Show uncaught exceptions in the window, and close it on Ctrl-C in the terminal, while the block runs."""
    heartbeat = QTimer(window)  # Python handles SIGINT only while Python code is running
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start(_HEARTBEAT)
    earlier_interrupt = signal.signal(signal.SIGINT, lambda *_: window.close())
    earlier_hook = sys.excepthook
    sys.excepthook = _Reporter(window)
    try:
        yield
    finally:
        sys.excepthook = earlier_hook
        signal.signal(signal.SIGINT, earlier_interrupt)
        heartbeat.stop()
