import pytest

from tests.support.lineups import AMBIGUOUS, FITS, MISPLACED, PARADOX, REWRITE, asked_about, kind_of, reader
from tests.support.models import LOUNGE_LAMP, newest_verdict
from tests.support.server import completion, texts

ROOM = ("--scene", "room0")


def test_flagged_rows_are_drafted_together_and_a_draft_is_read_blind(cli, path, read):
    reading, drafting, checking = read(*ROOM, rewrites=True)
    assert sorted(asked_about([drafting], "LineupDrafts")) == sorted([AMBIGUOUS, MISPLACED, PARADOX])
    assert asked_about([checking]) == [REWRITE]
    assert checking["messages"][0] == reading["messages"][0]
    assert "target" not in texts(checking)
    assert "1 with a rewrite" in read.result.stdout
    repair = cli.json("show", path, LOUNGE_LAMP)["repairs"][0]
    assert (repair["text"], repair["engine"]) == (REWRITE, "scripted · line-ups")
    assert read(*ROOM, rewrites=True) == []


@pytest.mark.parametrize(
    "draft",
    [
        "the lamp closest to the door.",  # the other lamp
        "a lamp of some kind.",  # nothing fits
        AMBIGUOUS.upper(),
        "the lamp on the west side.",
        "lamp #2.",
    ],
)
def test_a_draft_that_fails_is_not_offered(cli, path, server, read, draft, monkeypatch):
    monkeypatch.setitem(FITS, "the lamp on the west side.", [2])
    monkeypatch.setitem(FITS, "lamp #2.", [2])
    server.script = reader({AMBIGUOUS: draft})
    read(*ROOM, rewrites=True)
    assert newest_verdict(cli, path, LOUNGE_LAMP)["rewrite"] is None


def test_a_rewrite_that_is_taken_has_been_read_already(cli, path, read):
    read(*ROOM, rewrites=True)
    cli("decide", path, LOUNGE_LAMP, "edit", "--text", REWRITE)
    assert cli.json("show", path, LOUNGE_LAMP)["repairs"] == []
    assert read(*ROOM, rewrites=True) == []
    assert cli.rows(path)[LOUNGE_LAMP]["cause"] == "sound"


def test_rewrites_can_be_added_later_and_leave_out_what_is_decided(cli, path, read):
    read(*ROOM)
    cli("decide", path, "room0/8/0", "discard")
    drafting, _ = read(*ROOM, rewrites=True)
    assert sorted(asked_about([drafting], "LineupDrafts")) == sorted([AMBIGUOUS, MISPLACED])
    assert newest_verdict(cli, path, LOUNGE_LAMP)["rewrite"] == REWRITE


def test_verdicts_stand_when_drafting_fails(cli, path, server, read):
    script = server.script
    server.script = lambda request: completion("No.") if kind_of(request) == "LineupDrafts" else script(request)
    read(*ROOM, rewrites=True)
    assert "6 samples done, some rewrites left for the next run" in read.result.stdout
    assert cli.rows(path)[LOUNGE_LAMP]["cause"] == "several_fit"
