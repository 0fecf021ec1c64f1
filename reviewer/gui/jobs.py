"""Runs one long job at a time, with a progress bar and a cancel button, while review goes on."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import Progress
from reviewer.gui.background import LatestTaskRunner
from reviewer.gui.widgets import button, label, row
from reviewer.store.project import Project

_TICK = 200  # ms between polls of the progress
_LAST_WAIT = 1.0  # seconds to wait on closing: enough to save finished work, not to wait for a model


def _progress_text(title: str, progress: Progress) -> str:
    if progress.cancelled:
        return "Stopping once the calls in flight are back…"
    if not progress.total:
        return f"{title}…"
    words = f"{title}: {progress.done:,} of {progress.total:,}, {progress.detail}"
    if progress.done:
        minutes = (progress.total - progress.done) / progress.rate / 60
        words += f", about {minutes:.0f} min left"
    return words


class JobBar(QWidget):
    """Runs a job in the background, and shows its progress under the toolbar."""

    finished = Signal(str)  # what to tell the curator

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self._title = ""
        self._progress = Progress()
        self.tasks = LatestTaskRunner(self)
        self._clock = QTimer(self, interval=_TICK)
        self._clock.timeout.connect(self._show_progress)

        self.text = label(wrap=True)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedSize(200, 6)
        self.button = button("Cancel", self._pressed)
        layout = row(self.text, self._bar, self.button, margin=6, spacing=12)
        layout.setStretchFactor(self.text, 1)
        self.setLayout(layout)
        self.hide()

    def start(self, title: str, work: Callable[[Project, Progress], str]) -> None:
        """Start `work` on its own database connection. It returns the message to show when it ends."""
        if self.tasks.busy:
            raise ReviewerError(f"{self._title} is still going on. Wait for it, or cancel it.")
        progress = Progress()

        def with_project() -> str:
            with Project(self._path) as project:
                return work(project, progress)

        self._title = title
        self._progress = progress
        self.button.setText("Cancel")
        self._show_progress()
        self._bar.show()
        self.show()
        self._clock.start()
        self.tasks.run(with_project, done=self._end, failed=lambda message: self._end(message, has_failed=True))

    def _show_progress(self) -> None:
        self._bar.setRange(0, self._progress.total)
        self._bar.setValue(self._progress.done)
        self.text.setText(_progress_text(self._title, self._progress))

    def _end(self, message: str, *, has_failed: bool = False) -> None:
        """Report that the job has ended. If anything failed, the bar stays until it is dismissed."""
        self._clock.stop()
        self._bar.hide()
        self.text.setText(f"{message} {self._progress.first_failure}")
        self.button.setText("Dismiss")
        self.setVisible(has_failed or self._progress.failed > 0)
        self.finished.emit(message)

    def _pressed(self) -> None:
        """Cancel the job. The first press waits for calls in flight, which are paid for; the second does not."""
        if not self.tasks.busy:
            self.hide()
        elif not self._progress.cancelled:
            self._progress.cancelled = True
            self.button.setText("Stop waiting")
        else:
            self.tasks.abandon()
            self._end(f"{self._title} was stopped. What was finished is kept.")

    def release(self) -> None:
        self._progress.cancelled = True
        self._clock.stop()
        self.tasks.close(wait=_LAST_WAIT)
