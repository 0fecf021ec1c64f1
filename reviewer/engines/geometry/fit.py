"""Fitting the weights: maximise each target's softmax probability, with an L2 penalty towards the priors."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from reviewer.core.box import Array
from reviewer.core.errors import reason_for
from reviewer.core.results.run import Progress
from reviewer.engines.geometry.check.match import match
from reviewer.engines.geometry.check.view_priors import GAZES
from reviewer.engines.geometry.cues import Cue, Group, GroupedCues, GroupName
from reviewer.engines.geometry.room import Room
from reviewer.engines.geometry.weights import Weights, prior

if TYPE_CHECKING:
    from scipy import sparse

RESTRAINT = 12.0  # the strength of the L2 penalty towards the prior
_MAX_STEPS = 150
_STEEPNESS_OF_A_USE = 0.005
_MOST_WEIGHTS = 1 << 15  # more than there are groups times their cues
_DECIMALS = 2  # of a fitted weight
_BLOCK = 2_000  # examples that are packed together; only one block's cues are ever held unpacked

Columns: TypeAlias = dict[tuple[GroupName, Cue], int]  # each weight's column, in order of first use


@dataclass(frozen=True)
class Example:
    """A description whose target is known."""

    key: str
    room: Room
    description: str
    target: int
    weight: float = 1.0  # how much the example counts


@dataclass(frozen=True)
class _Table:
    """A dense matrix of cue values, with the weight that each cue belongs to."""

    columns: list[int]  # which weight each cue has
    values: Array  # cues by rows


@dataclass(frozen=True)
class _Measured:
    """The cue values of one example."""

    cues: _Table  # a row for each candidate
    in_views: _Table | None  # a row for each candidate in each view
    target: int  # its position among the candidates
    importance: float


def _packed(tables: list[_Table]) -> "sparse.csr_array":
    from scipy import sparse

    cues_in_row = np.repeat([len(table.columns) for table in tables], [table.values.shape[1] for table in tables])
    values = np.concatenate([table.values.T.ravel() for table in tables], dtype=np.float32)
    columns = np.concatenate([np.tile(table.columns, table.values.shape[1]) for table in tables], dtype=np.int32)
    row_starts = np.concatenate([[0], cues_in_row.cumsum()], dtype=np.int32)
    cues = sparse.csr_array((values, columns, row_starts), shape=(len(cues_in_row), _MOST_WEIGHTS))
    cues.sum_duplicates()
    cues.eliminate_zeros()
    return cues.copy()  # a copy frees the memory of the entries that were taken out


class Block:
    """Many examples as sparse matrices, with a column for each weight."""

    def __init__(self, examples: list[_Measured]) -> None:
        sizes = np.array([example.cues.values.shape[1] for example in examples])
        self._cues = _packed([example.cues for example in examples])
        self._first_rows = sizes.cumsum() - sizes
        self._example_of_row = np.repeat(np.arange(len(examples)), sizes)
        self._target_rows = self._first_rows + [example.target for example in examples]
        self._importance = np.array([example.importance for example in examples])
        in_views = [example.in_views for example in examples if example.in_views]
        self._in_views = _packed(in_views) if in_views else None
        self._has_views = np.repeat([example.in_views is not None for example in examples], sizes)

    def steepness(self) -> Array:
        """Estimate the loss's curvature along each weight, from how often the weight is used."""
        matrices = [matrix for matrix in (self._cues, self._in_views) if matrix is not None]
        uses = sum(np.bincount(matrix.indices, minlength=_MOST_WEIGHTS) for matrix in matrices)
        return np.asarray(_STEEPNESS_OF_A_USE * uses)

    def loss(self, weights: Array) -> tuple[float, Array]:
        """Return the targets' negative log-likelihood and its gradient."""
        scores = (self._cues @ weights).astype(float)
        if self._in_views is not None:
            by_view = (self._in_views @ weights).reshape(-1, len(GAZES))
            best = by_view.max(axis=1, keepdims=True)
            odds = np.exp(by_view - best)
            scores[self._has_views] += best[:, 0] + np.log(odds.sum(axis=1))
        scores -= np.maximum.reduceat(scores, self._first_rows)[self._example_of_row]
        totals = np.add.reduceat(np.exp(scores), self._first_rows)
        errors = np.exp(scores) / totals[self._example_of_row]
        errors[self._target_rows] -= 1
        errors = (errors * self._importance[self._example_of_row]).astype(np.float32)
        slope = self._cues.T @ errors
        if self._in_views is not None:
            slope += self._in_views.T @ (errors[self._has_views, None] * odds / odds.sum(axis=1, keepdims=True)).ravel()
        return float(self._importance @ (np.log(totals) - scores[self._target_rows])), slope


def _table(parts: Iterable[GroupedCues], columns: Columns) -> _Table:
    used_columns = []
    values = []
    for part in parts:
        for group, cues in part.items():
            used_columns += [columns.setdefault((group, cue), len(columns)) for cue in cues]
            values += [of_cue.T.ravel() for of_cue in cues.values()]
    return _Table(used_columns, np.array(values, np.float32))


def _measure(example: Example, columns: Columns) -> _Measured | None:
    """Measure an example's cues, adding new weights to `columns`. Return None if it has nothing to teach."""
    matched = match(example.room, example.description, {})
    target = matched.position(example.target)
    if target is None or len(matched.rows) == 1:
        return None
    cues = _table([{Group.NOUN: matched.noun_cues}, *(check.cues for check in matched.checks)], columns)
    in_views = _table([matched.view_cues], columns) if matched.view_cues else None
    return _Measured(cues, in_views, target=target, importance=example.weight)


def _measure_each(examples: Iterable[Example], columns: Columns, progress: Progress) -> Iterator[_Measured]:
    for example in examples:
        try:
            measured = _measure(example, columns)
        except Exception as error:
            measured = None
            progress.fail(example.key, reason_for(error))
        progress.advance()
        if measured:
            yield measured


def measure(examples: Iterable[Example], columns: Columns, progress: Progress) -> list[Block]:
    """Measure the examples in blocks. Matching uses the priors, so that the shipped weights cannot leak in."""
    measured = _measure_each(examples, columns, progress)
    blocks = []
    while batch := list(islice(measured, _BLOCK)):
        blocks.append(Block(batch))
    return blocks


def best_weights(blocks: list[Block], columns: Columns) -> Weights:
    from scipy import optimize

    if not blocks:
        return {}
    priors = np.array([prior(group, cue) for group, cue in columns])
    # Precondition: common cues have steep gradients and rare ones flat. In these units, far fewer steps are needed.
    steepness = np.sum([block.steepness() for block in blocks], axis=0)
    units = 1 / np.sqrt(2 * RESTRAINT + steepness[: len(priors)])

    def loss(steps: Array) -> tuple[float, Array]:
        drift = steps * units
        weights = np.zeros(_MOST_WEIGHTS, np.float32)
        weights[: len(priors)] = priors + drift
        total = RESTRAINT * float(drift @ drift)
        slope = 2 * RESTRAINT * drift
        for block in blocks:
            block_total, block_slope = block.loss(weights)
            total += block_total
            slope += block_slope[: len(priors)]
        return total, slope * units

    steps = optimize.minimize(
        loss, np.zeros(len(priors)), jac=True, method="L-BFGS-B", options={"maxiter": _MAX_STEPS}
    ).x
    fitted: Weights = {}
    for (group, cue), column in sorted(columns.items()):
        weight = round(float(priors[column] + steps[column] * units[column]), _DECIMALS)
        if weight != prior(group, cue):
            fitted.setdefault(str(group), {})[cue] = weight
    return fitted


def fit(examples: Iterable[Example], progress: Progress) -> Weights:
    columns: Columns = {}
    return best_weights(measure(examples, columns, progress), columns)
