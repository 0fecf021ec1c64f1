import json

from tests.support.models import (
    DEMO_LAMP,
    asked,
    newest_verdict,
)
from tests.support.server import pictures, texts


def test_five_calls_show_all_candidates_alike_and_reach_the_judge_in_the_slides_shape(cli, demo, server):
    cli("judge", demo, *server.options, "--key", DEMO_LAMP)
    assert len(server.requests) == 5
    assert not pictures(asked(server, "logic")[0])
    (uniqueness,) = asked(server, "ambiguity")
    (judge,) = asked(server, "district")
    assert 3 <= len(pictures(uniqueness)) <= 6
    assert all(url.startswith("data:image/jpeg") for url in pictures(uniqueness))
    assert "target" not in texts(uniqueness)
    assert "is content" not in texts(uniqueness)
    message = json.JSONDecoder().raw_decode(texts(judge), texts(judge).index('{\n "JUDGE'))[0]
    assert list(message["JUDGE MESSAGES"]) == ["Distinguishability", "Ambiguity", "Logical", "Consistency"]
    assert list(message["RATIONALE MESSAGES"]) == ["Existence", "Uniqueness", "Logic", "Consistency"]
    assert [step["name"] for step in newest_verdict(cli, demo, DEMO_LAMP)["steps"]][4:] == [
        "self-consistency",
        "district judge",
    ]
    assert b"base64" not in demo.read_bytes()
