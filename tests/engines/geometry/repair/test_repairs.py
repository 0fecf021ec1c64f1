import random

import pytest

from reviewer.core.sample import Sample
from reviewer.engines.geometry.repair.repairs import propose, propose_with, tell_apart
from reviewer.engines.geometry.repair.true_clauses import true_clauses
from reviewer.engines.geometry.room import Room
from reviewer.engines.geometry.score.verdict import assess
from tests.support.rooms import BLACK, BROWN, RED, WHITE, lounge, scene_of, verdict_on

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
    assert first.text == "A white lamp. It is the one on the left."
    assert second.landmarks != first.landmarks
    assert third.targets == (2, 3)
    assert verdict_on(first.text, 2).score > verdict_on("A white lamp", 2).score


def test_a_sound_sample_gets_none():
    assert repairs("the red couch", 4) == []


def test_an_added_sentence_is_in_the_writers_style():
    assert texts("a white lamp .", 2)[0] == "a white lamp . it is the one on the left ."


def test_one_wrong_word_is_changed_and_a_new_target_comes_last():
    first, second = repairs("the table closest to the door", 0)
    assert first.text == "the table farthest from the door"
    assert second.target == 1


def test_words_that_cannot_be_checked_stay():
    written = "a white lamp that my aunt would like. it hums quietly."
    assert texts(written, 2)[0].startswith(written)


def test_nothing_is_offered_where_a_false_clause_cannot_be_taken_out_cleanly():
    assert texts("The red couch is on the desk. It is soft.", 4) == []


@pytest.mark.parametrize(
    ("text", "mended"),
    [
        ("a white couch between two tables.", "a couch between two tables."),
        ("There is an oblong, white couch.", "There is an oblong couch."),
        ("this is a red couch. it is on the desk.", "this is a red couch."),
        ("a red piano between two tables.", "a red couch between two tables."),
    ],
)
def test_what_is_false_is_taken_out_and_the_rest_is_kept(text, mended):
    assert mended in texts(text, 4)


def test_a_reader_is_told_to_face_only_what_is_ahead_of_peers_that_stand_abreast():
    abreast = scene_of(*chairs_at((-0.5, 0), (0.5, 0)), WINDOW)
    assert texts("a chair.", 0, abreast)[0] == "a chair. facing the window, it is the one on the left."
    in_file = scene_of(*chairs_at((-0.4, 1), (0.4, -1)), WINDOW)
    assert not any("facing" in text for text in filter(None, texts("a chair.", 0, in_file)))


def test_a_row_is_counted_to_its_second_and_distances_never():
    row = chairs_at(*((2 - 0.8 * n, 0) for n in range(6)))
    assert texts("a chair.", 1, scene_of(*row[:4], DOOR))[0] == "a chair. it is the second one from the door."
    assert not any(texts("a chair.", 2, scene_of(*row, DOOR)))


def test_a_chair_is_placed_between_two_landmarks():
    beside = [("desk", (-1, 0, 0), (0.8, 0.8, 0.7), BROWN), ("couch", (1, 0, 0), (0.8, 0.8, 0.7), BROWN)]
    scene = scene_of(*chairs_at((0, 0), (-1.8, 0), (1.8, 0), (0, 2)), *beside)
    assert texts("a chair.", 0, scene)[0].endswith(" is between the desk and the couch.")


def test_one_of_a_crowd_is_found_within_its_row():
    scene = scene_of(*chairs_at(*((x, y) for y in (1.5, 0, -1.5) for x in (-2, -1, 0, 1, 2))), WINDOW)
    assert texts("a chair.", 2, scene)[0].endswith("in the row closest to the window, it is the one in the middle.")


def test_a_chair_at_a_long_table_is_found_on_its_side():
    seats = chairs_at(*((x, y) for y in (0.8, -0.8) for x in (-1, 0, 1)), (-2.6, 2.6))
    scene = scene_of(*seats, ("table", (0, 0, 0), (3, 1.2, 0.75), BROWN), WINDOW)
    wanted = "a chair. of the chairs on the side of the table closest to the window, it is the one in the middle."
    assert wanted in texts("a chair.", 1, scene)


def test_only_the_group_that_the_text_names_is_compared():
    blue = [("chair", (x, 0, 0), CHAIR, (40, 70, 170)) for x in (-1, 1)]
    scene = scene_of(*blue, *(("chair", (x, 0, 0), CHAIR, RED) for x in (2.2, -2.4)), DOOR)
    assert texts("a blue chair.", 1, scene)[0] == "a blue chair. of the blue chairs, it is the one closer to the door."


def test_a_clause_does_not_say_again_what_the_writer_said():
    assert not any("on the left." in text for text in filter(None, texts("a white lamp. it is left of a wall", 2)))


def test_of_two_things_on_one_table_neither_is_closer_to_it():
    cups = [("cup", (x, 0, 0.7), (0.1, 0.1, 0.1), WHITE) for x in (0, 0.8)]
    scene = scene_of(*cups, ("table", (0, 0, 0), (2, 1, 0.7), BROWN))
    assert texts("a cup.", 0, scene) == [None]  # only that both fit


def test_a_landmark_that_people_use_comes_before_a_nearer_one_that_they_do_not():
    scene = scene_of(*chairs_at((1, 0), (-2, 0)), ("roomba", (1, 0.6, 0), (0.35, 0.35, 0.1), BLACK), DOOR)
    assert texts("a chair.", 0, scene)[0] == "a chair. it is the one closer to the door."


def test_given_a_landmark_every_repair_names_it():
    assessment = assessed("a white lamp.", 2, lounge())
    assert [repair.text for repair in propose_with(assessment, 5)] == [
        "a white lamp. it is the one farther from the door."
    ]
    assert propose_with(assessment, 10) == []  # the floor tells nothing apart


def test_several_targets_are_not_proposed_for_a_split_that_cannot_hold_them(cli, path):
    shown = cli.json("show", path, "room0/2/0")
    assert not shown["several_targets"]
    assert [bool(repair["text"]) for repair in shown["repairs"]] == [True, True]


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
    said = [str(clause) for row in chairs for clause in true_clauses(room, row, (*chairs[:row], *chairs[row + 1 :]))]
    assert said
    assert len(said) == len(set(said))


def test_telling_apart_names_the_words_that_stay_false():
    telling = tell_apart(assessed("the lamp under the couch", 2, lounge()), "it is the one on the left")
    assert telling.doubt == "“under the couch” may be false."


@pytest.mark.parametrize(
    ("words", "added"),
    [
        ("the lamp that is by the door", "it is the lamp that is by the door."),
        ("the one which has a red shade", "it is the one which has a red shade."),
        ("the lamp is by the door", "the lamp is by the door."),
        ("the lamp that is by the door is the one", "the lamp that is by the door is the one."),
    ],
)
def test_a_curators_words_become_a_whole_sentence(words, added):
    telling = tell_apart(assessed("this is a lamp.", 2, lounge()), words)
    assert telling.repair.text == f"this is a lamp. {added}"
