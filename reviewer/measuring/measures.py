"""The figures of a jury, each for many weightings of the same cells at once."""

import numpy as np

from reviewer.core.box import Array
from reviewer.measuring.weighting import Cells, Measure


def _share(weights: Array, part: Array, whole: Array) -> Array:
    return np.asarray(weights @ (part & whole) / (weights @ whole))


def agreement(cells: Cells, weights: Array) -> Array:
    return np.asarray(weights @ (cells.flagged == cells.toxic) / weights.sum(axis=1))


def precision(*, toxic: bool) -> Measure:
    """Of the class that `toxic` names; so are the next two."""
    return lambda cells, weights: _share(weights, cells.toxic == toxic, cells.flagged == toxic)


def recall(*, toxic: bool) -> Measure:
    return lambda cells, weights: _share(weights, cells.flagged == toxic, cells.toxic == toxic)


def f1(*, toxic: bool) -> Measure:
    def measure(cells: Cells, weights: Array) -> Array:
        said = cells.flagged == toxic
        actual = cells.toxic == toxic
        return np.asarray(2 * weights @ (said & actual) / (weights @ said + weights @ actual))

    return measure


def mae(cells: Cells, weights: Array) -> Array:
    return np.asarray(weights @ np.abs(cells.scores - cells.reference_scores) / weights.sum(axis=1))


def rmse(cells: Cells, weights: Array) -> Array:
    return np.asarray(np.sqrt(weights @ (cells.scores - cells.reference_scores) ** 2 / weights.sum(axis=1)))


def auc(cells: Cells, weights: Array) -> Array:
    """The chance that a toxic sample scores lower than a sound one; ties count half."""
    order = np.argsort(cells.scores)
    _, starts = np.unique(cells.scores[order], return_index=True)
    toxic = np.add.reduceat((weights * cells.toxic)[:, order], starts, axis=1)  # draws by scores, the lowest first
    sound = np.add.reduceat((weights * ~cells.toxic)[:, order], starts, axis=1)
    toxic_below = toxic.cumsum(axis=1) - toxic / 2
    return np.asarray((toxic_below * sound).sum(axis=1) / (toxic.sum(axis=1) * sound.sum(axis=1)))
