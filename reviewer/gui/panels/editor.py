"""The editor for a sample's text and note, which shows the geometry engine's verdict as the curator types."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from reviewer.core.choices import DEFAULT_THRESHOLD, REASONS
from reviewer.gui.pages import Page
from reviewer.gui.state.sample import SampleModel
from reviewer.gui.state.shown import Headline
from reviewer.gui.widgets import button, choice, column, row

_PAUSE = 300  # ms without a change, before the unfinished edit is saved


class _TextField(QPlainTextEdit):
    """A text area that wraps lines, and emits `entered` on Enter instead of starting a new line."""

    entered = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if not event.isAutoRepeat():
                self.entered.emit()
        elif not (event.isAutoRepeat() and event.key() == Qt.Key.Key_E):  # the key that opened it may still be down
            super().keyPressEvent(event)


class Editor(QWidget):
    """The view of a SampleModel's unfinished edit."""

    def __init__(self, model: SampleModel, perform: Callable[[str], None]) -> None:
        super().__init__()
        self._model = model
        self.text = _TextField(tabChangesFocus=True)
        self.text.setFixedHeight(50)
        self.note = QLineEdit(placeholderText="Note")
        self.verdict = Page(margin=0)
        self.reason = choice([("Reason", None), *((text, code) for code, text in REASONS.items())])
        self.reason.setToolTip("The reason that is recorded. It follows the edit, unless you choose one")
        self.reason.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        last_row = row(
            self.note,
            self.reason,
            button("Cancel  Esc", partial(perform, "cancel")),
            button("Save  Enter", partial(perform, "confirm"), "primary"),
        )
        self.setLayout(column(self.text, self.verdict, last_row, spacing=4))

        self._pause = QTimer(self, singleShot=True, interval=_PAUSE)
        self._pause.timeout.connect(model.review.autosave)
        model.revised.connect(self._pause.start)
        model.opened.connect(self._pause.stop)
        model.typing_wanted.connect(self.text.setFocus)
        self.text.textChanged.connect(self._pass_on_text)
        self.note.textEdited.connect(self._pass_on_text)
        self.text.entered.connect(partial(perform, "confirm"))
        self.note.returnPressed.connect(partial(perform, "confirm"))
        self.reason.activated.connect(lambda: model.choose_edit_reason(self.reason.currentData()))

    def _pass_on_text(self) -> None:
        self._model.set_text(self.text.toPlainText(), self.note.text())

    def display(self) -> None:
        shown = self._model.shown
        assert shown is not None and shown.draft is not None
        # Only what differs is set, so that the cursor and a space just typed stay where they are.
        if self.text.toPlainText().strip() != shown.sample.description:
            with QSignalBlocker(self.text):
                self.text.setPlainText(shown.sample.description)
                self.text.moveCursor(QTextCursor.MoveOperation.End)
        if self.note.text() != shown.draft.note:
            self.note.setText(shown.draft.note)
        self.reason.setCurrentIndex(max(self.reason.findData(self._model.edit_reason), 0))
        if shown.offer:
            self.verdict.fill("offer", shown=shown, tags=self._model.tags)
        else:
            headline = Headline(shown.check, "geometry, as you type")
            cautions = [*filter(None, [shown.objection]), *shown.cautions]
            tags = self._model.tags
            self.verdict.fill("checking", headline=headline, tags=tags, cautions=cautions, threshold=DEFAULT_THRESHOLD)

    def release(self) -> None:
        self._pause.stop()
