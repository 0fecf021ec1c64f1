from itertools import product

import pytest

from reviewer.core.results.verdict import SOUND_FROM, Verdict
from reviewer.store import codec
from tests.support.library import LIBRARY
from tests.support.rooms import DESCRIPTIONS, verdict_on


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
    assert (verdict.cause, verdict.rivals) == (cause, rivals)
    assert verdict.score <= 3
    assert all(opinion.rationale.endswith(".") for opinion in verdict.opinions)


def test_what_cannot_be_checked_is_named_and_makes_a_tie_less_sure():
    plain = verdict_on("a white lamp", 2)
    more = verdict_on("a white lamp with a crooked shade", 2)
    assert more.cause == "cannot_tell"
    assert more.unchecked == ("a crooked shade",)
    assert more.opinion("ambiguity").score is None
    assert plain.score < more.score
    assert more.confidence < plain.confidence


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
    assert verdict.fits[0].truths[0] < 0.2
    assert "does not hold" in verdict.opinion("distinguishability").rationale


def test_a_sound_sample_names_those_that_it_only_beats():
    assert "clearly better than box #5" in verdict_on("the large box on the floor", 6, scene=LIBRARY).rationale
    assert verdict_on("the couch", 4).rationale == "Nothing else in the scene fits."


def test_a_failed_comparison_names_the_object_that_wins_it():
    reasons = " ".join(opinion.rationale for opinion in verdict_on("the table closest to the door", 0).opinions)
    assert "m away; table #1 is" in reasons


def test_a_missing_landmark_is_named():
    assert verdict_on("the couch next to the piano", 4).cause == "missing_landmark"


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
    if sound:
        assert verdict.score > 6
    else:
        assert verdict.score <= 3


def test_counting_from_a_list_of_landmarks_counts_from_each():
    text = "the second lamp from the door and chairs"
    far = verdict_on(text, 2)
    near = verdict_on(text, 3)
    assert len(far.clauses) == 2
    assert far.score > near.score


def test_a_verdict_says_which_words_speak_of_which_objects():
    text = "Facing the couch, the crooked white lamp on a table, closest to the door."
    verdict = verdict_on(text, 3)
    assert {(text[span.start : span.end], span.role, span.object_ids) for span in verdict.spans} == {
        ("couch", "facing", (4,)),
        ("crooked", "unchecked", ()),
        ("white", "attribute", ()),
        ("lamp", "target", ()),
        ("table", "landmark", (1,)),
        ("door", "landmark", (5,)),
    }
    assert [verdict.clauses[index] for index in verdict.comparisons] == ["closest to the door"]


def test_spans_survive_being_stored():
    verdict = verdict_on("the lamp closest to the door", 3)
    loaded = codec.load(Verdict, codec.dump(verdict))
    assert loaded == verdict
    assert loaded.spans[-1].role == "target"


def test_counting_from_the_target_to_another_object_is_left_unchecked():
    verdict = verdict_on("this is a couch. second from it is a lamp.", 4)
    assert verdict.cause == "sound"
    assert verdict.clauses == ("a lamp",)
    assert verdict.unchecked == ("second from it",)


def test_the_jurors_the_cause_and_the_score_tell_one_story():
    """Every lounge sentence is given to every object in turn."""
    texts = [*(text for _, text in DESCRIPTIONS), "a brown door.", "the lamp on the left", "a blue chair by the piano"]
    for text, target in product(texts, range(10)):
        verdict = verdict_on(text, target)
        (deciding,) = {opinion.score for opinion in verdict.opinions if opinion.rationale == verdict.rationale}
        if verdict.score <= 3:
            assert verdict.cause != "sound"
            assert deciding is None or deciding < SOUND_FROM
        if verdict.score >= SOUND_FROM:
            assert verdict.cause in ("sound", "missing_landmark")
        ambiguity = verdict.opinion("ambiguity")
        if "fits better" in ambiguity.rationale or "in place of" in ambiguity.rationale:
            assert ambiguity.score < SOUND_FROM
