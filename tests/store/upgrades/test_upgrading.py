"""format-N.sql is a dump of a project that the release with that format wrote; the .json is what it printed."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from operator import itemgetter
from pathlib import Path

import numpy as np
import pytest

from reviewer.reports.flags import scores_when_decided
from reviewer.store.project import Project
from reviewer.store.upgrades import upgrading
from tests.support.rooms import lounge

FIXTURES = sorted(Path(__file__).parent.glob("format-*.sql"))


def loaded(fixture, path):
    with closing(sqlite3.connect(path)) as file:
        file.executescript(fixture.read_text())
    return path


@pytest.fixture
def old(tmp_path):
    return loaded(FIXTURES[0], tmp_path / "old.reviewer")


def format_of(path):
    with closing(sqlite3.connect(path)) as file:
        return file.execute("PRAGMA user_version").fetchone()[0]


def holds(new, old):
    """Later releases may only add fields."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def stored_part(dossier):
    """Without what today's engine shows in its own way: its own results, and what is stale."""
    stored = {name: dossier[name] for name in ("key", "object_ids", "description", "status", "decisions", "calls")}
    for name in ("verdicts", "traces"):
        results = sorted((each for each in dossier[name] if each["engine"] != "geometry"), key=itemgetter("run"))
        stored[name] = [{field: each[field] for field in each if not field.startswith("stale")} for each in results]
    return stored


def results_in(path):
    with closing(sqlite3.connect(path)) as file:
        tables = ("verdicts", "traces")
        return {row for table in tables for row in file.execute(f"SELECT sample_id, run_id, body FROM {table}")}


def test_every_earlier_format_has_its_fixture():
    earlier = {f"format-{number}" for number in range(1, upgrading.FORMAT_VERSION)}
    assert earlier <= {file.stem for file in FIXTURES}


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda file: file.stem)
def test_a_project_of_every_released_format_opens_whole(cli, tmp_path, fixture):
    path = loaded(fixture, tmp_path / "old.reviewer")
    expected = json.loads(fixture.with_suffix(".json").read_text())
    results = results_in(path)
    for key, dossier in expected["samples"].items():
        assert holds(stored_part(cli.json("show", path, key)), stored_part(dossier)), key
    assert results <= results_in(path)
    stored = ("id", "time", "run_id", "threshold", "seed", "strata", "population", "drawn", "answered", "toxic")
    assert holds(cli.json("audit", path), {name: expected["audit"][name] for name in stored})
    assert list(cli.rows(path, "--search", "window")) == ["room0/2/0"]
    cli("export", path, tmp_path / "out", "--conflicts", "keep")
    assert (tmp_path / "out/split.json").read_text() == expected["export"]
    with Project(path) as project:
        project.db.check()
        assert project.decisions.draft("room0/4/0", "first").edit.text == "an unfinished"
        with pytest.raises(sqlite3.IntegrityError):
            project.db.execute("DELETE FROM decisions")


def test_a_migrated_project_has_the_tables_of_a_new_one(old, path):
    def schema(file):
        with Project(file) as project:
            return set(project.db.rows("SELECT name, sql FROM sqlite_master WHERE name NOT LIKE '%migrations%'"))

    assert schema(old) == schema(path)


def test_what_a_model_said_stays_in_force_and_is_not_paid_for_again(cli, old, server):
    command = ["judge", old, *server.options, "--key", "room0/4/0"]
    assert "1 done before" in cli(*command).stdout
    assert server.requests == []
    assert cli.rows(old)["room0/4/0"]["engine"] == "scripted"


def test_opening_an_old_project_brings_its_geometry_results_up_to_date(cli, old):
    assert not any(row["stale"] or row["grounded_stale"] for row in cli.rows(old).values())


def test_format_2s_results_take_their_places_by_todays_rules(cli, tmp_path, caplog):
    path = loaded(FIXTURES[1], tmp_path / "old.reviewer")
    rows = cli.rows(path)
    assert (rows["room0/3/0"]["engine"], rows["room0/3/0"]["stale"]) == ("scripted · line-ups", False)
    assert (rows["room0/7/0"]["engine"], rows["room0/7/0"]["stale"]) == ("scripted", True)  # its desk was corrected
    assert rows["room0/0/0~2"]["engine"] == "geometry"  # and not the file that scored this row alone
    cli("correct", path, "room0", 7, "--undo", "--curator", "first")
    cli("correct", path, "room0", 6, "--name", "pane")
    assert not cli.rows(path)["room0/7/0"]["stale"]
    assert "The scores of 1 sample now come from another run" in caplog.text


def test_a_row_that_format_2_kept_twice_is_decided_for_both_files(cli, tmp_path):
    path = loaded(FIXTURES[1], tmp_path / "old.reviewer")
    cli("export", path, tmp_path / "out", "--conflicts", "keep")
    assert [row["object_id"] for row in json.loads((tmp_path / "out/again.json").read_text())] == ["8", "0"]


def test_a_migration_is_backed_up_and_never_over_an_earlier_backup(old):
    first = old.with_name("old.reviewer.format1.backup")
    first.write_text("an earlier backup")
    Project(old).close()
    assert first.read_text() == "an earlier backup"
    assert format_of(old.with_name("old.reviewer.format1-2.backup")) == 1
    assert format_of(old) == upgrading.FORMAT_VERSION


def test_a_migration_that_fails_changes_nothing(old, monkeypatch):
    before = old.read_bytes()
    monkeypatch.setattr(upgrading, "rebuild", lambda db: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        Project(old)
    assert old.read_bytes() == before


def test_an_old_file_is_only_read_by_merge_and_restore(cli, old, tmp_path):
    theirs = Path(shutil.copy(old, tmp_path / "theirs.reviewer"))
    before = theirs.read_bytes()
    assert "0 decisions, 0 verdicts, 0 traces and 0 calls are new" in cli("merge", old, theirs).stdout
    cli("restore", tmp_path / "restored.reviewer", theirs)
    assert cli.rows(tmp_path / "restored.reviewer") == cli.rows(old)
    assert theirs.read_bytes() == before
    assert list(tmp_path.glob("theirs.reviewer.*")) == []


def test_an_old_project_that_cannot_be_written_is_read_but_not_decided(cli, old, monkeypatch):
    before = old.read_bytes()
    monkeypatch.setattr("reviewer.store.database.os.access", lambda path, mode: Path(path) != old or mode == os.R_OK)
    assert not cli.rows(old)["room0/3/0"]["stale"]
    assert "read-only" in cli.refusal("decide", old, "room0/3/0", "discard")
    assert old.read_bytes() == before


def test_a_blind_miss_of_the_first_release_keeps_its_status_and_its_flag(cli, tmp_path):
    path = loaded(FIXTURES[0], tmp_path / "old.reviewer")
    with Project(path) as project:
        histories = project.decisions.by_key()
        (missed,) = {key for key, history in histories.items() for word in history if word.blind and word.finds_fault}
        assert project.state_of(missed).status == "discarded"
        flags = scores_when_decided(histories)
        assert flags[missed] > 3
    (tmp_path / "later.csv").write_text(f"key,score\n{missed},0\n")
    cli("import-run", path, tmp_path / "later.csv", "--scale", 0, 10)
    cli("choose", path, "later")
    with Project(path) as project:
        assert scores_when_decided(histories) == flags


def with_room_changed(path, change):
    """A project of format 2 whose room0 is stored as `change` leaves it."""
    with closing(sqlite3.connect(loaded(FIXTURES[1], path))) as file, file:
        scene = json.loads(file.execute("SELECT body FROM scenes WHERE id = 'room0'").fetchone()[0])
        change(scene)
        file.execute("UPDATE scenes SET body = ? WHERE id = 'room0'", [json.dumps(scene)])
    return path


@pytest.mark.parametrize("has_points", [True, False])
def test_boxes_on_the_mean_of_their_points_are_measured_or_marked(cli, tmp_path, has_points):
    true = lounge().objects
    points = tmp_path / "room0_aligned_vert.npy"
    if has_points:
        np.save(points, np.concatenate([item.box.corners for item in true]))
        np.save(tmp_path / "room0_ins_label.npy", np.repeat([item.id + 1 for item in true], 8))

    def as_scan_data(scene):
        scene["origin"] = "scan data"
        scene["files"] = {"geometry": str(points), "instances": str(tmp_path / "room0_ins_label.npy")}
        for item in scene["objects"]:
            item["box"]["center"][2] += 0.3 * item["box"]["size"][2]
            del item["rgb"]

    path = with_room_changed(tmp_path / "old.reviewer", as_scan_data)
    assert ("approximate boxes" in cli("check", path).stdout) != has_points
    with Project(path) as project:
        desk = project.scenes.as_imported("room0").by_id[7]
    assert (desk.box.iou(true[7].box) > 0.999) == has_points


def test_scores_from_a_scene_in_millimetres_do_not_stay_in_force(cli, tmp_path):
    def in_millimetres(scene):
        for item in scene["objects"]:
            item["box"] = {name: [1000 * value for value in values] for name, values in item["box"].items()}

    rows = cli.rows(with_room_changed(tmp_path / "old.reviewer", in_millimetres), "--scene", "room0")
    assert "geometry" not in {row["engine"] for row in rows.values()}
    assert rows["room0/3/0"]["stale"]
