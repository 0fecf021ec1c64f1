import json
import shutil

from tests.support.server import completion, pictures, texts

LAMP = "scene9000_00/3/2"
THOUGHTS = {"observation": "o", "reasoning": "r", "plan": "p", "self-critique": "s"}


def turn(name, **arguments):
    return completion({"thoughts": THOUGHTS, "command": {"name": name, **arguments}})


def by_turn(*replies):
    return lambda request: replies[min(len(request["messages"]) // 2, len(replies)) - 1]


FIND = turn("find", target="white lamp", landmarks=["window", "end table"])
FINISH = turn("finish", outcome="several_fit", ranking=[{"id": 0, "score": 0.4}, {"id": 1, "score": 0.6}])
WHOLE = by_turn(FIND, turn("check", relation="near", landmarks=["window"]), turn("look", candidates=[0, 1]), FINISH)


def trace(cli, project, key=LAMP):
    return cli.json("show", project, key)["traces"][0]


def test_the_agent_finds_checks_looks_and_finishes(cli, demo, server):
    server.script = WHOLE
    cli("ground", demo, *server.options, "--key", LAMP)
    found, checked = (json.loads(request["messages"][-1]["content"]) for request in server.requests[1:3])
    assert {"centroid", "extent", "volume", "distance to window", "distance to end table"} <= set(
        found["candidates"]["0"]
    )
    assert checked["near window"]["0"] > checked["near window"]["1"] and len(pictures(server.requests[3])) == 2
    steps = trace(cli, demo)["steps"]
    assert [s["kind"] for s in steps if s["kind"] != "thought"] == [
        "targets",
        "landmarks",
        "landmarks",
        "relation",
        "look",
        "choice",
    ]
    assert "Self-critique: s" in steps[0]["text"]
    assert (trace(cli, demo)["outcome"], cli.rows(demo)[LAMP]["grounded_id"]) == ("several_fit", 4)


def test_changing_the_target_leaves_the_requests_identical(cli, demo, server):
    server.script = WHOLE
    other = shutil.copy(demo, demo.with_name("other.reviewer"))
    cli("decide", other, LAMP, "edit", "--target", 11)
    for project in (demo, other):
        cli("ground", project, *server.options, "--key", LAMP)
    assert len(server.requests) == 8 and server.requests[:4] == server.requests[4:]


def test_malformed_replies_and_tool_errors_go_back_to_the_model(cli, path, server):
    wrong_id = turn("finish", ranking=[{"id": 7}])
    server.script = by_turn(
        completion("Let me think."),
        turn("find", target="piano"),
        FIND,
        wrong_id,
        turn("finish", outcome="nothing_fits"),
    )
    cli("ground", path, *server.options, "--key", "room0/2/0")
    told = [request["messages"][-1]["content"] for request in server.requests]
    assert "no JSON object" in told[1] and "nothing was found for 'piano'" in told[2] and "0 to 1" in told[4]
    assert trace(cli, path, "room0/2/0")["outcome"] == "nothing_fits"


def test_ten_turns_are_the_limit_and_the_next_run_starts_afresh(cli, path, server):
    server.script = by_turn(FIND)
    cli("ground", path, *server.options, "--key", "room0/2/0", code=1)
    assert len(server.requests) == 10 and "your last" in texts(server.requests[-1])
    assert cli.json("evaluate", path)["overall"]["hits@0.25"] == 0
    server.script = by_turn(FIND, FINISH)
    cli("ground", path, *server.options, "--key", "room0/2/0")
    assert len(server.requests) == 12


def test_the_paper_preset_keeps_to_the_original(cli, path, server):
    query = {"target": {"phrase": "lamp"}, "landmark": {"phrase": "table", "relation to target": "under"}}
    finish = turn("finish_grounding", args={"top_5_objects_scores": {"0": 0.2, "1": 0.9}, "top_1_object_id": ["1"]})
    server.script = by_turn(turn("ground", args={"ground_json": query}), finish)
    assert (
        cli.json("query", path, "room0", "the lamp", *server.options, "--preset", "paper")["ranking"][0]["object_id"]
        == 3
    )
    first, second = server.requests
    told = json.loads(second["messages"][-1]["content"])
    assert "response_format" not in first and (first["temperature"], second["top_p"]) == (1, 0.9)
    assert len(told["centroids of table"]) == 1 and set(told["candidates"]["0"]) == {
        "centroid",
        "extent",
        "volume",
        "distance to table",
    }


def test_the_original_agents_logs_come_in_as_a_run(cli, path, tmp_path):
    reply = json.dumps({"thoughts": THOUGHTS, "command": {"name": "ground", "args": {}}})
    log = {
        "scene": "room0",
        "chat_history_for_llm": [["User says: The lamp closest to the door .", reply]],
        "grounding_query": "lamp",
        "candidate": {"0": {"centroid": [2, 2.6, 0.85], "extent": [0.3, 0.3, 0.5]}},
        "chosen_candidate_id": 0,
    }
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/a.json").write_text(json.dumps(log))
    (tmp_path / "logs/b.json").write_text(json.dumps(log | {"scene": "elsewhere"}))
    assert "1 match no sample: b.json" in cli("import-run", path, tmp_path / "logs").stderr
    assert [step["kind"] for step in trace(cli, path, "room0/3/0")["steps"]] == ["thought", "targets", "choice"]
    assert cli.json("evaluate", path)["overall"]["hits@0.5"] == 1
