"""A process is killed at a random moment of each kind of work. REVIEWER_KILLS=200 makes it a soak."""

import json
import os
import random
import shutil
import subprocess
import sys
import time

import pytest

from reviewer.release.destination import fingerprints
from reviewer.store.project import Project
from tests.support.rooms import write_lounges

ROOMS = 150
ROUNDS = max(1, int(os.environ.get("REVIEWER_KILLS", 5)) // 5)
# It says when its imports are done, so that the kill lands in the work itself.
CHILD = """
import sys, reviewer.api, reviewer.store.transfer
from reviewer.cli import main
print("ready", flush=True)
if sys.argv[1] != "decisions":
    main(sys.argv[1:], standalone_mode=False)
else:
    with reviewer.api.Project(sys.argv[2]) as project:
        for row in project.samples()[:150]:
            project.decide(row["key"], "discard")
            print(row["key"], flush=True)
print("finished", flush=True)
"""


def run(arguments, kill_after=None):
    """Returns the lines printed, and how long the work took."""
    with subprocess.Popen(
        [sys.executable, "-c", CHILD, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as child:
        child.stdout.readline()
        started, lines = time.monotonic(), []
        if kill_after is not None:
            time.sleep(kill_after)
            child.kill()
        for line in child.stdout:
            lines.append(line)
            took = time.monotonic() - started
        return lines, took if lines else 0


@pytest.mark.parametrize("work", ["decisions", "import", "judge", "merge", "export"])
def test_a_kill_loses_nothing_and_leaves_nothing_half_done(cli, path, tmp_path, work):
    split, tables = write_lounges(tmp_path / "many", ROOMS)
    more, out = split.rename(split.with_name("many.json")), tmp_path / "out"
    if work != "import":
        cli("import", path, more, "--scans", tables)
    other = shutil.copy(path, tmp_path / "other.reviewer")
    if work == "merge":
        cli("judge", other)
        cli("decide", other, "room0/2/0", "discard")
    pristine, rng = path.read_bytes(), random.Random(work)
    arguments = [work, path, *{"import": [more, "--scans", tables], "merge": [other], "export": [out]}.get(work, [])]
    before = cli.rows(path)
    _, duration = run(arguments)
    after = cli.rows(path)
    for _ in range(ROUNDS):
        path.write_bytes(pristine)
        shutil.rmtree(out, ignore_errors=True)
        lines, _ = run(arguments, rng.uniform(0, duration))
        with Project(path) as project:
            project.db.check()
            logged = set(project.decisions.by_key())
        now = cli.rows(path)
        if work == "decisions":
            assert {line[:-1] for line in lines if "/" in line and line.endswith("\n")} <= logged
            assert logged == {key for key, row in now.items() if row["status"] == "discarded"}
        elif work == "export":
            assert (
                not out.exists() or dict(fingerprints(out)) == json.loads((out / "manifest.json").read_text())["sha256"]
            )
        else:
            assert (
                all(row in (before[key], after[key]) for key, row in now.items())
                if work == "judge"
                else now in (before, after)
            )
            cli(*arguments)
            assert cli.rows(path) == after
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
