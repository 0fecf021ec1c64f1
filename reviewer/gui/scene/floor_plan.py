"""The small plan in the corner of the view: the room from above, with the drawing and the camera on it."""

from collections.abc import Sequence
from copy import copy
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF, QTransform

from reviewer.core.box import Box
from reviewer.core.scenes.scene import STRUCTURE, Scene
from reviewer.core.scenes.view import ROLE_COLOURS, VERTICAL, Camera
from reviewer.gui.state.highlights import Drawing
from reviewer.pictures.blocks import STRAIGHT_WALL

# All in pixels.
_SIDES = (96, 200)  # the minimum and maximum of the plan's longer side
_MARGIN = 8
_PADDING = 9
_THINNEST = 3
_CAMERA = 3.5

_SHARE = 0.23  # of the view's shorter side
_SIGHT = 0.3  # of the plan's longer side, for the camera's wedge

# It is dark in both themes, as the roles' colours are light.
_GROUND = QColor(20, 23, 28, 225)
_FRAME = QColor(255, 255, 255, 50)
_FOOTPRINT = QColor(255, 255, 255, 38)
_WALL = QColor(150, 159, 172)
_WEDGE = QColor(255, 255, 255, 60)


def _footprint(box: Box, to_pixels: QTransform) -> QRectF:
    x, y, _ = box.center
    width, depth, _ = box.size
    scale = to_pixels.m11()
    place = QRectF(0, 0, max(width * scale, _THINNEST), max(depth * scale, _THINNEST))
    place.moveCenter(to_pixels.map(QPointF(x, y)))
    return place


class CornerPlan:
    """The floor plan of one scene, for a view of one size. North (+y) is up."""

    def __init__(self, scene: Scene, view: QSize, pixel_ratio: float) -> None:
        side = float(np.clip(_SHARE * min(view.width(), view.height()), *_SIDES))
        width, depth, _ = np.maximum(scene.bounds.size, 1.0).tolist()
        scale = (side - 2 * _PADDING) / max(width, depth)
        self.place = QRectF(0, 0, round(width * scale) + 2 * _PADDING, round(depth * scale) + 2 * _PADDING)
        self.place.moveBottomRight(QPointF(view.width() - _MARGIN, view.height() - _MARGIN))
        to_left = _MARGIN - self.place.left()
        to_top = _MARGIN - self.place.top()
        self._to_corners = [QPointF(0, 0), QPointF(to_left, 0), QPointF(0, to_top), QPointF(to_left, to_top)]
        x, y, _ = scene.bounds.center
        middle = self.place.center()
        self._to_pixels = QTransform(scale, 0, 0, -scale, middle.x() - x * scale, middle.y() + y * scale)
        self._ground = self._draw_ground(scene, pixel_ratio)

    def clear_of(self, subjects: Sequence[QRectF]) -> "CornerPlan | None":
        """Return the plan in the first corner of the view where it touches none of `subjects`."""
        for shift in self._to_corners:
            if not any(map(self.place.translated(shift).intersects, subjects)):
                moved = copy(self)
                moved.place = self.place.translated(shift)
                moved._to_pixels = self._to_pixels * QTransform.fromTranslate(shift.x(), shift.y())
                return moved
        return None

    def _draw_ground(self, scene: Scene, pixel_ratio: float) -> QImage:
        image = QImage(self.place.size().toSize() * pixel_ratio, QImage.Format.Format_ARGB32_Premultiplied)
        image.setDevicePixelRatio(pixel_ratio)
        image.fill(Qt.GlobalColor.transparent)
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(-self.place.topLeft())
            painter.setPen(_FRAME)
            painter.setBrush(_GROUND)
            painter.drawRoundedRect(self.place.adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
            for item in scene.distinct:
                if item.label not in STRUCTURE:
                    painter.fillRect(_footprint(item.box, self._to_pixels), _FOOTPRINT)
                elif item.label == "wall" and min(item.box.size[:2]) < STRAIGHT_WALL:
                    painter.fillRect(_as_a_line(_footprint(item.box, self._to_pixels)), _WALL)
        return image

    def paint(self, painter: QPainter, drawing: Drawing, camera: Camera) -> None:
        painter.save()
        painter.drawImage(self.place.topLeft(), self._ground)
        painter.setClipRect(self.place.adjusted(1, 1, -1, -1))
        for shape in reversed(drawing.shapes):
            colour = QColor(ROLE_COLOURS[shape.role])
            painter.setPen(QPen(colour, 1.2))
            painter.setBrush(colour if shape.role in ("target", "rival", "chosen") else Qt.BrushStyle.NoBrush)
            painter.drawRect(_footprint(shape.box, self._to_pixels))
        if abs(camera.forward[2]) < VERTICAL:
            self._paint_camera(painter, camera)
        painter.restore()

    def _paint_camera(self, painter: QPainter, camera: Camera) -> None:
        """Paint the camera and its field of view. A camera outside the room is drawn at the plan's edge."""
        x, y, _ = camera.position
        spot = self._to_pixels.map(QPointF(x, y))
        inner = self.place.adjusted(_CAMERA + 1, _CAMERA + 1, -_CAMERA - 1, -_CAMERA - 1)
        spot = QPointF(np.clip(spot.x(), inner.left(), inner.right()), np.clip(spot.y(), inner.top(), inner.bottom()))
        heading = np.arctan2(camera.forward[1], camera.forward[0])
        half = np.arctan(camera.width / 2 / camera.focal[0])
        sight = _SIGHT * max(self.place.width(), self.place.height())
        ends = [
            spot + QPointF(np.cos(angle), -np.sin(angle)) * sight for angle in heading + half * np.linspace(-1, 1, 7)
        ]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(_WEDGE)
        painter.drawPolygon(QPolygonF([spot, *ends]))
        painter.setBrush(QColor("white"))
        painter.drawEllipse(spot, _CAMERA, _CAMERA)


def _as_a_line(wall: QRectF) -> QRectF:
    line = QRectF(0, 0, wall.width(), 2) if wall.width() > wall.height() else QRectF(0, 0, 2, wall.height())
    line.moveCenter(wall.center())
    return line


@lru_cache(maxsize=2)
def plan_of(scene: Scene, width: int, height: int, pixel_ratio: float) -> CornerPlan:
    return CornerPlan(scene, QSize(width, height), pixel_ratio)
