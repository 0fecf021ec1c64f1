"""python -m tests.doc_pictures takes the manual's pictures, from the demo. It needs a display."""

import os
import tempfile
from pathlib import Path

from PIL import ImageDraw, ImageQt

from reviewer.core.results.run import Progress
from reviewer.demo import build_demo
from reviewer.pictures.lettering import font
from tests.benchmarks.window import curator_at, opened
from tests.support.curator import LAMP_KEY

FOLDER = Path(__file__).parent.parent / "docs/pictures"
CAPTION = 44  # pixels
STORY = (
    ((), "The sentence is meant for pillow 1, but 2 fits as well."),
    (("R",), "R takes the repair. The next flag has the same fault."),
    (("R",), "R again. The other rows read well."),
    (("Shift+A",), "Shift+A accepts them, and the next line-up opens."),
)


def picture_of(curator):
    curator.wait(pictures=True).view.come_to_rest()
    curator.window.statusBar().clearMessage()
    return ImageQt.fromqpixmap(curator.window.grab()).convert("RGB")


def take(curator, name):
    picture_of(curator).save(FOLDER / f"{name}.png", optimize=True)


def captioned(picture, caption):
    """Write a caption over the status bar."""
    draw = ImageDraw.Draw(picture)
    draw.rectangle((0, picture.height - CAPTION, picture.width, picture.height), "#14171c")
    draw.text((picture.width / 2, picture.height - CAPTION / 2), caption, "white", font(20), anchor="mm")
    return picture


def film(curator):
    """Settle one line-up, and then take that back."""
    curator.go_to_row("scene9002_00/6/1")
    frames = []
    for keys, caption in STORY:
        picture = picture_of(curator.press(*keys))
        frames.append(captioned(picture.crop((0, 0, picture.width, picture.height + CAPTION // 2)), caption))
    frames[0].save(FOLDER / "settling.webp", save_all=True, append_images=frames[1:], duration=2600, quality=88)
    curator.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")


def take_all(folder):
    curator = curator_at(opened(build_demo(folder, Progress()), "demo"))
    curator.screen.hint.hide()
    curator.window.resize(1366, 700)
    film(curator)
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
