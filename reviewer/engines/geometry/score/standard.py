"""A standard: how much each sign counts towards a sample being toxic. The shipped one is assets/standard.json.

A sample is toxic if it is ambiguous or untrue. Each of those two chances is a logistic function of its own signs.
"""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from reviewer.core.box import Array
from reviewer.core.resources import ASSETS
from reviewer.core.words import digest
from reviewer.engines.geometry.maths import sigmoid
from reviewer.engines.geometry.score.signs import OF_UNTRUTH, Sign, Signs

Standard: TypeAlias = dict[Sign, float]  # in log-odds

_RESTRAINT = 1.0  # the strength of the L2 penalty towards a weight's starting value
_RESTRAINT_OF_A_RATE = 0.1  # the same for the intercepts, which only say how common ambiguity is
_DECIMALS = 2


class Chances(NamedTuple):
    """The probabilities of the two ways to be toxic."""

    ambiguous: float
    untrue: float

    @property
    def toxic(self) -> float:
        return 1 - (1 - self.ambiguous) * (1 - self.untrue)


@dataclass(frozen=True)
class Labels:
    """Samples that one source calls toxic or sound."""

    signs: Sequence[Signs]
    toxic: Sequence[bool]
    importance: float = 1.0  # the weight of each sample in the loss
    has_own_rate: bool = False  # if so, it informs which samples are toxic, but not how many


@cache
def shipped_standard() -> Standard:
    weights = json.loads((ASSETS / "standard.json").read_bytes())
    return {Sign(name): weight for name, weight in weights.items()}


def standard_with(own: Mapping[str, float] | None) -> Standard:
    """Return a team's own weights, with the shipped ones for any sign that they lack."""
    return {sign: (own or {}).get(sign, weight) for sign, weight in shipped_standard().items()}


def chances_by(standard: Standard, signs: Signs) -> Chances:
    ambiguous = 0.0
    untrue = 0.0
    for sign, value in signs.items():
        if sign in OF_UNTRUTH:
            untrue += standard[sign] * value
        else:
            ambiguous += standard[sign] * value
    return Chances(ambiguous=_logistic(ambiguous), untrue=_logistic(untrue))


def _logistic(odds: float) -> float:
    return 0.5 + 0.5 * math.tanh(odds / 2)


def _table(sources: Sequence[Labels]) -> tuple[Array, Array]:
    """Return a design matrix for each of the two chances: a column for each sign, then an intercept per source."""
    signs = np.array([[signs.get(sign, 0) for sign in Sign] for source in sources for signs in source.signs])
    source_of_row = np.repeat(np.arange(len(sources)), [len(source.signs) for source in sources])
    own_rates = np.diag([float(source.has_own_rate) for source in sources])[source_of_row]
    is_of_untruth = np.array([sign in OF_UNTRUTH for sign in Sign])
    return np.hstack([signs * ~is_of_untruth, own_rates]), np.hstack([signs * is_of_untruth, own_rates])


def fit_standard(sources: Sequence[Labels], start: Standard) -> Standard:
    from scipy import optimize

    of_ambiguity, of_untruth = _table(sources)
    toxic = np.concatenate([source.toxic for source in sources]).astype(bool)
    importance = np.repeat([source.importance for source in sources], [len(source.signs) for source in sources])
    first = np.array([*(start.get(sign, 0) for sign in Sign), *np.zeros(len(sources))])
    is_a_rate = np.array(
        [*(sign in (Sign.AMBIGUOUS, Sign.GIVEN_CANDIDATES) for sign in Sign), *np.ones(len(sources), bool)]
    )
    restraint = np.where(is_a_rate, _RESTRAINT_OF_A_RATE, _RESTRAINT)

    def loss(weights: Array) -> tuple[float, Array]:
        ambiguous = of_ambiguity @ weights
        untrue = of_untruth @ weights
        surprise_if_sound = np.logaddexp(0, ambiguous) + np.logaddexp(0, untrue)
        surprise = np.where(toxic, -np.log(-np.expm1(-surprise_if_sound)), surprise_if_sound)
        pull = importance * np.where(toxic, -1 / np.expm1(surprise_if_sound), 1)
        slope = of_ambiguity.T @ (pull * sigmoid(ambiguous)) + of_untruth.T @ (pull * sigmoid(untrue))
        drift = weights - first
        return float(importance @ surprise + restraint @ drift**2), slope + 2 * restraint * drift

    fitted = optimize.minimize(loss, first, jac=True, method="L-BFGS-B").x
    return {sign: round(float(weight), _DECIMALS) for sign, weight in zip(Sign, fitted, strict=False)}


def name_of_standard(own: Mapping[str, float] | None) -> str | None:
    """Return the fingerprint by which a run records a team's own standard, or None for the shipped one."""
    return digest(standard_with(own))[:8] if own else None
