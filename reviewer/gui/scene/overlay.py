"""The transparent widget over the canvas, which paints the drawing and handles the mouse.

All of it is in Qt's logical pixels, with the same camera for painting and picking, so a click lands
where it looks whatever the screen's scale.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from reviewer.core.box import Box
from reviewer.core.scenes.scene import Scene
from reviewer.core.scenes.view import Camera
from reviewer.gui import theme
from reviewer.gui.scene import handles, painting
from reviewer.gui.scene.floor_plan import CornerPlan, plan_of
from reviewer.gui.scene.names import paint_names
from reviewer.gui.scene.pane import Pane

_CLICK = 4  # pixels that the pointer may move in a click
_BY_THE_POINTER = ("object", "chosen")  # these displace no name, or a click would miss what it was aimed at
_WHEEL_NOTCH = 120  # in Qt's eighths of a degree


@dataclass(frozen=True)
class Pointer:
    """The mouse's position in one pane."""

    camera: Camera
    pixel: tuple[float, float]
    labelled: int | None  # the object whose tag is there
    with_ctrl: bool = False


@dataclass
class _Press:
    """A mouse button that is down."""

    start: QPointF
    last: QPointF
    handle: int | None  # of the box that is being edited
    has_moved: bool = False


class Overlay(QWidget):
    """Paints boxes and labels over the scan, and turns the mouse into clicks, camera moves and box drags."""

    moved = Signal()  # the camera
    clicked = Signal(object)  # a Pointer
    hovered = Signal(object)  # an object's id, or None
    box_resized = Signal(object)
    plan_clicked = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setMouseTracking(True)
        self.panes: list[Pane] = []
        self.scene: Scene | None = None
        self.names_objects = False
        self.lit: Collection[int] = ()
        self.handles: Box | None = None  # the box that is being edited
        self.notice = ""  # shown in place of a scene
        self.boxes_all = False
        self._press: _Press | None = None

    def cameras(self) -> list[Camera]:
        if not self.panes:
            return []
        width = max(self.width() // len(self.panes), 1)
        return [pane.camera(width, max(self.height(), 1)) for pane in self.panes]

    @property
    def plan(self) -> CornerPlan | None:
        """The floor plan, in a corner where it covers no object in question. There may be no such corner."""
        if self.scene is None or not self.panes:
            return None
        plan = plan_of(self.scene, self.width(), self.height(), self.devicePixelRatioF())
        subjects = []
        for index, (pane, camera) in enumerate(zip(self.panes, self.cameras(), strict=True)):
            in_question = (shape.box for shape in pane.drawing.shapes if shape.is_in_question)
            on_screen = filter(None, (painting.box_on_screen(camera, box) for box in in_question))
            subjects += [place.translated(index * camera.width, 0) for place in on_screen]
        return plan.clear_of(subjects)

    def _under(self, point: QPointF) -> tuple[Pane, Pointer]:
        cameras = self.cameras()
        width = cameras[0].width
        index = min(max(int(point.x() // width), 0), len(cameras) - 1)
        pane = self.panes[index]
        pixel = (point.x() - index * width, point.y())
        return pane, Pointer(cameras[index], pixel, pane.object_tagged_at(pixel))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            cameras = self.cameras()
            plan = self.plan
            for index, camera in enumerate(cameras):
                self._paint_pane(painter, index, camera, plan)
            if plan:
                plan.paint(painter, self.panes[0].drawing, cameras[0])
            if not self.panes:
                painter.setPen(QColor(theme.colours()["muted"]))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.notice)

    def _paint_pane(self, painter: QPainter, index: int, camera: Camera, plan: CornerPlan | None) -> None:
        pane = self.panes[index]
        painter.save()
        painter.translate(index * camera.width, 0)
        painter.setClipRect(pane.picture_in(camera.width, camera.height))
        drawing = pane.photo.visible_part(pane.drawing) if pane.photo else pane.drawing
        keep_clear = [plan.place.translated(-index * camera.width, 0)] if plan else []
        has_tags = any(shape.role not in _BY_THE_POINTER for shape in drawing.shapes)
        names = () if has_tags else pane.names.values()
        marking = painting.Marking(pane.outlines, self.lit, self.boxes_all, pane.is_a_glimpse)
        pane.labels = painting.paint(painter, camera, drawing, marking, keep_clear=[*keep_clear, *names])
        if self.scene and self.names_objects and not pane.photo:
            tags = [label for label in pane.labels if label.shape.role not in _BY_THE_POINTER]
            drawn = {label.shape.object_id for label in tags}
            taken = [*keep_clear, *(label.place for label in tags)]
            pane.names = paint_names(painter, camera, self.scene, drawn=drawn, taken=taken)
        else:
            pane.names = {}
        if index > 0:
            painter.fillRect(0, 0, 2, camera.height, QColor(theme.colours()["line"]))
        elif self.handles:
            handles.paint_handles(painter, camera, self.handles)
        painter.restore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if parent := self.parentWidget():
            parent.setFocus()
        handle = None
        if self.handles and self.panes and event.button() == Qt.MouseButton.LeftButton:
            handle = handles.handle_at(self.cameras()[0], self.handles, event.position())
        self._press = _Press(start=event.position(), last=event.position(), handle=handle)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.panes:
            return
        press = self._press
        if press is None:
            self._hover(event.position())
            return
        if (event.position() - press.start).manhattanLength() > _CLICK:
            press.has_moved = True
        if press.has_moved:
            self._drag(press, event)

    def _hover(self, point: QPointF) -> None:
        pane, pointer = self._under(point)
        object_id = pointer.labelled
        if object_id is None:
            object_id = pane.object_marked_at(pointer.camera, pointer.pixel)
        self.hovered.emit(object_id)

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(None)

    def _drag(self, press: _Press, event: QMouseEvent) -> None:
        shift = event.position() - press.last
        press.last = event.position()
        pane, pointer = self._under(press.start)
        if press.handle is not None and self.handles:
            self.box_resized.emit(handles.dragged(self.handles, press.handle, pointer.camera, shift))
            return
        with_shift = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.buttons() == Qt.MouseButton.LeftButton and not with_shift:
            pane.move(pane.orbit.turned(shift.x(), shift.y()))
        else:
            pane.move(pane.orbit.panned(shift.x(), shift.y(), pointer.camera))
        self.moved.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press = self._press
        self._press = None
        is_click = press is not None and not press.has_moved and press.handle is None
        if not (is_click and self.panes and event.button() == Qt.MouseButton.LeftButton):
            return
        if self.plan and self.plan.place.contains(event.position()):
            self.plan_clicked.emit()
        else:
            _, pointer = self._under(event.position())
            with_ctrl = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            self.clicked.emit(replace(pointer, with_ctrl=with_ctrl))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.panes:
            pane, _ = self._under(event.position())
            pane.move(pane.orbit.zoomed(event.angleDelta().y() / _WHEEL_NOTCH))
            self.moved.emit()
