import shutil
from dataclasses import replace

import numpy as np
import pytest

from reviewer.store.project import Project
from tests.support.rooms import lounge, write_table
from tests.support.scans import ROOM


@pytest.fixture
def scans(demo, tmp_path):
    """Four copies of a scan."""
    for name in "abcd":
        for file in (demo.parent / "scans" / ROOM).glob(f"{ROOM}*"):
            (tmp_path / "scans" / name).mkdir(parents=True, exist_ok=True)
            shutil.copy(file, tmp_path / "scans" / name / file.name.replace(ROOM, name))
    rows = "".join(f"{name},0,the couch\n" for name in "abcd")
    (tmp_path / "own.csv").write_text(f"scene,object,description\n{rows}")
    return tmp_path / "scans"


def imported(cli, scans):
    """What the import warned of, and the scenes that have objects."""
    path = scans.parent / "own.reviewer"
    said = cli("import", path, scans.parent / "own.csv", "--scans", scans).stderr
    with Project(path) as project:
        scenes = {name: project.scenes.as_imported(name) for name in "abcd"}
    return said, {name: scene for name, scene in scenes.items() if scene and scene.objects}


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:2000], lambda data: data[:-1], lambda data: data[:2000].ljust(len(data), b"\0")],
    ids=["cut in its points", "cut in its faces", "never written to its end"],
)
def test_every_damaged_scan_is_named_and_the_others_come_in(cli, scans, damage):
    mesh = scans / "a/a_vh_clean_2.ply"
    whole = mesh.read_bytes()
    mesh.write_bytes(damage(whole))
    (scans / "c/c.aggregation.json").write_text("{")
    said, scenes = imported(cli, scans)
    assert "a_vh_clean_2.ply" in said
    assert "c.aggregation.json" in said
    assert scenes.keys() == {"b", "d"}

    mesh.write_bytes(whole)
    assert imported(cli, scans)[1].keys() == {"a", "b", "d"}


@pytest.mark.parametrize("name", ["b_vh_clean_2.ply", "b_vh_clean_2.0.010000.segs.json"])
def test_an_incomplete_scan_is_told_what_it_lacks(cli, scans, name):
    (scans / "b" / name).unlink()
    said, scenes = imported(cli, scans)
    assert f"it lacks {name}" in said
    assert scenes.keys() == {"a", "c", "d"}


def test_photos_that_cannot_be_used_are_named_and_views_are_rendered(cli, scans):
    (scans / "a/a.sens").write_bytes(b"not a recording")
    said, scenes = imported(cli, scans)
    assert "photos not used" in said
    assert "a.sens" in said
    assert scenes["a"].files.photos is None
    assert scenes["a"].files.geometry


def test_a_scene_stays_as_it_was_when_its_file_is_damaged_later(cli, path, project, lounges):
    before = project.scenes.as_imported("room1")
    (lounges[1] / "room1.objects.json").write_text("{")
    assert "room1.objects.json" in cli("import", path, lounges[0], "--scans", lounges[1]).stderr
    with Project(path) as again:
        assert again.scenes.as_imported("room1") == before


def test_a_cloud_that_is_all_black_has_no_colours(cli, lounges, tmp_path):
    points = np.random.default_rng(0).uniform(-3, 3, (5000, 3))
    np.save(lounges[1] / "room0_aligned_vert.npy", np.c_[points, np.zeros_like(points)])
    assert "no colours" in cli("import", tmp_path / "own.reviewer", lounges[0], "--scans", lounges[1]).stderr


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        ("ply.MAX_VERTICES", "vertices are past"),
        ("reading.MAX_PLY_BYTES", "MB is past"),
        ("object_table.MAX_OBJECTS", "objects are past"),
    ],
)
def test_a_scan_past_a_limit_fails_the_import_and_the_rest_comes_in(cli, scans, monkeypatch, name, limit):
    shutil.rmtree(scans / "a")
    write_table(scans, replace(lounge("a"), objects=lounge().objects[:2]))
    monkeypatch.setattr(f"reviewer.formats.scenes.{name}", 2)
    path = scans.parent / "own.reviewer"
    said = cli("import", path, scans.parent / "own.csv", "--scans", scans, code=1).stderr
    assert limit in said
    assert "b, c and d are past a limit" in said.splitlines()[-1]
    with Project(path) as project:
        assert project.scenes.sizes() == {"a": 2}
