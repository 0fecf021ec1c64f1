"""The bands by which scenes and descriptions are grouped in tables and charts."""

from collections.abc import Sequence
from typing import TypeAlias

Band: TypeAlias = tuple[int, int]

UNBOUNDED = 10**9
COMPLEXITY: tuple[Band, ...] = ((0, 19), (20, 29), (30, 39), (40, 59), (60, UNBOUNDED))  # objects in a scene
LENGTH: tuple[Band, ...] = ((0, 9), (10, 14), (15, 19), (20, 29), (30, UNBOUNDED))  # words
DISTRACTORS: tuple[Band, ...] = ((0, 0), (1, 1), (2, 3), (4, 7), (8, UNBOUNDED))


def band_name(band: Band) -> str:
    low, high = band
    if high == UNBOUNDED:
        return f"{low}+"
    return str(low) if low == high else f"{low}–{high}"


def band_of(value: int, bands: Sequence[Band]) -> str:
    return next(band_name((low, high)) for low, high in bands if value <= high)
