"""Boxes, lines and labels in two dimensions. Roles differ in line style and label as well as in colour."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from reviewer.core.box import EDGES, Array
from reviewer.core.view import ROLE_COLOURS, Camera
from reviewer.gui.scene.labels import LabelLayout
from reviewer.gui.state.highlights import Drawing, Line, Shape, ShapeRole
from reviewer.pictures.silhouettes import segments_of


class _Stroke(NamedTuple):
    """How a role's lines are drawn."""

    width: float
    dashes: tuple[float, ...] = ()  # on and off in turn, in widths


class PlacedLabel(NamedTuple):
    """Where a shape's label was painted."""

    place: QRectF
    shape: Shape


_STROKES: dict[ShapeRole, _Stroke] = {
    "target": _Stroke(2.4),
    "chosen": _Stroke(2.4),
    "candidate": _Stroke(1.8),
    "rival": _Stroke(2.0, dashes=(4, 2.5)),
    "pick": _Stroke(2.0, dashes=(6, 2, 1, 2)),
    "landmark": _Stroke(2.0, dashes=(1.2, 1.4)),
    "proposed": _Stroke(2.2, dashes=(1.2, 1.4)),
    "peer": _Stroke(1.0),
    "object": _Stroke(1.0),
}
INK = QColor("#14171c")
_SHADOW = QColor(0, 0, 0, 80)
_HALO = QColor(255, 255, 255, 230)  # around a box that is lit
_MINOR_LABEL = QColor(20, 23, 28, 205)
_WIDEST_LABEL = 360  # pixels
_SHORTEST_LABELLED_LINE = 60


def _stroke(painter: QPainter, segments: list[Array], role: ShapeRole, *, lit: bool = False) -> None:
    """Draw segments in a role's style, over a wider line so that they show on any background."""
    stroke = _STROKES[role]
    lines = [QLineF(*segment.ravel().tolist()) for segment in segments]
    under = QPen(_HALO, stroke.width + 4.0) if lit else QPen(_SHADOW, stroke.width + 1.6)
    over = QPen(QColor(ROLE_COLOURS[role]), stroke.width)
    if stroke.dashes:
        over.setDashPattern(stroke.dashes)
    for pen in (under, over):
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        painter.setPen(pen)
        painter.drawLines(lines)


def _paint_label(painter: QPainter, named: Shape | Line, box: QRectF, layout: LabelLayout) -> QRectF | None:
    """Paint a label and return its rectangle. A minor label is dark, and is left out if there is no room."""
    metrics = painter.fontMetrics()
    is_minor = isinstance(named, Line) or named.role == "object"
    widest = min(_WIDEST_LABEL, int(layout.pane.width()) - 20)
    text = metrics.elidedText(named.text, Qt.TextElideMode.ElideRight, widest)
    size = QSizeF(metrics.horizontalAdvance(text) + 12, metrics.height() + 3)
    place = layout.place_beside(box, size, optional=is_minor)
    if place is None:
        return None
    role_colour = QColor(ROLE_COLOURS[named.role])
    fill = _MINOR_LABEL if is_minor else role_colour
    if not place.adjusted(-8, -8, 8, 8).intersects(box):  # it is far from its box, so a line joins them
        nearest_y = min(max(place.y(), box.top()), box.bottom())
        painter.setPen(QPen(fill, 1.2))
        painter.drawLine(place.center(), QPointF(box.center().x(), nearest_y))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    painter.drawRoundedRect(place, 4, 4)
    painter.setPen(role_colour.lighter(125) if is_minor else INK)
    painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)
    return place


def _paint_box(painter: QPainter, camera: Camera, shape: Shape, *, lit: bool) -> QRectF | None:
    """Paint a box's edges and return its bounds on screen, or None if it is out of view."""
    corners = shape.box.corners
    size = (camera.width, camera.height)
    pixels, depth = camera.project(corners)
    is_ahead = depth > 0
    overlaps_pane = (pixels.max(axis=0) > 0).all() and (pixels.min(axis=0) < size).all()
    if not (is_ahead.any() and overlaps_pane):
        return None
    _stroke(painter, segments_of(camera, corners, EDGES), shape.role, lit=lit)
    seen = pixels[is_ahead].clip(0, size)
    return QRectF(QPointF(*seen.min(axis=0)), QPointF(*seen.max(axis=0)))


def _paint_line(painter: QPainter, camera: Camera, line: Line) -> QRectF | None:
    """Paint a line and return its midpoint, or None if it is out of view or too short for a label."""
    segments = segments_of(camera, np.array([line.start, line.end]), ((0, 1),))
    if not segments:
        return None
    start, end = segments[0]
    _stroke(painter, segments, line.role)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(ROLE_COLOURS[line.role]))
    painter.drawEllipse(QPointF(*start), 2.5, 2.5)
    painter.drawEllipse(QPointF(*end), 2.5, 2.5)
    if np.linalg.norm(end - start) <= _SHORTEST_LABELLED_LINE:
        return None
    return QRectF(QPointF(*(start + end) / 2), QSizeF(1, 1))


def paint(
    painter: QPainter, camera: Camera, drawing: Drawing, lit: Collection[int], *, keep_clear: Sequence[QRectF] = ()
) -> list[PlacedLabel]:
    """Paint a drawing and return its labels. Earlier shapes go on top, and are labelled first, within the clip."""
    boxes: list[tuple[QRectF, Shape]] = []
    for shape in reversed(drawing.shapes):
        if covered := _paint_box(painter, camera, shape, lit=shape.object_id in lit):
            boxes.insert(0, (covered, shape))
    middles = [(_paint_line(painter, camera, line), line) for line in drawing.lines]

    subjects = [covered for covered, shape in boxes if shape.role not in ("landmark", "object", "peer")]
    layout = LabelLayout(painter.clipBoundingRect(), subjects, taken=keep_clear)
    labels = []
    for covered, shape in boxes:
        if place := _paint_label(painter, shape, covered, layout):
            labels.append(PlacedLabel(place, shape))
    for middle, line in middles:
        if middle:
            _paint_label(painter, line, middle, layout)
    return labels
