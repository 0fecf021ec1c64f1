import sqlite3

from reviewer.gui.state.sample import Face, SampleModel
from tests.support.models import LOUNGE_LAMP


def test_bulk_accept_keeps_edits_and_leaves_an_unfinished_one_open(screen_at, cli, path, project):
    model = screen_at(LOUNGE_LAMP)
    cli("decide", path, "room0/3/0", "edit", "--text", "a mended lamp", "--reason", "typo", "--curator", "ada")
    model.set_text("a lamp, unfinished", note="")
    model.review.decide_many(model.review.bulk_ids([]), "accept")
    assert project.states.count_statuses() == {"accepted": 10, "edited": 1, "pending": 1}
    mended = cli.json("show", path, "room0/3/0")
    assert (mended["description"], mended["decisions"][-1]["reason"]) == ("a mended lamp", "typo")
    assert model.shown.sample.description.endswith("unfinished")


def test_the_draft_follows_the_curator_to_another_screen(screen_at):
    first = screen_at(LOUNGE_LAMP)
    second = SampleModel(first.review)
    first.set_text("half a thou", note="")
    assert second.face is Face.EMPTY
    first.sleep()
    second.wake()
    assert (first.face, second.face) == (Face.EMPTY, Face.EDITOR)
    assert second.shown.sample.description == "half a thou"


def test_a_repair_that_cannot_be_saved_waits_in_the_editor_which_escape_still_leaves(screen_at, path, project):
    model = screen_at(LOUNGE_LAMP)
    text = model.shown.repair.text
    project.db.connection.execute("PRAGMA busy_timeout = 10")
    other = sqlite3.connect(path, isolation_level=None)
    other.execute("BEGIN IMMEDIATE")
    model.take_suggested_repair()
    assert "locked" in model.review.problem
    assert (model.review.key, model.face, model.shown.sample.description) == (LOUNGE_LAMP, Face.EDITOR, text)
    model.cancel()
    other.close()
    assert model.face is Face.FINDING
