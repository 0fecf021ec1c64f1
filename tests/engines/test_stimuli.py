import sqlite3
from contextlib import closing

import pytest

from tests.support.rooms import BLACK, scene_of, write_table

ROWS = """scan_id,target_id,utterance,instance_type,stimulus_id,correct_guess
room,0,the black chair,chair,room-chair-2-0-1,True
room,0,a black chair,chair,room-chair-2-0-1,FALSE
room,0,that black chair,chair,,
room,0,one black chair,chair,room-chair-2-1-99,maybe
"""
FOUND, MISSED, UNKNOWN, STRAY = (f"nr3d/room/0/{number}" for number in range(4))


@pytest.fixture
def nr3d(cli, tmp_path):
    """The office chair is as black as the target, and its writers never saw it."""
    chairs = [("chair", BLACK), ("chair", (230, 225, 220)), ("office chair", BLACK), ("chair", BLACK)]
    scene = scene_of(*((label, (x, 0, 0), (0.5, 0.5, 0.9), colour) for x, (label, colour) in enumerate(chairs)))
    write_table(tmp_path / "tables", scene)
    (tmp_path / "nr3d.csv").write_text(ROWS)
    path = tmp_path / "nr3d.reviewer"
    cli("import", path, tmp_path / "nr3d.csv", "--scans", tmp_path / "tables")
    cli("judge", path)
    return path


def test_an_object_that_the_writer_never_saw_is_no_rival(cli, nr3d):
    rows = cli.rows(nr3d)
    assert [rows[key]["score"] > 3 for key in (FOUND, UNKNOWN, STRAY)] == [True, False, False]


def test_a_rival_that_the_writer_saw_is_flagged(cli, nr3d):
    cli("decide", nr3d, FOUND, "edit", "--text", "the chair")
    cli("judge", nr3d)
    (verdict,) = cli.json("show", nr3d, FOUND)["verdicts"]
    assert verdict["score"] <= 3
    assert verdict["rivals"] == [1]


def test_the_listener_is_shown_and_filtered_by_and_never_scored(cli, nr3d):
    rows = cli.rows(nr3d)
    assert [row["listener"] for row in rows.values()] == ["found", "missed", None, None]
    assert rows[FOUND]["score"] == rows[MISSED]["score"]
    assert cli("list", nr3d, "--listener", "missed").stdout.split("\t")[::4] == [MISSED, "a black chair\n"]
    assert "listener missed the target" in cli("show", nr3d, MISSED).stdout


def test_the_grounder_is_not_told_the_candidates(cli, nr3d):
    cli("ground", nr3d)
    (trace,) = cli.json("show", nr3d, FOUND)["traces"]
    assert 3 in [mark["object_id"] for mark in trace["ranking"]]


def test_candidates_lapse_when_an_edit_moves_the_target_out_of_them(cli, nr3d):
    cli("decide", nr3d, FOUND, "edit", "--target", 3)
    cli("judge", nr3d)
    assert 0 in cli.json("show", nr3d, FOUND)["verdicts"][0]["rivals"]


def test_a_bundle_carries_them(cli, nr3d, tmp_path):
    cli("assign", nr3d, tmp_path / "bundles", "--curator", "ada")
    bundle = tmp_path / "bundles/ada/ada.reviewer"
    cli("judge", bundle, "--again")
    assert cli.rows(bundle) == cli.rows(nr3d)


def test_an_upgraded_project_reads_them_from_its_records(cli, nr3d):
    before = cli.rows(nr3d)
    with closing(sqlite3.connect(nr3d)) as db, db:  # as format 1 had it, with only the last step of its upgrade to come
        db.execute("DELETE FROM stimuli")
        db.execute("PRAGMA user_version = 2")
    assert cli.rows(nr3d) == before
