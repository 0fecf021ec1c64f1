"""ViL3DRel's and 3D-VisTA's `scan_data`, whose locations are the mean of an object's points with their extent."""

import json
import shutil
import sys
from importlib.machinery import ModuleSpec
from types import SimpleNamespace

import numpy as np
import pytest

from reviewer.formats.scenes.reading import load_geometry
from reviewer.store.project import Project
from tests.support.rooms import record
from tests.support.scans import ROOM, scene_in, write_locations


@pytest.fixture
def true(built_demo):
    return scene_in(built_demo.parent / "scans" / ROOM)


@pytest.fixture
def folder(true, tmp_path):
    points = load_geometry(true)
    means = [points.points[points.instances == item.id].mean(axis=0) for item in true.objects]
    rows = [[*mean, *item.box.size] for mean, item in zip(means, true.objects, strict=True)]
    write_locations(tmp_path / "scan_data", ROOM, [item.label for item in true.objects], rows)
    return tmp_path / "scan_data"


def write_points(folder, true):
    points = load_geometry(true)
    folder.mkdir(exist_ok=True)
    np.save(folder / f"{ROOM}_vert.npy", np.c_[points.points, points.colours])
    np.save(folder / f"{ROOM}_ins_label.npy", points.instances + 1)
    return folder


def assert_true_boxes(read, true):
    assert [item.label for item in read.objects] == [item.label for item in true.objects]
    assert np.allclose([item.box.numbers for item in read.objects], [item.box.numbers for item in true.objects])
    assert not any(item.is_approximate for item in read.objects)


def test_boxes_are_measured_from_its_own_points(folder, true, monkeypatch):
    points = load_geometry(true)
    (folder / "pcd_with_global_alignment").mkdir()
    (folder / f"pcd_with_global_alignment/{ROOM}.pth").touch()
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(__spec__=ModuleSpec("torch", None)))
    saved = (points.points, points.colours, points.instances, points.instances)
    monkeypatch.setattr("reviewer.formats.scenes.scan_data.read_torch", lambda path: saved)
    assert_true_boxes(scene_in(folder), true)


def test_boxes_are_measured_from_npy_points_behind_a_mesh_without_masks(folder, true, built_demo, tmp_path):
    for pattern in ("*_2.ply", "*.txt"):
        shutil.copy(next((built_demo.parent / "scans" / ROOM).glob(pattern)), folder)
    read = scene_in(folder, write_points(tmp_path / "points", true))
    assert read.files.geometry.endswith(".ply")
    assert_true_boxes(read, true)


def test_figures_are_called_approximate_until_there_are_points(cli, folder, true, tmp_path):
    path = tmp_path / "own.reviewer"
    rows = [record(true, item.id, n, f"the {item.label}.") for item in true.objects for n in range(3)]
    (tmp_path / "own.json").write_text(json.dumps(rows))
    perfect = [row | {"bbox": true.by_id[int(row["object_id"])].box.numbers} for row in rows]
    (tmp_path / "pred.json").write_text(json.dumps(perfect))
    assert "approximate boxes" in cli("import", path, tmp_path / "own.json", "--scans", folder).stderr
    cli("ground", path)
    cli("import-run", path, tmp_path / "pred.json", "--name", "perfect")

    def everything_said():
        cli("report", path, tmp_path / "report.html")
        evaluated = cli("evaluate", path, "--run", "perfect")
        as_json = cli("evaluate", path, "--run", "perfect", "--json")
        compared = cli("compare", path, "geometry", "perfect")
        said = [evaluated.stdout, as_json.stderr, compared.stdout, (tmp_path / "report.html").read_text("utf-8")]
        return ["IoU is approximate" in " ".join(text.split()) for text in said]

    assert all(everything_said())
    assert cli.json("evaluate", path, "--run", "perfect")["overall"]["approximate"] == len(rows)

    assert "renumbered" not in cli("import", path, "--scans", write_points(tmp_path / "points", true)).stderr
    assert not any(everything_said())
    assert cli.json("evaluate", path, "--run", "perfect")["overall"]["acc@0.5"] == 1

    shutil.rmtree(tmp_path / "points")
    cli("import", path, "--scans", folder)
    with Project(path) as project:
        assert [item.box for item in project.scenes.get(ROOM).objects] == [item.box for item in true.objects]


@pytest.mark.parametrize(
    ("names", "copies"),
    [(["bed", "lamp", "bed", "lamp"], [None, None, 0, 1]), (["bed", "lamp", "sock"], [None, None])],
    ids=["listed twice", "the last has no points"],
)
def test_there_may_be_fewer_boxes_than_names(tmp_path, names, copies):
    write_locations(tmp_path, ROOM, names, [[0, 0, 0.3, 2, 1.5, 0.6], [2, 0, 0.3, 0.3, 0.3, 0.6]])
    read = scene_in(tmp_path)
    assert [(item.label, item.copy_of) for item in read.objects] == list(zip(names, copies, strict=False))


def test_more_boxes_than_names_are_refused(tmp_path):
    write_locations(tmp_path, ROOM, ["bed"], np.ones((2, 6)))
    assert "files of one export" in scene_in(tmp_path).findings[0].detail
