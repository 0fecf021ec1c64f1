"""What the other writers of a scene tell the jury, and never the grounder."""

import json

import pytest

from reviewer.core.sample import Described, Sample
from reviewer.engines.geometry.score.verdict import judge, room_for_a_jury
from tests.support.rooms import BLACK, WHITE, lounge, record, scene_of

AS_A_PIANO = ["this is a piano.", "a big piano under no window.", "the piano. someone could play it."]


def verdict_among(scene, text, target, *others):
    described = [Described(words, (each,), words) for each, words in [(target, text), *others]]
    return judge(Sample("key", scene.id, text, (target,)), scene, room_for_a_jury(scene, described))


def test_a_name_counts_once_two_writers_agree_on_it_in_different_words():
    text, other, _ = AS_A_PIANO
    assert verdict_among(lounge(), text, 4).score <= 3
    assert verdict_among(lounge(), text, 4, (4, text.upper())).score <= 3
    assert verdict_among(lounge(), text, 4, (7, other)).score <= 3
    agreed = verdict_among(lounge(), text, 4, (4, other))
    assert (agreed.cause, agreed.opinion("distinguishability").rationale) == (
        "sound",
        "Its writers agree in calling couch #4 a piano.",
    )


def test_writers_vouch_for_a_neighbour_that_has_no_label():
    text = "the desk is under the window."
    assert verdict_among(lounge(), text, 7).score <= 3
    vouched = verdict_among(lounge(), text, 7, (7, "a brown desk by a window."))
    assert vouched.cause == "sound"
    assert vouched.fits[0].landmarks == ((),)  # the labelled window, across the room, is not the one meant


def test_writers_vouch_for_a_colour_that_the_light_hides():
    scene = scene_of(("chair", (0, 0, 0), (0.5, 0.5, 0.9), BLACK), ("wall", (0, 1, 0), (2, 0.1, 1), WHITE))
    assert verdict_among(scene, "a white chair.", 0).fits[0].truths[0] < 0.15
    assert verdict_among(scene, "a white chair.", 0, (0, "the chair is white.")).fits[0].truths[0] > 0.8


@pytest.fixture
def later_writers(cli, path, tmp_path):
    """The couch of room0 is called a piano once, judged, and then twice more by a later import."""
    for name, texts, first in (("one", AS_A_PIANO[:1], 5), ("two", AS_A_PIANO[1:], 6)):
        rows = [record(lounge("room0"), 4, number, text) for number, text in enumerate(texts, first)]
        (tmp_path / f"{name}.json").write_text(json.dumps(rows))
    cli("import", path, tmp_path / "one.json")
    cli("judge", path)
    cli("ground", path)
    before = cli.json("show", path, "room0/4/5")
    cli("import", path, tmp_path / "two.json")
    return before


def test_more_writers_renew_the_scores_and_leave_the_traces(cli, path, later_writers):
    after = cli.json("show", path, "room0/4/5")
    assert later_writers["score"] <= 3 < after["score"]
    assert after["traces"] == later_writers["traces"]
    cli("ground", path, "--again")
    assert cli.json("show", path, "room0/4/5")["traces"] == later_writers["traces"]


def test_an_agreed_name_is_suggested_until_it_is_recorded(cli, path, later_writers):
    assert "3 writers call it “piano”" in cli("show", path, "room0/4/0").stdout
    cli("correct", path, "room0", 4, "--name", "piano")
    assert cli.json("show", path, "room0/4/0")["agreed_name"] is None


def test_an_edit_vouches_for_nothing(cli, path):
    cli("judge", path)
    cli("decide", path, "room0/4/0", "edit", "--text", AS_A_PIANO[0])
    cli("decide", path, "room0/7/0", "edit", "--text", AS_A_PIANO[1], "--target", 4)
    assert cli.rows(path)["room0/4/0"]["score"] <= 3


def test_a_bundle_hears_the_writers_whose_rows_it_leaves_out(cli, path, later_writers, tmp_path):
    cli("assign", path, tmp_path / "bundles", "--curator", "ada", "--key", "room0/4/5")
    (bundle,) = (tmp_path / "bundles").rglob("*.reviewer")
    cli("judge", bundle, "--again")
    assert cli.rows(bundle).keys() == {"room0/4/5"}
    assert cli.rows(bundle)["room0/4/5"]["score"] == cli.rows(path)["room0/4/5"]["score"]
