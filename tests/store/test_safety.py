import json
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest
from sqlite_utils import Migrations

from reviewer.curation.deciding import Remarks, decide
from reviewer.store import database, migrations
from reviewer.store.database import StoreError
from reviewer.store.project import Project

FIXTURES = sorted(Path(__file__).parent.glob("format-*.sql"))


@pytest.mark.parametrize("table", ["samples", "records", "decisions"])
def test_originals_and_history_cannot_be_changed(project, table):
    decide(project, ["room0/2/0"], "accept", "ada")
    column = "text" if table == "records" else "key"
    for statement in (
        f"DELETE FROM {table}",
        f"UPDATE {table} SET {column} = {column}",
        f"REPLACE INTO {table} SELECT * FROM {table}",
    ):
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            project.db.execute(statement)


@pytest.mark.parametrize(
    ("pragma", "cause"), [("max_page_count = 1", "disk is full"), ("query_only = ON", "read-only")]
)
def test_a_write_that_fails_names_its_cause_and_changes_nothing(project, pragma, cause):
    project.db.rows(f"PRAGMA {pragma}")
    with pytest.raises(StoreError, match=cause):
        decide(project, ["room0/2/0", "room0/3/0"], "discard", "ada", remarks=Remarks(note="x" * 50_000))
    assert project.decisions.by_key() == {} and project.states.tally("status") == {"pending": 12}


@pytest.mark.skipif(sys.platform != "linux", reason="it drops root's right to write anywhere")
def test_in_a_read_only_folder_a_project_can_be_read_but_not_decided(path):
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    path.parent.chmod(0o555)
    listed, decided = (
        subprocess.run([*unprivileged, sys.executable, "-m", "reviewer", *command], capture_output=True, text=True)
        for command in (["list", path], ["decide", path, "room0/2/0", "accept"])
    )
    path.parent.chmod(0o755)
    assert len(listed.stdout.splitlines()) == 12 and "writable" in decided.stderr and "Traceback" not in decided.stderr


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
        assert cause in cli.refusal("list", tmp_path / name) and cause in cli.refusal(
            "import", tmp_path / name, "--scans", tmp_path
        )
        assert (tmp_path / name).read_bytes() == before


@pytest.mark.parametrize("fails", [False, True])
def test_a_migration_is_backed_up_and_whole_or_absent(path, monkeypatch, fails):
    later = Migrations("reviewer")
    later()(migrations.m001_first_format)

    @later()
    def m002_example(db):
        db.execute("CREATE TABLE added (x)")
        if fails:
            raise RuntimeError("midway")

    with monkeypatch.context() as patch:
        patch.setattr(migrations, "migrations", later)
        patch.setattr(database, "FORMAT_VERSION", 2)
        if fails:
            with pytest.raises(RuntimeError):
                Project(path)
        else:
            Project(path).close()
    with closing(sqlite3.connect(path)) as file:
        assert file.execute("SELECT count(*) FROM sqlite_master WHERE name = 'added'").fetchone() == (not fails,)
        assert file.execute("PRAGMA user_version").fetchone() == (1 if fails else 2,)
    with Project(path.with_name("p.reviewer.format1.backup")) as backup:
        assert len(backup.states.select()) == 12


def test_a_backup_taken_during_writes_restores_over_a_damaged_project(cli, path, project, tmp_path):
    writer = threading.Thread(
        target=lambda: [decide(project, ["room0/2/0", "room1/2/0"], "discard", "ada") for _ in range(40)]
    )
    decide(project, ["room0/4/0"], "discard", "ada")
    writer.start()
    cli("backup", path, tmp_path / "kept.backup")
    writer.join()
    with Project(tmp_path / "kept.backup") as backup:
        assert len(backup.decisions.of("room0/2/0")) == len(backup.decisions.of("room1/2/0"))
    for _ in ("over a sound project", "over a damaged one"):
        cli("restore", path, tmp_path / "kept.backup")
        assert cli.rows(path) == cli.rows(tmp_path / "kept.backup")
        path.write_bytes(b"ruined" * 100)
    assert len(list(tmp_path.glob("*.replaced"))) == 2


def test_decisions_go_on_while_a_command_runs_and_after_the_cache_is_deleted(cli, demo):
    run = subprocess.Popen([sys.executable, "-m", "reviewer", "ground", demo, "--no-agent"])
    with Project(demo, wait=4) as project:
        count = 0
        while run.poll() is None:
            count += len(
                decide(project, [f"scene9000_00/{count % 9}/0".replace("/6/", "/7/")], "accept", f"curator {count}")
            )
            threading.Event().wait(0.02)
        shutil.rmtree(project.cache, ignore_errors=True)
        assert run.returncode == 0 and sum(map(len, project.decisions.by_key().values())) == count > 0
    assert cli.rows(demo)["scene9000_00/0/0"]["grounded_by"] == "no agent"


def test_every_format_has_its_fixture():
    assert [file.stem for file in FIXTURES] == [f"format-{n + 1}" for n in range(database.FORMAT_VERSION)]


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda file: file.stem)
def test_a_project_of_every_released_format_opens_whole(cli, tmp_path, fixture):
    """The .json beside a fixture holds what its release printed. Later releases may only add fields."""

    def holds(new, old):
        if isinstance(old, dict):
            return all(name in new and holds(new[name], value) for name, value in old.items())
        return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old

    path, expected = tmp_path / "old.reviewer", json.loads(fixture.with_suffix(".json").read_text())
    with closing(sqlite3.connect(path)) as file:
        file.executescript(fixture.read_text())
    for key, dossier in expected["samples"].items():
        assert holds(cli.json("show", path, key), dossier), key
    assert holds(cli.json("audit", path), expected["audit"]) and list(cli.rows(path, "--search", "window")) == [
        "room0/2/0"
    ]
    cli("export", path, tmp_path / "out", "--conflicts", "keep")
    assert (tmp_path / "out/split.json").read_text() == expected["export"]
    with Project(path) as project:
        project.db.check()
        assert project.decisions.draft("room0/4/0", "first").edit.text == "an unfinished"
        with pytest.raises(sqlite3.IntegrityError):
            project.db.execute("DELETE FROM decisions")
