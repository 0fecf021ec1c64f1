"""The overview: the plan, and behind it the charts that choose a queue when clicked, with the team's tables."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QTabWidget, QWidget

from reviewer.core.system.files import figure_kind, output_file
from reviewer.curation.queues import QueueSpec
from reviewer.gui.background import LatestTaskRunner
from reviewer.gui.pages import Page
from reviewer.gui.panels.plan import PlanPanel
from reviewer.gui.screens.base import Screen, ScreenContext
from reviewer.gui.state.actions import Action
from reviewer.gui.widgets import column, side_by_side
from reviewer.reports import steps
from reviewer.reports.overview import Overview, overview
from reviewer.reports.plan import Plan, plan_of
from reviewer.reports.team_tables import team_tables
from reviewer.store.tables import meta

_COLUMN_WIDTHS = [840, 526]
_FIGURE_DPI = 300


class OverviewScreen(Screen):
    """The view of a project's Plan and Overview, which are worked out afresh each time."""

    figure_kinds = "Figures (*.png *.pdf *.svg)"

    def __init__(self, parent: QWidget, context: ScreenContext) -> None:
        from reviewer.gui.screens.charts import Charts, PlanChart  # matplotlib takes long to load

        super().__init__(parent)
        self._context = context
        self._tasks = LatestTaskRunner(self)
        self._opens_its_queue = False
        self.charts = Charts()
        self.tables = Page(margin=16)
        self.plan: Plan | None = None
        self.steps = PlanPanel(context.perform, is_a_bundle=bool(context.review.project.meta.get(meta.BUNDLE)))
        self.curve = PlanChart()
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.addTab(side_by_side([self.steps, self.curve], _COLUMN_WIDTHS), "Plan")
        self.tabs.addTab(side_by_side([self.charts, self.tables], _COLUMN_WIDTHS), "Figures")
        self.setLayout(column(self.tabs))

        self.tabs.currentChanged.connect(self.enter)
        self.steps.started.connect(self._start)
        self.steps.hours_set.connect(lambda hours: self._start(partial(steps.set_hours, hours=hours)))
        self.steps.rest_chosen.connect(lambda at: self._start(partial(steps.choose_for_the_rest, threshold=at)))
        self.charts.bar_clicked.connect(self._review)
        self.charts.threshold_dragged.connect(lambda threshold: self._load(QueueSpec(threshold=threshold)))
        context.review.queue_changed.connect(self._enter_if_shown)

    def _load(self, spec: QueueSpec) -> None:
        self._context.load_queue(replace(spec, by_lineup=self._context.review.queue.spec.by_lineup))

    def _review(self, spec: QueueSpec) -> None:
        self._load(spec)
        self._context.go_home()

    def _enter_if_shown(self) -> None:
        if self._opens_its_queue:  # only now, so that the earlier queue's targets are not shown on the way
            self._opens_its_queue = False
            self._context.go_home()
        elif self.isVisible():
            self.enter()

    def _start(self, start: steps.Start) -> None:
        """Do something with the plan in the background, and open the queue that comes of it."""

        def go_on(spec: QueueSpec | None) -> None:
            if spec is None:
                self.enter()
            else:
                self._context.load_queue(spec)
                self._opens_its_queue = True

        assert self.plan is not None
        self._tasks.run(
            partial(start, self._context.reader, self.plan), done=go_on, failed=self._context.review.news.emit
        )

    def _show_plan(self, plan: Plan | None) -> None:
        self.plan = plan
        self.steps.display(plan)
        self.curve.display(plan)

    def enter(self) -> None:
        review = self._context.review
        if self.tabs.currentIndex() == 0:
            review.sightings.keep()
            self._tasks.run(partial(plan_of, self._context.reader), done=self._show_plan, failed=review.news.emit)
            return
        threshold = review.queue.spec.threshold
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
            chart = self.charts if self.tabs.currentIndex() else self.curve
            chart.figure.savefig(draft, dpi=_FIGURE_DPI)

    def release(self) -> None:
        self._tasks.close()


# Esc takes the keys back from the search field, as it does on the sample's screen.
OVERVIEW_ACTIONS: tuple[Action[OverviewScreen], ...] = (Action("cancel", "Cancel", lambda screen: screen.setFocus()),)
