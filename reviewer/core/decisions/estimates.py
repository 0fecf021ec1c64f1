"""How many of some rows are toxic, from answers about others like them. Every such figure comes from here.

Rows are sorted into parts that differ in how toxic they are, such as bands of scores. Each part takes the rate of its
own answers, so the differences between the parts add nothing to the error. The interval is Wilson's, for the number of
plain random answers that would be as precise.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

Interval: TypeAlias = tuple[float, float]

Z = 1.959964  # for 95%
FEWEST = 20  # answers or samples from which a figure is estimated
_SMOOTHING = 0.5  # answers of each kind that are added to a part, so that one without a miss has some variance


class Part(NamedTuple):
    """Rows that nobody has answered, and the answers that stand for them. There must be some."""

    rows: float
    toxic: float
    answers: float


class Count(NamedTuple):
    """An estimate with its 95% interval."""

    value: float
    low: float
    high: float

    def plus(self, known: float, unknown: float = 0) -> "Count":
        """Add rows that are known to be toxic, and the worst case for rows of which nothing is known."""
        return Count(self.value + known, self.low + known, self.high + known + unknown)

    def share_of(self, rows: float) -> "Count":
        return Count(*(min(count / rows, 1.0) for count in self))

    @property
    def interval(self) -> Interval:
        return self.low, self.high

    def whole(self) -> tuple[int, int, int]:
        return round(self.value), math.floor(self.low), math.ceil(self.high)


def wilson(rate: float, count: float) -> Interval:
    if not count:
        return 0.0, 1.0
    spread = Z * math.sqrt(max(rate * (1 - rate), 0) / count + Z**2 / (4 * count**2))
    centre = rate + Z**2 / (2 * count)
    scale = 1 + Z**2 / count
    return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)


def toxic_rows(parts: Iterable[Part]) -> Count:
    """Estimate how many rows of the parts are toxic. The fewer a part has, the more they vary by chance too."""
    rows = toxic = smoothed = variance = 0.0
    for part in parts:
        if part.rows:
            rate = (part.toxic + _SMOOTHING) / (part.answers + 2 * _SMOOTHING)
            rows += part.rows
            toxic += part.rows * part.toxic / part.answers
            smoothed += part.rows * rate
            variance += rate * (1 - rate) * (part.rows**2 / part.answers + part.rows)
    if not rows:
        return Count(0, 0, 0)
    low, high = wilson(toxic / rows, smoothed * (rows - smoothed) / variance)
    return Count(toxic, low * rows, high * rows)
