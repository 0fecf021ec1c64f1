import math

from hypothesis import given
from hypothesis import strategies as st

from reviewer.engines.geometry.room import Room
from reviewer.engines.lineup.splitting import Limits, Topic, split, topic_of
from tests.support.rooms import BROWN, RED, WHITE, scene_of


def topic(row):
    """A row is its line-up's number and its own. Line-up n has n + 1 candidates."""
    kind, _ = row
    return Topic((str(kind),), frozenset(range(100 * kind, 101 * kind + 1)), frozenset())


@given(st.lists(st.integers(0, 8), max_size=80), st.integers(1, 20), st.sampled_from([9, 20, math.inf]))
def test_every_row_is_in_one_request_and_a_line_up_is_cut_only_when_too_long(kinds, most_rows, most_candidates):
    rows = [(kind, number) for number, kind in enumerate(kinds)]
    requests = split(rows, topic, Limits(most_rows, most_candidates))
    assert sorted(row for request in requests for row in request) == sorted(rows)
    for request in requests:
        assert 0 < len(request) <= most_rows
        assert len({object_id for row in request for object_id in topic(row).candidates}) <= most_candidates
    for kind in set(kinds):
        holding = [request for request in requests if any(row[0] == kind for row in request)]
        assert len(holding) <= math.ceil(kinds.count(kind) / most_rows)


def test_the_candidates_are_all_that_a_writer_might_call_by_that_name():
    scene = scene_of(
        ("tissue box", (0, 0, 0), (0.2, 0.2, 0.2), WHITE),
        ("toolbox", (1, 0, 0), (0.4, 0.2, 0.2), RED),
        ("doors", (2, 2, 0), (1.6, 0.1, 2), BROWN),
        ("lamp", (-1, 0, 0), (0.3, 0.3, 1), WHITE),
    )
    found = topic_of("the red box near the door", scene, Room(scene.distinct))
    assert (found.candidates, found.landmarks) == ({0, 1}, {2})
