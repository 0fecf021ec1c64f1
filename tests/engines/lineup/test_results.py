import pytest

from reviewer.engines.lineup.reader import Reading
from reviewer.engines.lineup.results import trace_of, verdict_of
from tests.support.rooms import lounge


def reading_of(fits, chances=None, fault=None):
    return Reading("Why.", tuple(fits), chances or dict.fromkeys(fits, 0.4), fault, "no picture")


@pytest.mark.parametrize(
    ("fits", "targets", "fault", "cause"),
    [
        ([2], [2], None, "sound"),
        ([2, 3], [3, 2], None, "sound"),
        ([], [], None, "sound"),
        ([2, 3], [2], None, "several_fit"),
        ([3], [2], None, "another_fits_better"),
        ([2], [], None, "another_fits_better"),
        ([4], [2], None, "wrong_class"),
        ([], [2], None, "nothing_fits"),
        ([2], [2, 3], None, "false_attribute"),
        ([2], [2], "contradiction", "paradox"),
    ],
)
def test_a_sample_is_flagged_unless_exactly_its_targets_fit(fits, targets, fault, cause):
    verdict = verdict_of(reading_of(fits, fault=fault), targets, lounge(), had_pictures=False)
    assert verdict.cause == cause
    assert (verdict.score <= 3) == (cause != "sound")


def test_among_flagged_samples_the_less_likely_target_is_worse():
    reading = reading_of([2, 3], {2: 0.7, 3: 0.3})
    likely, unlikely = (verdict_of(reading, [target], lounge(), had_pictures=False) for target in (2, 3))
    assert likely.score > unlikely.score


def test_where_nothing_fits_the_trace_says_so_and_keeps_the_best_guess():
    trace = trace_of(reading_of([], {3: 0.5, 2: 0.2}), lounge())
    assert trace.outcome == "nothing_fits"
    assert [mark.object_id for mark in trace.ranking] == [3, 2]
