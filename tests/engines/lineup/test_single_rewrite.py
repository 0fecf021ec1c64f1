import json

import pytest

from tests.support.lineups import AMBIGUOUS, COUCH, REWRITE, asked_about, kind_of, reader
from tests.support.models import LOUNGE_LAMP
from tests.support.rooms import lounge, record
from tests.support.server import texts

STILL_VAGUE = f"{AMBIGUOUS} it is small."


def test_a_drafted_rewrite_is_offered_only_once_a_blind_reading_confirms_it(cli, path, server):
    server.script = reader({AMBIGUOUS: STILL_VAGUE})
    assert "cannot confirm" in cli.refusal("show", path, LOUNGE_LAMP, *server.options)
    server.script = reader()
    found = cli.json("show", path, LOUNGE_LAMP, *server.options)
    assert found["repairs"][-1]["text"] == REWRITE
    assert found["status"] == "pending"
    assert asked_about(server.requests) == [AMBIGUOUS, STILL_VAGUE, REWRITE]


def test_a_model_with_no_draft_is_not_asked_to_check_one(cli, path, server):
    server.script = reader({})
    assert "no words" in cli.refusal("show", path, LOUNGE_LAMP, *server.options)
    assert len(server.requests) == 2


@pytest.mark.parametrize("draft", [COUCH, f"{AMBIGUOUS} it is the second closest to the door."])
def test_a_draft_that_throws_the_writers_words_away_or_counts_distances_is_dropped(cli, path, server, draft):
    server.script = reader({AMBIGUOUS: draft})
    assert "no words" in cli.refusal("show", path, LOUNGE_LAMP, *server.options)


def test_only_the_drafting_request_has_the_true_clauses_and_the_other_writers(cli, path, server, tmp_path):
    other = "the lamp that the sun shines on."
    (tmp_path / "more.json").write_text(json.dumps([record(lounge("room0"), 2, 1, other)]))
    cli("import", path, tmp_path / "more.json")
    server.script = reader()
    cli("show", path, LOUNGE_LAMP, *server.options)
    for material in (other, "the one on the left"):
        assert [kind_of(request) for request in server.requests if material in texts(request)] == ["LineupDrafts"]
