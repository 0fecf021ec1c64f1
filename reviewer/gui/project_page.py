"""An open project: the filter bar and the job bar, above whichever screen is in front."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QPushButton, QStackedWidget, QWidget

from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import Progress
from reviewer.curation.decisions.signing import default_curator
from reviewer.curation.queues import Queue, QueueSpec, build_queue, default_spec, last_place, work_out_the_rest
from reviewer.engines.changes import needs_renewing, notice_changes, notice_photos, open_project, renew
from reviewer.gui.background import LatestTaskRunner, ignore
from reviewer.gui.jobs import JobBar
from reviewer.gui.panels.filters import FilterBar
from reviewer.gui.scene.loader import SceneLoader
from reviewer.gui.scene.view import SceneView
from reviewer.gui.screens.base import Screen, ScreenContext
from reviewer.gui.screens.scene_screen import SceneScreen
from reviewer.gui.screens.table import SCREENS, home_of
from reviewer.gui.state.review import Review
from reviewer.gui.widgets import button, column, holding, label, row
from reviewer.reports.plan import SOUNDING
from reviewer.store.project import Project
from reviewer.store.tables import meta
from reviewer.store.tables.states import Gaps

_SIGHTINGS_KEPT_EVERY = 3000  # ms, so that moving never waits for the disk
_WAIT = 4.0  # seconds for a locked project; the window cannot wait as long as a command


def _renew(project: Project, progress: Progress) -> str:
    renew(project, progress=progress)
    return "The geometry engine has renewed its stale results."


class ProjectPage(QWidget):
    """The view of a Review. It owns the project's connections, and the screens that have been opened."""

    changed = Signal()  # the enabled actions or the status bar's text may have changed

    def __init__(
        self,
        parent: QWidget,
        path: Path,
        *,
        curator: str | None,
        view: SceneView,
        perform: Callable[[str], None],
        settings: QSettings | None,
    ) -> None:
        """Open the project at `path`. The screens' layout is saved in `settings`, if they are given."""
        self.project = open_project(path, wait=_WAIT)
        super().__init__(parent)
        self.reader = open_project(path)
        self.review = Review(self.project, curator or default_curator(self.project))
        self.is_synthetic = bool(self.project.meta.get(meta.SYNTHETIC))
        self.gaps = Gaps()
        self.queue_tasks = LatestTaskRunner(self)
        self._gap_tasks = LatestTaskRunner(self)
        self._loader = SceneLoader(self, self.project.cache)
        self._view = view
        self._settings = settings

        self.jobs = JobBar(path)
        self.filters = FilterBar(self.project)
        self.count = label("", "muted")
        self._progress = QProgressBar(textVisible=False)
        self._progress.setFixedSize(70, 6)
        self._switches: dict[str, QPushButton] = {}
        self._stack = QStackedWidget()
        self.setLayout(column(self._toolbar(perform), self.jobs, self._stack, spacing=0))

        self._context = ScreenContext(
            review=self.review,
            reader=self.reader,
            view=view,
            loader=self._loader,
            perform=perform,
            load_queue=self.load,
            show_screen=self.show_screen,
            go_home=self.go_home,
        )
        place = last_place(self.project, self.review.curator)
        self.load(place.spec, place.key)  # first, so that the queue is built while the screen is
        self.screens: dict[str, Screen] = {}
        self.front_name = "overview" if self._starts_with_the_plan() else home_of(place.spec)
        self._bring_to_front(self.front_name)

        self.filters.changed.connect(self.load)
        self.filters.finished.connect(view.setFocus)
        self.jobs.finished.connect(self._job_finished)
        for event in (self.review.queue_changed, self.review.decided):
            event.connect(self._show_count)
            event.connect(self._count_gaps)

        self._keeping = QTimer(self, interval=_SIGHTINGS_KEPT_EVERY)
        self._keeping.timeout.connect(self.review.sightings.keep)
        self._keeping.start()

        self.front.warm_up()
        self.front.setFocus()
        if needs_renewing(self.project):
            self.jobs.start("Renewing stale results", _renew)

    def _toolbar(self, perform: Callable[[str], None]) -> QWidget:
        for name, entry in SCREENS.items():
            if entry.title:
                self._switches[name] = button(entry.title, partial(perform, name))
                self._switches[name].setCheckable(True)
        buttons = [
            *self._switches.values(),
            button("Export", partial(perform, "export")),
        ]
        return holding(row(self.filters, None, self.count, self._progress, *buttons, margin=8), "toolbar")

    # Screens

    @property
    def front(self) -> Screen:
        return self.screens[self.front_name]

    def _add_screen(self, name: str) -> None:
        screen = SCREENS[name].make(self, self._context)
        screen.state_changed.connect(self.changed)
        self.screens[name] = screen
        self._stack.addWidget(screen)
        for key, splitter in screen.splitters().items():
            state = self._settings.value(key) if self._settings else None
            if isinstance(state, QByteArray):
                splitter.restoreState(state)

    def _bring_to_front(self, name: str) -> None:
        if name not in self.screens:
            self._add_screen(name)
        self.front_name = name
        self._stack.setCurrentWidget(self.front)
        if isinstance(self.front, SceneScreen):
            for other in self.screens.values():
                if isinstance(other, SceneScreen) and other is not self.front:
                    other.give_up_view()
        self.front.enter()
        for other_name, switch in self._switches.items():
            switch.setChecked(other_name == name)
        self.changed.emit()

    def show_screen(self, name: str) -> None:
        self._bring_to_front(name)
        if isinstance(self.front, SceneScreen):
            self._view.setFocus()

    def go_home(self) -> None:
        self.show_screen(home_of(self.review.queue.spec))

    def toggle_screen(self, name: str) -> None:
        if name == self.front_name:
            self.go_home()
        else:
            self.show_screen(name)

    def _save_layout(self, settings: QSettings) -> None:
        for screen in self.screens.values():
            for name, splitter in screen.splitters().items():
                settings.setValue(name, splitter.saveState())

    @property
    def is_settled(self) -> bool:
        """Whether nothing on screen is waiting for background work."""
        if self.queue_tasks.busy or self._gap_tasks.busy:
            return False
        return all(screen.is_settled for screen in self.screens.values())

    # The queue

    def load(self, spec: QueueSpec, key: str | None = None) -> None:
        """Build a queue in the background, then go to the sample with `key` or to the first that is open."""

        def use(queue: Queue) -> None:
            try:
                self.review.use(queue, key)
            except ReviewerError as error:
                self._refuse_queue(spec, str(error))
                return
            self._work_out_the_rest()
            goes_on_comparing = self.front_name == "comparison" and not spec.is_blind
            if isinstance(self.front, SceneScreen) and self.front_name != home_of(spec) and not goes_on_comparing:
                is_typing = self.filters.isAncestorOf(self.window().focusWidget())
                self._bring_to_front(home_of(spec))
                if not is_typing:
                    self._view.setFocus()

        self.review.sightings.keep()
        self.filters.display(spec)
        self.queue_tasks.run(
            partial(build_queue, self.reader, spec, self.review.curator, key),
            done=use,
            failed=partial(self._refuse_queue, spec),
        )

    def _starts_with_the_plan(self) -> bool:
        """Return whether a large project has scores and no work yet. A line-up would spoil its blind first step."""
        project = self.project
        statuses = project.states.count_statuses()
        if statuses.keys() != {"pending"} or statuses["pending"] < SOUNDING or self.is_synthetic:
            return False
        has_begun = project.audits.all() or project.decisions.keys_seen_by(self.review.curator)
        return bool(project.runs.in_use()) and project.meta.get(meta.BUNDLE) is None and not has_begun

    def _work_out_the_rest(self) -> None:
        if self.review.queue.unsorted:
            self.queue_tasks.run(
                partial(work_out_the_rest, self.reader, self.review.queue),
                done=self.review.add_the_rest,
                failed=lambda message: self.review.complain(f"The other rooms are missing; F5 tries again. {message}"),
            )

    def _refuse_queue(self, spec: QueueSpec, message: str) -> None:
        """Report that a queue failed to load, and keep the one in use. If there is none, try the default."""
        if self.review.case is None and spec != default_spec(self.project):
            self.load(default_spec(self.project))
        else:
            self.filters.display(self.review.queue.spec)
            self.review.complain(message)
            self._work_out_the_rest()  # the failed request had cancelled it
        self.review.news.emit(message)

    def reload(self) -> None:
        notice_changes(self.project)
        if self.review.case:
            notice_photos(self.project, [self.review.case.sample.scene_id])
        self.review.scene_of.cache_clear()
        self.load(self.filters.spec, self.review.key)

    def reload_scenes(self) -> None:
        """Reload the scenes and the queue, after an import or after the scans have been located."""
        self.review.scenes_changed.emit()
        self.reload()

    def _job_finished(self, summary: str) -> None:
        """Show a job's results without moving, so that the next key cannot land on another sample."""
        self._count_gaps()
        if self.review.case is None:
            self.review.news.emit(summary)
            self.reload()
        else:
            self.review.news.emit(f"{summary} F5 sorts the queue anew.")
            self.review.refresh()

    def _count_gaps(self) -> None:
        def show(gaps: Gaps) -> None:
            self.gaps = gaps
            self.changed.emit()

        self._gap_tasks.run(self.reader.states.gaps, done=show, failed=ignore)

    def _show_count(self) -> None:
        total = self.review.queue.total
        done = total - len(self.review.queue.open)
        self.count.setText(self.review.progress_in_words)
        self._progress.setRange(0, max(total, 1))
        self._progress.setValue(done)

    def release(self) -> None:
        """End every thread, then close the connections that they read from."""
        self._keeping.stop()
        self.review.keep_place()
        if self._settings:
            self._save_layout(self._settings)
        self.jobs.release()
        for screen in self.screens.values():
            screen.release()
        self._loader.close()
        self.queue_tasks.close()
        self._gap_tasks.close()
        self.reader.close()
        self.project.close()
