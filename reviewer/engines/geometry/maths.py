"""Arithmetic on arrays of vectors, and the curves that turn a measurement into a truth between 0 and 1."""

from dataclasses import dataclass

import numpy as np

from reviewer.core.box import Array

_TINY = 1e-6  # keeps a vector of no length from being divided by zero


def dot(first: Array, second: Array) -> Array:
    result: Array = (first * second).sum(axis=-1)
    return result


def length(vectors: Array) -> Array:
    result: Array = np.sqrt((vectors * vectors).sum(axis=-1))
    return result


def unit(vectors: Array) -> Array:
    result: Array = vectors / (length(vectors)[..., None] + _TINY)
    return result


def swap_xy(vectors: Array) -> Array:
    return vectors[..., ::-1]


def right_of(gaze: Array) -> Array:
    """Seen from above, the direction to the right of a person who looks along `gaze`."""
    return unit(swap_xy(gaze) * (1, -1))


UNSETTLED = 0.5  # the truth of a clause that a box can neither bear out nor refute


def sigmoid(values: Array) -> Array:
    result: Array = 0.5 + 0.5 * np.tanh(0.5 * values)
    return result


def within(distance: Array, reach: float) -> Array:
    """1 at no distance, a half at `reach`, and slowly less beyond it."""
    result: Array = 1 / (1 + (distance / reach) ** 2)
    return result


@dataclass(frozen=True, slots=True)
class Threshold:
    """A soft limit. Both numbers are in the unit of what is measured."""

    at: float  # where the truth is a half
    softness: float  # this far to either side, it is 0.27 and 0.73

    def above(self, values: Array) -> Array:
        return sigmoid((values - self.at) / self.softness)

    def below(self, values: Array) -> Array:
        return sigmoid((self.at - values) / self.softness)


@dataclass(frozen=True, slots=True)
class Partial:
    """For a test that settles only part of a truth, because boxes show it badly."""

    given: float  # the truth where the test fails
    earned: float  # what passing it adds

    def of(self, passed: Array) -> Array:
        result: Array = self.given + self.earned * passed
        return result
