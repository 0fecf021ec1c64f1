"""Axis-aligned boxes, in metres, z up."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Vector: TypeAlias = tuple[float, float, float]

# The corner order of the ScanRefer benchmark.
_SIGNS = np.array([(1, 1, 1), (1, -1, 1), (-1, -1, 1), (-1, 1, 1), (1, 1, -1), (1, -1, -1), (-1, -1, -1), (-1, 1, -1)])
EDGES = ((0, 1), (1, 2), (2, 3), (3, 0), (4, 5), (5, 6), (6, 7), (7, 4), (0, 4), (1, 5), (2, 6), (3, 7))


def vector(values: Iterable[float]) -> Vector:
    x, y, z = values
    return float(x), float(y), float(z)


@dataclass(frozen=True, slots=True)
class Box:
    """An axis-aligned box, given by its centre and its full extent along x, y and z."""

    center: Vector
    size: Vector

    @classmethod
    def between(cls, low: Array, high: Array) -> Self:
        return cls(vector((low + high) / 2), vector(high - low))

    @classmethod
    def around(cls, points: Array) -> Self:
        return cls.between(points.min(axis=0), points.max(axis=0))

    @classmethod
    def enclosing(cls, boxes: Iterable["Box"]) -> Self:
        return cls.around(np.array([corner for box in boxes for corner in (box.low, box.high)]))

    @classmethod
    def of(cls, numbers: Sequence[float]) -> Self:
        """Build a box from `[cx, cy, cz, dx, dy, dz]`."""
        return cls(vector(numbers[:3]), vector(numbers[3:6]))

    @property
    def numbers(self) -> list[float]:
        return [*self.center, *self.size]

    @property
    def is_valid(self) -> bool:
        return all(map(math.isfinite, self.numbers)) and min(self.size) >= 0

    @property
    def low(self) -> Array:
        return np.array([middle - size / 2 for middle, size in zip(self.center, self.size, strict=True)])

    @property
    def high(self) -> Array:
        return np.array([middle + size / 2 for middle, size in zip(self.center, self.size, strict=True)])

    @property
    def volume(self) -> float:
        return math.prod(self.size)

    @property
    def radius(self) -> float:
        return math.hypot(*self.size) / 2

    @property
    def corners(self) -> Array:
        corners: Array = np.array(self.center) + _SIGNS * np.array(self.size) / 2
        return corners

    def contains(self, points: Array, margin: float = 0.0) -> Array:
        return np.asarray(((points >= self.low - margin) & (points <= self.high + margin)).all(axis=-1))

    def _overlaps(self, other: "Box") -> list[float]:
        """Return the length of the overlap along each axis, which is negative where the boxes are apart."""
        overlaps = []
        for centre, size, other_centre, other_size in zip(
            self.center, self.size, other.center, other.size, strict=True
        ):
            high = min(centre + size / 2, other_centre + other_size / 2)
            low = max(centre - size / 2, other_centre - other_size / 2)
            overlaps.append(high - low)
        return overlaps

    def iou(self, other: "Box") -> float:
        shared = math.prod(max(0.0, length) for length in self._overlaps(other))
        return shared / (self.volume + other.volume - shared) if shared else 0.0

    def gap(self, other: "Box") -> float:
        """Return the distance between the two boxes' surfaces, or 0 if they touch or overlap."""
        return math.hypot(*(min(0.0, length) for length in self._overlaps(other)))


def transformed(points: Array, matrix: Array) -> Array:
    moved: Array = points @ matrix[:3, :3].T + matrix[:3, 3]
    return moved


def entry_distances(origins: Array, directions: Array, low: Array, high: Array) -> Array:
    """Return the distance along each ray at which it enters a box, or infinity for a miss. The arguments broadcast."""
    steps = np.where(np.abs(directions) < 1e-12, 1e-12, directions)
    to_low = (low - origins) / steps
    to_high = (high - origins) / steps
    entering = np.maximum(np.minimum(to_low, to_high).max(axis=-1), 0)
    leaving = np.maximum(to_low, to_high).min(axis=-1)
    return np.where(entering <= leaving, entering, np.inf)
