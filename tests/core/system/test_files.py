"""No command destroys a file that it did not make."""

import os
import shutil
import stat

import click
import pytest
from click.testing import CliRunner

from reviewer.cli import main
from reviewer.core.errors import ReviewerError
from reviewer.core.system import files
from reviewer.core.system.files import FileKind, output_file, write_output

ANYTHING = FileKind("anything", lambda path: True)

# Every path that a command writes to, with OUT in its place.
WRITING = {
    ("apply", "folder"): "apply PATCH OUT SOURCE",
    ("assign", "folder"): "assign PROJECT OUT --curator ada",
    ("backup", "file"): "backup PROJECT OUT",
    ("demo", "folder"): "demo OUT --no-gui",
    ("export", "folder"): "export PROJECT OUT",
    ("fit", "file"): "fit PROJECT OUT",
    ("ground", "batch"): "ground PROJECT MODEL --batch OUT",
    ("ground", "requests"): "ground PROJECT MODEL --requests OUT",
    ("audit", "batch"): "audit PROJECT --draw 9 MODEL --batch OUT",
    ("audit", "requests"): "audit PROJECT --draw 9 MODEL --requests OUT",
    ("judge", "batch"): "judge PROJECT MODEL --batch OUT",
    ("judge", "requests"): "judge PROJECT MODEL --requests OUT",
    ("report", "file"): "report PROJECT OUT",
    ("report", "latex"): "report PROJECT --latex OUT",
    ("review", "screenshot"): "review PROJECT --screenshot OUT",
}
# These are meant to change a project, so they are tried on the other files only.
CHANGING_A_PROJECT = {
    ("import", "project"): "import OUT SOURCE",
    ("restore", "project"): "restore OUT PROJECT",
    ("merge", "project"): "merge OUT PROJECT",
}
ONLY_READ = {"project", "files", "scans", "label_map", "path", "patch", "others", "predictions", "labels", "prompts"}
ONLY_READ |= {"proposals", "features", "box_arrays", "companions", ("verify", "folder"), ("restore", "file")}


def test_the_table_has_every_path_that_a_command_takes():
    paths = {
        (name, parameter.name)
        for name, command in main.commands.items()
        for parameter in command.params
        if isinstance(parameter.type, click.Path)
    }
    assert {path for path in paths if path not in ONLY_READ and path[1] not in ONLY_READ} == set(WRITING)


@pytest.mark.parametrize("line", [*WRITING.values(), *CHANGING_A_PROJECT.values()])
def test_a_project_or_a_source_file_named_as_the_output_is_refused_untouched(
    cli, path, lounges, server, tmp_path, line
):
    source = lounges[0]
    cli("export", path, tmp_path / "out")
    table = lounges[1] / "room0.objects.json"
    victims = [source, table, *(shutil.copy(source, tmp_path / name) for name in ("a.html", "a.png"))]
    (tmp_path / "one byte").write_text("x")
    victims.append(tmp_path / "one byte")
    if line in WRITING.values():
        victims.append(shutil.copy(path, tmp_path / "other.reviewer"))
    for victim in victims:
        before = victim.read_bytes()
        words = {"PROJECT": [path], "SOURCE": [source], "MODEL": server.options, "OUT": [victim]}
        words["PATCH"] = [tmp_path / "out/changes/patch.json"]
        arguments = [str(part) for word in line.split() for part in words.get(word, [word])]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 1 and victim.name in result.stderr, result.output
        assert victim.read_bytes() == before
    assert not list(tmp_path.rglob("*.partial"))


@pytest.mark.parametrize("command", ["fit", "report"])
def test_a_command_replaces_its_own_earlier_output(cli, path, tmp_path, command):
    cli(command, path, tmp_path / "made")
    first = (tmp_path / "made").read_bytes()
    cli("decide", path, "room0/0/0", "discard")
    cli(command, path, tmp_path / "made")
    assert (tmp_path / "made").read_bytes() != first


def test_files_inside_a_named_folder_are_guarded_too(cli, path, lounges, server, tmp_path):
    cli("export", path, tmp_path / "out")
    for name, arguments in {
        "001-logic.md": ["judge", path, *server.options, "--requests", tmp_path],
        "ScanRefer_filtered_demo.json": ["demo", tmp_path, "--no-gui"],
        "split.json": ["apply", tmp_path / "out/changes/patch.json", tmp_path, lounges[0]],
    }.items():
        (tmp_path / name).write_text("mine")
        assert name in cli.refusal(*arguments)
        assert (tmp_path / name).read_text() == "mine"
    path.rename(tmp_path / "demo.reviewer")
    assert "a project of your own" in cli.refusal("demo", tmp_path, "--no-gui")


def test_a_file_that_is_replaced_keeps_its_mode_and_its_link(tmp_path):
    real = tmp_path / "real"
    real.write_text("old")
    real.chmod(0o640)
    (tmp_path / "link").symlink_to(real)
    write_output(tmp_path / "link", b"new", ANYTHING)
    assert (tmp_path / "link").is_symlink()
    assert real.read_text() == "new"
    assert stat.S_IMODE(real.stat().st_mode) == 0o640


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(ZeroDivisionError), output_file(tmp_path / "file", ANYTHING) as draft:
        draft.write_text(f"new {1 / 0}")
    assert os.listdir(tmp_path) == ["file"] and (tmp_path / "file").read_text() == "old"  # noqa: PTH208


def test_abandoned_work_is_cleared_away_and_work_in_progress_is_not(tmp_path):
    for folder in (files.staging_beside(tmp_path / "killed"), tmp_path / ".mine.partial"):
        (folder / "half").mkdir(parents=True)
    with output_file(tmp_path / "slow", ANYTHING) as draft:
        draft.write_text("slow")
        write_output(tmp_path / "file", b"quick", ANYTHING)
        with pytest.raises(ReviewerError, match="Another command is writing"):
            write_output(tmp_path / "slow", b"rival", ANYTHING)
    assert sorted(path.name for path in tmp_path.iterdir()) == [".mine.partial", "file", "slow"]
