"""Boxes, lines and labels in two dimensions. Roles differ in line style and label as well as in colour."""

from collections.abc import Collection

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from reviewer.core.box import EDGES, Array, Box
from reviewer.core.palette import ROLE_COLOURS
from reviewer.core.view import Camera
from reviewer.curation.highlights import Drawing, Shape
from reviewer.views.tags import segments_of

_STROKES = {  # dashes, and width
    "target": ((), 2.4),
    "chosen": ((), 2.4),
    "candidate": ((), 1.8),
    "rival": ((4, 2.5), 2.0),
    "pick": ((6, 2, 1, 2), 2.0),
    "landmark": ((1.2, 1.4), 2.0),
    "object": ((), 1.0),
}
_INK = QColor("#14171c")


def _stroke(painter: QPainter, segments: list[Array], role: str, *, lit: bool = False) -> None:
    dashes, width = _STROKES[role]
    lines = [QLineF(*segment.ravel().tolist()) for segment in segments]
    for colour, extra in (
        (QColor(255, 255, 255, 230) if lit else QColor(0, 0, 0, 80), 4.0 if lit else 1.6),
        (QColor(ROLE_COLOURS[role]), 0),
    ):
        pen = QPen(colour, width + extra, c=Qt.PenCapStyle.FlatCap)
        if dashes and not extra:
            pen.setDashPattern(dashes)
        painter.setPen(pen)
        painter.drawLines(lines)


def _chip(painter: QPainter, text: str, anchor: Array, role: str, camera: Camera, taken: list[QRectF]) -> QRectF | None:
    """A label just above its anchor, or as near as is free. Minor ones give way."""
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, min(360, camera.width - 20))
    width, height = painter.fontMetrics().horizontalAdvance(text) + 12, painter.fontMetrics().height() + 3
    x, y = (
        min(max(anchor[0] - width / 2, 2), camera.width - width - 2),
        min(max(anchor[1] - height - 3, 2), camera.height - height - 2),
    )
    is_minor = role in ("object", "")
    places = [
        QRectF(x, y + step * (height + 2), width, height) for step in ((0, 1) if is_minor else (0, -1, 1, -2, 2, 3))
    ]
    place = next(
        (p for p in places if 0 <= p.top() <= camera.height - height and not any(map(p.intersects, taken))),
        None if is_minor else places[0],
    )
    if place is None:
        return None
    taken.append(place)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(20, 23, 28, 205) if is_minor else QColor(ROLE_COLOURS[role]))
    painter.drawRoundedRect(place, 4, 4)
    painter.setPen(QColor("#e8ebef") if is_minor else _INK)
    painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)
    return place


def paint(painter: QPainter, camera: Camera, drawing: Drawing, lit: Collection[int]) -> list[tuple[QRectF, Shape]]:
    """Returns where each shape's label went."""
    anchors = []
    for shape in reversed(drawing.shapes):
        corners = shape.box.corners
        pixels, depth = camera.project(corners)
        if (
            (depth > 0).any()
            and (pixels.max(axis=0) > 0).all()
            and (pixels.min(axis=0) < (camera.width, camera.height)).all()
        ):
            _stroke(painter, segments_of(camera, corners, EDGES), shape.role, lit=shape.object_id in lit)
            seen = pixels[depth > 0].clip(0, (camera.width, camera.height))
            anchors.append((shape, np.array([seen[:, 0].mean(), seen[:, 1].min()])))
    middles = []
    for line in drawing.lines:
        for ends in segments_of(camera, np.array([line.start, line.end]), ((0, 1),)):
            _stroke(painter, [ends], "landmark")
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(ROLE_COLOURS["landmark"]))
            for end in ends:
                painter.drawEllipse(QPointF(*end), 2.5, 2.5)
            if np.linalg.norm(ends[0] - ends[1]) > 60:
                middles.append((line.text, ends.mean(axis=0) + np.array([0, 11])))
    taken: list[QRectF] = []
    placed = [
        (_chip(painter, shape.text, anchor, shape.role, camera, taken), shape) for shape, anchor in reversed(anchors)
    ]
    for text, anchor in middles:
        _chip(painter, text, anchor, "", camera, taken)
    return [(place, shape) for place, shape in placed if place]


def handle_spots(box: Box) -> Array:
    """The centres of the faces: -x, -y, -z, then +x, +y, +z."""
    half = np.diag(box.size) / 2
    return np.asarray(box.center + np.concatenate([-half, half]))


def paint_handles(painter: QPainter, camera: Camera, box: Box) -> None:
    painter.setPen(QPen(_INK, 1.5))
    painter.setBrush(QColor("white"))
    for pixel, depth in zip(*camera.project(handle_spots(box)), strict=True):
        if depth > 0:
            painter.drawEllipse(QPointF(*pixel), 5.5, 5.5)
