"""A new scene source is one module and one registration. This file is such a module."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from reviewer.core.box import Box
from reviewer.core.errors import ReviewerError
from reviewer.core.scenes.scene import Geometry, SceneObject
from reviewer.formats.scenes.reading import load_geometry
from reviewer.formats.scenes.scene_source import Examination, GeometryReader, ObjectReader, SceneSource
from reviewer.formats.scenes.scene_sources import SCENE_SOURCES
from reviewer.store.project import Project
from tests.support.rooms import lounge


def read_things(path):
    """A line for each object: its label and its box."""
    lines = [line.split() for line in path.read_text().splitlines()]
    return [
        SceneObject(number, label, Box.of([float(value) for value in box]))
        for number, (label, *box) in enumerate(lines)
    ]


def examine_dots(path, data, found):
    return Examination(found.files)


def load_dots(path, data, files):
    """Bare coordinates."""
    return Geometry(np.frombuffer(data).reshape(-1, 3))


TOY = SceneSource(
    name="toy",
    rank=25,
    endings={"things": ".things.txt", "dots": ".dots"},
    objects=ObjectReader(kind="things", read=read_things),
    geometry=GeometryReader(kinds=("dots",), examine=examine_dots, load=load_dots),
)
CORNERS = np.concatenate([item.box.corners for item in lounge().objects])


@pytest.fixture
def toy_scans(tmp_path, monkeypatch):
    """The two lounges, as the toy source has them."""
    monkeypatch.setitem(SCENE_SOURCES, TOY.name, TOY)
    folder = tmp_path / "toys"
    folder.mkdir()
    lines = [" ".join([item.label, *map(str, item.box.numbers)]) for item in lounge().objects]
    for room in ("room0", "room1"):
        (folder / f"{room}.things.txt").write_text("\n".join(lines))
        (folder / f"{room}.dots").write_bytes(CORNERS.tobytes())
    return folder


def first_room(path):
    with Project(path) as project:
        return project.scenes.get("room0")


def test_a_new_source_is_imported_judged_exported_and_bundled(cli, lounges, toy_scans, tmp_path):
    path = tmp_path / "toy.reviewer"
    assert "2 scenes: 2 with a mesh or points" in cli("import", path, lounges[0], "--scans", toy_scans).stdout
    assert np.array_equal(load_geometry(first_room(path)).points, CORNERS)

    cli("judge", path)
    rows = cli.rows(path)
    assert rows["room0/2/0"]["score"] < 5
    assert rows["room0/3/0"]["score"] > 7

    cli("decide", path, "room0/2/0", "edit", "--target", 7)
    cli("export", path, tmp_path / "out")
    assert json.loads((tmp_path / "out/split.json").read_text())[0]["object_name"] == "desk"

    cli("assign", path, tmp_path / "bundles", "--curator", "ada")
    shutil.rmtree(toy_scans)
    assert np.array_equal(load_geometry(first_room(tmp_path / "bundles/ada/ada.reviewer")).points, CORNERS)


@pytest.mark.parametrize(("rank", "origin"), [(25, "toy"), (15, "table")])
def test_its_rank_decides_whose_objects_are_kept(cli, path, toy_scans, monkeypatch, rank, origin):
    monkeypatch.setitem(SCENE_SOURCES, TOY.name, replace(TOY, rank=rank))
    cli("import", path, "--scans", toy_scans)
    scene = first_room(path)
    assert scene.origin == origin
    assert np.array_equal(load_geometry(scene).points, CORNERS)


def test_a_scan_of_a_source_that_is_unknown_is_refused(cli, path, toy_scans, monkeypatch):
    cli("import", path, "--scans", toy_scans)
    monkeypatch.delitem(SCENE_SOURCES, TOY.name)
    with pytest.raises(ReviewerError, match="cannot read such a scan"):
        load_geometry(first_room(path))
