"""The bar of decisions. It shows whatever the next key will act on."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from reviewer.core.choices import REASONS
from reviewer.curation.cases.reasons import DISCARD_REASONS
from reviewer.gui.pages import Page
from reviewer.gui.panels.editor import Editor
from reviewer.gui.panels.object_editor import ObjectEditor
from reviewer.gui.state.sample import Face, SampleModel
from reviewer.gui.widgets import button, column, holding, label, row

_CAPTIONS = {  # by the name of the action
    "accept": "Accept  A",
    "edit": "Edit  E",
    "discard": "Discard  D",
    "unsure": "Unsure  U",
    "repair": "Repair  R",
    "open": "Why?  Enter",
    "confirm": "Hand in  Enter",
    "next_open": "Next  Space",
}
_HEIGHT = 154  # of an editor, and of every face beside a scene, so that the scene keeps its size
_REASONS_IN_A_ROW = 2
_ALL_REASONS_IN_A_ROW = 3


class _Reasons(QWidget):
    """The reasons for a discard. Each keeps its number key, whether or not it is shown."""

    def __init__(self, model: SampleModel, perform: Callable[[str], None]) -> None:
        super().__init__()
        self._model = model
        self.buttons = {
            code: button("", partial(perform, f"number {number}"), "reason")
            for number, code in enumerate(DISCARD_REASONS, start=1)
        }
        self.more = button("Other reasons…", model.list_all_reasons, "reason")
        self._cancel = button("Esc  Cancel", partial(perform, "cancel"), "reason")
        self._grid = QGridLayout()
        self._grid.setSpacing(4)
        self.setLayout(column(label("Discard, because", "heading"), self._grid, None, spacing=3))

    def display(self) -> None:
        offered = self._model.discard_reasons
        is_all = len(offered) == len(self.buttons)
        shown = [*(self.buttons[code] for code in offered), *([] if is_all else [self.more]), self._cancel]
        for widget in (*self.buttons.values(), self.more, self._cancel):
            self._grid.removeWidget(widget)
            widget.setParent(self)
        for code in offered:
            key = "Enter" if code == offered[0] else (DISCARD_REASONS.index(code) + 1) % 10
            self.buttons[code].setText(f"{key}  {REASONS[code].removesuffix(' from the scan')}")
        for index, widget in enumerate(shown):
            self._grid.addWidget(widget, *divmod(index, _ALL_REASONS_IN_A_ROW if is_all else _REASONS_IN_A_ROW))
        for widget in (*self.buttons.values(), self.more, self._cancel):
            widget.setVisible(widget in shown)


class DecisionBar(QWidget):
    """The view of a SampleModel's face. Where the sample's own row has its repairs, the bar has only buttons."""

    def __init__(self, model: SampleModel, perform: Callable[[str], None], *, has_repairs: bool) -> None:
        super().__init__()
        self._model = model
        self._has_repairs = has_repairs
        self.error = label("", "error", wrap=True)
        self.error.hide()
        self.finding = Page(margin=0)
        self.buttons = {
            name: button(
                caption,
                partial(perform, "confirm" if name == "open" else name),
                "primary" if name == "confirm" else "decision",
            )
            for name, caption in _CAPTIONS.items()
        }
        for each in self.buttons.values():
            each.hide()  # all at once would be wider than the column, and push its neighbours aside
        self._summary = holding(column(self.finding, row(*self.buttons.values(), None)))
        self.reasons = _Reasons(model, perform)
        self.editor = Editor(model, perform)
        self.object_editor = ObjectEditor(model, perform)
        self._faces = (self._summary, self.reasons, self.editor, self.object_editor)
        self.finding.setVisible(has_repairs)
        for face in self._faces if has_repairs else self._faces[1:]:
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
            self._show_only(self.reasons)
            self.reasons.display()
        else:
            self._show_only(self._summary)
            if self._has_repairs:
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
            self.finding.fill("finding", shown=shown, tags=model.tags, answer=model.own_answer)
