"""The runs screen: a project's runs on the left, and one against another on the right."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QComboBox, QWidget

from reviewer.core.results.run import Run
from reviewer.core.selection import Selection
from reviewer.curation.queues import QueueSpec
from reviewer.gui.background import LatestTaskRunner
from reviewer.gui.pages import Page
from reviewer.gui.panels.run_list import Change, RunList
from reviewer.gui.screens.base import Screen, ScreenContext
from reviewer.gui.state.actions import Action
from reviewer.gui.widgets import button, column, holding, label, row, side_by_side
from reviewer.reports.comparing import RunComparison, compare_runs
from reviewer.reports.runs import RunFigures, figures_of_run
from reviewer.store.project import Project

_COLUMN_WIDTHS = (600, 766)


def _listed(project: Project) -> list[tuple[Run, RunFigures]]:
    """Return every run with its figures, juries first."""
    return [(run, figures_of_run(project, run)) for run in [*project.runs.all("jury"), *project.runs.all("ground")]]


def _first_pair(runs: list[Run], figures: Mapping[str, RunFigures]) -> list[Run]:
    """Choose the runs to compare at first: the two largest of one kind, if there are two."""
    runs = sorted(runs, key=lambda run: -figures[run.id]["samples"])
    for kind in ("jury", "ground"):
        if len(of_kind := [run for run in runs if run.kind == kind]) > 1:
            return of_kind[:2]
    return runs[:2]


class RunsScreen(Screen):
    """Shows which runs to trust."""

    def __init__(self, parent: QWidget, context: ScreenContext) -> None:
        super().__init__(parent)
        self._context = context
        self._listing = LatestTaskRunner(self)
        self._comparing = LatestTaskRunner(self)
        self._changing = LatestTaskRunner(self)
        self._comparison: RunComparison | None = None
        self.list = RunList()
        self.pair = (QComboBox(), QComboBox())
        self.page = Page(margin=12)
        titles = {"judge": "Run a jury…", "ground": "Run a grounder…", "import_run": "Import a run…"}
        starters = [button(title, partial(context.perform, name)) for name, title in titles.items()]
        left = column(row(*starters, None), self.list, margin=12, spacing=10)
        first, second = self.pair
        right = column(row(first, label("against", "muted"), second, None, margin=12), self.page, spacing=0)
        self.setLayout(column(side_by_side([holding(left), holding(right)], _COLUMN_WIDTHS)))

        for side in self.pair:
            side.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            side.setMinimumContentsLength(24)
            side.activated.connect(self._compare)
        self.list.change_wanted.connect(self._change)
        self.page.pressed.connect(self._review_cell)
        context.review.queue_changed.connect(self._enter_if_shown)
        context.review.refreshed.connect(self._enter_if_shown)

    def _enter_if_shown(self) -> None:
        if self.isVisible():
            self.enter()

    def enter(self) -> None:
        self._listing.run(partial(_listed, self._context.reader), done=self._show_runs, failed=self._say)

    def _say(self, text: str) -> None:
        self.page.fill("note", text=text)

    def _show_runs(self, listed: list[tuple[Run, RunFigures]]) -> None:
        stored = self._context.review.project.runs
        self.list.display(listed, stored.scoring, stored.scoring_in_words())
        self.list.setEnabled(True)
        shown = [run for run, _ in listed if not run.is_hidden]
        ids = [run.id for run in shown]
        wanted = [side.currentData() for side in self.pair]
        if not set(wanted) <= set(ids):
            wanted = [run.id for run in _first_pair(shown, {run.id: figures for run, figures in listed})]
        for side in self.pair:
            side.clear()
            for run in shown:
                side.addItem(f"{run.name} ({'jury' if run.kind == 'jury' else 'grounder'})", run.id)
        for side, run_id in zip(self.pair, wanted, strict=False):
            side.setCurrentIndex(ids.index(run_id))
        self._compare()

    def _compare(self) -> None:
        self._comparison = None
        if self.pair[0].count() < len(self.pair):
            self._say("With two runs, they are compared here.")
            return
        by_id = {run.id: run for run in self.list.runs}
        first, second = (by_id[side.currentData()] for side in self.pair)
        threshold = self._context.review.queue.spec.threshold
        work = partial(compare_runs, self._context.reader, first, second, threshold)
        self._comparing.run(work, done=self._show_comparison, failed=self._say)

    def _show_comparison(self, comparison: RunComparison) -> None:
        self._comparison = comparison
        self.page.fill("run_grid", comparison=comparison, tables=comparison.tables)

    def _review_cell(self, link: list[str]) -> None:
        if self._comparison is None:
            return
        _, line, place = link
        comparison = self._comparison
        keys = comparison.keys_in(list(comparison.first.groups)[int(line)], list(comparison.second.groups)[int(place)])
        threshold = self._context.review.queue.spec.threshold
        selection = Selection(keys=keys, order="scene")
        self._context.load_queue(QueueSpec(selection=selection, threshold=threshold, flagged_only=False))
        self._context.show_screen("comparison")

    def _change(self, change: Change) -> None:
        """Apply a change in the background on its own connection, since it may recompute every score."""
        path = self._context.reader.path

        def work() -> None:
            with Project(path) as project:
                change(project)

        def refuse(message: str) -> None:
            self._context.review.news.emit(message)
            self.enter()

        self.list.setEnabled(False)
        self._changing.run(work, done=lambda _: self._context.perform("reload"), failed=refuse)

    @property
    def is_settled(self) -> bool:
        return not (self._listing.busy or self._comparing.busy or self._changing.busy)

    def release(self) -> None:
        for tasks in (self._changing, self._listing, self._comparing):
            tasks.close()


RUNS_ACTIONS: tuple[Action[RunsScreen], ...] = (Action("cancel", "Cancel", lambda screen: screen.setFocus()),)
