import krippendorff
import numpy as np
import pytest
from scipy import stats

from reviewer.reports import statistics


@pytest.mark.parametrize(("hits", "count"), [(30, 1000), (0, 300), (7, 7)])
def test_the_wilson_interval_is_scipys(hits, count):
    expected = stats.binomtest(hits, count).proportion_ci(method="wilson")
    assert statistics.wilson(hits / count, count) == pytest.approx(tuple(expected), abs=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_alpha_is_that_of_the_krippendorff_package_and_auc_is_scipys(seed):
    rng = np.random.default_rng(seed)
    ratings = np.where(rng.random((4, 60)) < 0.6, rng.integers(3, size=60), rng.integers(3, size=(4, 60))).astype(float)
    ratings[rng.random(ratings.shape) < 0.4] = np.nan
    counts = statistics.rating_counts([unit[~np.isnan(unit)].tolist() for unit in ratings.T])
    assert statistics.krippendorff_alpha(counts) == pytest.approx(
        krippendorff.alpha(ratings, level_of_measurement="nominal")
    )
    scores = rng.integers(10, size=80)
    toxic = rng.random(80) < 0.3
    expected = stats.mannwhitneyu(scores[~toxic], scores[toxic]).statistic / toxic.sum() / (~toxic).sum()
    assert statistics.auc(scores, toxic) == pytest.approx(expected)


def test_ac1_stays_high_where_one_category_dominates():
    counts = statistics.rating_counts([["a", "a"]] * 118 + [["a", "b"]] * 7)
    chance = 2 * (243 / 250) * (7 / 250)
    assert statistics.raw_agreement(counts) == pytest.approx(0.944)
    assert statistics.gwet_ac1(counts, 2) == pytest.approx((0.944 - chance) / (1 - chance))
    assert statistics.krippendorff_alpha(counts) < 0
