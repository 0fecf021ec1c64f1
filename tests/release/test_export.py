import csv
import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import reviewer
from reviewer.release.patch import apply_patch

SR3D = (
    "scan_id,target_id,distractor_ids,utterance,stimulus_id,reference_type,instance_type,tokens,mentions_target_class,mine\r\n"
    "room0,2,[3],the lamp,room0-lamp-2-2-3,closest,lamp,\"['the', 'lamp']\",True,007\r\n"
    "room0,4,[],the couch,room0-couch-1-4,closest,couch,\"['the', 'couch']\",True,008\r\n"
)


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_without_decisions_the_export_is_the_source_and_always_the_same(cli, path, lounges, tmp_path):
    for name in ("a", "b", "a"):
        cli("export", path, tmp_path / name)
    assert files(tmp_path / "a") == files(tmp_path / "b")
    assert files(tmp_path / "a")["split.json"] == lounges[0].read_bytes()


def test_edits_are_applied_and_every_row_is_accounted_for(cli, path, lounges, tmp_path):
    cli("decide", path, "room0/2/0", "edit", "--text", "It's the near-window lamp.")
    cli("decide", path, "room0/2/0", "edit", "--target", 7)
    cli("decide", path, "room0/7/0", "discard")
    cli("decide", path, "room0/8/0", "edit", "--target", 8, "--target", 9)
    cli("decide", path, "room0/4/0", "edit", "--box", 0, 2.5, 0.4, 2, 1, 0.8)
    cli("decide", path, "room1/2/0", "accept")
    cli("judge", path)
    np.save(tmp_path / "room0_aligned_bbox.npy", np.c_[np.zeros((2, 7)), [3, 4]])
    said = cli("export", path, tmp_path / "out", "--threshold", 3, "--subsets", "--box-arrays", tmp_path).stderr
    out, source = files(tmp_path / "out"), json.loads(lounges[0].read_text())
    tokens = ["it", "'s", "the", "near", "-", "window", "lamp", "."]
    edited = source[0] | {
        "object_id": "7",
        "object_name": "desk",
        "ann_id": "1",
        "description": "It's the near-window lamp.",
        "token": tokens,
    }
    assert out["split.json"].decode() == json.dumps([edited, *(source[n] for n in (1, 2, 6, 7, 8, 11))], indent=4)
    counts = json.loads(out["manifest.json"])["files"][0]["counts"]
    assert {k: n for k, n in counts.items() if n} == {
        "unreviewed": 4,
        "accepted": 1,
        "edited": 2,
        "discarded": 1,
        "below threshold": 3,
        "not one target": 1,
    }
    assert "loaders ignore them" in said and json.loads(out["changes/boxes.json"])[0]["box"] == [0, 2.5, 0.4, 2, 1, 0.8]
    assert np.load(tmp_path / "out/boxes/room0_aligned_bbox.npy")[:, 1].tolist() == [0, 2.5]
    assert json.loads(out["changes/multi3drefer.json"])[0]["eval_type"] == "mt"
    assert [len(json.loads(out[f"{name}/split.json"])) for name in ("toxic", "control")] == [5, 7]
    assert (
        pd.read_csv(tmp_path / "out/changes/rows.csv")["new_key"][0] == "room0/7/1"
        and out["split.txt"] == b"room0\nroom1\n"
    )


def test_unscored_samples_are_neither_dropped_nor_called_purified(cli, path, tmp_path):
    cli("judge", path, "--limit", 2)
    cli("ground", path, "--limit", 3)
    assert "have no score" in cli("export", path, tmp_path / "out", "--threshold", 10).stderr
    assert len(json.loads((tmp_path / "out/split.json").read_text())) == 10
    assert cli.json("evaluate", path)["thresholds"]["3"]["purified"]["overall"]["n"] == 1
    assert cli.json("evaluate", path, "--answered")["overall"]["n"] == 3


def test_derived_columns_of_the_other_datasets_follow_an_edit(cli, path, tmp_path):
    (tmp_path / "sr.csv").write_bytes(SR3D.encode())
    (tmp_path / "multi.json").write_text(
        json.dumps(
            [
                {
                    "scene_id": "room0",
                    "object_name": "lamp",
                    "ann_id": 0,
                    "description": "lamps",
                    "object_ids": [2],
                    "eval_type": "st_w_d",
                }
            ]
        )
    )
    cli("import", path, tmp_path / "sr.csv", tmp_path / "multi.json")
    cli("decide", path, "sr/room0/2/0", "edit", "--target", 9, "--text", "It isn't left," + " very" * 30)
    cli("decide", path, "multi/room0/0", "edit", "--target", 2, "--target", 3)
    said = cli("export", path, tmp_path / "out").stderr
    lines = (tmp_path / "out/sr.csv").read_bytes().decode().splitlines(keepends=True)
    row = next(csv.DictReader(lines))
    assert [
        row[name] for name in ("stimulus_id", "distractor_ids", "instance_type", "mentions_target_class", "mine")
    ] == ["room0-chair-2-9-8", "[8]", "chair", "False", "007"]
    assert (
        row["tokens"].startswith("['it', 'is', 'not', 'left', 'very'") and lines[2] == SR3D.splitlines(keepends=True)[2]
    )
    assert "more than 24 tokens" in said and "do not mention" in said
    assert json.loads((tmp_path / "out/multi.json").read_text())[0]["eval_type"] == "mt"


def test_what_looks_like_a_formula_stays_text(cli, path, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["scene", "object", "description"])
    book.active.append(["room0", 2, "a lamp"])
    book.save(tmp_path / "own.xlsx")
    cli("import", path, tmp_path / "own.xlsx")
    cli("decide", path, "own/room0/2/0", "edit", "--text", "=SUM(A1)")
    cli("judge", path)
    cli("export", path, tmp_path / "out", "--tables")
    cell = openpyxl.load_workbook(tmp_path / "out/own.xlsx").active["C2"]
    assert (cell.value, cell.data_type) == ("=SUM(A1)", "s")
    assert pd.read_csv(tmp_path / "out/tables/scores.csv")["description"].iloc[-1] == "'=SUM(A1)"
    assert pd.read_json(tmp_path / "out/tables/scores.jsonl", lines=True)["description"].iloc[-1] == "=SUM(A1)"
    cli("apply", tmp_path / "out/changes/patch.json", tmp_path / "again", tmp_path / "own.xlsx")


def test_an_export_never_replaces_what_it_did_not_write(cli, path, built_demo, lounges, tmp_path):
    assert "holds the source file" in cli.refusal("export", path, lounges[0].parent)
    cli("export", path, tmp_path / "out")
    before = files(tmp_path / "out")
    cli("apply", tmp_path / "out/changes/patch.json", tmp_path / "out", lounges[0])
    assert "not in this project" in cli.refusal("export", built_demo, tmp_path / "out")
    assert files(tmp_path / "out") == before
    (tmp_path / "out/split.json").write_text("my own changes")
    assert "no export wrote" in cli.refusal("export", path, tmp_path / "out")
    assert "not the split" in cli.refusal("verify", tmp_path / "out/changes/patch.json", tmp_path / "out")
    assert "not made from this file" in cli.refusal(
        "apply", tmp_path / "out/changes/patch.json", tmp_path / "x", tmp_path / "out/split.json"
    )


moves = st.tuples(
    st.integers(0, 11),
    st.sampled_from(["accept", "discard", "unsure", "edit", "edit"]),
    st.text(min_size=1, max_size=12),
    st.none() | st.lists(st.integers(0, 4), max_size=2),
)


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(moves, max_size=12))
def test_any_decisions_export_with_unique_keys_and_a_patch_that_rebuilds_it(path, lounges, decisions):
    with tempfile.TemporaryDirectory() as name, reviewer.Project(shutil.copy(path, name)) as project:
        folder, keys = Path(name), [row["key"] for row in project.samples()]
        for index, action, text, targets in decisions:
            project.decide(
                keys[index], action, **({"text": f"new {text}", "targets": targets} if action == "edit" else {})
            )
        (account,) = project.export(folder / "out")["files"]
        rows = json.loads((folder / "out/split.json").read_text())
        assert len({(row["scene_id"], row["object_id"], row["ann_id"]) for row in rows}) == len(rows) == account["rows"]
        assert sum(account["counts"].values()) == 12 == len(rows) + len(account["dropped"])
        apply_patch(folder / "out/changes/patch.json", [lounges[0]], folder / "rebuilt")
        for name in ("split.json", "split.txt"):
            assert (folder / "rebuilt" / name).read_bytes() == (folder / "out" / name).read_bytes()
        assert b"closest" not in (folder / "out/changes/patch.json").read_bytes()


@pytest.mark.parametrize("name", ["../split.json", "/tmp/x", ".."])
def test_a_patch_cannot_name_a_path(cli, path, lounges, tmp_path, name):
    cli("export", path, tmp_path / "out")
    patch = tmp_path / "out/changes/patch.json"
    patch.write_text(patch.read_text().replace('"split.json"', json.dumps(name)))
    assert "not a plain file name" in cli.refusal("apply", patch, tmp_path / "x", lounges[0])
