"""The 3D view: a scene, a drawing over it, and the ways of looking at them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from reviewer.core.box import Array, Box
from reviewer.core.scene import STRUCTURE
from reviewer.core.view import Camera
from reviewer.curation.highlights import Drawing, Shape
from reviewer.gui import theme
from reviewer.gui.scene.canvas import Canvas, surface
from reviewer.gui.scene.loader import Loaded
from reviewer.gui.scene.overlay import Overlay, Pane
from reviewer.views import framing
from reviewer.views.display import heat_colours
from reviewer.views.orbit import Orbit


class SceneView(QWidget):
    picked = Signal(int, bool)  # an object, and whether Ctrl was held

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(320, 180)
        self.canvas, self.overlay = Canvas(self), Overlay(self)
        self.overlay.moved.connect(self._aim)
        self.overlay.clicked.connect(self._pick)
        self.loaded: Loaded | None = None
        self.options = {"cut"}  # the names of the view's toggles that are on
        self.drawing = Drawing()
        self._beside: Drawing | None = None
        self._heat: tuple[Array, Array] | None = None
        self._surface_key: object = None
        self._ceiling = np.inf
        self._unframed = False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.canvas.widget.setGeometry(self.rect())
        self.overlay.setGeometry(self.rect())
        if self._unframed:  # it was framed before it had its size
            self.frame()
        self._aim()

    def show_scene(self, loaded: Loaded | None, notice: str = "") -> None:
        self.loaded, self.overlay.notice = loaded, loaded.notice if loaded else notice
        self._heat = None
        if loaded is None:
            self.overlay.panes, self._surface_key = [], None
            self.canvas.show([])
            self._aim()

    def draw(self, drawing: Drawing, *, beside: Drawing | None = None, frame: bool = False) -> None:
        """`beside` is for the second pane of the split view."""
        self.drawing, self._beside, self._heat = drawing, beside, None
        self.refresh(frame=frame)

    def show_heat(self, heat: tuple[Array, Array] | None) -> None:
        self._heat = heat
        self.refresh()

    def light(self, ids: Collection[int]) -> None:
        if set(ids) != set(self.overlay.lit):
            self.overlay.lit = ids
            self.refresh(scan=False)

    def _drawings(self) -> list[Drawing]:
        """With the shapes that the options and the pointer add."""
        assert self.loaded is not None
        scene, drawn = self.loaded.display.scene, {shape.object_id for shape in self.drawing.shapes}
        extra = [
            o
            for o in scene.distinct
            if o.id not in drawn
            and (o.id in self.overlay.lit or ("labels" in self.options and o.label not in STRUCTURE))
        ]
        first = replace(
            self.drawing,
            shapes=(*self.drawing.shapes, *(Shape(o.box, "object", scene.name(o.id), o.id) for o in extra)),
        )
        if self._beside and "split" in self.options:
            return [replace(first, subjects=first.subjects[:1]), self._beside]
        return [first]

    def refresh(self, *, frame: bool = False, scan: bool = True) -> None:
        if self.loaded is None:
            return
        drawings, panes = self._drawings(), self.overlay.panes
        if frame or len(panes) != len(drawings):
            self.overlay.panes = [Pane(self._first_orbit(d.subjects, len(drawings)), d) for d in drawings]
            self._unframed = not self.isVisible()
        for pane, drawing in zip(self.overlay.panes, drawings, strict=True):
            pane.drawing = drawing
        if scan:
            self._show_surface(self.loaded)
            self._ceiling = framing.ceiling_height(self.loaded.display.scene, [b for d in drawings for b in d.subjects])
            self._aim()
        self.overlay.update()

    def _show_surface(self, loaded: Loaded) -> None:
        display, options = loaded.display, self.options & {"points", "instances", "isolate"}
        kept = self.drawing.shapes if "isolate" in options else ()
        key = (loaded, frozenset(options), kept, id(self._heat))
        if key == self._surface_key:
            return
        self._surface_key = key
        if not options and self._heat is None:
            self.canvas.show(loaded.surface)
            return
        points, faces = (
            display.geometry.points,
            None if "points" in options and display.full else display.geometry.faces,
        )
        colours = display.colours(by_instance="instances" in options)
        if self._heat:
            colours = heat_colours(points, colours, *self._heat)
        if kept:
            inside = display.within(
                [shape.box for shape in kept], [s.object_id for s in kept if s.object_id is not None]
            )
            if faces is not None:
                faces = (np.cumsum(inside) - 1)[faces[inside[faces].all(axis=1)]]
            points, colours = points[inside], colours[inside]
        self.canvas.show(surface(points, colours, faces))

    def _aim(self) -> None:
        cameras = self.overlay.cameras() or [Orbit((0, 0, 0), 1, 0, 0).camera(1, 1)]
        spacing = 0.02
        if self.loaded and self.overlay.panes:
            size = self.loaded.display.scene.bounds.size
            spacing = (
                3.5 * size[0] * size[1] / max(len(self.loaded.display.geometry.points), 1)
            ) ** 0.5 / self.overlay.panes[0].orbit.distance
        self.canvas.aim(
            cameras,
            self.ceiling,
            float(np.clip(1.1 * spacing * cameras[0].focal[0], 2, 12)),
            theme.colours()["stage"],
        )
        self.overlay.update()

    @property
    def ceiling(self) -> float:
        """Boxes have nothing to cut, and a cut would open them."""
        return self._ceiling if "cut" in self.options and self.loaded and self.loaded.display.full else np.inf

    def _first_orbit(self, subjects: Sequence[Box], panes: int = 1) -> Orbit:
        assert self.loaded is not None
        scene, aspect = self.loaded.display.scene, self.width() / panes / self.height()
        if not subjects:
            return Orbit(scene.bounds.center, 2.15 * scene.bounds.radius / min(aspect, 1), -75, 58)
        return Orbit.of(framing.first_camera(scene, subjects, aspect), Box.enclosing(subjects).center)

    def frame(self) -> None:
        self.refresh(frame=True)

    def look_at(self, subjects: Sequence[Box]) -> None:
        if self.overlay.panes:
            self.overlay.panes[0].orbit = self._first_orbit(subjects, len(self.overlay.panes))
            self._aim()

    def look_from(self, camera: Camera) -> None:
        if self.loaded and self.overlay.panes:
            towards = (self.drawing.subjects or [self.loaded.display.scene.bounds])[0].center
            self.overlay.panes[0].orbit = Orbit.of(camera, towards)
            self._aim()

    def toggle_top(self) -> None:
        if self.overlay.panes and self.overlay.panes[0].orbit.pitch > 89:
            self.frame()
        elif self.loaded:
            camera = self.overlay.cameras()[0]
            self.look_from(framing.top_camera(self.loaded.display.scene.bounds, camera.width, camera.height))

    def _pick(self, named: int | None, camera: Camera, pixel: tuple[float, float], adding: bool) -> None:
        if self.loaded and named is None:
            named = self.loaded.display.object_at(camera, pixel, self.ceiling)
        if named is not None:
            self.picked.emit(named, adding)
