"""Weighted labels, and the precision, recall and other figures of a jury that are computed from them.

The samples fall into groups: those with labels of their own, and each stratum of an audit, both split by whether the
jury flags them. An interval comes from resampling every group's weights, by the Bayesian bootstrap with
Jeffreys' prior. Samples that no label represents widen it by their worst case.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, TypeAlias, TypedDict

import numpy as np

from reviewer.core.box import Array
from reviewer.core.verdict import TOP_SCORE
from reviewer.formats.results.predictions import Label
from reviewer.reports.reference import Reference
from reviewer.reports.table import Interval

MOST_UNKNOWN = 0.05  # the share of the flagged, or of the unflagged, that may be left with no label to represent them
_DRAWS = 1000
_PRIOR = 0.5  # samples of each kind, toxic and sound, that are added to a group
_FEWEST_IN_A_GROUP = 3  # answers, for them to represent the other samples
_DECIMALS = 2  # of the scores that share a cell


class Estimate(TypedDict):
    """A figure with its 95% interval. Both are None where the labels do not give it."""

    value: float | None
    interval: Interval | None


class _Cell(NamedTuple):
    """A class of samples that every measure treats alike."""

    score: float
    is_flagged: bool
    is_toxic: bool
    reference_score: float


@dataclass(frozen=True)
class Cells:
    """The fields of all cells, as one array for each."""

    scores: Array
    flagged: Array
    toxic: Array
    reference_scores: Array


Measure: TypeAlias = Callable[[Cells, Array], Array]  # from weights, draws by cells, to a value for each draw


class _Group(NamedTuple):
    """Labelled samples that are weighted together."""

    keys: list[str]  # of its labelled samples
    labels: Mapping[str, Label]
    population: int | None = None  # how many samples they represent; None if only themselves


def _groups(reference: Reference, scores: Mapping[str, float], threshold: float) -> Iterator[_Group]:
    """Yield the groups of labelled samples. No sample is in two."""
    audited: set[str] = set()
    for stratum, is_flagged in product(reference.strata, (True, False)):
        members = [key for key in stratum.members if key in scores and (scores[key] <= threshold) == is_flagged]
        answered = [key for key in members if key in reference.answers]
        if len(answered) >= _FEWEST_IN_A_GROUP and any(key not in reference.labels for key in members):
            audited.update(members)
            yield _Group(answered, reference.answers, population=len(members))
    own = [key for key in reference.labels if key in scores and key not in audited]
    for is_flagged in (True, False):
        if keys := [key for key in own if (scores[key] <= threshold) == is_flagged]:
            yield _Group(keys, reference.labels)


def _cell(score: float, label: Label, threshold: float) -> _Cell:
    """Return a labelled sample's cell. If the label has no graded score, sound counts as 10 and toxic as 0."""
    is_toxic = label.toxic
    if is_toxic is None:
        is_toxic = label.score is not None and label.score <= threshold
    graded = label.score
    if graded is None:
        graded = 0 if is_toxic else TOP_SCORE
    return _Cell(round(score, _DECIMALS), score <= threshold, is_toxic, round(graded, _DECIMALS))


class WeightedLabels:
    """A jury's scores beside a reference, at one threshold."""

    def __init__(self, reference: Reference, scores: Mapping[str, float], threshold: float) -> None:
        self._threshold = threshold
        self._rng = np.random.default_rng(0)
        self._cells: list[_Cell] = []
        self._weights: list[Array] = []  # for each group: its best weights, and then the draws
        self.labelled: Counter[tuple[bool, bool]] = Counter()  # by whether flagged, and whether toxic
        self.from_audit = 0  # labels that represent other samples
        self.audited = 0  # the samples that they represent
        self.totals = Counter(score <= threshold for score in scores.values())  # by whether flagged
        self.unknown = Counter(self.totals)
        groups = list(_groups(reference, scores, threshold))
        for group in groups:
            is_flagged = scores[group.keys[0]] <= threshold
            peers = [
                other for other in groups if other.population and (scores[other.keys[0]] <= threshold) == is_flagged
            ]
            self._add(group, [scores[key] for key in group.keys], _PRIOR / len(peers) if group.population else _PRIOR)
            self.unknown[is_flagged] -= group.population or len(group.keys)
        if reference.is_random:
            self.unknown.clear()
        self._worst_cases = self._add_the_unknown()
        self._columns = Cells(*map(np.array, zip(*self._cells, strict=True)))

    def _add(self, group: _Group, scores: Sequence[float], prior: float) -> None:
        seen = Counter(
            _cell(score, group.labels[key], self._threshold) for key, score in zip(group.keys, scores, strict=True)
        )
        expected = dict[_Cell, float](seen)
        for (score, count), toxic in product(Counter(scores).items(), (True, False)):
            cell = _cell(score, Label(toxic), self._threshold)
            expected[cell] = expected.get(cell, 0) + prior * count / len(scores)
        draws = self._rng.gamma(list(expected.values()), size=(_DRAWS, len(expected)))
        weights = np.vstack([[seen[cell] for cell in expected], draws])
        if group.population:
            sizes = np.append(group.population, self._rng.gamma(group.population, size=_DRAWS))
            weights *= (sizes / weights.sum(axis=1))[:, None]
            self.from_audit += len(group.keys)
            self.audited += group.population
        self._cells += expected
        self._weights.append(weights)
        for cell, count in seen.items():
            self.labelled[cell.is_flagged, cell.is_toxic] += count

    def _add_the_unknown(self) -> list[Array]:
        """Add extreme cells for unrepresented samples. Return their weights with each side all toxic or all sound."""
        kinds = list(product((True, False), repeat=2))
        self._cells += [
            _cell(0 if flagged else TOP_SCORE + 0.001, Label(toxic), self._threshold) for flagged, toxic in kinds
        ]
        return [
            np.array([self.unknown[flagged] * (toxic == (case[0] if flagged else case[1])) for flagged, toxic in kinds])
            for case in kinds
        ]

    def lacks(self, *, flagged: bool) -> bool:
        """Return whether too many of the flagged samples, or of the unflagged, have no label to represent them."""
        return self.unknown[flagged] > MOST_UNKNOWN * self.totals[flagged]

    def estimate(self, measure: Measure, *, of_flagged: bool | None = None) -> Estimate:
        """Estimate a measure. Pass `of_flagged` if it looks only at the flagged samples, or only at the others."""
        sides = (True, False) if of_flagged is None else (of_flagged,)
        if not self._weights or any(self.lacks(flagged=side) for side in sides):
            return Estimate(value=None, interval=None)
        known = np.hstack(self._weights)

        def values(unknown: Array) -> Array:
            with np.errstate(invalid="ignore", divide="ignore"):
                return measure(self._columns, np.hstack([known, np.tile(unknown, (len(known), 1))]))

        best = float(values(np.zeros(len(self._worst_cases)))[0])
        if np.isnan(best):
            return Estimate(value=None, interval=None)
        cases = self._worst_cases if self.unknown.total() else self._worst_cases[:1]
        ends = np.array([np.nanquantile(values(case)[1:], (0.025, 0.975)) for case in cases])
        return Estimate(value=best, interval=(min(best, float(ends.min())), max(best, float(ends.max()))))


def _share(weights: Array, part: Array, whole: Array) -> Array:
    return np.asarray(weights @ (part & whole) / (weights @ whole))


def agreement(cells: Cells, weights: Array) -> Array:
    return np.asarray(weights @ (cells.flagged == cells.toxic) / weights.sum(axis=1))


def precision(*, toxic: bool) -> Measure:
    """Return the measure of precision. As in `recall` and `f1`, `toxic` chooses the positive class."""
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
    """Return, for each draw, the chance that a toxic sample scores lower than a sound one; ties count half."""
    order = np.argsort(cells.scores)
    _, starts = np.unique(cells.scores[order], return_index=True)
    toxic = np.add.reduceat((weights * cells.toxic)[:, order], starts, axis=1)  # draws by scores, the lowest first
    sound = np.add.reduceat((weights * ~cells.toxic)[:, order], starts, axis=1)
    toxic_below = toxic.cumsum(axis=1) - toxic / 2
    return np.asarray((toxic_below * sound).sum(axis=1) / (toxic.sum(axis=1) * sound.sum(axis=1)))
