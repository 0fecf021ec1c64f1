"""Looking closer at a sample: the links in the panels, its pictures, its rivals, and a finder's heat map."""

from functools import lru_cache, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from reviewer.core.results.run import FinderSettings
from reviewer.gui.background import LatestTaskRunner
from reviewer.gui.panels.pictures import JurorDialog, PictureDialog
from reviewer.gui.panels.stage import Stage
from reviewer.gui.scene.cropping import Pictures, photo_of, pictures_of, views_of
from reviewer.gui.scene.loaded import CropName, LoadedScene
from reviewer.gui.scene.pane import Photo
from reviewer.gui.scene.restyling import Heat
from reviewer.gui.state.sample import SampleModel
from reviewer.gui.state.spotlight import Spotlight, StepIndex
from reviewer.pictures.scene_pictures import ScenePictures
from reviewer.pictures.view_chooser import ChosenView

if TYPE_CHECKING:
    from reviewer.engines.grounder.finders.finder import Finder

_FINDERS_WITHOUT_HEAT = ("objects", "proposals")
_NO_OBJECT = -1  # the id used for a box that is none of the scene's objects


def _open_finder(settings: FinderSettings, scene_pictures: ScenePictures) -> "Finder":
    from reviewer.engines.grounder.finders.factory import FinderFactory

    return FinderFactory(settings).open(scene_pictures)


def _source_of(loaded: LoadedScene, name: CropName) -> Photo | ChosenView | None:
    views = views_of(loaded, name.object_id)
    if name.rank >= len(views):
        return None
    chosen = views[name.rank]
    return chosen if chosen.view.frame is None else photo_of(loaded, chosen)


def _photo_after(loaded: LoadedScene, object_id: int | None, present: Photo | None) -> Photo | None:
    """Return the object's next photo, or None after the last."""
    photos = [chosen for chosen in views_of(loaded, object_id) if chosen.view.frame is not None]
    following = photos.index(present.chosen) + 1 if present and present.chosen in photos else 0
    return photo_of(loaded, photos[following]) if following < len(photos) else None


class Inspector(QObject):
    """Shows the details that the curator asks for. It never changes the project."""

    def __init__(self, screen: QWidget, model: SampleModel, spotlight: Spotlight, *, stage: Stage) -> None:
        super().__init__(screen)
        self._screen = screen
        self._model = model
        self._spotlight = spotlight
        self._view = stage.view
        self._say = model.review.news.emit
        self._finder = lru_cache(1)(_open_finder)
        self.tasks = LatestTaskRunner(self)

        model.changed.connect(self.tasks.forget)
        spotlight.changed.connect(self._work_out_heat)
        stage.crops.chosen.connect(self._open_crop)

    @property
    def scene_pictures(self) -> ScenePictures | None:
        return self._view.loaded.pictures if self._view.loaded else None

    def look_at_next_rival(self) -> None:
        shape = self._spotlight.next_rival(restart=not self._view.overlay.lit)
        if shape:
            self._view.light([_NO_OBJECT if shape.object_id is None else shape.object_id])
            self._view.look_at([shape.box])

    def look_as_annotated(self) -> None:
        """Move to the sample's annotation camera, or else to that of another description of the same object."""
        shown = self._model.shown
        if shown is None or self._view.loaded is None:
            return
        viewpoints = self._view.loaded.viewpoints
        source = shown.case.state.source
        of_the_object = tuple(f"{source.scene_id}/{target}/" for target in source.targets)
        other = next((key for key in viewpoints if key.startswith(of_the_object)), None)
        if source.key in viewpoints:
            self._view.look_from(viewpoints[source.key])
        elif other:
            self._view.look_from(viewpoints[other])
            self._say(f"This sample has no annotation camera. This is that of {other}.")
        elif viewpoints:
            self._say("This room's annotation cameras include none for this object.")
        elif self._model.review.project.scenes.have_viewpoints():
            self._say(f"The viewpoints that were imported include none for {source.scene_id}.")
        else:
            self._say("No annotation cameras are known. Import ScanRefer's viewpoints as a folder of scans.")

    def _open_crop(self, name: CropName) -> None:
        if self._view.loaded:
            self.tasks.run(partial(_source_of, self._view.loaded, name), done=self._show_source, failed=self._say)

    def _show_source(self, source: Photo | ChosenView | None) -> None:
        if isinstance(source, Photo):
            self._view.show_photo(source)
        elif source:
            self._view.look_from(source.view.camera)

    def show_next_photo(self) -> None:
        """Show the next photo of the target or, for a hidden sample, of the whole room."""
        loaded = self._view.loaded
        if loaded is None or not loaded.scene.files.photos:
            self._say("This scene has no photos. A click on a crop moves the camera there.")
            return
        target = next((shape.object_id for shape in self._view.drawing.shapes if shape.role == "target"), None)
        self.tasks.run(partial(_photo_after, loaded, target, self._view.photo), done=self._show_photo, failed=self._say)

    def _show_photo(self, photo: Photo | None) -> None:
        if photo:
            self._view.show_photo(photo)
        elif self._view.photo:
            self._spotlight.show_whole_sample()
        else:
            self._say("No photo shows the target.")

    def _open_pictures(self, pictures: Pictures) -> None:
        if pictures:
            PictureDialog(self._screen, pictures, self._view.look_from).open()

    def _work_out_heat(self) -> None:
        """Compute a heat map in the background, if the current step asked a point-based finder for a phrase."""
        self.tasks.forget()
        scene_pictures = self.scene_pictures
        if self._spotlight.trace_step is None or scene_pictures is None:
            return
        run, step = self._spotlight.trace_step
        settings = FinderSettings.of_run(run.settings)
        phrase = step.phrase
        if not phrase or settings.finder in _FINDERS_WITHOUT_HEAT:
            return
        self._say(f"Working out the relevancy of “{phrase}”…")
        self.tasks.run(
            lambda: self._finder(settings, scene_pictures).relevancy(phrase), done=self._show_heat, failed=self._say
        )

    def _show_heat(self, heat: Heat | None) -> None:
        self._view.show_heat(heat)
        self._say("The brighter, the more relevant.")

    def light_link(self, link: list[str]) -> None:
        """Light the objects that a link under the pointer is about."""
        match link:
            case ["objects", *object_ids]:
                self._view.light([int(object_id) for object_id in object_ids])
            case ["fit", object_id, *_]:
                self._view.light([int(object_id)])
            case _:
                self._view.light([])

    def follow_link(self, link: list[str]) -> None:
        if self._model.shown is None:
            return
        scene_pictures = self.scene_pictures
        match link:
            case ["step", trace, step]:
                self._spotlight.show_step(StepIndex(int(trace), int(step)))
            case ["looked", trace, step] if scene_pictures:
                views = self._model.traces[int(trace)].value.steps[int(step)].views
                self.tasks.run(partial(pictures_of, scene_pictures, views), done=self._open_pictures, failed=self._say)
            case ["juror", run, juror] if self._model.verdicts:
                JurorDialog(self._screen, self._model.verdicts[int(run)], juror, scene_pictures).open()
            case ["fit", object_id]:
                self._spotlight.show_candidate(int(object_id), clause=None)
            case ["fit", object_id, clause]:
                self._spotlight.show_candidate(int(object_id), clause=int(clause))
