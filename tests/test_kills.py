"""A process is killed at a random moment of each kind of work. REVIEWER_KILLS=200 makes it a soak."""

import os
import random
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from reviewer.core.system.files import staging_beside
from reviewer.store.project import Project
from tests.support.rooms import write_lounges

ROOMS = 150
ROUNDS = max(1, int(os.environ.get("REVIEWER_KILLS", 5)) // 5)

# Both say when their imports are done, so that the kill lands in the work itself.
COMMAND = """
import sys, reviewer.api, reviewer.store.transfer
from reviewer.cli import main
print("ready", flush=True)
main(sys.argv[1:], standalone_mode=False)
print("finished", flush=True)
"""
DISCARDING_ALL = """
import sys, reviewer.api
print("ready", flush=True)
with reviewer.api.Project(sys.argv[1]) as project:
    for row in project.samples():
        project.decide(row["key"], "discard")
        print(row["key"], flush=True)
"""


@contextmanager
def started(code, *arguments):
    with subprocess.Popen(
        [sys.executable, "-c", code, *map(str, arguments)], stdout=subprocess.PIPE, text=True
    ) as child:
        assert child.stdout.readline() == "ready\n"
        yield child


def kill(child):
    """Returns whether it was still at work. It must not have failed by itself."""
    child.kill()
    status = child.wait()
    assert status <= 0
    return status < 0


def seconds_to_finish(child):
    since = time.monotonic()
    assert "finished\n" in iter(child.stdout.readline, "")
    took = time.monotonic() - since
    assert child.wait() == 0
    return took


def each_round(path):
    """Puts the project back as it was before each."""
    pristine = path.read_bytes()
    rng = random.Random(0)
    for _ in range(ROUNDS):
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
        path.write_bytes(pristine)
        yield rng


def decided_keys(path):
    with Project(path) as project:
        project.db.check()
        return set(project.decisions.by_key())


@pytest.fixture
def many(tmp_path):
    """The arguments that import many more rooms."""
    split, tables = write_lounges(tmp_path / "many", ROOMS)
    return [split.rename(split.with_name("many.json")), "--scans", tables]


def test_every_decision_that_was_confirmed_is_there(cli, path, many):
    cli("import", path, *many)
    keys = list(cli.rows(path))
    for rng in each_round(path):
        count = rng.randint(1, 40)
        with started(DISCARDING_ALL, path) as child:
            confirmed = [child.stdout.readline().strip() for _ in range(count)]
            time.sleep(rng.uniform(0, 0.02))
            assert kill(child)
            confirmed += child.stdout.read().splitlines()
        decided = decided_keys(path)
        assert confirmed == keys[: len(confirmed)]
        assert decided in (set(confirmed), set(keys[: len(confirmed) + 1]))
        assert decided == set(cli.rows(path, "--status", "discarded"))


def test_an_export_is_whole_or_absent_and_the_next_clears_up(cli, path, many, tmp_path):
    def contents(folder):
        return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}

    def await_writing(child):
        while not staging_beside(out).exists():
            assert child.poll() is None
            time.sleep(0.001)

    cli("import", path, *many)
    cli("judge", path)
    out = tmp_path / "out"
    export = ["export", path, out, "--threshold", 3, "--subsets", "--tables"]
    with started(COMMAND, *export) as child:
        await_writing(child)
        writing = seconds_to_finish(child)
    whole = contents(out)
    assert len(whole) > 5
    for rng in each_round(path):
        shutil.rmtree(out)
        with started(COMMAND, *export) as child:
            await_writing(child)
            time.sleep(rng.uniform(0, writing))
            kill(child)
        assert not out.exists() or contents(out) == whole
        cli(*export)
        assert contents(out) == whole
        assert not staging_beside(out).exists()


@pytest.mark.parametrize("work", ["import", "judge", "merge"])
def test_a_command_leaves_nothing_half_done_and_goes_on(cli, path, many, tmp_path, work):
    arguments = many
    if work != "import":
        cli("import", path, *many)
        arguments = []
    if work == "merge":
        other = shutil.copy(path, tmp_path / "other.reviewer")
        cli("judge", other)
        cli("decide", other, "room0/2/0", "discard")
        arguments = [other]
    before = cli.rows(path)
    undisturbed = shutil.copy(path, tmp_path / "undisturbed.reviewer")
    with started(COMMAND, work, undisturbed, *arguments) as child:
        duration = seconds_to_finish(child)
    after = cli.rows(undisturbed)
    assert after != before

    for rng in each_round(path):
        with started(COMMAND, work, path, *arguments) as child:
            time.sleep(rng.uniform(0, duration))
            kill(child)
        decided_keys(path)
        now = cli.rows(path)
        if work == "judge":  # it saves as it goes
            assert all(row in (before[key], after[key]) for key, row in now.items())
        else:
            assert now in (before, after)
        cli(work, path, *arguments)
        assert cli.rows(path) == after
