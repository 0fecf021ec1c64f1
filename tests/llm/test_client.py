import pytest

from reviewer.core.errors import ReviewerError
from reviewer.llm.client import check_connection
from reviewer.llm.endpoint import Endpoint, save_endpoints
from tests.support import faults
from tests.support.models import (
    SECRET,
)
from tests.support.server import Reply, Server, completion, fault


@pytest.mark.parametrize(
    ("reply", "remedy"),
    [
        (fault(401, f"Incorrect key {SECRET}"), "Set OPENAI_API_KEY"),
        (fault(404, "no such model", code="model_not_found"), "Check --model"),
        (fault(429, "no credit", code="insufficient_quota"), "Add credit"),
        (faults.error_with_200(402, "Insufficient credits"), "Insufficient credits). Add credit"),
        (faults.gemini_limit(quota="GenerateRequestsPerDay"), "tomorrow"),
        (fault(403, "Not for this project"), "Set OPENAI_API_KEY"),
    ],
)
def test_a_fault_that_will_not_pass_stops_the_run_at_once(cli, path, server, monkeypatch, reply, remedy):
    monkeypatch.setenv("OPENAI_API_KEY", SECRET)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    server.script = lambda request: reply
    message = cli.refusal("judge", path, *server.options)
    assert remedy in message
    assert len(server.requests) == 1
    assert server.seen[0][1]["Authorization"] == f"Bearer {SECRET}"
    assert SECRET not in message
    assert SECRET.encode() not in path.read_bytes()


@pytest.mark.parametrize(
    ("reply", "words"),
    [(faults.error_with_200(502, "No provider"), "No provider"), (Reply(b"<html>"), "not a chat completion")],
)
def test_the_connection_test_takes_only_a_reply_for_one(server, reply, words):
    server.script = lambda request: reply
    with pytest.raises(ReviewerError, match=words):
        check_connection(Endpoint(model="m", base_url=server.url))


def test_the_connection_test_leaves_a_model_room_to_think(server):
    server.script = lambda request: completion("ready") if faults.cap_in(request) > 2000 else faults.could_not_finish()
    assert "answered" in check_connection(Endpoint(model="m", base_url=server.url))
    with pytest.raises(ReviewerError, match="max_tokens"):
        check_connection(Endpoint(model="m", base_url=server.url, max_tokens=100))


def test_azures_remedy_for_a_wrong_address_is_its_own(server):
    server.script = lambda request: fault(404, "Resource not found")
    with pytest.raises(ReviewerError, match="no /openai or /v1 after it"):
        check_connection(Endpoint(model="m", base_url=server.url, api_version="2024-10-21"))


def test_openais_key_goes_to_no_other_server_and_a_refusal_says_how_to_give_one(cli, path, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", SECRET)
    server.script = lambda request: fault(401, "No key")
    assert "key_env" in cli.refusal("judge", path, *server.options)
    assert SECRET not in str(server.seen[0][1])
    assert Endpoint(model="any").key() == SECRET
    for lookalike in ("http://api.openai.com/v1", "https://api.openai.com.example/v1"):
        assert Endpoint(model="any", base_url=lookalike).key() is None


def test_a_named_variable_goes_only_to_the_server_that_it_was_named_for(cli, path, server, monkeypatch):
    monkeypatch.setenv("LAB_KEY", SECRET)
    save_endpoints({"lab": Endpoint(model="scripted", base_url=server.url, key_env="LAB_KEY")})
    cli("judge", path, "--endpoint", "lab", "--limit", 1)
    assert server.seen[0][1]["Authorization"] == f"Bearer {SECRET}"
    with Server() as other:
        cli("judge", path, "--endpoint", "lab", "--base-url", other.url, "--limit", 1)
    assert SECRET not in str(other.seen[0][1])
