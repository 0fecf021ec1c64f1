import random

import pytest

from reviewer.curation.audit import draw_audit, draw_strata
from reviewer.curation.queues import QueueSpec, build_queue
from reviewer.gui.state.review import Review
from reviewer.reports.audits import estimate


@pytest.mark.parametrize("stratified", [False, True])
def test_the_audits_interval_covers_a_known_rate_about_95_times_in_100(stratified):
    rng = random.Random(0)
    scores = {f"{n:05}": rng.uniform(3.01, 10) for n in range(4000)}
    toxic = {key: rng.random() < 0.25 * (10 - score) / 7 for key, score in scores.items()}
    rate = sum(toxic.values()) / len(toxic)
    intervals = [
        estimate(draw_strata(scores, 150, 3, seed, stratified=stratified), toxic).interval for seed in range(600)
    ]
    assert 0.93 <= sum(low <= rate <= high for low, high in intervals) / 600 <= 0.98


def test_only_blind_answers_count_in_an_audit(cli, path, project):
    cli("judge", path)
    audit = draw_audit(project, 4, 3, seed=0)
    review = Review(project, "ada")
    project.audits.add(audit)
    assert all(project.state_of(key).score > 3 for key in audit.keys)
    review.use(build_queue(project, QueueSpec("audit"), "ada"))
    assert review.case.sample.targets == ()
    assert not review.case.verdicts
    assert review.case.state.score is None
    review.answer()  # nothing fits
    review.decide("accept")  # second thoughts, with the target in view
    assert not review.problem
    cli("decide", path, review.key, "accept")
    found = cli.json("audit", path)
    assert (found["answered"], found["toxic"], found["left"]) == (1, 1, found["population"] - 2)  # one is decided
