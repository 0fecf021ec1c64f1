from tests.support.models import (
    DEMO_LAMP,
    LOUNGE_LAMP,
    asked,
    newest_verdict,
)
from tests.support.server import agreeable, completion, role, texts


def test_one_confirmed_rival_refutes_uniqueness(cli, demo, server):
    def script(request):
        if role(request) != "ambiguity":
            return agreeable(request)
        views = [{"view": 1, "fits": [4], "score": 8}, {"view": 2, "score": 9}]
        return completion({"views": views, "rationale": "Only #3 fits.", "fits": [3], "score": 9})

    server.script = script
    cli("judge", demo, *server.options, "--key", DEMO_LAMP)
    found = newest_verdict(cli, demo, DEMO_LAMP)
    assert len(asked(server, "ambiguity")) == 2
    assert found["rivals"] == [4]
    assert found["opinions"][3]["score"] == 2
    assert "lamp #3 fits" in found["opinions"][3]["rationale"]


def test_a_score_against_its_own_reasoning_is_noticed_and_repeats_take_the_median(cli, path, server):
    def script(request):
        if role(request) == "consistency":
            return completion({"rationale": "r", "score": 7 + request.get("seed", 0)})
        if role(request) == "logic" and "set aside" not in texts(request):
            return completion({"rationale": "a paradox", "finding": "no", "score": 10})
        return agreeable(request)

    server.script = script
    cli("judge", path, *server.options, "--key", LOUNGE_LAMP, "--repeats", 3)
    found = newest_verdict(cli, path, LOUNGE_LAMP)
    assert "contradicts its own reasoning" in found["steps"][4]["summary"]
    assert [opinion["score"] for opinion in found["opinions"][:2]] == [9, 8]
    assert "saw no picture" in found["evidence"]
    assert '"couch"' in texts(asked(server, "ambiguity")[0])
