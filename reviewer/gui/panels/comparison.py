"""Runs side by side: juries with their jurors in rows, and traces in parallel."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QSplitter, QWidget

from reviewer.core.results.verdict import JURORS, Verdict
from reviewer.core.scenes.view import View
from reviewer.gui.background import LatestTaskRunner, ignore
from reviewer.gui.pages import Page
from reviewer.gui.scene.cropping import pictures_of
from reviewer.gui.state.comparison import ComparisonModel
from reviewer.gui.state.spotlight import Spotlight
from reviewer.gui.widgets import column
from reviewer.pictures.scene_pictures import ScenePictures

_HEIGHTS = [385, 265]
_CHOOSER_HEIGHT = 52
_MOST_PICTURES = 3  # of one juror; a click shows them all
_PICTURE_HEIGHTS = (46, 68)  # pixels, in a narrow panel and in a wide one
_WIDE = 1050


def _views_by_row(verdict: Verdict) -> dict[str, tuple[int, ...]]:
    """Return the view indices for each juror's row. If all saw the same views, only the judge's row has them."""
    seen: dict[str, tuple[int, ...]] = {juror: verdict.views_of(juror)[:_MOST_PICTURES] for juror in JURORS}
    return {"judge": seen[JURORS[0]]} if len(set(seen.values())) == 1 else seen


def _small_pictures(scene: ScenePictures, views: Mapping[str, View], height: int) -> dict[str, QImage]:
    smooth = Qt.TransformationMode.SmoothTransformation
    pictures = zip(views, pictures_of(scene, list(views.values())), strict=True)
    return {name: picture.image.scaledToHeight(height, smooth) for name, picture in pictures}


class ComparisonPanel(QWidget):
    """The view of a ComparisonModel's columns."""

    pressed = Signal(list)  # a link, split at its colons

    def __init__(
        self, model: ComparisonModel, spotlight: Spotlight, scene_pictures: Callable[[], ScenePictures | None]
    ) -> None:
        super().__init__()
        self._model = model
        self._spotlight = spotlight
        self._scene_pictures = scene_pictures
        self._wanted: dict[str, View] = {}  # by their names on the page
        self._images: dict[str, QImage] = {}
        self.tasks = LatestTaskRunner(self)
        self.chooser = Page(margin=6)
        self.chooser.setFixedHeight(_CHOOSER_HEIGHT)
        self.juries = Page(margin=6)
        self.traces = Page(margin=6)
        self.rows = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        for page in (self.juries, self.traces):
            page.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
            page.pressed.connect(self.pressed)
            self.rows.addWidget(page)
        self.rows.setSizes(_HEIGHTS)
        self.setLayout(column(self.chooser, self.rows, spacing=0))

        self.chooser.pressed.connect(lambda link: model.toggle(link[-1]))
        model.changed.connect(self.display)
        spotlight.changed.connect(partial(self._show_traces, keep_place=True))

    def display(self) -> None:
        model = self._model
        self.chooser.fill("run_chooser", runs=model.runs, left_out=model.left_out)
        self._ask_for_pictures()
        self._show_juries()
        self._show_traces()

    @property
    def _picture_height(self) -> int:
        return _PICTURE_HEIGHTS[self.width() > _WIDE]

    def _ask_for_pictures(self) -> None:
        scene = self._scene_pictures() if self._model.is_ready else None
        wanted: dict[str, View] = {}
        for result in self._model.verdicts if scene else ():
            for indices in _views_by_row(result.value).values():
                wanted |= {f"{result.run.id}-{index}": result.value.views[index] for index in indices}
        if wanted == self._wanted:
            return
        self._wanted = wanted
        self._images = {}
        self.tasks.forget()
        if scene and wanted:
            height = round(self._picture_height * self.devicePixelRatioF())
            self.tasks.run(partial(_small_pictures, scene, wanted, height), done=self._take_pictures, failed=ignore)

    def _take_pictures(self, images: dict[str, QImage]) -> None:
        self._images = images
        self._show_juries(keep_place=True)

    def _show_juries(self, *, keep_place: bool = False) -> None:
        model = self._model
        self.juries.fill(
            "juries",
            keep_place=keep_place,
            pictures=self._images,
            case=model.shown.case if model.shown else None,
            results=model.verdicts,
            views=[_views_by_row(result.value) for result in model.verdicts],
            loaded=self._images.keys(),
            height=self._picture_height,
            jurors=JURORS,
            threshold=model.review.queue.spec.threshold,
        )

    def _show_traces(self, *, keep_place: bool = False) -> None:
        model = self._model
        step = self._spotlight.step
        case = model.shown.case if model.shown else None
        self.traces.fill("traces", keep_place=keep_place, case=case, results=model.traces, step=step)
        if step and step.step > 1:
            self.traces.scrollToAnchor("before")
        elif step:
            self.traces.verticalScrollBar().setValue(0)
