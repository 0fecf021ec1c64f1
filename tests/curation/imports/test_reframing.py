"""Scenes that were saved with another up axis or unit."""

import json
from dataclasses import replace

import numpy as np
import pytest

import reviewer
from reviewer.core.scenes.frame import Frame
from reviewer.core.scenes.scene import Geometry
from reviewer.formats.scenes.discovery import discover
from reviewer.formats.scenes.ply import ply_bytes
from reviewer.formats.scenes.reading import load_geometry, read_scene
from reviewer.pictures.scene_pictures import ScenePictures
from reviewer.store.project import Project
from tests.support.rooms import lounge, write_table, y_up_in_millimetres
from tests.support.scans import ROOM, scene_in, sens_bytes

RIGHT = ("--up", "y", "--unit", "mm")
OWN_BOX = [-2000.0, 900.0, -2600.0, 300.0, 600.0, 200.0]


@pytest.fixture
def turned(cli, lounges, tmp_path):
    """A judged project in which room0 has y up and is in millimetres."""
    write_table(lounges[1], y_up_in_millimetres(lounge("room0")))
    cli("import", tmp_path / "t.reviewer", lounges[0], "--scans", lounges[1])
    cli("judge", tmp_path / "t.reviewer")
    return tmp_path / "t.reviewer"


def scores(cli, path, room):
    return [row["score"] for key, row in cli.rows(path).items() if key.startswith(room)]


def test_it_gets_no_scores_until_it_is_put_right(cli, turned, lounges):
    said = cli("check", turned).stdout
    assert "--up y" in said
    assert "looks like mm" in said
    assert set(scores(cli, turned, "room0")) == {None}
    assert not cli.json("show", turned, "room0/2/0")["repairs"]
    assert "--up y" in cli.refusal("query", turned, "room0", "the lamp")

    said = cli("import", turned, "--scans", lounges[1], *RIGHT).stderr
    assert "renumbered" not in said
    assert "room1: it looks right as it is" in said
    assert scores(cli, turned, "room0") == scores(cli, turned, "room1")

    cli("import", turned, lounges[0])
    assert "Nothing is missing or odd" in cli("check", turned).stdout


def test_no_model_is_asked_about_it(cli, turned, server):
    options = ("--model", "stand-in", "--base-url", server.url)
    assert "--up y" in cli("judge", turned, "--scene", "room0", *options, code=1).stderr
    assert not server.requests


def test_a_wrong_axis_or_unit_is_told_in_terms_of_the_files(cli, turned):
    said = cli("import", turned, "--up", "-y", "--unit", "cm").stderr
    assert "--up y" in said
    assert "looks like mm" in said
    assert set(scores(cli, turned, "room0")) == {None}
    assert "is not a unit" in cli.refusal("import", turned, "--unit", "-1")


def test_a_user_who_says_z_and_metres_is_believed(cli, turned):
    cli("import", turned, "--up", "z", "--unit", "m")
    assert None not in scores(cli, turned, "room0")


def test_boxes_come_in_and_go_out_in_the_users_frame(cli, turned, tmp_path):
    cli("import", turned, *RIGHT)
    cli("ground", turned)
    couch = y_up_in_millimetres(lounge()).by_id[4].box
    assert cli.rows(turned)["room0/4/0"]["grounded_box"] == pytest.approx(couch.numbers)

    cli("correct", turned, "room0", 2, "--box", *OWN_BOX)
    cli("decide", turned, "room0/3/0", "edit", "--box", *OWN_BOX)
    with Project(turned) as project:
        assert project.scenes.get("room0").by_id[2].box.numbers == pytest.approx([-2, 2.6, 0.9, 0.3, 0.2, 0.6])
    assert cli.json("corrections", turned)["box"] == OWN_BOX

    np.save(tmp_path / "room0_aligned_bbox.npy", [[0.0] * 7 + [number] for number in (2, 3)])
    cli("export", turned, tmp_path / "out", "--box-arrays", tmp_path)
    for name in ("objects.json", "boxes.json"):
        assert json.loads((tmp_path / "out/changes" / name).read_text())[0]["box"] == OWN_BOX
    assert np.load(tmp_path / "out/boxes/room0_aligned_bbox.npy")[:, :6].tolist() == [OWN_BOX, OWN_BOX]


def test_a_curators_box_is_never_left_in_the_old_frame(cli, turned, tmp_path):
    cli("assign", turned, tmp_path / "bundles", "--curator", "ada")
    cli("decide", tmp_path / "bundles/ada/ada.reviewer", "room0/3/0", "edit", "--box", *OWN_BOX)
    cli("correct", turned, "room0", 2, "--box", *OWN_BOX)
    assert "the boxes of #2 in room0" in cli.refusal("import", turned, *RIGHT)
    cli("correct", turned, "room0", 2, "--undo")
    cli("import", turned, *RIGHT)
    assert "the boxes of room0/3/0" in cli.refusal("merge", turned, tmp_path / "bundles")


def test_scenes_that_come_later_get_their_folders_frame(lounges, tmp_path):
    rows = json.loads(lounges[0].read_text())
    for room in ("room0", "room1"):
        write_table(lounges[1], y_up_in_millimetres(lounge(room)))
        (tmp_path / f"{room}.json").write_text(json.dumps([row for row in rows if row["scene_id"] == room]))
    with reviewer.Project(tmp_path / "api.reviewer") as project:
        assert not project.import_files(tmp_path / "room0.json", scans=lounges[1], up="y", unit=0.001)
        assert not project.import_files(tmp_path / "room1.json")
        assert project.judge()["failed"] == 0


def test_points_and_photos_turn_with_the_boxes(demo, tmp_path):
    true = scene_in(demo.parent / "scans" / ROOM)
    points = load_geometry(true)
    x, y, z = points.points.T
    folder = tmp_path / "phone"
    write_table(folder, y_up_in_millimetres(true))
    (folder / f"{ROOM}.ply").write_bytes(ply_bytes(Geometry(1000 * np.c_[x, z, -y], points.colours)))
    pose = np.eye(4)
    pose[1, 3] = 1500
    (folder / f"{ROOM}.sens").write_bytes(sens_bytes([pose]))

    read = read_scene(ROOM, discover([folder])[ROOM], Frame("y", 0.001))
    assert "boxes miss the points" not in {finding.kind for finding in read.findings}
    assert np.allclose(load_geometry(read).points, points.points, atol=1e-4)
    camera = ScenePictures(read, tmp_path / "cache").photo_cameras[0]
    assert (camera.position, camera.forward) == ((0, 0, 1.5), (0, -1, 0))
    unturned = replace(read, files=replace(read.files, frame=Frame()))
    assert read.pictures_fingerprint != unturned.pictures_fingerprint
