import json

import pytest

from tests.support import faults
from tests.support.batches import answer_waiting
from tests.support.lineups import reader
from tests.support.models import DEMO_ROOM, LOUNGE_LAMP
from tests.support.server import Server, agreeable


def test_thinking_that_shows_only_in_the_total_is_paid_for_within_the_budget(cli, path, server):
    server.script = lambda request: faults.with_usage(agreeable(request), total_tokens=6100)
    assert "budget" in cli.refusal("judge", path, *server.options, "--price", 1, 2, "--budget", 0.2)
    billed = (1000 + 2 * 5100) / 1e6 * len(server.requests)
    assert 0.15 < billed <= 0.2
    assert cli.json("runs", path)["cost"] == pytest.approx(billed)


def test_calls_made_before_there_was_a_price_count_once_there_is_one(cli, path, server):
    cli("judge", path, *server.options, "--limit", 2)
    before = len(server.requests)
    assert "budget" in cli.refusal("judge", path, *server.options, "--price", 10, 10, "--budget", 0.011 * before)
    assert len(server.requests) == before
    assert cli.json("runs", path)["cost"] == pytest.approx(0.011 * before)


def test_cached_input_has_its_own_price(cli, path, server):
    server.script = lambda request: faults.with_usage(agreeable(request), prompt_tokens_details={"cached_tokens": 800})
    cli("judge", path, *server.options, "--key", LOUNGE_LAMP, "--price", 10, 10, "--cached-price", 1)
    assert cli.json("runs", path)["cost"] == pytest.approx(5 * (200 * 10 + 800 * 1 + 100 * 10) / 1e6)


def test_batches_have_their_own_price_and_what_is_set_aside_is_not_spent(cli, path, server, tmp_path):
    prices = ("--price", 10, 10, "--batch-price", 5, 5)
    command = ("judge", path, *server.options, "--key", LOUNGE_LAMP, *prices, "--batch", tmp_path / "batch")
    said = cli(*command).stdout
    assert "$0.0000 spent in all" in said
    assert "set aside for batches" in said
    assert cli.json("runs", path)["cost"] == 0
    assert cli.json("runs", path)["set_aside"] > 0
    while answer_waiting(tmp_path / "batch"):
        cli(*command)
    assert cli.json("runs", path)["cost"] == pytest.approx(5 * 0.0055)
    assert cli.json("runs", path)["set_aside"] == 0


def test_a_call_without_counts_is_told_apart_from_what_was_spent(cli, path, server):
    server.first(None)
    said = cli("judge", path, *server.options, "--key", LOUNGE_LAMP, "--price", 10, 10).stdout
    assert "$0.0550 spent in all, up to $0.0" in said
    run = cli.json("runs", path)
    assert run["cost"] - run["uncounted"] == pytest.approx(0.055)


def test_rewrites_and_queries_are_listed_with_the_runs(cli, demo, server):
    server.script = reader(drafts={})
    flagged = next(iter(cli.rows(demo, "--max-score", 3)))
    cli("show", demo, flagged, *server.options, "--price", 10, 10, code=1)
    cli("query", demo, DEMO_ROOM, "the lamp", *server.options)
    runs = {run["name"]: run for run in map(json.loads, cli("runs", demo, "--json").stdout.splitlines())}
    assert runs["scripted · rewrites"]["cost"] == pytest.approx(2 * 0.011)
    assert runs["scripted · queries"]["calls"] == len(server.requests) - 2


def test_a_second_server_on_a_host_is_asked_unless_it_is_said_to_be_the_first(cli, path, server):
    cli.refusal(
        "judge", path, "--model", "scripted", "--base-url", f"{server.url}/mistyped", "--price", 1, 1, "--budget", 0
    )
    assert cli("judge", path, *server.options, "--key", LOUNGE_LAMP).stdout.startswith("scripted (")
    with Server() as other:
        command = ("judge", path, *other.options, "--key", LOUNGE_LAMP)
        assert "1 done before" in cli(*command, "--server-name", server.server_port).stdout
        assert not other.requests
        said = cli(*command)
        assert said.stdout.startswith(f"scripted · {other.server_port}")
        assert f"--server-name {server.server_port}" in said.stderr
        assert len(other.requests) == 5
    assert len(cli.json("show", path, LOUNGE_LAMP)["verdicts"]) == 2


def test_servers_with_one_name_count_as_one(cli, path, server):
    cli("judge", path, *server.options, "--key", LOUNGE_LAMP, "--server-name", "array")
    with Server() as other:
        assert (
            "1 done before" in cli("judge", path, *other.options, "--key", LOUNGE_LAMP, "--server-name", "array").stdout
        )
