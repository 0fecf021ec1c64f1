"""The statistics that Reviewer reports. Intervals are 95%. What is undefined is None."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence

import numpy as np
from scipy import special

from reviewer.core.box import Array
from reviewer.core.decisions.estimates import Interval, Z, wilson

RESAMPLES = 300
DRAWS = 1000  # of weights
_TAIL = 0.025


def share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def room_weights(rooms: int) -> Array:
    """Resample rooms: a weight for each draw and room. The draws are always the same, so that they pair models."""
    return np.random.default_rng(0).exponential(size=(DRAWS, rooms))


def interval_of_draws(values: Array, rooms: int | None = None) -> Interval:
    """Return the middle 95% of the draws. Few `rooms` vary too little among themselves, so more is taken for them."""
    tail = _TAIL
    if rooms:
        tail = float(special.ndtr(special.stdtrit(rooms - 1, _TAIL) * math.sqrt((rooms + 1) / (rooms - 1))))
    low, high = np.nanquantile(values, (tail, 1 - tail))
    return float(low), float(high)


def widest(*intervals: Interval) -> Interval:
    return min(low for low, _ in intervals), max(high for _, high in intervals)


def _over_rooms(values: Sequence[float], rooms: Sequence[str], over_rows: Interval) -> Interval:
    """Widen the interval of a mean by resampling rooms, since the rows of a room stand and fall together."""
    names, places = np.unique(rooms, return_inverse=True)
    if len(names) < 2:
        return over_rows
    weights = room_weights(len(names))
    means = weights @ np.bincount(places, values) / (weights @ np.bincount(places))
    return widest(over_rows, interval_of_draws(means, len(names)))


def share_interval(hits: Sequence[bool], rooms: Sequence[str]) -> Interval:
    return _over_rooms(hits, rooms, wilson(share(sum(hits), len(hits)) or 0, len(hits)))


def difference_interval(hits: Sequence[bool], baseline: Sequence[bool], rooms: Sequence[str]) -> Interval:
    """Return the interval of the difference between two models' shares of hits on the same rows."""
    differences = [int(hit) - int(other) for hit, other in zip(hits, baseline, strict=True)]
    smoothed = np.array([*differences, 1, -1])  # or two models that never differ would have no interval
    mean = share(sum(differences), len(differences)) or 0
    spread = Z * float(smoothed.std()) / math.sqrt(len(smoothed))
    return _over_rooms(differences, rooms, (max(mean - spread, -1), min(mean + spread, 1)))


def auc(scores: Array, toxic: Array) -> float | None:
    """Return the chance that a toxic sample scores lower than a sound one; ties count half."""
    of_toxic = scores[toxic]
    of_sound = np.sort(scores[~toxic])
    pairs = len(of_toxic) * len(of_sound)
    sound_lower = np.searchsorted(of_sound, of_toxic, "left").sum()
    sound_lower_or_tied = np.searchsorted(of_sound, of_toxic, "right").sum()
    return share(pairs - (sound_lower + sound_lower_or_tied) / 2, pairs)


def bootstrap(measure: Callable[[Array], float | None], groups: Sequence[Hashable]) -> Interval | None:
    """Bootstrap an interval for `measure`, which takes row indices. A group, such as a scene, is drawn whole."""
    members: dict[Hashable, list[int]] = {}
    for row, group in enumerate(groups):
        members.setdefault(group, []).append(row)
    rows_by_group = [np.array(rows) for rows in members.values()]
    count = len(rows_by_group)
    if count < 2:
        return None
    rng = np.random.default_rng(0)
    values = []
    for _ in range(RESAMPLES):
        drawn = np.concatenate([rows_by_group[index] for index in rng.integers(count, size=count)])
        value = measure(drawn)
        if value is not None:
            values.append(value)
    if not values:
        return None
    return float(np.quantile(values, 0.025)), float(np.quantile(values, 0.975))


def rating_counts(units: Sequence[Sequence[Hashable]]) -> Array:
    """Count the ratings in each category, with a row for each unit that has two ratings or more."""
    rated = [Counter(unit) for unit in units if len(unit) > 1]
    categories = list(dict.fromkeys(category for counts in rated for category in counts))
    table = np.array([[counts[category] for category in categories] for counts in rated], float)
    return table.reshape(len(rated), len(categories))  # two-dimensional even when it is empty


def _agreeing_pairs(counts: Array) -> Array:
    """Return, for each unit, the share of its pairs of raters that agree."""
    raters = counts.sum(axis=1)
    return np.asarray((counts * (counts - 1)).sum(axis=1) / (raters * (raters - 1)))


def raw_agreement(counts: Array) -> float | None:
    return float(_agreeing_pairs(counts).mean()) if len(counts) else None


def krippendorff_alpha(counts: Array) -> float | None:
    """Return Krippendorff's alpha for nominal categories."""
    totals = counts.sum(axis=0)
    raters = counts.sum(axis=1)
    expected_disagreement = totals.sum() ** 2 - totals @ totals
    if not expected_disagreement:
        return None
    observed_disagreement = raters @ (1 - _agreeing_pairs(counts))
    return float(1 - (totals.sum() - 1) * observed_disagreement / expected_disagreement)


def gwet_ac1(counts: Array, categories: int) -> float | None:
    """Return Gwet's AC1, which unlike alpha stays meaningful when one category dominates."""
    if not len(counts):
        return None
    shares = (counts / counts.sum(axis=1, keepdims=True)).mean(axis=0)
    chance = float(shares @ (1 - shares)) / (categories - 1)
    return (float(_agreeing_pairs(counts).mean()) - chance) / (1 - chance)
