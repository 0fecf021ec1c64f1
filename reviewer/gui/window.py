"""The main window: the menus, the status bar, and the welcome screen or an open project."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QEventLoop, QMargins, QSize, QThread
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QMessageBox, QStackedWidget

from reviewer.core.errors import ReviewerError
from reviewer.gui import theme
from reviewer.gui.background import LatestTaskRunner
from reviewer.gui.menus import Menus
from reviewer.gui.project_page import ProjectPage
from reviewer.gui.scene.view import SceneView
from reviewer.gui.state.actions import ActionRegistry
from reviewer.gui.welcome import Welcome, note_recent
from reviewer.gui.widgets import label, save_picture, tell
from reviewer.store.project import Project

_FIRST_SIZE = QSize(1366, 768)
_TITLE_BAR = QMargins(0, 28, 0, 0)
_NEWS_SHOWN = 15_000  # ms


class Window(QMainWindow):
    """The main window. Create it with `assembly.build_window`, which registers its actions."""

    menus: Menus

    def __init__(self, curator: str | None, *, remember: bool) -> None:
        super().__init__()
        theme.apply(theme.name())
        self.curator = curator
        self.page: ProjectPage | None = None
        self.registry = ActionRegistry()
        self.tasks = LatestTaskRunner(self)
        self._remember = remember
        self._is_performing = False

        self.view = SceneView(self)  # one for the window's life: VTK does not like interactors coming and going
        self.view.hide()
        self.welcome = Welcome(self.perform)
        self.welcome.chosen.connect(self.try_to_open)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self.setCentralWidget(self._pages)

        self.gaps = label("", "warning")
        self.gaps.setToolTip("Counted among the undecided samples. Run the jury and the agent again to fill them in.")
        self._who = label("", "muted")
        self.notice = label("", "muted")
        self.view.notice_changed.connect(self.notice.setText)
        self.statusBar().addPermanentWidget(self.notice)
        self.statusBar().addPermanentWidget(self.gaps)
        self.statusBar().addPermanentWidget(self._who)
        self.statusBar().setSizeGripEnabled(False)
        self._restore_geometry()

    def _restore_geometry(self) -> None:
        if not self._remember:
            self.resize(_FIRST_SIZE)
            return
        self.resize(_FIRST_SIZE.boundedTo(self.screen().availableSize().shrunkBy(_TITLE_BAR)))
        geometry = theme.settings().value("geometry")
        if isinstance(geometry, QByteArray):
            self.restoreGeometry(geometry)

    def install_menus(self) -> None:
        """Build the menus. Call it once every action is registered."""
        self.menus = Menus(self, self.registry, self.perform)
        theme.application().focusChanged.connect(self._focus_changed)
        self._show_state()

    def _focus_changed(self) -> None:
        self.menus.follow_focus()

    def perform(self, name: str) -> None:
        """Run the named action, and show any ReviewerError. Every key, menu entry and button calls this."""
        self._is_performing = True
        try:
            self.registry.perform(name)
        except ReviewerError as error:
            tell(self, self.registry.actions[name].title, str(error))
        finally:
            self._is_performing = False
        if self.page:
            self.page.front.note_action(name)
        self.menus.refresh()

    def say(self, news: str) -> None:
        self.statusBar().showMessage(news, _NEWS_SHOWN)

    def _show_state(self) -> None:
        if not self._is_performing:  # or else they are refreshed once, when the action is over
            self.menus.refresh()
        page = self.page
        if page is None:
            self.setWindowTitle("Reviewer")
            self._who.clear()
            self.gaps.clear()
            self.notice.clear()
            return
        self.setWindowTitle(f"{page.project.path.stem} – Reviewer")
        remarks = [f"Curator: {page.review.curator}", "F1 for keys "]
        if page.is_synthetic:
            remarks.insert(0, "Synthetic demo data")
        self._who.setText("  ·  ".join(remarks))
        self.gaps.setText(page.gaps.summary)

    def set_theme(self, name: str) -> None:
        theme.apply(name)
        if self._remember:
            theme.settings().setValue("theme", name)
        if self.page:
            self.page.front.enter()

    def open_project(self, path: Path) -> None:
        Project(path).close()  # check that the file opens before closing the current project
        if not self.close_project():
            return
        settings = theme.settings() if self._remember else None
        page = ProjectPage(self, path, curator=self.curator, view=self.view, perform=self.perform, settings=settings)
        self.page = page
        page.review.news.connect(self.say)
        page.changed.connect(self._show_state)
        self._pages.addWidget(page)
        self._pages.setCurrentWidget(page)
        self.view.setFocus()
        if self._remember:
            note_recent(page.project.path)
        self._show_state()

    def try_to_open(self, path: Path) -> None:
        try:
            self.open_project(path)
        except ReviewerError as error:
            tell(self, "Open project", str(error))

    def keep_work(self) -> None:
        if self.page:
            self.page.review.keep_draft()

    def _may_leave(self, page: ProjectPage) -> bool:
        try:
            self.keep_work()
        except ReviewerError as error:
            page.review.complain(str(error))
            question = "The unfinished edit cannot be saved. Close without it?"
            return QMessageBox.question(self, "Close project", question) == QMessageBox.StandardButton.Yes
        return True

    def close_project(self) -> bool:
        """Close the project. Return False if the curator chose to stay because an edit could not be saved."""
        page = self.page
        if page is None:
            return True
        if not self._may_leave(page):
            return False
        self.page = None
        page.release()
        self.view.setParent(self)
        self.view.hide()
        self._pages.removeWidget(page)
        page.deleteLater()
        self.welcome.refresh()
        self._show_state()
        return True

    def save_screenshot(self, path: Path) -> None:
        for _ in range(2):  # twice, since the first results start more background work
            QApplication.processEvents()
            while self.page and not self.page.is_settled:
                QApplication.processEvents(QEventLoop.ProcessEventsFlag.AllEvents, 50)
                QThread.msleep(10)
        save_picture(self, path)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.close_project():
            event.ignore()
            return
        if self._remember:
            theme.settings().setValue("geometry", self.saveGeometry())
        self.tasks.close()
        self.view.release()
        event.accept()
