import json
import shutil

from tests.support.models import (
    DEMO_LAMP,
    LOUNGE_LAMP,
    newest_trace,
)
from tests.support.server import completion, pictures, texts

THOUGHTS = {"observation": "o", "reasoning": "r", "plan": "p", "self-critique": "s"}


def turn(name, **arguments):
    return completion({"thoughts": THOUGHTS, "command": {"name": name, **arguments}})


def by_turn(*replies):
    """A script that gives a reply for each turn, and then repeats the last."""

    def script(request):
        number = len(request["messages"]) // 2
        return replies[min(number, len(replies)) - 1]

    return script


FIND = turn("find", target="white lamp", landmarks=["window", "end table"])
FINISH = turn("finish", outcome="several_fit", ranking=[{"id": 0, "score": 0.4}, {"id": 1, "score": 0.6}])
WHOLE = by_turn(FIND, turn("check", relation="near", landmarks=["window"]), turn("look", candidates=[0, 1]), FINISH)


def test_the_agent_finds_checks_looks_and_finishes(cli, demo, server):
    server.script = WHOLE
    cli("ground", demo, *server.options, "--key", DEMO_LAMP)
    found, checked = (json.loads(request["messages"][-1]["content"]) for request in server.requests[1:3])
    expected_facts = {"centroid", "extent", "volume", "distance to window", "distance to end table"}
    assert expected_facts <= set(found["candidates"]["0"])
    assert checked["near window"]["0"] > checked["near window"]["1"]
    assert len(pictures(server.requests[3])) == 2
    steps = newest_trace(cli, demo, DEMO_LAMP)["steps"]
    kinds = [step["kind"] for step in steps if step["kind"] != "thought"]
    assert kinds == ["targets", "landmarks", "landmarks", "relation", "look", "choice"]
    assert "Self-critique: s" in steps[0]["text"]
    assert newest_trace(cli, demo, DEMO_LAMP)["outcome"] == "several_fit"
    assert cli.rows(demo)[DEMO_LAMP]["grounded_id"] == 4


def test_changing_the_target_leaves_the_requests_identical(cli, demo, server):
    server.script = WHOLE
    other = shutil.copy(demo, demo.with_name("other.reviewer"))
    cli("decide", other, DEMO_LAMP, "edit", "--target", 11)
    for project in (demo, other):
        cli("ground", project, *server.options, "--key", DEMO_LAMP)
    assert len(server.requests) == 8
    assert server.requests[:4] == server.requests[4:]


def test_malformed_replies_and_tool_errors_go_back_to_the_model(cli, path, server):
    wrong_id = turn("finish", ranking=[{"id": 7}])
    server.script = by_turn(
        completion("Let me think."),
        turn("find", target="piano"),
        FIND,
        wrong_id,
        turn("finish", outcome="nothing_fits"),
    )
    cli("ground", path, *server.options, "--key", LOUNGE_LAMP)
    told = [request["messages"][-1]["content"] for request in server.requests]
    assert "no JSON object" in told[1]
    assert "nothing was found for 'piano'" in told[2]
    assert "0 to 1" in told[4]
    assert newest_trace(cli, path, LOUNGE_LAMP)["outcome"] == "nothing_fits"


def test_ten_turns_are_the_limit_and_the_next_run_starts_afresh(cli, path, server):
    server.script = by_turn(FIND)
    cli("ground", path, *server.options, "--key", LOUNGE_LAMP, code=1)
    assert len(server.requests) == 10
    assert "your last" in texts(server.requests[-1])
    assert cli.json("evaluate", path)["overall"]["hits@0.25"] == 0
    server.script = by_turn(FIND, FINISH)
    cli("ground", path, *server.options, "--key", LOUNGE_LAMP)
    assert len(server.requests) == 12


def test_the_paper_preset_keeps_to_the_original(cli, path, server):
    query = {"target": {"phrase": "lamp"}, "landmark": {"phrase": "table", "relation to target": "under"}}
    finish = turn("finish_grounding", args={"top_5_objects_scores": {"0": 0.2, "1": 0.9}, "top_1_object_id": ["1"]})
    server.script = by_turn(turn("ground", args={"ground_json": query}), finish)
    trace = cli.json("query", path, "room0", "the lamp", *server.options, "--preset", "paper")
    assert trace["ranking"][0]["object_id"] == 3
    first, second = server.requests
    told = json.loads(second["messages"][-1]["content"])
    assert "response_format" not in first
    assert first["temperature"] == 1
    assert second["top_p"] == 0.9
    assert len(told["centroids of table"]) == 1
    assert set(told["candidates"]["0"]) == {"centroid", "extent", "volume", "distance to table"}


def test_the_agent_is_told_the_labels_after_an_empty_find_and_the_sizes_of_room_and_landmarks(cli, path, server):
    server.script = by_turn(turn("find", target="piano"), FIND, FINISH)
    cli("ground", path, *server.options, "--key", LOUNGE_LAMP)
    empty, found = (request["messages"][-1]["content"] for request in server.requests[1:])
    assert "couch" in empty
    report = json.loads(found)
    assert report["room"]["to"][2] == 2.4
    assert report["landmarks for window"]["0"]["extent"] == [0.08, 1.2, 1]
