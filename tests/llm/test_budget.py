"""The budget and the stored replies hold between processes, whatever the provider does and whoever is killed."""

import json
import os
import random
import subprocess
import sys
import threading
import time

import pytest

from tests.support.batches import BatchApi
from tests.support.lineups import asked_about, reader
from tests.support.processes import Forked
from tests.support.provider import PRICE, TIMEOUT, Provider

SEEDS = range(int(os.environ.get("REVIEWER_SEEDS", "4")))
WAYS = ("jury", "spend", "batches", "line-ups")
WITHOUT_PAUSES = """
import reviewer.cli.runs, reviewer.llm.runner
reviewer.llm.runner.BACK_OFF = reviewer.cli.runs.BATCH_POLL = 0.01
reviewer.cli.main()
"""


def start(*arguments):
    """Unlike a fork, a new interpreter has its own hash seed, on which no request may depend."""
    command = [sys.executable, "-c", WITHOUT_PAUSES, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def ended(process):
    """What it said on the way."""
    _, said = process.communicate(timeout=120)
    assert "Traceback" not in said
    return said


@pytest.mark.parametrize("seed", SEEDS)
def test_the_servers_bill_passes_the_budget_by_at_most_one_call(cli, demo, server, tmp_path, seed):
    chance = random.Random(seed)
    provider = server.script = Provider(seed)
    BatchApi(server, most_tokens=12_000)
    budget = round(chance.uniform(0.3, 1.5), 2)
    way = {
        "jury": ("--limit", 30, "--budget", budget),
        "spend": ("--limit", 30, "--spend", budget),
        "batches": ("--limit", 12, "--budget", budget, "--batch", tmp_path / "batch", "--submit", "--wait"),
        "line-ups": ("--lineup", "--budget", budget / 2),
    }[WAYS[seed % len(WAYS)]]
    budget = way[-1] if "--lineup" in way else budget
    command = ("judge", demo, *server.options, "--price", *PRICE, "--timeout", TIMEOUT, *way)

    fatal_call = chance.randint(1, 8)
    doomed = Forked(command, tmp_path / "doomed.log")
    provider.on_call = lambda: provider.calls == fatal_call and doomed.kill()
    other = Forked(command, tmp_path / "other.log")
    doomed.wait()
    late = Forked(command, tmp_path / "late.log")
    other.wait()
    late.wait()

    billed = sum(provider.bills)
    assert billed > 0
    assert billed <= budget + max(provider.bills)
    runs = map(json.loads, cli("runs", demo, "--json").stdout.splitlines())
    assert billed <= sum(run["cost"] + run["set_aside"] for run in runs) + 1e-9


@pytest.mark.parametrize("options", [(), ("--lineup", "--max-tokens", 250)])
def test_two_commands_at_once_pay_for_nothing_twice(cli, path, server, options):
    script = reader()
    both_have_started = threading.Event()

    def slow(request):
        both_have_started.wait(60)
        time.sleep(0.05)
        return script(request)

    server.script = slow
    processes = [start("judge", path, *server.options, *options) for _ in range(2)]
    deadline = time.monotonic() + 60
    while not server.requests and time.monotonic() < deadline:
        time.sleep(0.05)
    time.sleep(1)
    both_have_started.set()
    for process in processes:
        ended(process)
        assert process.returncode == 0
    assert len(server.requests) == len({json.dumps(request) for request in server.requests})
    if options:
        assert len(asked_about(server.requests)) == 7  # six descriptions and a draft; the two rooms are alike
    assert all(row["score"] is not None for row in cli.rows(path).values())
