"""A scene prepared for display. Loading one is slow, and is safe off the GUI thread."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from PySide6.QtGui import QImage

from reviewer.core.errors import ReviewerError
from reviewer.core.scenes.scene import Geometry, Scene
from reviewer.core.scenes.view import Camera
from reviewer.formats.scenes.viewpoints import read_viewpoints
from reviewer.gui.scene.surface import Drawable, drawable
from reviewer.pictures.display import Display, thinned
from reviewer.pictures.framing import ceiling_height
from reviewer.pictures.rebuilding import RebuiltPictures, can_be_rebuilt, is_cloud, normals_of, rebuilt_surface
from reviewer.pictures.scene_pictures import ScenePictures
from reviewer.pictures.sightlines import Sightlines, sightlines_of
from reviewer.pictures.view_chooser import ViewChooser

_DRAFT_POINTS = 16_000  # while the camera is dragged
_GLIMPSE_POINTS = 6_000  # for a tenth of a second after it has jumped


class CropName(NamedTuple):
    """Identifies one crop of an object or, if `object_id` is None, one photo of the whole room."""

    object_id: int | None
    rank: int  # 0 is the best


@dataclass(frozen=True, eq=False)
class LoadedScene:
    """The data that the 3D view and the crops are drawn from."""

    display: Display
    surface: Drawable
    sightlines: Sightlines
    pictures: ScenePictures  # as engines and models see the scene
    chooser: ViewChooser  # for the crops, which show a cloud's rebuilt surface
    notice: str  # tells the curator how it is drawn, such as thinned or as boxes only
    draft: Drawable | None = None  # a coarser surface, where the scan has enough triangles for that to help
    glimpse: Drawable | None = None  # a still coarser one
    cloud: Display | None = None  # the points, where `display` is their rebuilt surface
    crops: dict[CropName, QImage | None] = field(default_factory=dict)  # a cache; None if there is no such crop

    @property
    def scene(self) -> Scene:
        return self.display.scene

    @property
    def wants_rebuilding(self) -> bool:
        return self.cloud is None and can_be_rebuilt(self.display.full)

    @cached_property
    def viewpoints(self) -> dict[str, Camera]:
        return read_viewpoints(self.scene)


def _drawn(display: Display, notice: str, pictures: ScenePictures, chooser: ViewChooser) -> LoadedScene:
    scene = display.scene
    geometry = replace(display.geometry, colours=display.colours(by_instance=False), instances=display.owners)
    draft = glimpse = None
    if not is_cloud(geometry) and len(geometry.points) >= 2 * _DRAFT_POINTS:
        coarse = thinned(geometry, _DRAFT_POINTS)
        draft = drawable(scene, coarse, None)
        glimpse = drawable(scene, thinned(coarse, _GLIMPSE_POINTS), None)
    sightlines = sightlines_of(scene, geometry, display.normals, ceiling_height(scene))
    surface = drawable(scene, geometry, display.normals)
    return LoadedScene(display, surface, sightlines, pictures, chooser, notice, draft=draft, glimpse=glimpse)


def _plainly(pictures: ScenePictures, display: Display, notice: str = "") -> LoadedScene:
    if display.full and display.geometry is not display.full:
        notice = f"Thinned for display from {len(display.full.points):,} points"
    return _drawn(display, notice, pictures, ViewChooser(pictures))


def _from_cloud(pictures: ScenePictures, geometry: Geometry) -> LoadedScene:
    scene = pictures.scene
    shown = thinned(geometry)
    cloud = Display(scene, shown, geometry, normals_of(pictures, shown))
    rebuilt = rebuilt_surface(pictures)
    if rebuilt is None:
        return _plainly(pictures, cloud)
    display = Display(scene, rebuilt.mesh, geometry, rebuilt.normals)
    chooser = ViewChooser(RebuiltPictures(scene, pictures.cache, rebuilt.mesh))
    notice = f"Rebuilt from {len(geometry.points):,} points, which M shows"
    return replace(_drawn(display, notice, pictures, chooser), cloud=cloud)


def load_scene(scene: Scene, cache: Path) -> LoadedScene:
    """Load a scene for display. If its scan is unreadable, use its boxes, so samples can still be reviewed."""
    pictures = ScenePictures(scene, cache)
    try:
        geometry = pictures.geometry
    except ReviewerError as error:
        return _plainly(pictures, Display.of(scene, None), f"Boxes only: {error}")
    if geometry and is_cloud(geometry):
        return _from_cloud(pictures, geometry)
    return _plainly(pictures, Display.of(scene, geometry), "" if geometry else "This scene has boxes only")
