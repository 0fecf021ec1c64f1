"""The demo's first room, laid out as other projects keep their scans."""

import json
import shutil

import numpy as np
import pytest

from reviewer.formats.scenes.discovery import discover
from reviewer.formats.scenes.reading import load_geometry, read_scene
from tests.support.scans import ROOM, scene_in


@pytest.fixture
def scan(demo):
    return demo.parent / "scans" / ROOM


def boxes(scene):
    return np.array([item.box.numbers for item in scene.objects])


def file_in(folder, name):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    return folder / name


def test_3d_vistas_names_and_boxes_need_no_torch(scan, tmp_path):
    true = scene_in(scan)
    labels = [item.label for item in true.objects]
    file_in(tmp_path, f"scan_data/instance_id_to_name/{ROOM}.json").write_text(json.dumps(labels))
    np.save(file_in(tmp_path, f"scan_data/instance_id_to_loc/{ROOM}.npy"), boxes(true))
    read = scene_in(tmp_path / "scan_data")
    assert [(item.id, item.label) for item in read.objects] == list(enumerate(labels))
    assert np.allclose(boxes(read), boxes(true))


def test_sceneverses_points_are_aligned_already_and_count_from_0(scan, tmp_path):
    torch = pytest.importorskip("torch")
    true = scene_in(scan)
    points = load_geometry(true)
    saved = (points.points.astype(np.float32), points.colours.astype(np.float32), points.instances)
    torch.save(saved, file_in(tmp_path, f"scan_data/pcd_with_global_alignment/{ROOM}.pth"))
    labels = {item.id: item.label for item in true.objects}
    torch.save(labels, file_in(tmp_path, f"scan_data/instance_id_to_label/{ROOM}.pth"))
    shutil.copy(scan / f"{ROOM}.txt", tmp_path / "scan_data")
    read = scene_in(tmp_path / "scan_data")
    assert {item.id: item.label for item in read.objects} == labels
    assert np.allclose(boxes(read), boxes(true), atol=1e-3)
    assert np.allclose(load_geometry(read).points, points.points, atol=1e-3)


def test_nothing_in_a_torch_file_is_run(tmp_path):
    torch = pytest.importorskip("torch")

    class Touches:
        def __reduce__(self):
            return (tmp_path / "touched").touch, ()

    torch.save((Touches(),), file_in(tmp_path, f"scan_data/pcd_with_global_alignment/{ROOM}.pth"))
    assert "damaged scan" in {finding.kind for finding in scene_in(tmp_path / "scan_data").findings}
    assert not (tmp_path / "touched").exists()


def test_a_scannetpp_scene_is_named_by_its_folder(scan, tmp_path):
    names = {"*_2.ply": "mesh_aligned_0.05.ply", "*.segs.json": "segments.json", "*.agg*": "segments_anno.json"}
    for pattern, name in names.items():
        shutil.copy(next(scan.glob(pattern)), file_in(tmp_path, f"data/0a5c013435/scans/{name}"))
    (scan / f"{ROOM}.txt").unlink()  # so that neither is aligned
    read = read_scene("0a5c013435", discover([tmp_path / "data"])["0a5c013435"])
    assert np.allclose(boxes(read), boxes(scene_in(scan)))
    assert len(load_geometry(read).faces)
    assert not read.findings


def test_the_aggregation_of_the_fine_mesh_will_do(scan):
    true = scene_in(scan)
    (scan / f"{ROOM}.aggregation.json").rename(scan / f"{ROOM}_vh_clean.aggregation.json")
    assert scene_in(scan).objects == true.objects
