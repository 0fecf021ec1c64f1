"""The statistics that Reviewer reports. Intervals are 95%. What is undefined is None."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence

import numpy as np

from reviewer.core.box import Array
from reviewer.reports.table import Interval

_Z = 1.959964
RESAMPLES = 300
FEWEST = 20  # answers or samples from which a figure is estimated


def share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def wilson(rate: float, count: float) -> Interval:
    if not count:
        return 0.0, 1.0
    spread = _Z * math.sqrt(rate * (1 - rate) / count + _Z**2 / (4 * count**2))
    centre = rate + _Z**2 / (2 * count)
    scale = 1 + _Z**2 / count
    return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)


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
