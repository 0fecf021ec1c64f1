import os
import sys
import threading

import pytest

from reviewer.llm.endpoint import Endpoint, save_endpoints
from tests.support.lineups import reader


@pytest.fixture(scope="session")
def qapp_args():
    """pytest-qt asks for these just before it starts Qt, which would abort without a display."""
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        pytest.skip("the window needs a display: install Xvfb, or use packaging/reviewer.sh test")
    return ["reviewer"]


@pytest.fixture
def launch(qtbot):
    """Opens real windows, and fails a test that leaves a thread or a window behind."""
    from tests.support.windows import Windows  # not at the top, so that the tests in state/ load no widget

    windows = Windows(qtbot)
    yield windows.open
    windows.close()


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
