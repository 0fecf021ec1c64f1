import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewer.core.sample import Query, Sample
from reviewer.curation.highlights import coloured_words
from reviewer.grounder.finders.objects import LabelFinder
from reviewer.grounder.geometry import ground
from reviewer.spatial.lexicon import lexicon
from reviewer.spatial.repair import propose
from reviewer.spatial.room import Room
from tests.support.rooms import BLACK, BROWN, RED, WHITE, lounge, scene_of, verdict_on

LIBRARY = scene_of(
    *(("chair", (x, 2.6, 0), (0.5, 0.5, 0.9), RED if x == 2 else BLACK) for x in (-2, -1, 0, 1, 2)),  # 0 to 4
    ("box", (-2.7, -2.7, 0), (0.4, 0.4, 0.3), BROWN),  # 5
    ("box", (0, 0, 0), (0.9, 0.9, 0.7), BROWN),
    ("box", (2.6, -0.5, 0.8), (0.4, 0.4, 0.3), BROWN),  # 7
    ("desk", (2.6, -0.5, 0), (0.7, 1.4, 0.8), BROWN),
    ("window", (0, 2.97, 1.2), (2, 0.06, 1), WHITE),  # 9
    ("door", (-2.97, 1, 0), (0.06, 0.9, 2), WHITE),
    ("zorbulator", (1, -2.5, 0), (0.5, 0.5, 0.5), WHITE),  # 11
)


def pick(text, scene):
    return ground(Query(scene.id, text), LabelFinder(scene.distinct, has_true_objects=True)).pick.object_id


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


@pytest.mark.parametrize(
    ("text", "target", "cause", "rivals"),
    [
        ("Here is a chair. It stands at a desk, beside another chair.", 8, "paradox", (9,)),
        ("a black chair next to another black chair", 8, "paradox", (9,)),
        ("A white lamp. It sits on a brown table.", 2, "several_fit", (3,)),
        ("the table closest to the door", 0, "another_fits_better", (1,)),
        ("the desk by the wall", 4, "wrong_class", (7,)),
        ("the piano", 4, "nothing_fits", ()),
        ("a white couch", 4, "false_attribute", ()),
        ("the couch is on the desk", 4, "false_relation", ()),
        ("the couch is under the window. it is above the window.", 4, "paradox", ()),
    ],
)
def test_a_toxic_sample_is_flagged_with_its_cause(text, target, cause, rivals):
    verdict = verdict_on(text, target)
    assert (verdict.cause, verdict.rivals) == (cause, rivals) and verdict.score <= 3
    assert all(opinion.rationale.endswith(".") for opinion in verdict.opinions)


def test_what_cannot_be_checked_is_no_evidence_of_ambiguity():
    plain, more = verdict_on("a white lamp", 2), verdict_on("a white lamp with a crooked shade", 2)
    assert (more.cause, more.unchecked, more.opinion("ambiguity").score) == ("cannot_tell", ("a crooked shade",), None)
    assert plain.score <= 3 < more.score and more.confidence < 0.5 <= plain.confidence


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        ("the couch is not white", ("not white",)),
        ("the couch on your left", ("on your left",)),
        ("a two piece, red couch", ("red",)),
        ("the table that does not have a lamp on it", ("does not have a lamp on it",)),
        ("the couch near the window and the door", ("near the window", "near the door")),
    ],
)
def test_each_clause_reads_alone(text, clauses):
    assert verdict_on(text, 4).clauses == clauses


def test_a_no_in_the_table_is_never_called_a_yes_in_words():
    verdict = verdict_on("the couch is at the end of the desk", 4)
    assert verdict.fits[0].truths[0] < 0.2 and "does not hold" in verdict.opinion("distinguishability").rationale


def test_a_sound_sample_names_those_that_it_only_beats():
    assert "clearly better than box #5" in verdict_on("the large box on the floor", 6, scene=LIBRARY).rationale
    assert verdict_on("the couch", 4).rationale == "Nothing else in the scene fits."


def test_a_failed_comparison_names_the_object_that_wins_it():
    reasons = " ".join(opinion.rationale for opinion in verdict_on("the table closest to the door", 0).opinions)
    assert "m away; table #1 is" in reasons


def test_a_missing_landmark_and_an_unstated_viewpoint_are_named():
    assert verdict_on("the couch next to the piano", 4).cause == "missing_landmark"
    assert verdict_on("the lamp on the right", 2).cause == "depends_on_viewpoint"


@pytest.mark.parametrize(
    ("text", "targets", "sound"),
    [
        ("the white lamps", (2, 3), True),
        ("the piano", (), True),
        ("the couch", (), False),
        ("the lamp closest to the door", (3,), True),
        ("the lamps", (2, 4), False),
    ],
)
def test_a_sample_is_sound_when_those_that_fit_are_those_listed(text, targets, sound):
    verdict = verdict_on(text, *targets)
    assert verdict.score > 6 if sound else verdict.score <= 3


def test_repairs_are_checked_and_hold_from_anywhere():
    room = Room(lounge().distinct)
    repair = propose(room, "A white lamp", 2)[0]
    assert repair.text == "A white lamp. It is the one closer to the window."
    assert verdict_on(repair.text, 2).score > 7
    assert propose(room, "the table closest to the door", 0)[0].target == 1
    assert propose(room, "the red couch", 4) == []


WORDS = sorted(
    {" ".join(words) for words in [*lexicon().phrases][::7]}
    | {"chair", "box", "desk", "wall", "the", "it", ".", ",", "and", "of", "from"}
)
COMMON = [
    "the chair",
    "a box",
    "it",
    "is",
    "between",
    "and",
    "left of",
    "second",
    "from",
    "with",
    "not",
    "facing",
    "one",
    "wall",
    "that",
    "you",
    ".",
    "in the middle of",
]


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from(COMMON) | st.sampled_from(WORDS) | st.text(max_size=4), max_size=25).map(" ".join),
    st.lists(st.integers(0, 12), max_size=2, unique=True),
)
def test_any_text_gets_a_verdict_and_a_trace(text, targets):
    verdict = verdict_on(text, *targets, scene=LIBRARY)
    assert 0 <= verdict.score <= 10 and pick(text, LIBRARY) in LIBRARY.by_id
    assert (
        "".join(part.text for part in coloured_words(LIBRARY, Sample("k", "room", text, tuple(targets)), verdict))
        == text
    )
