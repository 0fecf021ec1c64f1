"""Places labels beside their boxes, clear of each other and of the small objects that the curator needs to see."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF

_GAP = 3  # pixels between a box and its label

# Costs are in pixels: a label moves up to this far to avoid paying one.
_COST_OF_HIDING_A_SUBJECT = 900  # for all of it; a part costs its share
_COST_OF_TOUCHING_A_LABEL = 1000
_MOST_FOR_AN_OPTIONAL_LABEL = 45


class _Spot(NamedTuple):
    """Where a label's centre could go."""

    detour: int  # its cost for not being right above the box
    x: float
    y: float


def _spots(box: QRectF, size: QSizeF, *, only_near: bool) -> list[_Spot]:
    """Return the candidate positions for a box's label, best first."""
    x = box.center().x()
    above = box.top() - size.height() / 2 - _GAP
    below = box.bottom() + size.height() / 2 + _GAP
    flush = max(size.width() / 2 - box.width() / 2, 0)  # moves a long label until it ends with the box
    near = [_Spot(0, x, above), _Spot(8, x - flush, above), _Spot(8, x + flush, above), _Spot(14, x, below)]
    if only_near:
        return near
    aside = size.width() / 2 + box.width() / 2 + _GAP
    row = size.height() + 2
    return [
        *near,
        _Spot(18, x - aside, box.center().y()),
        _Spot(18, x + aside, box.center().y()),
        _Spot(20, x - flush, below),
        _Spot(20, x + flush, below),
        _Spot(24, x, above + row),
        _Spot(26, x, above - row),
        _Spot(34, x, below + row),
        _Spot(44, x, above - 2 * row),
        _Spot(50, x, below + 2 * row),
    ]


def _share_hidden(subject: QRectF, label: QRectF) -> float:
    both = subject.intersected(label)
    return both.width() * both.height() / (subject.width() * subject.height() + 1)


class LabelLayout:
    """Places the labels of one pane greedily, in the order in which they are asked for."""

    def __init__(self, pane: QRectF, subjects: Sequence[QRectF], *, taken: Sequence[QRectF] = ()) -> None:
        self.pane = pane
        self._inner = pane.adjusted(2, 2, -2, -2)
        self._subjects = subjects
        self._taken = list(taken)

    def _kept_inside(self, spot: _Spot, size: QSizeF) -> QRectF:
        inner = self._inner
        left = max(min(spot.x - size.width() / 2, inner.right() - size.width()), inner.left())
        top = max(min(spot.y - size.height() / 2, inner.bottom() - size.height()), inner.top())
        return QRectF(QPointF(left, top), size)

    def _cost_of_covering(self, place: QRectF) -> float:
        cost = _COST_OF_HIDING_A_SUBJECT * sum(_share_hidden(subject, place) for subject in self._subjects)
        if any(map(place.intersects, self._taken)):
            cost += _COST_OF_TOUCHING_A_LABEL
        return cost

    def place_beside(self, box: QRectF, size: QSizeF, *, optional: bool = False) -> QRectF | None:
        """Place a label, above its box if free. Return None for an `optional` one that would stray or overlap."""
        best = QRectF()
        least = float("inf")
        for spot in _spots(box, size, only_near=optional):
            if spot.detour >= least:
                break
            place = self._kept_inside(spot, size)
            cost = spot.detour + self._cost_of_covering(place)
            if cost < least:
                best = place
                least = cost
        if optional and least > _MOST_FOR_AN_OPTIONAL_LABEL:
            return None
        self._taken.append(best)
        return best
