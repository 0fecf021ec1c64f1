"""Fitting the weights: the target should get the highest chance, with each weight held near its prior."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reviewer.spatial.match import match
from reviewer.spatial.room import Room
from reviewer.spatial.weights import Weights, prior

RESTRAINT = 4.0


@dataclass(frozen=True)
class Example:
    room: Room
    description: str
    target: int
    weight: float = 1.0


def fit(examples: Sequence[Example]) -> Weights:
    """Landmarks are resolved with the priors meanwhile, so nothing of the shipped weights leaks in."""
    from scipy import optimize, sparse

    columns: dict[tuple[str, str], int] = {}
    values, row_ids, column_ids, starts, targets, importance = [], [], [], [], [], []
    height = 0
    for example in examples:
        matched = match(example.room, example.description, {})
        position, size = matched.position(example.target), len(matched.rows)
        if position is None or size == 1:
            continue
        for cues in [{"noun": matched.noun_cues}, *(test.cues for test in matched.tests)]:
            for group, named in cues.items():
                for cue, column in named.items():
                    values.append(column)
                    row_ids.append(np.arange(height, height + size))
                    column_ids.append(np.full(size, columns.setdefault((group, cue), len(columns))))
        starts.append(height)
        targets.append(height + position)
        importance.append(example.weight)
        height += size
    if not starts:
        return {}
    cells = sparse.csr_array((np.concatenate(values), (np.concatenate(row_ids), np.concatenate(column_ids))))
    owner = np.repeat(np.arange(len(starts)), np.diff([*starts, height]))
    priors, shares = np.array([prior(*name) for name in columns]), np.array(importance)

    def loss(weights):  # type: ignore[no-untyped-def]
        scores = cells @ weights
        scores -= np.maximum.reduceat(scores, starts)[owner]
        totals = np.add.reduceat(np.exp(scores), starts)
        error = np.exp(scores) / totals[owner]
        error[targets] -= 1
        drift = weights - priors
        value = shares @ (np.log(totals) - scores[targets]) + RESTRAINT * drift @ drift
        return value, cells.T @ (error * shares[owner]) + 2 * RESTRAINT * drift

    best = optimize.minimize(loss, priors, jac=True, method="L-BFGS-B", options={"maxiter": 250}).x
    weights: Weights = {}
    for (group, cue), column_id in sorted(columns.items()):
        weights.setdefault(group, {})[cue] = round(float(best[column_id]), 2)
    return weights
