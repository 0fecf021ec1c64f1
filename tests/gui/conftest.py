import gc
import os
import sys
import threading
from contextlib import suppress
from dataclasses import replace

import pytest

if sys.platform == "linux" and not os.environ.get("DISPLAY"):
    pytest.skip("the window needs a display; packaging/reviewer.sh test provides one", allow_module_level=True)

from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QApplication

from reviewer.core.errors import ReviewerError
from reviewer.curation.queues import keep_place, last_place
from reviewer.engines.changes import open_project
from reviewer.gui.assembly import build_window
from reviewer.gui.window import Window
from reviewer.llm.endpoint import Endpoint, save_endpoints
from tests.support.curator import Curator
from tests.support.lineups import reader


def choose_single_samples(path, name):
    with suppress(ReviewerError), open_project(path) as project:  # the window is to report a bad file
        place = last_place(project, name)
        keep_place(project, name, replace(place, spec=replace(place.spec, by_lineup=False)))


@pytest.fixture
def launch(qtbot):
    """Opens real windows, and fails a test that leaves a thread or a window behind.

    A project opens one sample at a time, unless it is asked to open as it does for its users.
    """
    windows = []

    def open_window(project=None, name="ada", *, by_lineup=False):
        if project and not by_lineup:
            choose_single_samples(project, name)
        window = build_window(name)
        windows.append(window)
        if project:
            window.open_project(project)
        window.show()
        window.activateWindow()

        return Curator(qtbot, window).wait()

    yield open_window
    for window in windows:
        for dialog in Curator(qtbot, window).dialogs():
            dialog.reject()
        assert window.close()
        window.deleteLater()
    windows.clear()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    workers = [thread for thread in threading.enumerate() if thread.name == "reviewer"]
    for worker in workers:  # a dialog does not wait for its own
        worker.join(20)
    assert not any(worker.is_alive() for worker in workers)
    assert [
        widget for widget in QApplication.topLevelWidgets() if widget.isVisible() or isinstance(widget, Window)
    ] == []


@pytest.fixture
def ada(launch, demo):
    return launch(demo)


@pytest.fixture
def hung(server):
    """An endpoint that answers only once `release` is set, which `answered` then shows."""
    server.release = threading.Event()
    server.answered = threading.Event()

    def script(request):
        server.release.wait(20)
        server.answered.set()
        return reader()(request)

    server.script = script
    save_endpoints({"local": Endpoint(model="scripted", base_url=server.url)})
    yield server
    server.release.set()
