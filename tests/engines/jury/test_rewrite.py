from tests.support.models import LOUNGE_LAMP
from tests.support.server import completion


def test_a_drafted_rewrite_is_offered_only_once_the_engine_confirms_it(cli, path, server):
    server.first(
        completion({"description": "the lamp closest to the door"}),
        completion({"description": "the lamp closest to the window"}),
    )
    assert "cannot confirm" in cli.refusal("show", path, LOUNGE_LAMP, *server.options)
    found = cli.json("show", path, LOUNGE_LAMP, *server.options)
    assert found["repairs"][-1]["text"] == "the lamp closest to the window"
    assert found["status"] == "pending"
