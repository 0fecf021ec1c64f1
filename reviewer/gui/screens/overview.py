"""The overview: charts that choose a queue when clicked, beside the team's tables."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from reviewer.core.files import figure_kind, output_file
from reviewer.curation.queues import QueueSpec
from reviewer.gui.background import LatestTaskRunner
from reviewer.gui.pages import Page
from reviewer.gui.screens.base import Screen, ScreenContext
from reviewer.gui.state.actions import Action
from reviewer.gui.widgets import column, side_by_side
from reviewer.reports.overview import Overview, overview
from reviewer.reports.team_tables import team_tables

_COLUMN_WIDTHS = [840, 526]
_FIGURE_DPI = 300


class OverviewScreen(Screen):
    """The view of a project's Overview, which is worked out afresh each time."""

    figure_kinds = "Figures (*.png *.pdf *.svg)"

    def __init__(self, parent: QWidget, context: ScreenContext) -> None:
        from reviewer.gui.screens.charts import Charts  # matplotlib takes long to load

        super().__init__(parent)
        self._context = context
        self._tasks = LatestTaskRunner(self)
        self.charts = Charts()
        self.tables = Page(margin=16)
        self.setLayout(column(side_by_side([self.charts, self.tables], _COLUMN_WIDTHS)))

        self.charts.bar_clicked.connect(self._review)
        self.charts.threshold_dragged.connect(lambda threshold: self._load(QueueSpec(threshold=threshold)))
        context.review.queue_changed.connect(self._enter_if_shown)

    def _load(self, spec: QueueSpec) -> None:
        self._context.load_queue(replace(spec, by_lineup=self._context.review.queue.spec.by_lineup))

    def _review(self, spec: QueueSpec) -> None:
        self._load(spec)
        self._context.go_home()

    def _enter_if_shown(self) -> None:
        if self.isVisible():
            self.enter()

    def enter(self) -> None:
        threshold = self._context.review.queue.spec.threshold
        self._tasks.run(
            partial(overview, self._context.reader, threshold),
            done=self._show,
            failed=lambda message: self.tables.fill("note", text=message),
        )

    def _show(self, figures: Overview) -> None:
        self.charts.display(figures)
        self.tables.fill("tables", tables=team_tables(figures.team), keep_place=True)

    @property
    def is_settled(self) -> bool:
        return not self._tasks.busy

    def save_figure(self, path: Path) -> None:
        with output_file(path, figure_kind(path)) as draft:
            self.charts.figure.savefig(draft, dpi=_FIGURE_DPI)

    def release(self) -> None:
        self._tasks.close()


# Esc takes the keys back from the search field, as it does on the sample's screen.
OVERVIEW_ACTIONS: tuple[Action[OverviewScreen], ...] = (Action("cancel", "Cancel", lambda screen: screen.setFocus()),)
