"""The up axis and the unit of a user's scene, and the conversion to Reviewer's own: z up, in metres."""

import math
from typing import NamedTuple

import numpy as np

from reviewer.core.box import Array, Box, vector
from reviewer.core.choices import UpAxis
from reviewer.core.errors import ReviewerError
from reviewer.core.words import shortened

UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}  # in metres

# Each turns an axis to z. None is a reflection, which would swap left and right.
_ROTATIONS = {
    "z": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "y": ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    "x": ((0, 0, -1), (0, 1, 0), (1, 0, 0)),
    "-z": ((1, 0, 0), (0, -1, 0), (0, 0, -1)),
    "-y": ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
    "-x": ((0, 0, 1), (0, 1, 0), (-1, 0, 0)),
}
_UNIT_RANGE = (1e-6, 1e6)  # metres
_DECIMALS = 9  # enough for any scan, and few enough that a box comes back with the numbers that were typed


class Frame(NamedTuple):
    """What the user has said of a scene's files. What they have not said is taken to be z up, and metres."""

    up: UpAxis | None = None
    unit: float | None = None  # in metres

    @property
    def scale(self) -> float:
        return self.unit or 1.0

    @property
    def matrix(self) -> Array:
        """The 4 x 4 matrix from this frame to Reviewer's."""
        matrix = np.eye(4)
        matrix[:3, :3] = np.array(_ROTATIONS[self.up or "z"]) * self.scale
        return matrix

    @property
    def is_standard(self) -> bool:
        return self.converts_like(STANDARD_FRAME)

    def converts_like(self, other: "Frame") -> bool:
        return (self.up or "z") == (other.up or "z") and self.scale == other.scale

    def filled_from(self, other: "Frame") -> "Frame":
        """Return this frame, with what it leaves unsaid taken from `other`."""
        return Frame(up=self.up or other.up, unit=self.unit or other.unit)

    def to_standard(self, box: Box) -> Box:
        """Convert a box from this frame to z up and metres."""
        return box if self.is_standard else _mapped(box, self.matrix)

    def from_standard(self, box: Box) -> Box:
        """Convert a box from z up and metres to this frame."""
        if self.is_standard:
            return box
        own = _mapped(box, np.linalg.inv(self.matrix))
        return Box.of([round(value, _DECIMALS) + 0.0 for value in own.numbers])  # the sum turns -0.0 into 0.0


STANDARD_FRAME = Frame()


def _mapped(box: Box, matrix: Array) -> Box:
    linear = matrix[:3, :3]
    return Box(vector(linear @ box.center), vector(np.abs(linear) @ box.size))


def read_unit(text: str) -> float:
    """Return the length in metres of a unit that is given by its name or by that length."""
    try:
        metres = UNITS.get(text.strip().lower()) or float(text)
    except ValueError:
        metres = math.nan
    least, most = _UNIT_RANGE
    if not least <= metres <= most:
        raise ReviewerError(
            f"{shortened(text)} is not a unit. Give {', '.join(UNITS)}, or its length in metres, such as 0.25."
        )
    return metres
