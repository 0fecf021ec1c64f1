"""Arithmetic on arrays of vectors, and the curves that turn a measurement into a truth between 0 and 1."""

from dataclasses import dataclass

import numpy as np

from reviewer.core.box import Array

UNSETTLED = 0.5  # the truth of a clause that a box can neither confirm nor refute
_TINY = 1e-6  # avoids division by zero for a zero-length vector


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
    """Return the unit vector in the floor plane that points to the right of a person looking along `gaze`."""
    return unit(swap_xy(gaze) * (1, -1))


def sigmoid(values: Array) -> Array:
    result: Array = 0.5 + 0.5 * np.tanh(0.5 * values)
    return result


def within(distance: Array, reach: float) -> Array:
    """Return a truth that is 1 at distance 0, is 0.5 at `reach`, and falls slowly beyond it."""
    result: Array = 1 / (1 + (distance / reach) ** 2)
    return result


@dataclass(frozen=True, slots=True)
class Threshold:
    """A soft threshold, shaped as a sigmoid. Both numbers are in the unit of what is measured."""

    at: float  # where the truth is a half
    softness: float  # at this distance to either side, the truth is 0.27 and 0.73

    def above(self, values: Array) -> Array:
        return sigmoid((values - self.at) / self.softness)

    def below(self, values: Array) -> Array:
        return sigmoid((self.at - values) / self.softness)


@dataclass(frozen=True, slots=True)
class Partial:
    """A truth that a test decides only in part, because boxes are weak evidence for it."""

    given: float  # the truth where the test fails
    earned: float  # what passing it adds

    def of(self, passed: Array) -> Array:
        result: Array = self.given + self.earned * passed
        return result
