import numpy as np
import pytest

from reviewer.core.box import transformed
from reviewer.formats.scenes.object_table import object_table_bytes
from reviewer.formats.scenes.reading import load_geometry
from tests.support.scans import ROOM, scene_in


@pytest.mark.parametrize(
    ("raw", "info", "table", "said"),
    [
        (False, True, True, "already aligned"),
        (True, True, True, "raw:"),
        (True, False, True, "not shown"),
        (False, True, False, "taken as already"),
        (True, True, False, "taken as raw"),
    ],
)
def test_the_frame_of_npy_points_is_worked_out_and_said(built_demo, tmp_path, raw, info, table, said):
    source = scene_in(built_demo.parent / "scans")
    geometry = load_geometry(source)
    points = transformed(geometry.points, np.linalg.inv(source.files.to_aligned)) if raw else geometry.points
    np.save(tmp_path / f"{ROOM}_vert.npy", np.c_[points, geometry.colours])
    np.save(tmp_path / f"{ROOM}_ins_label.npy", geometry.instances + 1)
    if info:
        (tmp_path / f"{ROOM}.txt").write_text("axisAlignment = " + " ".join(map(str, source.files.alignment)))
    if table:
        (tmp_path / f"{ROOM}.objects.json").write_bytes(object_table_bytes(ROOM, source.objects))
    scene = scene_in(tmp_path)
    assert scene.findings[0].detail.startswith(said)
    assert scene.by_id[0].box.iou(source.by_id[0].box) > 0.99
    loaded = load_geometry(scene)
    if said == "not shown":
        assert loaded is None
    else:
        assert np.allclose(loaded.points, geometry.points, atol=1e-4)


def test_a_pickle_in_an_npy_file_is_refused(tmp_path):
    np.save(tmp_path / f"{ROOM}_vert.npy", np.array([{"a": 1}], object))
    (finding,) = scene_in(tmp_path).findings
    assert finding.kind == "damaged scan"
    assert "not a readable numeric" in finding.detail


def test_fractions_for_colours_and_a_few_unmeasured_points_change_nothing(built_demo, tmp_path):
    geometry = load_geometry(scene_in(built_demo.parent / "scans"))
    clean = np.c_[geometry.points, geometry.colours]
    odd = np.r_[np.full((3, 6), np.nan), np.c_[geometry.points, geometry.colours / 255]]
    scenes = []
    for name, points in (("clean", clean), ("odd", odd)):
        (tmp_path / name).mkdir()
        np.save(tmp_path / name / f"{ROOM}_aligned_vert.npy", points)
        labels = np.r_[np.ones(len(points) - len(clean), int), geometry.instances + 1]
        np.save(tmp_path / name / f"{ROOM}_ins_label.npy", labels)
        scenes.append(scene_in(tmp_path / name))
    assert scenes[0].objects
    assert scenes[0].objects == scenes[1].objects
    assert np.array_equal(load_geometry(scenes[1]).colours, geometry.colours)
