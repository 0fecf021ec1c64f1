import json
import struct
import zlib
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from reviewer.core.box import transformed
from reviewer.core.errors import ReviewerError
from reviewer.formats.discovery import discover
from reviewer.formats.object_table import object_table_bytes
from reviewer.formats.photos import open_photos, write_photos
from reviewer.formats.ply import parse_ply
from reviewer.formats.scenes import load_geometry, read_scene

ROOM = "scene9000_00"


def scene_in(*folders):
    return read_scene(ROOM, discover(folders)[ROOM])


def kinds(scene):
    return {finding.kind for finding in scene.findings}


def test_a_rotated_scan_is_aligned_exactly_once(built_demo):
    scene = scene_in(built_demo.parent / "scans")
    geometry, couch = load_geometry(scene), scene.by_id[0]
    assert np.allclose(couch.box.numbers, [0, 1.8, 0.45, 2.1, 0.9, 0.8], atol=0.02)
    assert np.allclose(geometry.points[geometry.members(couch)].min(axis=0), couch.box.low)


def test_known_defects_of_scannet_are_handled_and_reported(demo):
    folder = demo.parent / "scans" / ROOM
    file = folder / f"{ROOM}.aggregation.json"
    groups = json.loads(file.read_text())["segGroups"]
    file.write_text(
        json.dumps(
            {"segGroups": [*groups, groups[0] | {"objectId": 70}, {"objectId": 71, "segments": [], "label": "x"}]}
        )
    )
    (folder / f"{ROOM}.txt").write_text("sceneType = Office")
    scene = scene_in(folder)
    assert kinds(scene) == {"objects listed twice", "empty instance", "no axisAlignment"}
    assert scene.by_id[70].box == scene.by_id[0].box and scene.classmates(0) == []
    file.unlink()
    assert "no objects" in kinds(scene_in(folder))


def test_the_richest_source_wins_and_a_table_fills_its_gaps(built_demo, tmp_path):
    objects = [{"id": n, "label": "from the table", "center": [0, 0, 0], "size": [1, 1, 1 + n]} for n in (0, 90)]
    (tmp_path / f"{ROOM}.objects.json").write_text(json.dumps({"objects": objects}))
    scene = scene_in(tmp_path, built_demo.parent / "scans")
    assert (scene.by_id[0].label, scene.by_id[90].label) == ("couch", "from the table")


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
    assert scene.findings[0].detail.startswith(said) and scene.by_id[0].box.iou(source.by_id[0].box) > 0.99
    loaded = load_geometry(scene)
    assert loaded is None if said == "not shown" else np.allclose(loaded.points, geometry.points, atol=1e-4)


def test_a_pickle_in_an_npy_file_is_refused(tmp_path):
    np.save(tmp_path / f"{ROOM}_vert.npy", np.array([{"a": 1}], object))
    with pytest.raises(ReviewerError, match="not a readable numeric"):
        scene_in(tmp_path)


HEADER = (
    "ply\nformat {} 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\nelement face "
    "2\nproperty list uchar int vertex_indices\nend_header\n"
)
SQUARE = [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0]


@pytest.mark.parametrize(
    "data",
    [
        (HEADER.format("ascii", 4) + "0 0 0\n1 0 0\n1 1 0\n0 1 0\n4 0 1 2 3\n3 0 1 2\n").replace("\n", "\r\n").encode(),
        HEADER.format("binary_big_endian", 4).encode() + struct.pack(">12fB4iB3i", *SQUARE, 4, 0, 1, 2, 3, 3, 0, 1, 2),
    ],
    ids=["ascii", "big-endian"],
)
def test_ply_files_with_mixed_polygons(data):
    geometry = parse_ply(data, "x.ply")
    assert geometry.points.ravel().tolist() == SQUARE and geometry.faces.tolist() == [[0, 1, 2], [0, 2, 3], [0, 1, 2]]


@pytest.mark.parametrize(("count", "message"), [(40_000_000, "more than the file holds"), (10**12, "past the limit")])
def test_a_ply_header_that_lies_is_refused(count, message):
    with pytest.raises(ReviewerError, match=message):
        parse_ply(HEADER.format("binary_little_endian", count).encode() + bytes(100), "x.ply")


def sens_bytes(poses, promised=None):
    lens = np.diag([50.0, 50, 1, 1])
    lens[:2, 2] = 31.5, 23.5
    head = (
        struct.pack("<IQ", 4, 1)
        + b"s"
        + struct.pack("<64f2i4IfQ", *np.tile(lens.ravel(), 4), 2, 1, 64, 48, 64, 48, 1000, promised or len(poses))
    )
    for number, pose in enumerate(poses):
        Image.new("RGB", (64, 48), (number * 100, 0, 0)).save(colour := BytesIO(), "JPEG")
        depth = zlib.compress(np.full((48, 64), 1500, "<u2").tobytes())
        head += struct.pack("<16f4Q", *pose.ravel(), 0, 0, colour.tell(), len(depth)) + colour.getvalue() + depth
    return head


def test_photos_read_alike_from_sens_exported_and_flat_layouts(tmp_path):
    (tmp_path / "a.sens").write_bytes(sens_bytes([np.eye(4), np.full((4, 4), -np.inf), np.eye(4)]))
    write_photos(open_photos(tmp_path / "a.sens"), [0, 2], tmp_path / "exported")
    (tmp_path / "flat").mkdir()
    for file in (tmp_path / "exported").glob("*/[02].*"):
        (tmp_path / "flat" / f"0000{file.name}").write_bytes(file.read_bytes())
    np.savetxt(
        tmp_path / "flat/intrinsic.txt", np.diag([2, 2, 1]) @ open_photos(tmp_path / "a.sens").intrinsic
    )  # from before a resize
    for name in ("a.sens", "exported", "flat"):
        photos = open_photos(tmp_path / name)
        assert list(photos.poses) == [0, 2] and abs(photos.colour(2).getpixel((5, 5))[0] - 200) < 5
        assert np.allclose(photos.depth(2), 1.5) and abs(photos.intrinsic[0, 0] - 50) < 1


@pytest.mark.parametrize("promised", [3, 10**15])
def test_a_sens_header_that_lies_is_refused(tmp_path, promised):
    (tmp_path / "a.sens").write_bytes(sens_bytes([np.eye(4)], promised))
    with pytest.raises(ReviewerError, match=r"not a readable \.sens"):
        open_photos(tmp_path / "a.sens")
