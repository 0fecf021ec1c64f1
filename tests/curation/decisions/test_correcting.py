import json
import shutil
import sqlite3
from itertools import permutations

import numpy as np
import pytest

import reviewer
from reviewer.store.project import Project

WINDOW = 6
DOOR = 5
BOX = [2.9, 1.0, 1.0, 0.2, 1.0, 2.0]


def objects(cli, path):
    return [json.loads(line) for line in cli("corrections", path, "--json").stdout.splitlines()]


@pytest.fixture
def miscalled(cli, path):
    """Its writer calls the couch a bed, so it is flagged."""
    cli("decide", path, "room0/4/0", "edit", "--text", "a bed.")
    cli("judge", path)
    cli("ground", path)
    assert cli.rows(path)["room0/4/0"]["score"] <= 3
    return path


@pytest.mark.parametrize("option", ["--name", "--label"])
def test_a_correction_has_the_room_judged_again_and_an_undo_brings_the_flag_back(cli, miscalled, option):
    before = cli.rows(miscalled)
    cli("correct", miscalled, "room0", 4, option, "Bed")
    after = cli.rows(miscalled)
    assert after["room0/4/0"]["score"] > 3
    assert not any(row["stale"] or row["grounded_stale"] for row in after.values())
    assert after["room1/4/0"] == before["room1/4/0"]
    cli("correct", miscalled, "room0", 4, "--undo")
    assert cli.rows(miscalled) == before
    assert objects(cli, miscalled) == []


def test_a_box_holds_for_every_sample_of_the_object_and_leaves_accuracy_alone(cli, miscalled):
    accuracy = cli.json("evaluate", miscalled)["overall"]
    cli("correct", miscalled, "room0", 7, "--box", 0, -2.6, 0.2, 0.5, 0.5, 0.4)
    assert cli.rows(miscalled)["room0/7/0"]["grounded_box"] == [0, -2.6, 0.2, 0.5, 0.5, 0.4]
    assert cli.json("evaluate", miscalled)["overall"] == accuracy


def test_a_model_keeps_giving_the_scores_and_is_stale_only_where_a_correction_bears(cli, miscalled, server):
    cli("judge", miscalled, *server.options)
    cli("correct", miscalled, "room0", 4, "--name", "bed")
    rows = cli.rows(miscalled)
    assert {row["engine"] for row in rows.values()} == {"scripted"}
    about_it = {key for key, row in rows.items() if row["scene_id"] == "room0" and "bed" in row["description"]}
    assert about_it | {"room0/4/0"} <= {key for key, row in rows.items() if row["stale"]}
    assert not any(rows[key]["stale"] for key in ("room0/3/0", "room0/7/0", "room1/4/0"))
    by_engine = {verdict["engine"]: verdict for verdict in cli.json("show", miscalled, "room0/4/0")["verdicts"]}
    assert not by_engine["geometry"]["stale"]


def test_importing_again_keeps_a_correction_apart_from_the_scene(cli, path, lounges):
    cli("correct", path, "room0", DOOR, "--label", "gate", "--box", *BOX)
    assert "scene changed" not in cli("import", path, "--scans", lounges[1]).output
    with Project(path) as project:
        assert project.scenes.get("room0").by_id[DOOR].label == "gate"
    cli("correct", path, "room0", DOOR, "--undo")
    with Project(path) as project:
        assert project.scenes.get("room0").by_id[DOOR].label == "door"


def test_copies_merge_alike_in_any_order_and_contradictions_wait_for_a_ruling(cli, miscalled, tmp_path):
    words = {"ada": ("gate", "exit"), "bo": ("hatch", "way out")}
    copies = []
    for curator, (label, name) in words.items():
        copies.append(shutil.copy(miscalled, tmp_path / f"{curator}.reviewer"))
        cli("correct", copies[-1], "room0", DOOR, "--label", label, "--name", name, "--box", *BOX, "--curator", curator)
    outcomes = []
    for number, order in enumerate(permutations(copies)):
        merged = shutil.copy(miscalled, tmp_path / f"merged{number}.reviewer")
        assert "room0 #5 differently" in cli("merge", merged, *order, *order).stderr
        outcomes.append((objects(cli, merged), cli.rows(merged)))
    assert outcomes[0] == outcomes[1]
    ((door,), rows) = outcomes[0]
    assert [door[name] for name in ("label", "other_names", "box", "conflicts")] == [
        None,
        ["exit", "way out"],
        BOX,
        ["label"],
    ]
    assert not any(row["stale"] for row in rows.values())
    assert "room0/5 differently" in cli.refusal("export", merged, tmp_path / "out")
    cli("correct", merged, "room0", DOOR, "--label", "gate", "--ruling", "--curator", "lead")
    assert [(item["label"], item["conflicts"]) for item in objects(cli, merged)] == [("gate", [])]


def test_a_bundle_carries_its_rooms_corrections_there_and_back(cli, miscalled, tmp_path):
    cli("correct", miscalled, "room0", DOOR, "--name", "gate", "--curator", "lead")
    cli("assign", miscalled, tmp_path / "bundles", "--curator", "ada")
    bundle = tmp_path / "bundles/ada/ada.reviewer"
    assert objects(cli, bundle) == objects(cli, miscalled)
    assert not any(row["stale"] for row in cli.rows(bundle).values())
    cli("correct", bundle, "room0", DOOR, "--name", "exit")
    assert "1 correction" in cli("merge", miscalled, bundle).stdout
    assert objects(cli, miscalled)[0]["other_names"] == ["exit", "gate"]


def test_corrections_leave_in_the_changes_the_patch_and_the_box_arrays(cli, path, lounges, tmp_path):
    cli("correct", path, "room0", DOOR, "--label", "gate", "--name", "exit", "--box", *BOX)
    np.save(tmp_path / "room0_aligned_bbox.npy", np.array([[0, 0, 0, 1, 1, 1, 8, DOOR]], float))
    out = tmp_path / "out"
    assert "changes/objects.json" in cli("export", path, out, "--box-arrays", tmp_path).stderr
    entry = {"scene_id": "room0", "object_id": DOOR, "box": BOX, "label": "gate", "other_names": ["exit"]}
    assert json.loads((out / "changes/objects.json").read_text()) == [entry]
    assert np.load(out / "boxes/room0_aligned_bbox.npy")[0, :6].tolist() == BOX
    assert (out / "split.json").read_bytes() == lounges[0].read_bytes()

    rebuilt = tmp_path / "rebuilt"
    cli("apply", out / "changes/patch.json", rebuilt, lounges[0])
    assert (rebuilt / "changes/objects.json").read_bytes() == (out / "changes/objects.json").read_bytes()
    cli("verify", out / "changes/patch.json", rebuilt)
    (rebuilt / "changes/objects.json").write_text("[]")
    assert "objects.json: differs" in cli("verify", out / "changes/patch.json", rebuilt, code=1).stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["room9", 1, "--label", "x"], "no scene"),
        (["room0", 99, "--label", "x"], "no object #99"),
        (["room0", 1], "needs a box"),
        (["room0", 1, "--label", " - "], "no name"),
        (["room0", 1, "--name", "x" * 61], "no name"),
        (["room0", 1, "--label", "x", "--box", 0, 0, 0, 1, 0, 1], "size above 0"),
        (["room0", 1, "--box", 0, 0, "nan", 1, 1, 1], "size above 0"),
        (["room0", 1, "--undo"], "no correction"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_recorded(cli, path, arguments, words):
    assert words in cli.refusal("correct", path, *arguments)
    assert objects(cli, path) == []


def test_the_log_cannot_be_rewritten_and_python_writes_to_it_too(path):
    with reviewer.Project(path) as project:
        assert project.correct("room0", WINDOW, names="skylight")["other_names"] == ["skylight"]
    connection = sqlite3.connect(path)
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        connection.execute("DELETE FROM corrections")
    connection.close()
