"""python -m tests.doc_pictures takes the manual's pictures, from the demo. It needs a display."""

import os
import tempfile
from pathlib import Path

from PIL import ImageQt

from reviewer.core.run import Progress
from reviewer.demo import build_demo
from tests.benchmarks.window import curator_at, opened
from tests.support.curator import LAMP_KEY

FOLDER = Path(__file__).parent.parent / "docs/pictures"


def take(curator, name):
    curator.wait(pictures=True).view.come_to_rest()
    curator.window.statusBar().clearMessage()
    ImageQt.fromqpixmap(curator.window.grab()).convert("RGB").save(FOLDER / f"{name}.png", optimize=True)


def take_all(folder):
    curator = curator_at(opened(build_demo(folder, Progress()), "demo"))
    curator.window.resize(1440, 860)
    take(curator.go_to_row("scene9003_00/12/1"), "lineup")
    take(curator.go_to_row(LAMP_KEY).press("Return"), "sample")
    take(curator.press("X"), "comparison")
    take(curator.press("Esc", "Ctrl+U"), "runs")
    take(curator.press("Ctrl+U").go_to_row("scene9000_00/7/2").press("B"), "object")
    take(curator.press("Esc", "Ctrl+R", "Ctrl+R", "Ctrl+D"), "overview")
    curator.window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["REVIEWER_CONFIG"] = temporary
        take_all(Path(temporary))
