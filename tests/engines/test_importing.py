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
