import json

import numpy as np
import pandas as pd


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
    out = files(tmp_path / "out")
    source = json.loads(lounges[0].read_text())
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
    assert "loaders ignore them" in said
    assert json.loads(out["changes/boxes.json"])[0]["box"] == [0, 2.5, 0.4, 2, 1, 0.8]
    assert np.load(tmp_path / "out/boxes/room0_aligned_bbox.npy")[:, 1].tolist() == [0, 2.5]
    assert json.loads(out["changes/multi3drefer.json"])[0]["eval_type"] == "mt"
    assert [len(json.loads(out[f"{name}/split.json"])) for name in ("toxic", "control")] == [5, 7]
    assert pd.read_csv(tmp_path / "out/changes/rows.csv")["new_key"][0] == "room0/7/1"
    assert out["split.txt"] == b"room0\nroom1\n"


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
