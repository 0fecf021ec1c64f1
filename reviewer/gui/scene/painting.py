"""Outlines, boxes, lines and tags in two dimensions. Roles differ in line style and tag as well as in colour."""

from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from reviewer.core.box import EDGES, Array, Box
from reviewer.core.scenes.view import ROLE_COLOURS, Camera
from reviewer.gui.scene.labels import LabelLayout
from reviewer.gui.state.highlights import Drawing, Line, Shape, ShapeRole
from reviewer.gui.theme import INK
from reviewer.pictures.silhouettes import segments_of


class _Stroke(NamedTuple):
    """How a role's lines are drawn."""

    width: float
    dashes: tuple[float, ...] = ()  # on and off in turn, in widths


class PlacedLabel(NamedTuple):
    """Where a shape's label was painted."""

    place: QRectF
    shape: Shape


class Marking(NamedTuple):
    """How the shapes of one pane are to be marked."""

    outlines: Mapping[Shape, Sequence[QPolygonF]]  # of those whose surface shows
    lit: Collection[int]
    boxes_all: bool
    is_a_glimpse: bool  # too brief to trace outlines for, so tags and the dimming must do


_STROKES: dict[ShapeRole, _Stroke] = {
    "target": _Stroke(2.6),
    "chosen": _Stroke(2.6),
    "candidate": _Stroke(2.0),
    "rival": _Stroke(1.8, dashes=(4, 2)),
    "pick": _Stroke(2.0, dashes=(6, 2, 1, 2)),
    "landmark": _Stroke(1.8, dashes=(1.1, 1.5)),
    "proposed": _Stroke(1.8, dashes=(1.1, 1.5)),
    "peer": _Stroke(1.0),
    "object": _Stroke(1.0),
}
_SHADOW = QColor(0, 0, 0, 80)
_HALO = QColor(255, 255, 255, 230)  # around a box that is lit
_MINOR_LABEL = QColor(20, 23, 28, 205)
_FAINT_BOX = QPen(QColor(f"#70{ROLE_COLOURS['target'][1:]}"), 1)  # round a target whose surface shows
_FAINT_OUTLINE = QPen(QColor(255, 255, 255, 130), 1)
_WIDEST_LABEL = 360
_SHORTEST_LABELLED_LINE = 60


def _pens(role: ShapeRole, *, lit: bool = False) -> tuple[QPen, QPen]:
    """Return a role's pen, after a wider one that goes under it so that it shows on any background."""
    stroke = _STROKES[role]
    width = stroke.width
    under = QPen(_HALO, width + 4.0) if lit else QPen(_SHADOW, width + 1.6)
    over = QPen(QColor(ROLE_COLOURS[role]), width)
    if stroke.dashes:
        over.setDashPattern(stroke.dashes)
    for pen in (under, over):
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    return under, over


def _stroke(painter: QPainter, segments: list[Array], pens: Sequence[QPen]) -> None:
    lines = [QLineF(*segment.ravel().tolist()) for segment in segments]
    for pen in pens:
        painter.setPen(pen)
        painter.drawLines(lines)


def _paint_label(painter: QPainter, named: Shape | Line, box: QRectF, layout: LabelLayout) -> QRectF | None:
    """Paint a label and return its rectangle. A landmark's name is dark, and a minor label may be left out."""
    metrics = painter.fontMetrics()
    is_minor = isinstance(named, Line) or named.role == "object"
    is_dark = is_minor or (isinstance(named, Shape) and not named.is_in_question)
    widest = min(_WIDEST_LABEL, int(layout.pane.width()) - 20)
    text = metrics.elidedText(named.text, Qt.TextElideMode.ElideRight, widest)
    size = QSizeF(metrics.horizontalAdvance(text) + 12, metrics.height() + 3)
    place = layout.place_beside(box, size, optional=is_minor)
    if place is None:
        return None
    role_colour = QColor(ROLE_COLOURS[named.role])
    fill = _MINOR_LABEL if is_dark else role_colour
    if not place.adjusted(-8, -8, 8, 8).intersects(box):  # it is far from its box, so a line joins them
        nearest_y = min(max(place.y(), box.top()), box.bottom())
        painter.setPen(QPen(fill, 1.2))
        painter.drawLine(place.center(), QPointF(box.center().x(), nearest_y))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    painter.drawRoundedRect(place, 4, 4)
    painter.setPen(role_colour.lighter(125) if is_dark else INK)
    painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)
    return place


def box_on_screen(camera: Camera, box: Box) -> QRectF | None:
    """Return a box's bounds in a pane, or None if it is out of view."""
    size = (camera.width, camera.height)
    pixels, depth = camera.project(box.corners)
    is_ahead = depth > 0
    overlaps_pane = (pixels.max(axis=0) > 0).all() and (pixels.min(axis=0) < size).all()
    if not (is_ahead.any() and overlaps_pane):
        return None
    seen = pixels[is_ahead].clip(0, size)
    return QRectF(QPointF(*seen.min(axis=0)), QPointF(*seen.max(axis=0)))


def _paint_shape(painter: QPainter, camera: Camera, shape: Shape, marking: Marking) -> QRectF | None:
    """Mark a shape by its outline, or else by its box. Return its bounds on screen, or None if it is out of view."""
    outline = marking.outlines.get(shape)
    is_lit = shape.object_id in marking.lit
    bounds = (
        reduce(QRectF.united, map(QPolygonF.boundingRect, outline)) if outline else box_on_screen(camera, shape.box)
    )
    if bounds is None:
        return None
    if is_lit or marking.boxes_all or not (outline or marking.is_a_glimpse):
        _stroke(painter, segments_of(camera, shape.box.corners, EDGES), _pens(shape.role, lit=is_lit))
    elif shape.role == "target":
        _stroke(painter, segments_of(camera, shape.box.corners, EDGES), [_FAINT_BOX])
    if outline and shape.role != "object":
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(_FAINT_OUTLINE if shape.role == "peer" else _pens(shape.role)[1])
        for loop in outline:
            painter.drawPolygon(loop)
    return bounds


def _paint_line(painter: QPainter, camera: Camera, line: Line) -> QRectF | None:
    """Paint a line and return its midpoint, or None if it is out of view or too short for a label."""
    segments = segments_of(camera, np.array([line.start, line.end]), ((0, 1),))
    if not segments:
        return None
    start, end = segments[0]
    _stroke(painter, segments, _pens(line.role))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(ROLE_COLOURS[line.role]))
    painter.drawEllipse(QPointF(*start), 2.5, 2.5)
    painter.drawEllipse(QPointF(*end), 2.5, 2.5)
    if np.linalg.norm(end - start) <= _SHORTEST_LABELLED_LINE:
        return None
    return QRectF(QPointF(*(start + end) / 2), QSizeF(1, 1))


def paint(
    painter: QPainter, camera: Camera, drawing: Drawing, marking: Marking, *, keep_clear: Sequence[QRectF] = ()
) -> list[PlacedLabel]:
    """Paint a drawing and return its labels. Earlier shapes go on top, and are labelled first, within the clip."""
    boxes: list[tuple[QRectF, Shape]] = []
    for shape in reversed(drawing.shapes):
        if covered := _paint_shape(painter, camera, shape, marking):
            boxes.insert(0, (covered, shape))
    middles = [(_paint_line(painter, camera, line), line) for line in drawing.lines]

    subjects = [covered for covered, shape in boxes if shape.is_in_question]
    layout = LabelLayout(painter.clipBoundingRect(), subjects, taken=keep_clear)
    labels = []
    for covered, shape in boxes:
        if shape.text and (place := _paint_label(painter, shape, covered, layout)):
            labels.append(PlacedLabel(place, shape))
    for middle, line in middles:
        if middle:
            _paint_label(painter, line, middle, layout)
    return labels
