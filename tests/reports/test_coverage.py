"""The manual's workflows on made-up datasets whose truth is known, through the estimators alone."""

import os
from collections import Counter, defaultdict
from itertools import groupby

import numpy as np
import pytest

from reviewer.curation.audits.audit import Draw, is_released
from reviewer.curation.audits.forecast import Forecast
from reviewer.formats.results.predictions import Label
from reviewer.reports import plan, weighting
from reviewer.reports.audits import release_rates, source_rate
from reviewer.reports.reference import Reference
from reviewer.reports.statistics import auc, difference_interval, share_interval
from reviewer.reports.weighting import WeightedLabels
from tests.support.simulation import answers_of, audit_of, dataset

TRIALS = int(os.environ.get("REVIEWER_TRIALS", 100))
ROOMS = 50
THRESHOLD = 3
MISJUDGES = 0.05  # of the rows that a curator reads
BAD_EDITS = 0.1
MEASURES = {
    "precision": (weighting.precision(toxic=True), True),
    "recall": (weighting.recall(toxic=True), None),
    "f1": (weighting.f1(toxic=True), None),
    "sound precision": (weighting.precision(toxic=False), False),
    "sound recall": (weighting.recall(toxic=False), None),
    "agreement": (weighting.agreement, None),
    "auc": (weighting.auc, None),
}


@pytest.fixture(scope="module")
def everything():
    return dataset(np.random.default_rng(0), 30_000)


def rates_of(covered):
    rates = {name: round(float(np.mean(hits)), 3) for name, hits in covered.items()}
    print(rates)
    return rates


def covers(interval, truth):
    return interval[0] <= truth <= interval[1]


def true_figures(data):
    toxic = data.toxic
    flagged = data.first <= THRESHOLD
    return {
        "precision": toxic[flagged].mean(),
        "recall": flagged[toxic].mean(),
        "f1": 2 * (flagged & toxic).sum() / (flagged.sum() + toxic.sum()),
        "sound precision": 1 - toxic[~flagged].mean(),
        "sound recall": 1 - flagged[~toxic].mean(),
        "agreement": (flagged == toxic).mean(),
        "auc": auc(data.first, toxic),
    }


def jury_intervals(seed, *, reviewed_to=-1, audit=0, second_jury=False):
    rng = np.random.default_rng(seed + 1)
    data = dataset(rng, ROOMS)
    rows = data.rows()
    truth = dict(zip(rows, data.toxic.tolist(), strict=True))
    labels = {key: Label(truth[key]) for key, row in rows.items() if row.score <= reviewed_to}
    pending = {key: row for key, row in rows.items() if key not in labels}
    strata = audit_of(pending, Draw(audit, seed=seed)).strata if audit else ()
    answers = {key: Label(truth[key]) for stratum in strata for key in stratum.keys}
    scores = dict(zip(rows, (data.second if second_jury else data.first).tolist(), strict=True))
    scenes = {key: row.scene_id for key, row in rows.items()}
    weighted = WeightedLabels(Reference("", labels | answers, scenes, strata, answers), scores, THRESHOLD)
    return {name: weighted.estimate(of, of_flagged=side)["interval"] for name, (of, side) in MEASURES.items()}


@pytest.mark.parametrize(
    ("workflow", "printed"),
    [
        pytest.param({"reviewed_to": 1}, set(), id="the worst only"),
        pytest.param({"reviewed_to": THRESHOLD}, {"precision"}, id="flagged only"),
        pytest.param({"reviewed_to": THRESHOLD, "audit": 150}, set(MEASURES), id="flagged and audit"),
        pytest.param({"audit": 100}, set(MEASURES), id="sounded out"),
        pytest.param({"audit": 100, "second_jury": True}, set(MEASURES), id="sounded out, another jury"),
    ],
)
def test_a_jurys_intervals_cover_its_figures_in_all_rooms_or_are_dashes(everything, workflow, printed):
    truths = true_figures(everything)
    covered = defaultdict(list)
    for seed in range(TRIALS):
        for name, interval in jury_intervals(seed, **workflow).items():
            if interval:
                covered[name].append(covers(interval, truths[name]))
    rates = rates_of(covered)
    assert set(rates) == printed
    assert all(rate >= 0.9 for rate in rates.values()), rates


@pytest.mark.parametrize("rooms", [5, ROOMS])
def test_a_models_accuracy_and_its_lead_over_another_allow_for_rooms(everything, rooms):
    def hits(data):
        return [(scores <= THRESHOLD) == data.toxic for scores in (data.first, data.second)]

    accuracy = hits(everything)[0].mean()
    covered = defaultdict(list)
    for seed in range(3 * TRIALS):
        data = dataset(np.random.default_rng(seed + 1), rooms)
        first, second = hits(data)
        covered["accuracy"].append(covers(share_interval(first, data.rooms), accuracy))
        covered["lead"].append(covers(difference_interval(first, second, data.rooms), 0))
    assert all(0.91 <= rate < 0.995 for rate in rates_of(covered).values())


def review(rows, truth, forecast, rng, *, pays):
    """Read each room's flags, if the plan finds that it pays. Half of the toxic ones are edited, and some badly."""
    for _, of_room in groupby(list(rows.values()), lambda row: row.scene_id):
        of_room = list(of_room)
        flags = [row for row in of_room if row.score <= THRESHOLD and row.status == "pending"]
        if plan.job_of(flags, len(of_room), forecast, plan.USUAL_PACE).an_hour < pays:
            continue
        for row in flags:
            if truth[row.key] == (rng.random() < MISJUDGES):
                rows[row.key] = row._replace(status="accepted")
            elif rng.random() < 0.5:
                rows[row.key] = row._replace(status="discarded")
            else:
                rows[row.key] = row._replace(status="edited", is_edited=True, score=8.0)
                truth[row.key] = rng.random() < BAD_EDITS


def release_trial(seed, *, pays, threshold, slips):
    """Go through the plan's four steps, and return whether each interval holds the truth."""
    rng = np.random.default_rng(seed + 1)
    data = dataset(rng, 4 * ROOMS)
    rows = data.rows()
    truth = dict(zip(rows, data.toxic.tolist(), strict=True))
    sounding = audit_of(rows, Draw(plan.SOUNDING, seed=seed, of_the_source=True))
    answers = answers_of(sounding, truth, rng, slips)
    forecast = Forecast.of((rows[key].score, answer.is_upheld, 1) for key, answer in answers.items())
    source = source_rate(sounding, answers, rows)

    review(rows, truth, forecast, rng, pays=pays)
    unreviewed = [row for row in rows.values() if row.status == "pending"]
    released = [row for row in rows.values() if is_released(row, threshold)]
    check = audit_of(rows, Draw(plan.CHECKING, threshold, seed))
    release, edits = release_rates(check, answers_of(check, truth, rng, slips), rows, threshold)
    left = forecast.toxic_among(Counter(row.score for row in unreviewed))
    return {
        "source": covers(source.adjudicated_interval, data.toxic.mean()),
        "left": covers(left.interval, sum(truth[row.key] for row in unreviewed)),
        "release": covers(release.adjudicated_interval, np.mean([truth[row.key] for row in released])),
        "edits": covers(edits.adjudicated_interval, np.mean([truth[row.key] for row in released if row.is_edited])),
    }


@pytest.mark.parametrize(
    ("pays", "threshold", "slips"),
    [
        pytest.param(0, None, 0, id="all flags reviewed"),
        pytest.param(plan.PAYS, plan.ADVISED_THRESHOLD, 0, id="stopped as the plan says"),
        pytest.param(plan.PAYS, plan.ADVISED_THRESHOLD, 0.03, id="and the blind reader slips too"),
        pytest.param(3 * plan.PAYS, None, 0.03, id="few hours, and the other flags kept"),
    ],
)
def test_the_releases_interval_covers_the_truth_about_95_times_in_100(pays, threshold, slips):
    covered = defaultdict(list)
    for seed in range(TRIALS):
        for name, is_covered in release_trial(seed, pays=pays, threshold=threshold, slips=slips).items():
            covered[name].append(is_covered)
    rates = rates_of(covered)
    assert min(rates.values()) >= 0.88, rates
    assert rates["release"] < 1
