"""The manual's workflows on made-up datasets whose truth is known, through the estimators alone."""

import os
from collections import defaultdict

import numpy as np
import pytest

from reviewer.curation.audit import draw_strata
from reviewer.formats.results.predictions import Label
from reviewer.reports import weighting
from reviewer.reports.audits import estimate
from reviewer.reports.reference import Reference
from reviewer.reports.statistics import auc
from reviewer.reports.weighting import WeightedLabels

TRIALS = int(os.environ.get("REVIEWER_TRIALS", 200))
THRESHOLD = 3
MEASURES = {
    "precision": (weighting.precision(toxic=True), True),
    "recall": (weighting.recall(toxic=True), None),
    "f1": (weighting.f1(toxic=True), None),
    "sound precision": (weighting.precision(toxic=False), False),
    "sound recall": (weighting.recall(toxic=False), None),
    "agreement": (weighting.agreement, None),
    "auc": (weighting.auc, None),
    "mae": (weighting.mae, None),
}


def dataset(rng, size):
    """Three in ten are toxic. Two juries see that through noise of their own."""
    toxic = rng.random(size) < 0.3
    first, second = (np.where(toxic, 2.2, 7.5) + rng.normal(0, 2.2, size) for _ in range(2))
    return toxic, first.clip(0, 10).round(), second.clip(0, 10).round()


def true_figures():
    toxic, scores, _ = dataset(np.random.default_rng(0), 1_000_000)
    flagged = scores <= THRESHOLD
    return {
        "precision": toxic[flagged].mean(),
        "recall": flagged[toxic].mean(),
        "f1": 2 * (flagged & toxic).sum() / (flagged.sum() + toxic.sum()),
        "sound precision": 1 - toxic[~flagged].mean(),
        "sound recall": 1 - flagged[~toxic].mean(),
        "agreement": (flagged == toxic).mean(),
        "auc": auc(scores, toxic),
        "mae": np.abs(scores - np.where(toxic, 0, 10)).mean(),
    }


def trial(seed, *, reviewed_to=THRESHOLD, audit=0, scored=1.0, everything=False, then_to=None, second_jury=False):
    """Returns each printed interval, and the true number of toxic samples left."""
    toxic, first, second = dataset(np.random.default_rng(seed + 1), 1500)
    truth = {str(key): bool(value) for key, value in enumerate(toxic)}
    scores = {str(key): float(score) for key, score in enumerate(first[: int(scored * len(first))])}
    labels = {key: Label(truth[key]) for key, score in scores.items() if score <= reviewed_to}
    pending = {key: score for key, score in scores.items() if key not in labels}
    strata = ()
    if audit:
        strata = draw_strata(pending, audit, THRESHOLD, seed, stratified=seed % 2 == 0, everything=everything)
    answers = {key: Label(truth[key]) for stratum in strata for key in stratum.keys}
    since = {key for key, score in pending.items() if then_to and score <= then_to} - answers.keys()
    labels |= answers | {key: Label(truth[key]) for key in since}
    if second_jury:
        scores = {key: float(second[int(key)]) for key in scores}

    weighted = WeightedLabels(Reference("", labels, strata, answers), scores, THRESHOLD)
    intervals = {name: weighted.estimate(of, of_flagged=side)["interval"] for name, (of, side) in MEASURES.items()}
    intervals["left"] = estimate(strata, truth, [truth[key] for key in since]).left_interval
    return intervals, sum(truth[key] for stratum in strata for key in stratum.members if key not in labels)


@pytest.mark.parametrize(
    ("workflow", "printed"),
    [
        pytest.param({}, {"precision"}, id="flagged only"),
        pytest.param({"reviewed_to": 1}, set(), id="the worst only"),
        pytest.param({"audit": 150}, {*MEASURES, "left"}, id="flagged and audit"),
        pytest.param({"audit": 40}, {*MEASURES, "left"}, id="a small audit"),
        pytest.param({"audit": 100, "scored": 0.2}, {*MEASURES, "left"}, id="partly scored"),
        pytest.param({"audit": 150, "then_to": 5}, {*MEASURES, "left"}, id="more review after the audit"),
        pytest.param({"audit": 200, "second_jury": True}, {*MEASURES, "left"}, id="judged again"),
        pytest.param({"reviewed_to": 1, "audit": 200, "everything": True}, {*MEASURES, "left"}, id="audit of all"),
    ],
)
def test_every_interval_covers_the_truth_about_95_times_in_100_or_is_a_dash(workflow, printed):
    truths = true_figures()
    covered = defaultdict(list)
    for seed in range(TRIALS):
        intervals, truths["left"] = trial(seed, **workflow)
        for name, interval in intervals.items():
            if interval:
                covered[name].append(interval[0] <= truths[name] <= interval[1])
    rates = {name: round(float(np.mean(hits)), 3) for name, hits in covered.items()}
    print(rates)
    assert set(rates) == printed
    assert all(0.9 <= rate < 1 for rate in rates.values()), rates
