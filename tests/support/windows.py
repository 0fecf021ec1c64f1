"""Opens real windows for a test, and checks that they leave nothing behind."""

import gc
import threading
from contextlib import suppress
from dataclasses import replace

from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QApplication

from reviewer.core.errors import ReviewerError
from reviewer.curation.queues import Place, keep_place, last_place
from reviewer.engines.changes import open_project
from reviewer.gui.assembly import build_window
from reviewer.gui.window import Window
from reviewer.store.tables import meta
from tests.support.curator import Curator


def choose_single_samples(path, name):
    with suppress(ReviewerError), open_project(path) as project:  # the window is to report a bad file
        place = last_place(project, name)
        key = None if place.key == project.meta.get(meta.FIRST_KEY) else place.key
        keep_place(project, name, Place(replace(place.spec, by_lineup=False), key))


class Windows:
    def __init__(self, qtbot):
        self._qtbot = qtbot
        self._curators = []

    def open(self, project=None, name="ada", *, by_lineup=False, on_its_plan=False):
        """A project opens one sample at a time, unless it is asked to open as it does for its users."""
        if project and not by_lineup:
            choose_single_samples(project, name)
        window = build_window(name)
        curator = Curator(self._qtbot, window)
        self._curators.append(curator)
        if project:
            window.open_project(project)
            if not on_its_plan:
                window.page.go_home()
        window.show()
        window.activateWindow()
        return curator.wait()

    def close(self):
        for curator in self._curators:
            for dialog in curator.dialogs():
                dialog.reject()
            assert curator.window.close()
            curator.window.deleteLater()
        self._curators.clear()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()
        workers = [thread for thread in threading.enumerate() if thread.name == "reviewer"]
        for worker in workers:  # a dialog does not wait for its own
            worker.join(20)
        assert not any(worker.is_alive() for worker in workers)
        widgets = QApplication.topLevelWidgets()
        assert [widget for widget in widgets if widget.isVisible() or isinstance(widget, Window)] == []
