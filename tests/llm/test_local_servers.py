"""The ways in which local servers differ: templates without a system role, endless whitespace, a shared context."""

import json
import threading
import time

import pytest

from tests.support.batches import answer_waiting
from tests.support.lineups import AMBIGUOUS, COUCH, REWRITE, reader
from tests.support.models import DEMO_LAMP, LOUNGE_LAMP, newest_trace
from tests.support.server import Reply, agreeable, completion, fault, pictures, texts

NO_SYSTEM_ROLE = fault(400, "System role not supported")
REFUSALS = [NO_SYSTEM_ROLE, fault(500, "Conversation roles must alternate"), Reply(b"Internal Server Error", 500)]
OVERFLOW = fault(500, "Context size has been exceeded.", code=500, type="server_error")
TOO_MANY_FAILURES = 30  # the context then holds any number, so that a client that never slows down still ends


def alternates(request):
    roles = [message["role"] for message in request["messages"]]
    return roles == ["user", "assistant"] * (len(roles) // 2) + ["user"]


def strict_template(script, refusal=NO_SYSTEM_ROLE):
    return lambda request: script(request) if alternates(request) else refusal


def scores(cli, path):
    return {row["score"] for row in cli.rows(path).values()}


@pytest.mark.parametrize("refusal", REFUSALS)
def test_line_ups_and_their_rewrites_do_without_the_system_role(cli, path, server, refusal):
    server.script = strict_template(reader(), refusal)
    cli("judge", path, *server.options, "--lineup", "--limit", 1)
    learned_after = len(server.requests)
    cli("judge", path, *server.options, "--lineup")
    assert None not in scores(cli, path)
    assert server.requests[learned_after:]
    assert all(map(alternates, server.requests[learned_after:]))


def test_the_instructions_and_the_pictures_move_into_one_message(cli, demo, server):
    server.script = strict_template(reader())
    cli("judge", demo, *server.options, "--lineup", "--no-rewrites", "--key", DEMO_LAMP)
    refused, taken = server.requests[:2]
    assert texts(taken) == texts(refused)
    assert pictures(taken) == pictures(refused) != []


def test_a_single_rewrite_does_without_the_system_role(cli, path, server):
    server.script = strict_template(reader())
    assert cli.json("show", path, LOUNGE_LAMP, *server.options)["repairs"][-1]["text"] == REWRITE


@pytest.mark.parametrize("refusal", REFUSALS)
def test_the_agent_does_without_the_system_role(cli, path, server, refusal):
    def agent(request):
        is_first = len(request["messages"]) == 1
        command = {"name": "find", "target": "lamp"} if is_first else {"name": "finish", "ranking": [{"id": 0}]}
        return completion({"thoughts": {}, "command": command})

    server.script = strict_template(agent, refusal)
    cli("ground", path, *server.options, "--key", LOUNGE_LAMP)
    assert newest_trace(cli, path, LOUNGE_LAMP)["outcome"] == "chosen"


def test_a_template_that_refuses_every_form_stops_the_run(cli, path, server):
    server.script = lambda request: NO_SYSTEM_ROLE
    assert "chat template" in cli.refusal("ground", path, *server.options)


def test_a_server_that_is_merely_broken_keeps_its_system_role(cli, path, server):
    server.script = lambda request: fault(500, "Out of memory")
    cli.refusal("judge", path, *server.options, "--lineup")
    server.script = reader()
    cli("judge", path, *server.options, "--lineup")
    assert server.requests[-1]["messages"][0]["role"] == "system"


def endless(start='{"rationale": "It fits.",', blank=" \n"):
    return completion(start + blank * 700, finish="length", usage=(1000, 1500))


def under_a_schema(reply, otherwise=agreeable):
    return lambda request: reply if "response_format" in request else otherwise(request)


@pytest.mark.parametrize(
    "reply", [endless(), endless(start=""), endless(blank="\t"), endless(start='{"rationale": "It', blank="\\n")]
)
def test_a_schema_that_leads_to_endless_whitespace_is_left_out_from_then_on(cli, path, server, reply):
    server.script = under_a_schema(reply)
    cli("judge", path, *server.options, "--limit", 2)
    cli("judge", path, *server.options)
    assert scores(cli, path) == {9}
    assert sum("response_format" in request for request in server.requests) == 1
    assert {request["max_tokens"] for request in server.requests} == {1500}


@pytest.mark.parametrize("reply", [fault(400, "JSON mode is not enabled for this model"), completion("{" + " \n" * 99)])
def test_the_schema_is_left_out_however_a_server_reports_its_trouble(cli, path, server, reply):
    server.script = under_a_schema(reply)
    cli("judge", path, *server.options)
    assert scores(cli, path) == {9}


def test_the_schema_stays_for_a_model_that_does_no_better_without_it(cli, path, server):
    server.script = under_a_schema(completion({"rationale": "Fine.", "score": 9}), lambda request: completion("Hm."))
    server.first(endless())
    cli("judge", path, *server.options)
    assert scores(cli, path) == {9}
    assert sum("response_format" not in request for request in server.requests) == 1


def test_whitespace_that_goes_on_without_the_schema_is_named(cli, path, server):
    server.script = lambda request: endless()
    assert "whitespace" in cli.refusal("judge", path, *server.options)
    assert not any("briefer" in texts(request) for request in server.requests)


def test_a_whole_answer_before_the_whitespace_is_used(cli, path, server):
    server.script = lambda request: endless(json.dumps({"rationale": "Fine.", "score": 9}))
    cli("judge", path, *server.options)
    assert scores(cli, path) == {9}


@pytest.mark.parametrize(
    ("script", "options"), [(strict_template(reader()), ["--lineup"]), (under_a_schema(endless()), [])]
)
def test_batches_learn_the_same(cli, path, server, tmp_path, script, options):
    for _ in range(6):
        cli("judge", path, *server.options, *options, "--batch", tmp_path / "batch")
        answer_waiting(tmp_path / "batch", script)
    assert None not in scores(cli, path)


class SharedContext:
    """Like llama.cpp, it fails all the requests in flight once they are more than its context holds.

    A run's first call goes alone. The next ones are held until they overflow, however far apart they arrive.
    """

    def __init__(self, holds):
        self.holds = holds
        self.failures = 0
        self._calls = 0
        self._overflowed = {}
        self._has_overflowed = threading.Event()
        self._lock = threading.Lock()

    def __call__(self, request):
        with self._lock:
            self._calls += 1
            is_first = self._calls == 1
            self._overflowed[id(request)] = False
            if len(self._overflowed) > self.holds:
                self._overflowed = dict.fromkeys(self._overflowed, True)
                self._has_overflowed.set()
        if not is_first:
            self._has_overflowed.wait(10)
        time.sleep(0.05)
        with self._lock:
            has_failed = self._overflowed.pop(id(request)) and self.failures < TOO_MANY_FAILURES
            self.failures += has_failed
        return OVERFLOW if has_failed else agreeable(request)


@pytest.mark.parametrize("holds", [1, 3])
def test_fewer_requests_go_at_once_when_they_overflow_a_shared_context(cli, path, server, holds):
    server.script = context = SharedContext(holds)
    assert "fewer are sent at once" in cli("judge", path, *server.options).stderr
    assert scores(cli, path) == {9}
    assert context.failures < TOO_MANY_FAILURES


def test_only_a_request_that_overflows_alone_is_too_long(cli, path, server):
    server.script = lambda request: OVERFLOW if COUCH in texts(request) else agreeable(request)
    assert "context size" in cli("judge", path, *server.options).stderr
    by_text = {row["description"]: row["score"] for row in cli.rows(path).values()}
    assert (by_text[COUCH], by_text[AMBIGUOUS]) == (None, 9)


def test_a_context_that_holds_no_request_stops_the_run(cli, path, server):
    server.script = lambda request: OVERFLOW
    assert "Raise the server's context size" in cli.refusal("judge", path, *server.options)
