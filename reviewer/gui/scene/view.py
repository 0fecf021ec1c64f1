"""The 3D view: a scene, a drawing over it, and the ways of looking at them."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QRect, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from reviewer.core.box import Box
from reviewer.core.scenes.scene import STRUCTURE, Scene
from reviewer.core.scenes.view import Camera
from reviewer.gui import theme
from reviewer.gui.scene.canvas import Canvas, Shot
from reviewer.gui.scene.loaded import LoadedScene
from reviewer.gui.scene.overlay import Overlay, Pointer
from reviewer.gui.scene.pane import Pane, Photo
from reviewer.gui.scene.rendering import Rendering
from reviewer.gui.scene.restyling import RESTYLING, Heat, restyled
from reviewer.gui.scene.surface import Drawable, codes_of
from reviewer.gui.state.highlights import Drawing, Shape
from reviewer.gui.state.view_options import ViewOption, ViewOptions
from reviewer.pictures import framing
from reviewer.pictures.orbit import Orbit

_FROM_ABOVE = 89  # degrees of pitch, past which the camera looks straight down
_SURFACE_TO_FLOOR = 3.5  # a room's walls and furniture, as a multiple of its floor's area
_POINT_OVERLAP = 1.9  # a point is drawn this much wider than the gap to the next, so that surfaces close
_SMALLEST_POINT = 2  # pixels
_LARGEST_POINT = 24
_AT_REST = 100  # ms without a move of the camera, after which a draft gives way to the whole scan


@dataclass(frozen=True)
class Pick:
    """A click on an object."""

    object_id: int
    with_ctrl: bool = False


def _point_size(loaded: LoadedScene, orbit: Orbit, camera: Camera) -> float:
    length, width, _ = loaded.scene.bounds.size
    count = max(len((loaded.cloud or loaded.display).geometry.points), 1)
    metres_apart = math.sqrt(_SURFACE_TO_FLOOR * length * width / count)
    pixels_apart = metres_apart / orbit.distance * camera.focal[0]
    return min(max(_POINT_OVERLAP * pixels_apart, _SMALLEST_POINT), _LARGEST_POINT)


def _named_in_full(shape: Shape, scene: Scene, lit: Collection[int]) -> Shape:
    """Add its label and id to the tag of an object that is lit."""
    if shape.object_id is None or shape.object_id not in lit or shape.object_id not in scene.by_id:
        return shape
    name = scene.name(shape.object_id)
    if name in shape.text:
        return shape
    return replace(shape, text=name if name.startswith(shape.text) else f"{shape.text} · {name}")


class SceneView(QWidget):
    """Shows the canvas's pictures of the scan, under the overlay that paints the drawing.

    While the camera is on the move it shows a draft, since without a graphics card a scan takes long to draw.
    """

    picked = Signal(object)  # a Pick
    notice_changed = Signal(str)  # how the scene is drawn, such as thinned or from a photo

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(320, 180)
        self.overlay = Overlay(self)
        self.overlay.moved.connect(self._note_move)
        self.overlay.clicked.connect(self._pick)
        self.overlay.plan_clicked.connect(self.toggle_top)
        self.options = ViewOptions()
        self.options.toggled.connect(self._refresh)

        self.loaded: LoadedScene | None = None
        self.drawing = Drawing()
        self._beside: Drawing | None = None
        self._heat: Heat | None = None
        self._codes: dict[int, int] = {}  # of the objects that can be shown by their surface
        self._notice = ""
        self._canvas: Canvas | None = None
        self._surface: Drawable | None = None
        self._surface_made_from: object = None
        self._ceiling = math.inf
        self._was_framed_unseen = False  # framed while hidden, and so before it had its size
        self._has_jumped = False
        self._moving = QTimer(self, singleShot=True, interval=_AT_REST)
        self._moving.timeout.connect(self.update)

    @property
    def canvas(self) -> Canvas:
        """The canvas, created on first use so that the welcome screen does not wait for it."""
        if self._canvas is None:
            self._canvas = Canvas()
        return self._canvas

    def warm_up(self) -> None:
        """Create the canvas now if there is none, and clear its cache."""
        self.canvas.forget()

    def release(self) -> None:
        if self._canvas:
            self._canvas.close()

    # What is shown

    def show_scene(self, loaded: LoadedScene | None, notice: str = "") -> None:
        """Set the scene. `notice` says why there is none, or replaces the scene's own notice."""
        self.loaded = loaded
        self.overlay.scene = loaded.scene if loaded else None
        is_blind = not self.options.may.advice  # and so nothing else is drawn
        self.overlay.names_objects = loaded is not None and (is_blind or not loaded.display.full)
        self.overlay.notice = notice or (loaded.notice if loaded else "")
        self._codes = codes_of(loaded.scene) if loaded and loaded.display.full else {}
        self._heat = None
        if loaded is None:
            self.overlay.panes = []
            self._surface = None
            self._surface_made_from = None
            self.update()

    def draw(self, drawing: Drawing, *, beside: Drawing | None = None, frame: bool = False) -> None:
        """Show a drawing, and `beside` in the split view's second pane. `frame` moves the camera to the subjects."""
        self.drawing = drawing
        self._beside = beside
        self._heat = None
        self._refresh(frame=frame)

    def show_heat(self, heat: Heat | None) -> None:
        self._heat = heat
        self._refresh()

    def light(self, object_ids: Collection[int]) -> None:
        if set(object_ids) == set(self.overlay.lit):
            return
        self.overlay.lit = object_ids
        if self.loaded:
            self._fill_panes(self.loaded, frame=False)
            self.update()

    def _added_shapes(self, scene: Scene) -> list[Shape]:
        """Return shapes for the objects that the drawing lacks, if they are lit or the option to label all is on."""
        wanted = set(self.overlay.lit)
        if ViewOption.LABELS in self.options:
            wanted.update(item.id for item in scene.distinct if item.label not in STRUCTURE)
        wanted.difference_update(shape.object_id for shape in self.drawing.shapes)
        return [Shape(item.box, "object", scene.name(item.id), item.id) for item in scene.distinct if item.id in wanted]

    def _fill_panes(self, loaded: LoadedScene, *, frame: bool) -> None:
        shapes = [_named_in_full(shape, loaded.scene, self.overlay.lit) for shape in self.drawing.shapes]
        first = replace(self.drawing, shapes=(*shapes, *self._added_shapes(loaded.scene)))
        self.overlay.boxes_all = ViewOption.BOXES in self.options
        drawings = [first]
        if self._beside and ViewOption.SPLIT in self.options:
            drawings = [replace(first, subjects=first.subjects[:1]), self._beside]
        if frame or len(self.overlay.panes) != len(drawings):
            self.overlay.panes = [
                Pane(self._first_orbit(loaded, drawing, len(drawings)), drawing) for drawing in drawings
            ]
            self._was_framed_unseen = not self.isVisible()
        for pane, drawing in zip(self.overlay.panes, drawings, strict=True):
            pane.drawing = drawing

    def _restyle(self, loaded: LoadedScene) -> None:
        isolated = self.drawing.shapes if ViewOption.ISOLATE in self.options else ()
        made_from = (loaded, self.options.on & RESTYLING, isolated, id(self._heat))
        if made_from != self._surface_made_from:
            self._surface_made_from = made_from
            self._surface = restyled(loaded, self.options.on, isolated, self._heat)

    def _refresh(self, *, frame: bool = False) -> None:
        if self.loaded is None:
            return
        self._fill_panes(self.loaded, frame=frame)
        self._restyle(self.loaded)
        subjects = [box for pane in self.overlay.panes for box in pane.drawing.subjects]
        ceiling = self._ceiling_over(self.loaded, subjects)
        # Under a camera that stays, a cut is raised but not lowered, so that the picture need not be taken again.
        self._ceiling = ceiling if frame or math.isinf(self._ceiling) else max(ceiling, self._ceiling)
        if frame and self.isVisible():
            self._note_move(is_a_jump=True)
            self.canvas.begin(self._shots_to_show()[0])
        self.update()

    def _ceiling_over(self, loaded: LoadedScene, subjects: Sequence[Box]) -> float:
        """Return the height to cut the scan at. A scene of boxes is never cut, since that would open them."""
        if ViewOption.CUT in self.options and loaded.display.full:
            return framing.ceiling_height(loaded.scene, subjects)
        return math.inf

    # Pictures of the scan

    def _shot(self, loaded: LoadedScene, surface: Drawable, orbit: Orbit, *, camera: Camera, ceiling: float) -> Shot:
        return Shot(
            surface=surface,
            camera=camera,
            scale=self.devicePixelRatioF(),
            ceiling=ceiling,
            point_size=_point_size(loaded, orbit, camera),
            background=theme.colours()["stage"],
        )

    def _shots(self) -> list[Shot]:
        if self.loaded is None or self._surface is None:
            return []
        return [
            self._shot(self.loaded, self._surface, pane.orbit, camera=camera, ceiling=self._ceiling)
            for pane, camera in zip(self.overlay.panes, self.overlay.cameras(), strict=True)
        ]

    def _note_move(self, *, is_a_jump: bool = False) -> None:
        self._has_jumped = is_a_jump
        self._moving.start()
        self.update()

    def _shots_to_show(self) -> list[Shot]:
        shots = self._shots()
        loaded = self.loaded
        if not (self._moving.isActive() and loaded and loaded.draft and self._surface is loaded.surface):
            return shots
        draft = loaded.glimpse if self._has_jumped and loaded.glimpse else loaded.draft
        return [shot if self.canvas.has(shot) else replace(shot, surface=draft) for shot in shots]

    def come_to_rest(self) -> None:
        """Treat the camera as still, so that the next paint shows the full scan and not a draft."""
        self._moving.stop()
        self.update()

    def frames(self) -> list[Rendering]:
        """Return each pane's picture of the scan, without the overlay."""
        return [self.canvas.picture(shot) for shot in self._shots()]

    def prepare(self, loaded: LoadedScene, drawing: Drawing) -> None:
        """Render and cache the picture that a drawing will open with."""
        is_plain = not (self.options.on & RESTYLING or ViewOption.SPLIT in self.options)
        if not (is_plain and self.isVisible()):
            return
        orbit = self._first_orbit(loaded, drawing)
        camera = orbit.camera(self.width(), self.height())
        ceiling = self._ceiling_over(loaded, drawing.subjects)
        self.canvas.picture(self._shot(loaded, loaded.surface, orbit, camera=camera, ceiling=ceiling))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours()["stage"]))
            for index, (pane, shot) in enumerate(zip(self.overlay.panes, self._shots_to_show(), strict=False)):
                width = shot.camera.width
                height = shot.camera.height
                pane.is_a_glimpse = self.loaded is not None and shot.surface is self.loaded.glimpse
                if pane.photo:
                    pane.outlines = {}
                    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                    painter.drawImage(pane.photo.place_in(width, height), pane.photo.image)
                else:
                    self._paint_scan(painter, QRect(index * width, 0, width, height), pane, self.canvas.picture(shot))
        photo = self.photo
        notice = f"Photo {photo.chosen.view.frame}. P shows the next, and F the scene" if photo else self.overlay.notice
        if (notice := notice if self.loaded else "") != self._notice:
            self._notice = notice
            self.notice_changed.emit(notice)

    def _code_of(self, shape: Shape) -> int | None:
        """Return the code of a shape's surface, unless the shape is about a box, as a pick or a corrected one is."""
        if self.loaded is None or shape.object_id not in self._codes or shape.role == "pick" or self.overlay.handles:
            return None
        return self._codes[shape.object_id] if self.loaded.scene.by_id[shape.object_id].box == shape.box else None

    def _paint_scan(self, painter: QPainter, place: QRect, pane: Pane, frame: Rendering) -> None:
        """Paint the picture with all but the drawing's objects a little dimmed, and find their outlines."""
        painter.drawImage(place, frame.image)
        codes = {shape: code for shape in pane.drawing.shapes if (code := self._code_of(shape))}
        traced = {} if pane.is_a_glimpse else codes
        pane.outlines = {shape: frame.outline(code, shape.box) for shape, code in traced.items()}
        if self._heat is None and any(shape.role in ("target", "candidate") for shape in codes):
            painter.drawImage(place, frame.shade(set(codes.values())))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.overlay.setGeometry(self.rect())
        if self._was_framed_unseen:
            self._refresh(frame=True)

    # The camera

    def _first_orbit(self, loaded: LoadedScene, drawing: Drawing, panes: int = 1) -> Orbit:
        aspect = self.width() / panes / self.height()
        return framing.first_orbit(loaded.sightlines, drawing.subjects, aspect, drawing.gaze)

    def will_do_for(self, drawing: Drawing) -> bool:
        """Return whether the camera shows what a drawing needs. A photo need only show a target."""
        if not self.overlay.panes:
            return False
        photo = self.overlay.panes[0].photo
        if photo:
            targets = [shape.object_id for shape in drawing.shapes if shape.role == "target"]
            return any(target is not None and photo.chosen.shows(target) for target in targets)
        return framing.shows(self.overlay.cameras()[0], drawing.needed, drawing.gaze)

    def look_at(self, subjects: Sequence[Box]) -> None:
        if self.loaded and self.overlay.panes:
            orbit = self._first_orbit(self.loaded, Drawing(subjects=tuple(subjects)), len(self.overlay.panes))
            self.overlay.panes[0].move(orbit)
            self.update()

    def look_from(self, camera: Camera) -> None:
        """Move to `camera`, and orbit about the first subject from there."""
        if self.loaded and self.overlay.panes:
            pivots = (*self.drawing.needed, *self.drawing.subjects, self.loaded.scene.bounds)
            self.overlay.panes[0].move(Orbit.of(camera, pivots[0].center))
            self.update()

    @property
    def photo(self) -> Photo | None:
        return self.overlay.panes[0].photo if self.overlay.panes else None

    def show_photo(self, photo: Photo) -> None:
        """Show a photo until the camera is moved. The camera then starts from where the photo was taken."""
        self.look_from(photo.chosen.view.camera)
        if self.overlay.panes:
            self.overlay.panes[0].photo = photo

    def toggle_top(self) -> None:
        if self.loaded is None or not self.overlay.panes:
            return
        if self.overlay.panes[0].orbit.pitch > _FROM_ABOVE:
            self._refresh(frame=True)
        else:
            camera = self.overlay.cameras()[0]
            self.look_from(framing.top_camera(self.loaded.scene.bounds, camera.width, camera.height))

    def _pick(self, pointer: Pointer) -> None:
        object_id = pointer.labelled
        if object_id is None and self.loaded:
            object_id = self.loaded.display.object_at(
                pointer.camera, pointer.pixel, math.inf if self.photo else self._ceiling
            )
        if object_id is not None:
            self.picked.emit(Pick(object_id, with_ctrl=pointer.with_ctrl))
