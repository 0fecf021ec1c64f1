import random
from dataclasses import replace

import pytest

from reviewer.core.choices import DEFAULT_THRESHOLD
from reviewer.core.resources import ASSETS
from reviewer.core.words import in_ten
from reviewer.engines.geometry.score.scoring import chance_of, score_of
from reviewer.engines.geometry.score.signs import Sign
from reviewer.engines.geometry.score.standard import Labels, chances_by, fit_standard, shipped_standard
from reviewer.formats.text import read_json


def test_the_shipped_standard_weighs_every_sign_and_no_other():
    assert list(read_json(ASSETS / "standard.json")) == list(Sign)


def test_a_score_stands_for_a_chance_and_a_flag_for_an_even_one():
    assert chance_of(DEFAULT_THRESHOLD) == pytest.approx(0.5)
    assert [score_of(0), score_of(1)] == [10, 0]
    assert chance_of(score_of(0.2)) == pytest.approx(0.2)
    assert list(map(in_ten, (0.01, 0.68, 0.97))) == ["under 1 in 10", "about 7 in 10", "over 9 in 10"]


def drawn_by(standard, count, rng):
    def signs():
        return {Sign.AMBIGUOUS: 1, Sign.UNTRUE: 1, Sign.BEHIND: rng.uniform(-4, 4), Sign.MISNAMED: rng.random() < 0.2}

    rows = [signs() for _ in range(count)]
    return Labels(rows, [rng.random() < chances_by(standard, row).toxic for row in rows])


def test_a_fit_finds_the_standard_that_made_its_labels_and_leaves_unseen_signs_alone():
    true = shipped_standard() | {Sign.AMBIGUOUS: -2.0, Sign.BEHIND: 1.0, Sign.UNTRUE: -3.0, Sign.MISNAMED: 3.5}
    assert fit_standard([drawn_by(true, 4000, random.Random(0))], shipped_standard()) == pytest.approx(true, abs=0.3)


def test_a_source_with_its_own_rate_does_not_say_how_common_toxic_samples_are():
    rng = random.Random(0)
    true = shipped_standard()
    harsher = true | {Sign.AMBIGUOUS: true[Sign.AMBIGUOUS] + 2, Sign.UNTRUE: true[Sign.UNTRUE] + 2}
    fitted = fit_standard([drawn_by(true, 2000, rng), replace(drawn_by(harsher, 2000, rng), has_own_rate=True)], true)
    assert fitted[Sign.AMBIGUOUS] == pytest.approx(true[Sign.AMBIGUOUS], abs=0.3)
