"""The panel in which an object is told apart: its clauses, the curator's own words, and its rows with ticks."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from reviewer.core.words import counted
from reviewer.gui.pages import Page
from reviewer.gui.state.lineup import LineupModel
from reviewer.gui.state.telling import TellingDraft
from reviewer.gui.widgets import button, column, label, row

_MARGIN = 8
_CLAUSE_HEIGHT = 28  # pixels; one more is allowed, for a clause that wraps


class TellingPanel(QWidget):
    """The view of a LineupModel's telling draft."""

    def __init__(self, model: LineupModel, perform: Callable[[str], None]) -> None:
        super().__init__()
        self._model = model
        self.heading = label("", "heading")
        self.clauses = Page(margin=2)
        self.own_words = QLineEdit(placeholderText="E  Your own words, such as: under the window")
        self.rows = Page(margin=2)
        self.error = label("", "error", wrap=True)
        self.apply = button("", partial(perform, "confirm"), "primary")
        buttons = row(None, button("Cancel  Esc", partial(perform, "cancel")), self.apply)
        layout = column(self.heading, self.clauses, self.own_words, self.rows, self.error, buttons, margin=_MARGIN)
        layout.setStretchFactor(self.rows, 1)
        self.setLayout(layout)

        self.clauses.pressed.connect(lambda link: model.press_number(int(link[1])))
        self.rows.pressed.connect(lambda link: model.press_number(int(link[1]), adding=True))
        self.own_words.textEdited.connect(self._pass_on_words)
        self.own_words.returnPressed.connect(partial(perform, "confirm"))
        model.own_words_wanted.connect(self.own_words.setFocus)
        model.review.problem_changed.connect(self._show_problem)
        self._show_problem()

    def _pass_on_words(self, words: str) -> None:
        if draft := self._model.telling:
            self._model.revise_telling(replace(draft, own_words=words))

    def _show_problem(self) -> None:
        problem = self._model.review.problem
        self.error.setText(problem)
        self.error.setVisible(bool(problem))

    def _name_of(self, draft: TellingDraft) -> str:
        number = self._model.tags.numbers.get(draft.object_id)
        return f"{draft.engine.scene.by_id[draft.object_id].label} {number}" if number else draft.name

    def display(self) -> None:
        draft = self._model.telling
        assert draft is not None
        self.heading.setText(f"What tells {self._name_of(draft)} apart?")
        self.clauses.fill("telling_clauses", draft=draft)
        self.clauses.setFixedHeight(_CLAUSE_HEIGHT * (max(len(draft.clauses), 1) + 1))
        self.rows.fill("telling_rows", keep_place=True, draft=draft)
        self.apply.setText(f"Repair {counted(len(draft.ticked), 'row')}  Enter")
        if self.own_words.text() != draft.own_words:
            self.own_words.setText(draft.own_words)
        if not draft.clauses:
            self.own_words.setFocus()
