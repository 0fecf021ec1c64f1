"""The list of a project's runs, in which they are renamed, hidden, and chosen as the source of scores."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from reviewer.core.results.run import RULES, Rule, Run, Scoring
from reviewer.gui.widgets import choice, column, label, row
from reviewer.reports.runs import RunFigures, cost_in_words
from reviewer.store.project import Project

Change: TypeAlias = Callable[[Project], None]

_COLUMNS = ("Name", "Kind", "Samples", "Cost", "Shown", "Scores")
NAME, _, _, _, SHOWN, CHOSEN = range(len(_COLUMNS))
_KINDS = {"jury": "jury", "ground": "grounder"}
_RULES: dict[Rule, str] = {
    "ranked": "the first of them that scored it",
    "any": "any of them",
    "most": "most of them",
}


def _cell(text: str = "", flag: Qt.ItemFlag = Qt.ItemFlag.NoItemFlags) -> QTableWidgetItem:
    cell = QTableWidgetItem(text)
    cell.setFlags(Qt.ItemFlag.ItemIsEnabled | flag)
    return cell


def _tick_box(text: str = "", *, ticked: bool) -> QTableWidgetItem:
    cell = _cell(text, Qt.ItemFlag.ItemIsUserCheckable)
    cell.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
    return cell


class RunList(QWidget):
    """A table of runs. It does not change the project, but emits each change that the curator asks for."""

    change_wanted = Signal(object)  # a Change

    def __init__(self) -> None:
        super().__init__()
        self.runs: list[Run] = []
        self._scoring = Scoring()
        self.table = QTableWidget(0, len(_COLUMNS))
        self.table.setHorizontalHeaderLabels(_COLUMNS)
        self.table.setShowGrid(False)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.DoubleClicked)
        self.table.verticalHeader().hide()
        header = self.table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self.rule = choice([(_RULES[rule], rule) for rule in RULES])
        self._before_rule = label("A sample is flagged by")
        self.summary = label(wrap=True)
        hint = "Double-click a name to change it. Tick the juries that are to give the scores, the most trusted first."
        rule = row(self._before_rule, self.rule, None)
        self.setLayout(column(self.table, label(hint, "muted", wrap=True), rule, self.summary, spacing=10))

        self.table.itemChanged.connect(self._pass_on)
        self.rule.activated.connect(lambda: self._choose(replace(self._scoring, rule=self.rule.currentData())))

    def display(self, runs: list[tuple[Run, RunFigures]], scoring: Scoring, in_words: str) -> None:
        self.runs = [run for run, _ in runs]
        self._scoring = scoring
        with QSignalBlocker(self.table):
            self.table.setRowCount(len(runs))
            for line, (run, figures) in enumerate(runs):
                for place, cell in enumerate(self._cells(run, figures)):
                    self.table.setItem(line, place, cell)
        self.table.viewport().update()
        self.rule.setCurrentIndex(RULES.index(scoring.rule))
        for widget in (self._before_rule, self.rule):
            widget.setVisible(len(scoring.runs) > 1)
        unchosen = "" if scoring.runs else " None is ticked, so models go before the geometry engine."
        self.summary.setText(f"The queue, audits and export go by {in_words}.{unchosen}")

    def _cells(self, run: Run, figures: RunFigures) -> list[QTableWidgetItem]:
        chosen = self._scoring.runs
        is_ranked = run.id in chosen and self._scoring.rule == "ranked" and len(chosen) > 1
        rank = str(chosen.index(run.id) + 1) if is_ranked else ""
        return [
            _cell(run.name, Qt.ItemFlag.ItemIsEditable),
            _cell(_KINDS[run.kind]),
            _cell(f"{figures['samples']:,}"),
            _cell(cost_in_words(figures)),
            _tick_box(ticked=not run.is_hidden),
            _tick_box(rank, ticked=run.id in chosen) if run.kind == "jury" else _cell(),
        ]

    def _choose(self, scoring: Scoring) -> None:
        self.change_wanted.emit(lambda project: project.runs.choose(scoring))

    def _pass_on(self, cell: QTableWidgetItem) -> None:
        run = self.runs[cell.row()]
        text = cell.text()
        is_ticked = cell.checkState() == Qt.CheckState.Checked
        if cell.column() == NAME:
            self.change_wanted.emit(lambda project: project.runs.rename(run, text))
        elif cell.column() == SHOWN:
            self.change_wanted.emit(lambda project: project.runs.set_hidden(run, hidden=not is_ticked))
        else:
            others = tuple(run_id for run_id in self._scoring.runs if run_id != run.id)
            self._choose(replace(self._scoring, runs=(*others, run.id) if is_ticked else others))
