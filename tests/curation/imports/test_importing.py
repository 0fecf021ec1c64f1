import shutil

import pytest


def test_a_repeat_import_changes_nothing(cli, path, lounges):
    before = path.read_bytes()
    assert "already in the project" in cli("import", path, lounges[0], "--scans", lounges[1]).stdout
    assert path.read_bytes() == before


def test_a_failed_import_leaves_the_project_as_it_was(cli, path, tmp_path):
    before = path.read_bytes()
    (tmp_path / "good.csv").write_text("scene,object,description\nroom0,2,a lamp\n")
    (tmp_path / "bad.csv").write_text("scene,object,description\nroom0,two,a lamp\n")
    for project in (path, tmp_path / "new.reviewer"):
        assert "bad.csv, line 2" in cli.refusal("import", project, tmp_path / "good.csv", tmp_path / "bad.csv")
    assert path.read_bytes() == before
    assert not (tmp_path / "new.reviewer").exists()


@pytest.mark.parametrize(
    "text",
    ["scene,object,description\nroom0,2,the café's lamp\n", '[{"scene": "room0", "object": 2, "text": "the café"}]'],
    ids=["csv", "json"],
)
def test_a_file_that_is_taken_for_windows_1252_is_said_to_be(cli, path, tmp_path, text):
    (tmp_path / "own.txt").write_bytes(text.encode("cp1252"))
    assert "read as Windows-1252" in cli("import", path, tmp_path / "own.txt").stderr


def test_scans_that_moved_or_changed_are_noticed_and_can_be_found_again(cli, demo, tmp_path, server):
    shutil.move(demo.parent / "scans", tmp_path / "moved")
    assert "scan is gone: 4" in cli("check", demo).stdout
    assert "None of this project's scenes" in cli.refusal("relocate", demo, "--scans", demo.parent)
    cli("relocate", demo, "--scans", tmp_path / "moved")
    assert "scan is gone" not in cli("check", demo).stdout
    with (tmp_path / "moved/scene9000_00/scene9000_00_vh_clean_2.ply").open("ab") as mesh:
        mesh.write(b"more")
    assert "changed after the import" in cli("judge", demo, *server.options, "--limit", 1, code=1).stderr
    assert not server.requests
