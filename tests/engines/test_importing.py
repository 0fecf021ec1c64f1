import json

from tests.support.models import (
    newest_trace,
)

THOUGHTS = {"observation": "o", "reasoning": "r", "plan": "p", "self-critique": "s"}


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
    assert [step["kind"] for step in newest_trace(cli, path, "room0/3/0")["steps"]] == ["thought", "targets", "choice"]
    assert cli.json("evaluate", path)["overall"]["hits@0.5"] == 1


def test_logs_whose_boxes_lie_outside_their_rooms_are_refused(cli, path, tmp_path):
    (tmp_path / "logs").mkdir()
    for number in range(10):
        log = {"scene": "room0", "grounding_query": "a red couch between two tables."}
        log |= {"center_list": [[20 + number, 0, 0]], "box_size_list": [[1, 1, 1]]}
        (tmp_path / f"logs/{number}.json").write_text(json.dumps(log))
    assert "outside their rooms" in cli.refusal("import-run", path, tmp_path / "logs")
