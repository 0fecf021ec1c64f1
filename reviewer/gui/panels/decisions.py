"""The bar of decisions. It shows whatever the next key will act on."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from reviewer.core.choices import REASONS
from reviewer.gui.pages import Page
from reviewer.gui.panels.editor import Editor
from reviewer.gui.panels.object_editor import ObjectEditor
from reviewer.gui.state.sample import DISCARD_REASONS, Face, SampleModel
from reviewer.gui.widgets import button, column, holding, label, row

_CAPTIONS = {  # by the name of the action
    "accept": "Accept  A",
    "edit": "Edit  E",
    "discard": "Discard  D",
    "unsure": "Unsure  U",
    "repair": "Repair  R",
    "confirm": "Hand in  Enter",
    "next_open": "Next  Space",
}
_HEIGHT = 154  # of every face, so that the scene keeps its size
_REASONS_IN_A_ROW = 3


def _reason_buttons(perform: Callable[[str], None]) -> QGridLayout:
    entries = []
    for number, code in enumerate(DISCARD_REASONS, start=1):
        key = number % 10
        entries.append((f"{key}  {REASONS[code].removesuffix(' from the scan')}", f"number {number}"))
    entries.append(("Enter  No reason", "confirm"))
    entries.append(("Esc  Cancel", "cancel"))
    grid = QGridLayout()
    grid.setSpacing(4)
    for index, (caption, action) in enumerate(entries):
        grid_row, grid_column = divmod(index, _REASONS_IN_A_ROW)
        grid.addWidget(button(caption, partial(perform, action), "reason"), grid_row, grid_column)
    return grid


class DecisionBar(QWidget):
    """The view of a SampleModel's face."""

    def __init__(self, model: SampleModel, perform: Callable[[str], None]) -> None:
        super().__init__()
        self._model = model
        self.error = label("", "error", wrap=True)
        self.error.hide()
        self.finding = Page(margin=0)
        self.buttons = {
            name: button(caption, partial(perform, name), "primary" if name == "confirm" else "decision")
            for name, caption in _CAPTIONS.items()
        }
        for each in self.buttons.values():
            each.hide()  # all at once would be wider than the column, and push its neighbours aside
        self._summary = holding(column(self.finding, row(*self.buttons.values(), None)))
        self._reasons = holding(column(label("Discard, because", "heading"), _reason_buttons(perform), spacing=3))
        self.editor = Editor(model, perform)
        self.object_editor = ObjectEditor(model, perform)
        self._faces = (self._summary, self._reasons, self.editor, self.object_editor)
        for face in self._faces:
            face.setFixedHeight(_HEIGHT)
        self.setLayout(column(self.error, *self._faces, margin=8))

        for page in (self.finding, self.editor.verdict):
            page.pressed.connect(self._follow_link)
        self.editor.verdict.hovered.connect(self._hover_link)
        model.changed.connect(self._show_face)
        model.review.problem_changed.connect(self._show_problem)
        self._show_face()

    def _follow_link(self, link: list[str]) -> None:
        match link:
            case ["repair", index]:
                self._model.choose_repair(int(index))
            case ["target", object_id]:
                self._model.retarget(int(object_id))

    def _hover_link(self, link: list[str]) -> None:
        match link:
            case ["repair", index]:
                self._model.focus_repair(int(index))

    def _show_problem(self) -> None:
        problem = self._model.review.problem
        self.error.setText(problem)
        self.error.setVisible(bool(problem))

    def _show_only(self, wanted: QWidget) -> None:
        """Show one face. Hide the others first, or the bar would briefly grow and the scene be drawn twice."""
        for widget in self._faces:
            if widget is not wanted:
                widget.hide()
        wanted.show()

    def _show_face(self) -> None:
        face = self._model.face
        if face is Face.EDITOR:
            self._show_only(self.editor)
            self.editor.display()
        elif face is Face.OBJECT:
            self._show_only(self.object_editor)
            self.object_editor.display()
        elif face is Face.REASONS:
            self._show_only(self._reasons)
        else:
            self._show_only(self._summary)
            self._fill_finding(face)
            offered = self._model.offered
            for name, widget in self.buttons.items():
                widget.setVisible(name in offered)

    def _fill_finding(self, face: Face) -> None:
        model = self._model
        shown = model.shown
        if shown is None:
            self.finding.fill("note", text="")
        elif face is Face.BLIND:
            self.finding.fill("blind", names=shown.case.names_of(shown.clicked))
        elif face is Face.CONFLICT:
            self.finding.fill("conflict", case=shown.case)
        else:
            self.finding.fill(
                "finding",
                headline=shown.headline,
                shown=shown,
                answer=model.own_answer,
                threshold=model.review.queue.spec.threshold,
            )
