"""The six handles by which a box's faces are dragged."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPen

from reviewer.core.box import Array, Box
from reviewer.core.scenes.view import Camera
from reviewer.gui.theme import INK

_RADIUS = 5.5  # pixels
_GRAB = 9  # pixels from a handle's centre
_THINNEST = 0.02  # metres that a box can be dragged down to
_LEAST_PIXELS_A_METRE = 20  # or an axis seen end-on would make its face leap


def handle_spots(box: Box) -> Array:
    """Return the centres of the box's faces, in the order -x, -y, -z, +x, +y, +z."""
    half = np.diag(box.size) / 2
    return np.asarray(box.center + np.concatenate([-half, half]))


def paint_handles(painter: QPainter, camera: Camera, box: Box) -> None:
    painter.setPen(QPen(INK, 1.5))
    painter.setBrush(QColor("white"))
    pixels, depths = camera.project(handle_spots(box))
    for x, y in pixels[depths > 0]:
        painter.drawEllipse(QPointF(x, y), _RADIUS, _RADIUS)


def handle_at(camera: Camera, box: Box, point: QPointF) -> int | None:
    pixels, _ = camera.project(handle_spots(box))
    distances = np.linalg.norm(pixels - (point.x(), point.y()), axis=1)
    return int(distances.argmin()) if distances.min() < _GRAB else None


def dragged(box: Box, handle: int, camera: Camera, shift: QPointF) -> Box:
    """Move one face along its axis, as far as the pointer went along that axis on screen."""
    is_high_face, axis = divmod(handle, 3)
    spot = handle_spots(box)[handle]
    centimetre_on = spot + 0.01 * np.eye(3)[axis]
    (here, there), _ = camera.project(np.array([spot, centimetre_on]))
    metre = (there - here) * 100  # in pixels
    moved = float(metre @ (shift.x(), shift.y()) / max(metre @ metre, _LEAST_PIXELS_A_METRE**2))
    low = box.low
    high = box.high
    if is_high_face:
        high[axis] = max(high[axis] + moved, low[axis] + _THINNEST)
    else:
        low[axis] = min(low[axis] + moved, high[axis] - _THINNEST)
    return Box.between(low, high)
