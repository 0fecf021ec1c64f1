"""Paints objects' names in a room that has no scan, where one block looks like another."""

from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from reviewer.core.box import Array
from reviewer.core.scenes.scene import STRUCTURE, Scene, SceneObject
from reviewer.core.scenes.view import Camera

_PIXELS = 11
_LONGEST = 22  # characters
_SHIFTS = (0, 1, -1)  # lines, tried in turn
_BACKING = QColor(20, 23, 28, 150)
_INK = QColor("#e6e9ee")


@lru_cache(maxsize=2)
def _named(scene: Scene) -> tuple[list[SceneObject], Array]:
    """Return the objects to name, largest first, and the centre of each one's top face."""
    items = sorted((item for item in scene.distinct if item.label not in STRUCTURE), key=lambda item: -item.box.radius)
    return items, np.array([(*item.box.center[:2], item.box.high[2]) for item in items]).reshape(-1, 3)


def paint_names(
    painter: QPainter, camera: Camera, scene: Scene, *, drawn: Collection[int | None], taken: Sequence[QRectF]
) -> dict[int, QRectF]:
    """Paint the names of the objects that are not `drawn`, and return their places by object.

    A name that would touch another, or a place that is `taken`, moves by a line or is left out.
    """
    painter.save()
    font = painter.font()
    font.setPixelSize(_PIXELS)
    painter.setFont(font)
    metrics = painter.fontMetrics()
    items, tops = _named(scene)
    pixels, depth = camera.project(tops)
    places: dict[int, QRectF] = {}
    for index in np.flatnonzero(camera.frames(pixels, depth)).tolist():
        text = items[index].label[:_LONGEST]
        place = QRectF(0, 0, metrics.horizontalAdvance(text) + 8, metrics.height())
        place.moveCenter(QPointF(*pixels[index]))
        shifted = (place.translated(0, lines * (place.height() + 1)) for lines in _SHIFTS)
        free = [each for each in shifted if not any(map(each.intersects, [*taken, *places.values()]))]
        if items[index].id in drawn or not free:
            continue
        place = free[0]
        places[items[index].id] = place
        painter.fillRect(place, _BACKING)
        painter.setPen(_INK)
        painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)
    painter.restore()
    return places
