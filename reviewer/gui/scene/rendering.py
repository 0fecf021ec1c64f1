"""A picture of the scan that knows which object each pixel shows, and so can dim the room and outline objects."""

import math
from collections.abc import Collection

import numpy as np
from contourpy import LineType, contour_generator
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage, QPolygonF, qRgba

from reviewer.core.box import Array, Box
from reviewer.core.scenes.view import Camera
from reviewer.gui.scene.surface import NO_CODE

_DIMMED = qRgba(10, 12, 16, 64)
_STEP = 2  # logical pixels between the samples that an outline is traced through
_MOST_SAMPLES = 4_000  # for one outline, so that a large object is traced more coarsely
_SMALLEST_LOOP = 0.3  # of the longest; shorter ones are specks of the scan
_ROUND = 0.35  # the share of a sample's neighbours that show the object, where its outline runs
_OF_LOOP_POINTS = 2  # every second is kept
_SLACK = 12  # pixels round a box, in which its object is looked for


def _blurred(mask: Array) -> Array:
    """Average over squares of three samples, and leave a border of zeros so that every contour closes."""
    padded = np.zeros(np.add(mask.shape, 6))
    padded[3:-3, 3:-3] = mask
    across = padded[:, :-2] + padded[:, 1:-1] + padded[:, 2:]
    return np.asarray((across[:-2] + across[1:-1] + across[2:]) / 9)


def _is_hole(loop: Array) -> bool:
    """Return whether a contour runs clockwise, as it does round something that lies on the object."""
    x, y = loop.T
    return bool(x[:-1] @ y[1:] < x[1:] @ y[:-1])


class Rendering:
    """One rendered picture. `codes` holds each pixel's object, as `surface.codes_of` numbers them."""

    def __init__(self, rgba: Array, camera: Camera) -> None:
        height, width, _ = rgba.shape
        self._camera = camera
        self._pixels = np.ascontiguousarray(rgba)
        self.codes = self._pixels[..., 3].copy()
        self._pixels[..., 3] = 255
        self.image = QImage(self._pixels.data, width, height, QImage.Format.Format_RGBX8888)
        self._outlines: dict[int, list[QPolygonF]] = {}

    def shade(self, bright: Collection[int]) -> QImage:
        """Return a layer that dims all but the objects with these codes."""
        height, width = self.codes.shape
        layer = QImage(self.codes.data, width, height, width, QImage.Format.Format_Indexed8)
        layer.setColorTable([0 if code in bright else _DIMMED for code in range(NO_CODE + 1)])
        return layer

    def outline(self, code: int, box: Box) -> list[QPolygonF]:
        """Return the loops round what shows of an object, in logical pixels. There are none if it is hidden."""
        if code not in self._outlines:
            self._outlines[code] = self._trace(code, box)
        return self._outlines[code]

    def _trace(self, code: int, box: Box) -> list[QPolygonF]:
        scale = self.codes.shape[1] / self._camera.width
        corners, depth = self._camera.project(box.corners)
        if depth.min() <= 0:
            corners = np.array([(0, 0), (self._camera.width, self._camera.height)])
        left, top = ((corners.min(axis=0) - _SLACK) * scale).clip(0, None).astype(int)
        right, bottom = ((corners.max(axis=0) + _SLACK) * scale).clip(0, None).astype(int)
        around = self.codes[top:bottom, left:right]
        step = math.ceil(max(_STEP * scale, math.sqrt(around.size / _MOST_SAMPLES)))
        mask = around[::step, ::step] == code
        if not mask.any():
            return []
        contours = contour_generator(z=_blurred(mask), line_type=LineType.Separate, corner_mask=False).lines(_ROUND)
        loops = [loop for loop in map(np.asarray, contours) if not _is_hole(loop)]
        longest = max((len(loop) for loop in loops), default=0)
        outline = []
        for loop in (loop for loop in loops if len(loop) >= _SMALLEST_LOOP * longest):
            points = ((loop[::_OF_LOOP_POINTS] - 2) * step + (left, top)) / scale
            outline.append(QPolygonF([QPointF(x, y) for x, y in points.tolist()]))
        return outline
