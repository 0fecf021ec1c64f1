"""The dialog that every job's form is built on."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QProgressBar, QVBoxLayout, QWidget

from reviewer.core.results.run import Progress
from reviewer.engines.changes import open_project
from reviewer.gui.background import LatestTaskRunner
from reviewer.gui.widgets import label
from reviewer.store.project import Project

T = TypeVar("T")

_WIDTH = 540  # pixels, a form's minimum
_TICK = 150  # ms between polls of a job's progress


class Form(QDialog):
    """A dialog with fields, a message line and one button that does the job. It stays open if the job fails."""

    def __init__(self, parent: QWidget, title: str, verb: str, explanation: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.tasks = LatestTaskRunner(self)
        self._stages: Mapping[str, Progress] = {}
        self._clock = QTimer(self, interval=_TICK)
        self._clock.timeout.connect(self._show_progress)

        self.fields = QFormLayout()
        self.fields.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.fields.setVerticalSpacing(8)
        self.message = label(wrap=True)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedHeight(6)
        self.bar.hide()

        self.buttons = QDialogButtonBox()
        self.buttons.accepted.connect(self.submit)
        self.buttons.rejected.connect(self.reject)
        self._cancel_button = self.buttons.addButton(QDialogButtonBox.StandardButton.Cancel)
        self.submit_button = self.buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self.submit_button.setObjectName("primary")
        # Or Cancel would take over the Enter key while the form's own button is disabled.
        self._cancel_button.setAutoDefault(False)
        self.submit_button.setAutoDefault(False)
        self.submit_button.setDefault(True)

        self.body = QVBoxLayout(self)
        self.body.setContentsMargins(20, 18, 20, 16)
        self.body.setSpacing(12)
        self.body.addStrut(_WIDTH)
        self.body.addWidget(label(title, "title"))
        if explanation:
            self.body.addWidget(label(explanation, "muted", wrap=True))
        self.body.addLayout(self.fields)
        self.body.addWidget(self.message)
        self.body.addWidget(self.bar)
        self.body.addWidget(self.buttons)

    def follow(self, stages: Mapping[str, Progress]) -> None:
        """Show the progress of these stages of background work, and cancel the stages that were shown before."""
        for progress in self._stages.values():
            progress.cancelled = True
        self._stages = stages
        self._clock.start()

    def _show_progress(self) -> None:
        begun = [title for title, progress in self._stages.items() if progress.total]
        if not begun or not self.tasks.busy:
            self.bar.hide()
            return
        title = begun[-1]
        progress = self._stages[title]
        self.bar.setRange(0, progress.total)
        self.bar.setValue(progress.done)
        self.bar.show()
        self.say(f"{title}: {progress.done:,} of {progress.total:,}")

    def say(self, text: str) -> None:
        self._show_message(text, style="")

    def complain(self, text: str) -> None:
        """Show an error, such as why the job cannot be done with the present choices."""
        self._show_message(text, style="error")

    def fail(self, text: str) -> None:
        """Show why the job failed, and enable the button so that it can be tried again."""
        self.complain(text)
        self.submit_button.setEnabled(True)

    def _show_message(self, text: str, style: str) -> None:
        self.message.setText(text)
        self.message.setObjectName(style)
        self.message.setStyleSheet("* {}")  # makes Qt apply the theme again, including its padding
        self._make_room()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._make_room()

    def _make_room(self) -> None:
        """Grow the dialog to fit wrapped text, which Qt does not do by itself."""
        if self.isVisible():
            self.resize(self.width(), max(self.height(), self.body.totalHeightForWidth(self.width())))

    def work_on(
        self,
        path: Path,
        work: Callable[[Project, Progress], T],
        news: str,
        *,
        done: Callable[[T], None],
        failed: Callable[[str], None],
    ) -> None:
        """Run `work` in the background, on its own connection since it may outlast the form and the project page."""
        progress = Progress()

        def with_project() -> T:
            with open_project(path) as project:
                return work(project, progress)

        self.submit_button.setEnabled(False)
        self.say(f"{news}…")
        self.follow({news: progress})
        self.tasks.run(with_project, done=done, failed=failed)

    def carry_out(self, path: Path, work: Callable[[Project, Progress], str], news: str) -> None:
        """Do the form's job, then show what it returns, with only a button to close."""

        def finish(result: str) -> None:
            self.say(result)
            self.submit_button.hide()
            self._cancel_button.setText("Close")

        self.work_on(path, work, news, done=finish, failed=self.fail)

    def offer_again(self) -> None:
        """Bring back the button that `carry_out` hid. Call it when a field changes."""
        if self.submit_button.isHidden():
            self.say("")
            self.submit_button.setEnabled(True)
            self.submit_button.show()

    def submit(self) -> None:
        self.accept()

    def done(self, result: int) -> None:
        """Close without waiting. Background work is cancelled, and its result is dropped."""
        self.follow({})
        self.tasks.abandon()
        super().done(result)
