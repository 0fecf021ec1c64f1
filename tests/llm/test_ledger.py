import json
import signal
import subprocess
import sys
import threading

import pytest

from reviewer.core.results.run import Run
from reviewer.engines.grounder.replies import PaperTurn, Turn
from reviewer.engines.jury import replies
from reviewer.llm.endpoint import Endpoint
from reviewer.llm.ledger import Ledger
from reviewer.llm.question import Message, Picture, Question
from tests.support.models import (
    LOUNGE_LAMP,
)
from tests.support.server import Reply, agreeable, completion, role

UNUSABLE = {
    "prose": completion("It looks fine to me."),
    "out of range": completion({"rationale": "x", "score": 11}),
    "not a number": completion('{"rationale": "x", "score": NaN}'),
    "truncated": completion('{"rationale"', finish="length"),
    "refused": completion(None, refusal="I cannot."),
    "not a completion": Reply(b"<html>gateway</html>"),
}


def test_a_run_stores_every_call_and_never_pays_twice(cli, path, server):
    cli("judge", path, *server.options, "--price", 1, 2)
    # The text jurors and the judge are asked the same in both rooms, and so only once.
    assert len(server.requests) == len({json.dumps(request) for request in server.requests}) <= 60
    paid = len(server.requests)
    cli("judge", path, *server.options, "--again")
    assert len(server.requests) == paid
    assert {row["score"] for row in cli.rows(path).values()} == {9}
    run = cli.json("runs", path)
    assert run["calls"] == paid
    assert run["input_tokens"] == 1000 * paid
    assert run["cost"] == pytest.approx(0.0012 * paid)


@pytest.mark.parametrize("kind", UNUSABLE)
def test_an_unusable_reply_gets_one_repair_then_is_no_opinion_until_the_next_run(cli, path, server, kind):
    server.script = lambda request: UNUSABLE[kind] if role(request) == "district" else agreeable(request)
    cli("judge", path, *server.options, "--key", LOUNGE_LAMP, code=1)
    assert [len(r["messages"]) for r in server.requests if role(r) == "district"] == [1, 3]
    found = cli.json("show", path, LOUNGE_LAMP)
    assert found["score"] is None
    assert "no opinion" in found["verdicts"][0]["rationale"]
    server.script = agreeable
    cli("judge", path, *server.options, "--key", LOUNGE_LAMP)
    assert cli.json("show", path, LOUNGE_LAMP)["score"] == 9
    assert len(server.requests) == 7


def test_a_repair_that_works_is_used(cli, path, server):
    server.first(UNUSABLE["prose"])
    cli("judge", path, *server.options, "--key", LOUNGE_LAMP)
    assert [o["score"] for o in cli.json("show", path, LOUNGE_LAMP)["verdicts"][0]["opinions"]] == [9] * 4


def test_a_budget_is_a_hard_cap_across_restarts_and_needs_a_price(cli, path, server):
    assert "needs the price" in cli.refusal("judge", path, *server.options, "--budget", 1)
    capped = ("judge", path, *server.options, "--price", 10, 10, "--max-tokens", 100, "--concurrency", 32, "--budget")
    for _ in range(2):
        assert "budget of $0.15" in cli.refusal(*capped, 0.15)
        assert 0.1 < 0.011 * len(server.requests) <= 0.15
    cli(*capped, 5)
    assert all(row["score"] == 9 for row in cli.rows(path).values())


@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
def test_a_killed_run_resumes_and_repeats_only_the_calls_in_flight(cli, path, server, how):
    stuck = threading.Event()
    release = threading.Event()

    def hang_after_twenty(request):
        if len(server.requests) > 20:
            stuck.set()
            release.wait(60)
        return agreeable(request)

    server.script = hang_after_twenty
    command = ["judge", str(path), *server.options, "--concurrency", "2", "--price", "1", "1"]
    child = subprocess.Popen(
        [sys.executable, "-m", "reviewer", *command],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    assert stuck.wait(60)
    child.send_signal(getattr(signal, how))
    assert child.wait(30) != 0
    release.set()
    cli(*command)
    assert 1 <= len(server.requests) - len({json.dumps(request) for request in server.requests}) <= 2
    assert all(row["score"] == 9 for row in cli.rows(path).values())
    assert cli.json("runs", path)["cost"] >= 0.0011 * len(server.requests)  # lost calls stay counted


# Users have paid for the replies that are stored under these hashes. If one changes, they all pay again.
@pytest.mark.parametrize(
    ("reply_type", "stored_under"),
    [
        (replies.TextOpinion, "16c7f35d696c01f16698"),
        (replies.ExistenceOpinion, "6a620274fa5b189e49c1"),
        (replies.UniquenessOpinion, "cd587ff1f6df57ca155d"),
        (replies.Ruling, "597e9e2999ffd529b08c"),
        (Turn, "d4e3e262cfdb8ed393ee"),
        (PaperTurn, "221baa975ea799c45e75"),
    ],
)
def test_a_request_keeps_the_hash_that_its_reply_is_stored_under(project, server, reply_type, stored_under):
    ledger = Ledger(project, Run("jury", "m"), Endpoint(model="m", base_url=server.url))
    message = Message.from_user("A question.", Picture("room/view.jpg", load=bytes))
    assert ledger.request_hash(Question("step", (message,), reply_type)) == stored_under
