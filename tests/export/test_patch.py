import json
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import reviewer
from reviewer.export.patch import apply_patch, sha256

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
        folder = Path(name)
        keys = [row["key"] for row in project.samples()]
        for index, action, text, targets in decisions:
            if action == "edit":
                project.decide(keys[index], action, text=f"new {text}", targets=targets)
            else:
                project.decide(keys[index], action)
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


def test_a_patch_of_the_first_release_may_turn_its_file_into_utf_8(tmp_path):
    source = "scene,object,description\nroom0,2,café\n".encode("cp1252")
    cleaned = "scene,object,description\nroom0,2,→\n".encode("utf-8-sig")
    file = {"name": "own.csv", "source_sha256": sha256(source), "sha256": sha256(cleaned), "encoding": "cp1252"}
    file |= {"drop": [], "change": {"0": {"description": "→"}}}
    (tmp_path / "own.csv").write_bytes(source)
    (tmp_path / "patch.json").write_text(json.dumps({"reviewer_patch": 1, "files": [file]}))
    apply_patch(tmp_path / "patch.json", [tmp_path / "own.csv"], tmp_path / "out")
    assert (tmp_path / "out/own.csv").read_bytes() == cleaned


def test_a_patch_rebuilds_json_that_was_in_another_code_page(cli, path, tmp_path):
    records = [{"scene": "room0", "object": 2, "description": "棕色桌子上的白色台灯"}]
    (tmp_path / "own.json").write_bytes(json.dumps(records, ensure_ascii=False).encode("gbk"))
    cli("import", path, tmp_path / "own.json", "--encoding", "gbk")
    cli("export", path, tmp_path / "out")
    cli("apply", tmp_path / "out/changes/patch.json", tmp_path / "again", tmp_path / "own.json")
    assert json.loads((tmp_path / "again/own.json").read_bytes()) == records
