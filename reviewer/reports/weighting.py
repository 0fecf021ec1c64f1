"""Weighted labels, and the precision, recall and other figures of a jury that are computed from them.

The samples fall into groups: those with labels of their own, and those that an audit's answers stand for, both split by
whether the jury flags them. An interval comes from the Bayesian bootstrap with Jeffreys' prior, of rows and of rooms,
whichever is wider. Samples that no label represents widen it by their worst case.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean
from typing import NamedTuple, TypeAlias, TypedDict

import numpy as np

from reviewer.core.box import Array
from reviewer.core.decisions.estimates import Interval
from reviewer.core.results.verdict import TOP_SCORE
from reviewer.formats.results.predictions import Label
from reviewer.reports.reference import Reference
from reviewer.reports.statistics import DRAWS, interval_of_draws, room_weights, widest

MOST_UNKNOWN = 0.05  # the share of the flagged, or of the unflagged, that may be left with no label to represent them
_PRIOR = 0.5  # samples of each kind, toxic and sound, that are added to a group
_FEWEST_IN_A_GROUP = 3  # answers, for them to represent the other samples
_DECIMALS = 2  # of the scores that share a cell


class Estimate(TypedDict):
    """A figure with its 95% interval. Both are None where the labels do not give it."""

    value: float | None
    interval: Interval | None


NO_ESTIMATE = Estimate(value=None, interval=None)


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
    """Labelled samples on one side of the threshold that are weighted together."""

    weights: dict[str, float]  # by key: how many samples each stands for
    labels: Mapping[str, Label]
    members: Sequence[str] = ()  # those that an audit's answers represent


def _groups(reference: Reference, scores: Mapping[str, float], threshold: float) -> Iterator[_Group]:
    """Yield the groups of labelled samples. No sample is in two."""
    weights: dict[str, float] = {}
    covered: list[str] = []
    for stratum in reference.strata:
        if answered := [key for key in stratum.keys if key in reference.answers]:
            weights |= dict.fromkeys(answered, stratum.population / len(answered))
            covered += stratum.members
    for is_flagged in (True, False):
        side = {key for key, score in scores.items() if (score <= threshold) == is_flagged}
        members = [key for key in covered if key in side]
        answered = [key for key in members if key in weights]
        if len(answered) >= _FEWEST_IN_A_GROUP and any(key not in reference.labels for key in members):
            side.difference_update(members)
            yield _Group({key: weights[key] for key in answered}, reference.answers, members)
        if own := [key for key in reference.labels if key in side]:
            yield _Group(dict.fromkeys(own, 1.0), reference.labels)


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
        places = {room: place for place, room in enumerate(sorted(set(reference.scenes.values())))}
        self._room_of = {key: places[room] for key, room in reference.scenes.items()}
        self._room_weights = room_weights(len(places))
        self._cells: list[_Cell] = []
        self._weights: list[Array] = []  # for each group: its best weights, the draws of rows, and those of rooms
        self.labelled: Counter[tuple[bool, bool]] = Counter()  # by whether flagged, and whether toxic
        self.from_audit = 0  # labels that represent other samples
        self.audited = 0  # the samples that they represent
        self.totals = Counter(score <= threshold for score in scores.values())  # by whether flagged
        self.unknown = Counter(self.totals)
        groups = list(_groups(reference, scores, threshold))
        self.rooms = len({self._room_of[key] for group in groups for key in group.weights})
        for group in groups:
            self._add(group, scores)
            self.unknown[scores[next(iter(group.weights))] <= threshold] -= len(group.members or group.weights)
        if reference.is_random:
            self.unknown.clear()
        self._worst_cases = self._add_the_unknown()
        self._columns = Cells(*map(np.array, zip(*self._cells, strict=True)))

    def _add(self, group: _Group, scores: Mapping[str, float]) -> None:
        cell_of = {key: _cell(scores[key], group.labels[key], self._threshold) for key in group.weights}
        prior: dict[_Cell, float] = defaultdict(float)
        for key, toxic in product(group.weights, (True, False)):
            prior[_cell(scores[key], Label(toxic), self._threshold)] += _PRIOR / len(group.weights)
        columns = {cell: column for column, cell in enumerate(dict.fromkeys([*prior, *cell_of.values()]))}
        usual_weight = fmean(group.weights.values())
        of_prior = usual_weight * self._rng.gamma([prior[cell] for cell in columns], size=(DRAWS, len(columns)))

        by_room = np.zeros((self._room_weights.shape[1], len(columns)))
        for key, cell in cell_of.items():
            by_room[self._room_of[key], columns[cell]] += group.weights[key]
            self.labelled[cell.is_flagged, cell.is_toxic] += 1
        of_rows = of_prior.copy()
        for (cell, weight), count in Counter(zip(cell_of.values(), group.weights.values(), strict=True)).items():
            of_rows[:, columns[cell]] += weight * self._rng.gamma(count, size=DRAWS)
        weights = np.vstack([by_room.sum(axis=0), of_rows, of_prior + self._room_weights @ by_room])
        if group.members:
            size = len(group.members)
            in_rooms = np.bincount([self._room_of[key] for key in group.members], minlength=len(by_room))
            sizes = np.hstack([size, self._rng.gamma(size, size=DRAWS), self._room_weights @ in_rooms])
            weights *= (sizes / weights.sum(axis=1))[:, None]
            self.from_audit += len(group.weights)
            self.audited += size
        self._cells += columns
        self._weights.append(weights)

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

    def _values(self, measure: Measure, unknown: Array | None = None) -> Array:
        """Return the measure's best value, then its draws of rows, and then its draws of rooms."""
        known = np.hstack(self._weights)
        extremes = np.tile(np.zeros(len(self._worst_cases)) if unknown is None else unknown, (len(known), 1))
        with np.errstate(invalid="ignore", divide="ignore"):
            return measure(self._columns, np.hstack([known, extremes]))

    def _intervals(self, values: Array) -> Iterator[Interval]:
        yield interval_of_draws(values[1:-DRAWS])
        if self.rooms > 1:
            yield interval_of_draws(values[-DRAWS:], self.rooms)

    def estimate(self, measure: Measure, *, of_flagged: bool | None = None) -> Estimate:
        """Estimate a measure. Pass `of_flagged` if it looks only at the flagged samples, or only at the others."""
        sides = (True, False) if of_flagged is None else (of_flagged,)
        if not self._weights or any(self.lacks(flagged=side) for side in sides):
            return NO_ESTIMATE
        best = float(self._values(measure)[0])
        if np.isnan(best):
            return NO_ESTIMATE
        cases = self._worst_cases if self.unknown.total() else self._worst_cases[:1]
        intervals = [interval for case in cases for interval in self._intervals(self._values(measure, case))]
        return Estimate(value=best, interval=widest((best, best), *intervals))

    def lead_over(self, other: "WeightedLabels", measure: Measure) -> Estimate:
        """Estimate by how much a measure is higher here. Both get the same draws of rooms, if there are several."""
        if self.estimate(measure)["value"] is None or other.estimate(measure)["value"] is None:
            return NO_ESTIMATE
        leads = self._values(measure) - other._values(measure)
        *_, interval = self._intervals(leads)
        return Estimate(value=float(leads[0]), interval=interval)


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
