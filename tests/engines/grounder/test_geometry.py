import pytest

from tests.support.library import LIBRARY, pick, trace_of
from tests.support.rooms import WHITE, lounge, scene_of


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("Facing the window, choose the leftmost chair.", 0),
        ("this is a chair. it is the second one from the right.", 3),
        ("the chair in the middle", 2),
        ("the seat that isn't black", 4),
        ("the chiar nearest the door", 0),
        ("the third chair from the door", 2),
        ("the chair next to the red chair", 3),
        ("the carton in the corner", 5),
        ("the largest of the boxes", 6),
        ("a box in the middle of the room", 6),
        ("this is a box. there is a desk under it.", 7),
        ("on top of the desk sits a box", 7),
        ("a box sits on this desk", 8),
        ("the box that is not on the floor", 7),
        ("the box between the door and the desk", 6),
        ("the zorbulator", 11),
        ("the chair beside the red standing chair", 3),
        ("this is a brown box. under the brown box is a desk.", 7),
        ("the box on the desk, not the red chair", 7),
        ("the desk is by the wall and this is the box on it", 7),
    ],
)
def test_it_grounds_the_ways_that_people_write(text, target):
    assert pick(text, LIBRARY) == target


def test_a_long_label_is_read_whole():
    stall = scene_of(
        ("toilet", (0, 0, 0), (0.5, 0.7, 0.7), WHITE),
        ("toilet seat cover dispenser", (0, 0.3, 1), (0.4, 0.1, 0.3), WHITE),
    )
    assert pick("a white toilet seat cover dispenser", stall) == 1


def test_a_landmark_may_have_clauses_of_its_own():
    assert pick("the lamp on the table that is closest to the window", lounge()) == 2
    assert pick("the lamp on the table that is closest to the door", lounge()) == 3


def test_a_relation_is_a_step_that_links_each_candidate_to_its_own_landmark():
    trace = trace_of("the lamp on a table", lounge())
    assert [step.kind for step in trace.steps] == ["plan", "targets", "landmarks", "choice"]
    step = trace.steps[2]
    linked = {step.candidates[link.candidate].object_id: step.landmarks[link.landmark].object_id for link in step.links}
    assert linked == {2: 0, 3: 1}


@pytest.mark.parametrize(
    ("text", "outcome"), [("the couch", "chosen"), ("a white lamp", "several_fit"), ("the piano", "nothing_fits")]
)
def test_the_outcome_says_how_many_fit(text, outcome):
    assert trace_of(text, lounge()).outcome == outcome
