from tests.support.lineups import AMBIGUOUS, COUCH, REWRITE, asked_about, reader
from tests.support.models import LOUNGE_LAMP


def test_a_drafted_rewrite_is_offered_only_once_a_blind_reading_confirms_it(cli, path, server):
    server.script = reader({AMBIGUOUS: COUCH})
    assert "cannot confirm" in cli.refusal("show", path, LOUNGE_LAMP, *server.options)
    server.script = reader()
    found = cli.json("show", path, LOUNGE_LAMP, *server.options)
    assert found["repairs"][-1]["text"] == REWRITE
    assert found["status"] == "pending"
    assert asked_about(server.requests) == [AMBIGUOUS, COUCH, REWRITE]


def test_a_model_with_no_draft_is_not_asked_to_check_one(cli, path, server):
    server.script = reader({})
    assert "no words" in cli.refusal("show", path, LOUNGE_LAMP, *server.options)
    assert len(server.requests) == 2
