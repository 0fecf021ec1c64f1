"""Exporting again changes the export's own files, and nothing else about its folder."""

import json
import os
import stat
from pathlib import Path

import pytest

from reviewer.core.system.files import files_under
from reviewer.export.manifest import fingerprints


@pytest.fixture
def out(cli, path, tmp_path):
    """An earlier export, which a decision has outdated."""
    cli("export", path, tmp_path / "out", "--subsets")
    cli("decide", path, "room0/2/0", "discard")
    return tmp_path / "out"


def is_whole(folder):
    return fingerprints(folder) == json.loads((folder / "manifest.json").read_text())["sha256"]


def test_the_folder_keeps_its_identity_its_modes_and_what_was_added(cli, path, lounges, out, monkeypatch):
    (out / "scans").symlink_to(lounges[1])
    (out / "dangling").symlink_to("nowhere")
    (out / "changes/notes.txt").write_text("mine")
    out.chmod(0o2750)
    (out / "split.json").chmod(0o600)
    before = out.stat()
    monkeypatch.chdir(out)
    cli("export", path, ".")
    assert os.path.samestat(before, out.stat())
    assert out.stat().st_mode == before.st_mode
    assert len(json.loads(Path("split.json").read_text())) == 11
    assert stat.S_IMODE(Path("split.json").stat().st_mode) == 0o600
    assert Path("scans").is_symlink()
    assert Path("dangling").is_symlink()
    assert Path("changes/notes.txt").read_text() == "mine"
    assert not Path("toxic").exists()


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace('"policy"', '"note": "checked twice",\n "policy"'),
        lambda text: text.replace('"threshold": null', '"threshold": 3'),
        lambda text: text + "\n",
    ],
)
def test_a_manifest_that_was_edited_is_not_replaced(cli, path, out, edit):
    manifest = out / "manifest.json"
    edited = edit(manifest.read_text())
    manifest.write_text(edited)
    assert "changed by hand" in cli.refusal("export", path, out)
    assert manifest.read_text() == edited
    assert is_whole(out)


def test_an_export_by_the_first_release_is_replaced(cli, path, out):
    manifest = json.loads((out / "manifest.json").read_text()) | {"reviewer": "1.0.0"}
    del manifest["manifest_sha256"], manifest["scoring"]
    (out / "manifest.json").write_text(json.dumps(manifest, indent=1) + "\n")
    cli("export", path, out)
    assert is_whole(out)


@pytest.mark.parametrize("name", ["split.json", "changes", "tables"])
def test_a_link_in_the_way_is_refused_and_not_written_through(cli, path, out, tmp_path, name):
    elsewhere = tmp_path / "elsewhere"
    if (out / name).exists():
        (out / name).rename(elsewhere)
    else:
        elsewhere.mkdir()
    (out / name).symlink_to(elsewhere)
    before = fingerprints(tmp_path)
    assert name in cli.refusal("export", path, out, "--tables")
    assert fingerprints(tmp_path) == before
    assert (out / name).is_symlink()


def test_a_folder_that_cannot_be_renamed_takes_an_export_and_bundles(cli, path, tmp_path, monkeypatch):
    """As a mount point cannot, and nothing can be moved into it from outside."""
    rename = Path.rename

    def within_one_disk(source, target):
        assert source.relative_to(tmp_path).parts[0] == Path(target).relative_to(tmp_path).parts[0]
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", within_one_disk)
    for name in ("disk", "stick"):
        (tmp_path / name).mkdir()
    for _ in range(2):
        cli("export", path, tmp_path / "disk")
    cli("assign", path, tmp_path / "stick", "--curator", "ada")
    assert is_whole(tmp_path / "disk")
    assert files_under(tmp_path / "stick") == ["ada/ada.reviewer"]


@pytest.mark.parametrize("step", range(1, 14))
def test_an_exchange_that_is_cut_short_never_mixes_two_exports_and_is_finished_by_the_next(
    cli, path, out, tmp_path, monkeypatch, step
):
    old = fingerprints(out)
    cli("export", path, tmp_path / "new")
    new = fingerprints(tmp_path / "new")
    steps = iter(range(1, 1000))

    def failing(method):
        def call(file, *arguments, **options):
            is_of_the_exchange = file.exists() and file.is_relative_to(out) and file.name != "lock"
            if is_of_the_exchange and next(steps) == step:
                raise KeyboardInterrupt
            return method(file, *arguments, **options)

        return call

    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", failing(Path.rename))
        patch.setattr(Path, "unlink", failing(Path.unlink))
        cli("export", path, out, code=130)
    present = {name: sha256 for name, sha256 in fingerprints(out).items() if not name.startswith(".")}
    assert present.items() <= old.items() or present.items() <= new.items()
    assert not (out / "manifest.json").exists() or present in (old, new)
    cli("export", path, out)
    assert fingerprints(out) == new
    assert is_whole(out)
