import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from itertools import cycle

import pytest

from reviewer.curation.decisions.deciding import Remarks, decide
from reviewer.store.database import StoreError
from reviewer.store.project import Project


@pytest.mark.parametrize(
    ("pragma", "cause"), [("max_page_count = 1", "disk is full"), ("query_only = ON", "read-only")]
)
def test_a_write_that_fails_names_its_cause_and_changes_nothing(project, pragma, cause):
    project.db.rows(f"PRAGMA {pragma}")
    with pytest.raises(StoreError, match=cause):
        decide(project, ["room0/2/0", "room0/3/0"], "discard", "ada", remarks=Remarks(note="x" * 50_000))
    assert project.decisions.by_key() == {}
    assert project.states.count_statuses() == {"pending": 12}


@pytest.mark.skipif(sys.platform != "linux", reason="it drops root's right to write anywhere")
def test_in_a_read_only_folder_a_project_can_be_read_but_not_decided(path):
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    path.parent.chmod(0o555)
    listed, decided = (
        subprocess.run([*unprivileged, sys.executable, "-m", "reviewer", *command], capture_output=True, text=True)
        for command in (["list", path], ["decide", path, "room0/2/0", "accept"])
    )
    path.parent.chmod(0o755)
    assert len(listed.stdout.splitlines()) == 12
    assert "writable" in decided.stderr
    assert "Traceback" not in decided.stderr


def test_a_file_that_is_no_sound_project_is_refused_untouched(cli, path, tmp_path):
    (tmp_path / "text").write_text("not a database, " * 20)
    with (
        closing(sqlite3.connect(tmp_path / "foreign")) as foreign,
        closing(sqlite3.connect(shutil.copy(path, tmp_path / "newer"))) as newer,
    ):
        foreign.execute("CREATE TABLE theirs (x)")
        newer.execute("PRAGMA user_version = 99")
    (tmp_path / "damaged").write_bytes(path.read_bytes()[:20_000])
    for name, cause in {
        "text": "not a Reviewer project",
        "foreign": "not a Reviewer project",
        "newer": "Upgrade Reviewer",
        "damaged": "damaged",
    }.items():
        before = (tmp_path / name).read_bytes()
        assert cause in cli.refusal("list", tmp_path / name)
        assert cause in cli.refusal("import", tmp_path / name, "--scans", tmp_path)
        assert (tmp_path / name).read_bytes() == before


def test_decisions_go_on_while_a_command_runs(cli, demo):
    keys = cycle(cli.rows(demo))
    count = 0
    with (
        subprocess.Popen([sys.executable, "-m", "reviewer", "ground", demo, "--engine", "geometry", "--again"]) as run,
        Project(demo, wait=4) as project,
    ):
        while run.poll() is None:
            decide(project, [next(keys)], "accept", f"curator {count}")
            count += 1
            time.sleep(0.02)
        assert run.returncode == 0
        assert sum(map(len, project.decisions.by_key().values())) == count > 0
    assert not any(row["grounded_stale"] for row in cli.rows(demo).values())


def test_commits_reach_the_disk_on_macos_too(project):
    assert project.db.value("PRAGMA fullfsync") == 1
