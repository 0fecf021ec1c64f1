import random

import pytest

from reviewer.core.sample import Sample
from reviewer.engines.geometry.repair.repairs import propose, propose_with
from reviewer.engines.geometry.repair.true_clauses import true_clauses
from reviewer.engines.geometry.room import Room
from reviewer.engines.geometry.score.verdict import assess
from tests.support.rooms import BLACK, BROWN, WHITE, lounge, scene_of, verdict_on

CHAIR = (0.5, 0.5, 0.9)
DOOR = ("door", (2.95, 0, 0), (0.08, 0.9, 2), WHITE)
WINDOW = ("window", (0, 2.95, 1), (1.2, 0.08, 1), WHITE)


def assessed(text, target, scene):
    return assess(Sample("key", scene.id, text, (target,)), scene, Room(scene.distinct))


def repairs(text, target, scene=None):
    return propose(assessed(text, target, scene or lounge()))


def texts(text, target, scene=None):
    return [repair.text for repair in repairs(text, target, scene)]


def chairs_at(*spots):
    return [("chair", (x, y, 0), CHAIR, BLACK) for x, y in spots]


def test_an_ambiguous_sample_gets_different_clauses_and_last_all_that_fit():
    first, second, third = repairs("A white lamp", 2)
    assert first.text == "A white lamp. It is the one closer to the window."
    assert first.landmarks == (6,)
    assert second.landmarks != first.landmarks
    assert third.targets == (2, 3)
    assert verdict_on(first.text, 2).score > 7


def test_a_sound_sample_gets_none():
    assert repairs("the red couch", 4) == []


def test_an_added_sentence_is_in_the_writers_style():
    repair = repairs("a white lamp .", 2)[0]
    assert repair.addition == "it is the one closer to the window ."
    assert repair.text == f"a white lamp . {repair.addition}"


def test_a_plainly_wrong_target_is_moved_before_the_words_are_changed():
    first, second, _ = repairs("the table closest to the door", 0)
    assert first.target == 1
    assert second.text.startswith("this is a table. it is ")
    assert "closest to the door" in second.explanation


@pytest.mark.parametrize(
    ("text", "mended"),
    [
        ("a white couch between two tables.", "a couch between two tables."),
        ("There is an oblong, white couch.", "There is an oblong couch."),
        ("this is a red couch. it is on the desk.", "this is a red couch."),
        ("The red couch is on the desk. It is soft.", "This is a red couch. It is soft."),
        ("a red piano between two tables.", "a red couch between two tables."),
    ],
)
def test_what_is_false_is_taken_out_and_the_rest_is_kept(text, mended):
    assert mended in texts(text, 4)


def test_a_side_gets_the_viewpoint_from_which_it_is_true():
    scene = scene_of(*chairs_at((-0.5, 0), (0.5, 0)), WINDOW, ("clock", (0, -2.95, 2), (0.4, 0.05, 0.4), WHITE))
    assert "facing the window, it is the one on the left." in texts("the chair on the left.", 0, scene)[0]


def test_a_chair_in_a_row_is_counted():
    scene = scene_of(*chairs_at((2, 0), (1, 0), (0, 0), (-1, 0)), DOOR)
    assert texts("a chair.", 1, scene)[0] == "a chair. it is the second closest to the door."


def test_a_chair_is_placed_between_two_landmarks():
    beside = [("desk", (-1, 0, 0), (0.8, 0.8, 0.7), BROWN), ("couch", (1, 0, 0), (0.8, 0.8, 0.7), BROWN)]
    scene = scene_of(*chairs_at((0, 0), (-1.8, 0), (1.8, 0)), *beside)
    assert texts("a chair.", 0, scene)[0] == "a chair. it is between the desk and the couch."


def test_one_of_a_crowd_is_found_within_its_row():
    scene = scene_of(*chairs_at(*((x, y) for y in (1.5, 0, -1.5) for x in (-2, -1, 0, 1, 2))), WINDOW)
    wanted = "of those in the row closest to the window, it is the second one from the left when facing the window."
    assert f"a chair. {wanted}" in texts("a chair.", 1, scene)


def test_of_two_things_on_one_table_neither_is_closer_to_it():
    cups = [("cup", (x, 0, 0.7), (0.1, 0.1, 0.1), WHITE) for x in (0, 0.8)]
    scene = scene_of(*cups, ("table", (0, 0, 0), (2, 1, 0.7), BROWN))
    assert texts("a cup.", 0, scene) == [None]  # only that both fit


def test_a_landmark_that_people_use_comes_before_a_nearer_one_that_they_do_not():
    scene = scene_of(*chairs_at((1, 0), (-2, 0)), ("roomba", (1, 0.6, 0), (0.35, 0.35, 0.1), BLACK), DOOR)
    assert texts("a chair.", 0, scene)[0] == "a chair. it is the one closer to the door."


def test_of_two_doors_side_by_side_each_is_placed_by_the_other():
    doors = [("door", (x, 2.95, 0), (0.9, 0.08, 2), BROWN) for x in (-0.55, 0.55)]
    third = ("door", (0, -2.95, 0), (0.9, 0.08, 2), BROWN)
    roomba = ("roomba", (1.3, 2.6, 0), (0.35, 0.35, 0.1), BLACK)
    scene = scene_of(*doors, third, roomba)
    assert texts("a brown door.", 0, scene)[0] == "a brown door. facing it, it is just to the left of another door."
    assert texts("a brown door.", 1, scene)[0] == "a brown door. facing it, it is just to the right of another door."


def test_given_a_landmark_every_repair_names_it():
    assessment = assessed("a white lamp.", 2, lounge())
    additions = [repair.addition for repair in propose_with(assessment, 5)]
    assert additions[0] == "it is the one farther from the door."
    assert all("the door" in addition for addition in additions)
    assert propose_with(assessment, 10) == []  # the floor tells nothing apart


def test_show_lists_several_targets_apart_from_the_repairs_that_a_script_can_apply(cli, path):
    shown = cli.json("show", path, "room0/2/0")
    assert shown["several_targets"] == [2, 3]
    assert [bool(repair["text"] or repair["target"]) for repair in shown["repairs"]] == [True, True]


def test_show_takes_a_landmark(cli, path):
    shown = cli.json("show", path, "room0/2/0", "--landmark", 5)
    assert {tuple(repair["landmarks"]) for repair in shown["repairs"]} == {(5,)}
    assert "has no object #99" in cli("show", path, "room0/2/0", "--landmark", 99, code=1).stderr


@pytest.mark.parametrize("seed", range(10))
def test_no_clause_is_offered_for_two_objects(seed):
    rng = random.Random(seed)
    spots = [(rng.uniform(-2.5, 2.5), rng.uniform(-2.5, 2.5)) for _ in range(rng.randint(2, 9))]
    desk = ("desk", (rng.uniform(-2, 2), rng.uniform(-2, 2), 0), (1.6, 0.8, 0.7), BROWN)
    room = Room(scene_of(*chairs_at(*spots), DOOR, WINDOW, desk).distinct)
    chairs = range(len(spots))
    said = [str(clause) for row in chairs for clause in true_clauses(room, row, [n for n in chairs if n != row])]
    assert said
    assert len(said) == len(set(said))
