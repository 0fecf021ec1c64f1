import json
import re

import pytest

from reviewer.core.resources import PROMPTS
from reviewer.engines.grounder.replies import PaperTurn, Turn
from reviewer.engines.jury.replies import Ruling, TextOpinion
from reviewer.engines.lineup.replies import LineupDrafts, LineupReadings
from reviewer.llm.replies import read_completion
from tests.support.lineups import AMBIGUOUS, readings
from tests.support.server import completion, texts


def placeholder(request, field):
    return re.findall(rf'"{field}": ?"<([^>]+)>"', texts(request))[-1]


@pytest.mark.parametrize("path", sorted(PROMPTS.glob("*.jinja")), ids=lambda path: path.stem)
def test_no_prompt_holds_an_object_that_could_pass_for_an_answer(path):
    prompt = path.read_text()
    example = prompt.rpartition("JSON object")[2]
    for reply_type in (TextOpinion, Ruling, Turn, PaperTurn, LineupReadings, LineupDrafts):
        assert read_completion(json.dumps(completion(example).body), reply_type, prompt).reply is None


def test_a_juror_who_copies_the_example_under_a_schema_has_no_opinion(cli, path, server):
    server.script = lambda request: completion({"rationale": placeholder(request, "rationale"), "score": 0})
    assert "repeats the example" in cli("judge", path, *server.options, "--limit", 1, code=1).stderr
    assert cli.rows(path)["room0/2/0"]["score"] is None


def test_a_copied_row_has_no_opinion_and_costs_the_others_nothing(cli, path, server):
    def script(request):
        rows = readings(request)
        for row in rows:
            if row["fits"] == [2, 3]:
                row["reason"] = f"<{placeholder(request, 'reason')}>"
        return completion({"rows": rows})

    server.script = script
    cli("judge", path, *server.options, "--lineup", "--no-rewrites")
    assert {row["description"] for row in cli.rows(path).values() if row["score"] is None} == {AMBIGUOUS}
