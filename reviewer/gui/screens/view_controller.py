"""Keeps the 3D view and the crops on the current sample, and passes their clicks to the model."""

from contextlib import suppress

from PySide6.QtCore import QObject, QTimer, Signal

from reviewer.core.box import Box
from reviewer.core.errors import ReviewerError
from reviewer.gui.diagnosis import how_to_install
from reviewer.gui.panels.stage import Stage
from reviewer.gui.scene.loaded import LoadedScene
from reviewer.gui.scene.loader import SceneLoader
from reviewer.gui.scene.view import Pick
from reviewer.gui.state.crops import has_crops
from reviewer.gui.state.queue_search import next_scene_id
from reviewer.gui.state.sample import SampleModel
from reviewer.gui.state.spotlight import Spotlight
from reviewer.pictures.rebuilding import missing_library

_READING = 120  # ms on one sample before the next is prefetched


class ViewController(QObject):
    """Loads each sample's scene, draws what the spotlight says, and works ahead while the curator reads.

    It leaves the view alone while its model sleeps.
    """

    scene_arrived = Signal()
    hovered = Signal(object)  # the object under the pointer, or None

    def __init__(
        self, parent: QObject, model: SampleModel, spotlight: Spotlight, *, stage: Stage, loader: SceneLoader
    ) -> None:
        super().__init__(parent)
        self._model = model
        self._spotlight = spotlight
        self._stage = stage
        view = stage.view
        self._view = view
        self._object_in_view: int | None = None  # the one that is being corrected
        self.loader = loader
        self.reading = QTimer(self, singleShot=True, interval=_READING)
        self.reading.timeout.connect(self._work_ahead)

        # `opened` comes before `changed`, so OpenGL draws the scan while the panels are being filled.
        model.opened.connect(self._open)
        model.changed.connect(self._draw)
        model.object_named.connect(lambda object_id: view.light([object_id]))
        model.review.scenes_changed.connect(self._forget_scenes)
        spotlight.changed.connect(lambda: self._draw(frame=spotlight.wants_framing))
        loader.improved.connect(self._improve)
        stage.crops.hovered.connect(self._hover)
        view.picked.connect(self._click)
        view.overlay.hovered.connect(self._hover)
        view.overlay.box_resized.connect(self._set_box)

    @property
    def is_waiting_for_scene(self) -> bool:
        return self._model.is_awake and self.loader.tasks.busy and not self._model.is_ready

    @property
    def is_waiting_for_surface(self) -> bool:
        loaded = self._view.loaded
        return loaded is not None and loaded.wants_rebuilding and self.loader.is_rebuilding(loaded.scene)

    @property
    def is_idle(self) -> bool:
        """Whether all prefetching has finished."""
        return not (self.reading.isActive() or self.loader.tasks.busy or self._stage.crops.is_working)

    def _why_only_points(self, loaded: LoadedScene) -> str:
        if self.loader.is_rebuilding(loaded.scene):
            return "Rebuilding the surface from the points…"
        library = missing_library(loaded.pictures)
        return how_to_install([library]) if library else "No surface could be rebuilt from these points"

    def _put_on_screen(self, loaded: LoadedScene | None, notice: str = "") -> None:
        if loaded and loaded.wants_rebuilding:
            notice = self._why_only_points(loaded)
        self._view.show_scene(loaded, notice)
        self._model.scene_on_screen = loaded.scene if loaded else None
        if loaded is None:
            self._stage.crops.display(None)

    def _forget_scenes(self) -> None:
        self.loader.clear()
        self._put_on_screen(None)

    def _open(self) -> None:
        shown = self._model.shown
        self._view.overlay.lit = ()
        self._object_in_view = None
        self._stage.show_crops(wanted=shown is not None and has_crops(shown))
        if shown:
            self._view.options.restrict_to(shown.case.may)
        if shown is None or shown.case.scene is None:
            notice = f"Scene {shown.sample.scene_id} is not in this project. File > Import adds scans." if shown else ""
            self._put_on_screen(None, notice)
            self.loader.tasks.forget()
            self.reading.start()
        elif self.loader.at_hand(shown.case.scene):
            self.loader.get(shown.case.scene, ready=self._frame, failed=self._model.review.complain)
        else:
            self._put_on_screen(None, "Loading the scene…")
            self.loader.get(shown.case.scene, ready=self._arrive, failed=self._model.review.complain)

    def _frame(self, loaded: LoadedScene) -> None:
        model = self._model
        assert model.shown is not None
        drawing = model.drawing_of(model.shown)
        keeps_camera = model.may_keep_camera and model.is_ready and self._view.will_do_for(drawing)
        self._put_on_screen(loaded)
        if not keeps_camera:
            self._view.draw(drawing, beside=self._spotlight.second_pane, frame=True)
        self.reading.start()

    def _arrive(self, loaded: LoadedScene) -> None:
        self._frame(loaded)
        self._draw()
        self.scene_arrived.emit()

    def _improve(self, loaded: LoadedScene) -> None:
        if self._model.is_ready and self._view.loaded and self._view.loaded.scene == loaded.scene:
            self._put_on_screen(loaded)
            self._draw()

    def _draw(self, *, frame: bool = False) -> None:
        model = self._model
        loaded = self._view.loaded
        if not (model.shown and model.is_ready and loaded):
            return
        draft = model.correcting.draft
        corrected = draft.wanted.id if draft else None
        frame = frame or corrected != self._object_in_view
        self._object_in_view = corrected
        self._view.overlay.handles = draft.wanted.box if draft else None
        self._view.draw(self._spotlight.drawing, beside=self._spotlight.second_pane, frame=frame)
        self._stage.crops.display(loaded if has_crops(model.shown) else None, model.crops_of(model.shown))

    def _work_ahead(self) -> None:
        """Prefetch the next scene, and render the next sample's first pictures."""
        model = self._model
        review = model.review
        review.keep_place()
        with suppress(ReviewerError):  # the project is locked for the moment
            current = review.case.sample.scene_id if review.case else None
            scene_id = next_scene_id(review.project, review.queue, review.position, current)
            if scene_id and (scene := review.scene_of(scene_id)):
                self.loader.fetch_ahead(scene, fetched=self.reading.start)
            upcoming = model.upcoming()
            if upcoming and upcoming.case.scene and (loaded := self.loader.at_hand(upcoming.case.scene)):
                self._view.prepare(loaded, model.drawing_of(upcoming))
                if has_crops(upcoming):
                    self._stage.crops.prepare(loaded, model.crops_of(upcoming))

    def _click(self, pick: Pick) -> None:
        self._model.click(pick.object_id, adding=pick.with_ctrl)

    def _hover(self, object_id: int | None) -> None:
        if self._model.shown:
            self._view.light(() if object_id is None else (object_id,))
            self.hovered.emit(object_id)

    def _set_box(self, box: Box) -> None:
        if self._model.is_awake and (draft := self._model.correcting.draft):
            self._model.correcting.revise(draft.with_box(box))

    def snap_box(self) -> None:
        """Fit the box that is being corrected to its object's points."""
        loaded = self._view.loaded
        draft = self._model.correcting.draft
        if loaded and draft and (snapped := loaded.display.snapped(draft.standing, draft.wanted.box)):
            self._set_box(snapped)
        else:
            self._model.review.news.emit("There are no points in that box to snap to.")

    def rest(self) -> None:
        self.reading.stop()
        self.loader.tasks.forget()
        self._stage.crops.display(None)

    def release(self) -> None:
        """Disconnect from the view, which outlives the project."""
        self.reading.stop()
        self._put_on_screen(None)
        self._view.picked.disconnect(self._click)
        self._view.overlay.hovered.disconnect(self._hover)
        self._view.overlay.box_resized.disconnect(self._set_box)
