"""Photos, crops, clouds, names and the plan."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtTest import QTest

from reviewer.formats.scenes.ply import parse_ply, ply_bytes
from reviewer.store.project import Project
from tests.support.curator import LAMP, LEFT
from tests.support.models import COUCH, DEMO_ROOM
from tests.support.pictures import write_couch_photos


def test_a_photo_takes_the_scenes_place_with_its_boxes_live(launch, cli, demo):
    with Project(demo) as project:
        camera = write_couch_photos(project.scenes.get(DEMO_ROOM), demo.parent / "scans" / DEMO_ROOM)
    cli("import", demo, "--scans", demo.parent / "scans")
    ada = launch(demo).find("this is a blue couch").press("P").wait(pictures=True)
    assert ada.view.photo.chosen.view.frame == 2
    assert np.allclose(ada.view.overlay.cameras()[0].position, camera.position, atol=0.01)
    red, green, blue, _ = ada.view.grab().toImage().pixelColor(ada.view.width() // 2, ada.view.height() // 6).getRgb()
    assert green > 100 > red + blue
    assert f"couch #{COUCH}" in ada.click_object(COUCH).news
    assert ada.press("F").view.photo is None


def test_a_click_on_a_crop_moves_the_camera_to_where_it_was_taken(ada):
    crops = ada.find(LAMP).wait(pictures=True).screen.stage.crops
    cell = crops.cells[-1]
    QTest.mouseClick(crops, LEFT, pos=cell.place.center())
    taken = ada.wait(pictures=True).view.loaded.chooser.views_of(cell.name.object_id)[cell.name.rank]
    assert np.allclose(ada.view.overlay.cameras()[0].position, taken.view.camera.position, atol=0.01)


def test_a_cloud_gets_a_surface_that_is_kept_and_its_points_stay_a_key_away(launch, cli, uncached_demo):
    pytest.importorskip("open3d")
    demo = uncached_demo
    file = demo.parent / "scans" / DEMO_ROOM / f"{DEMO_ROOM}_vh_clean_2.ply"
    file.write_bytes(ply_bytes(replace(parse_ply(file.read_bytes(), file), faces=None)))
    cli("import", demo, "--scans", demo.parent / "scans")
    ada = launch(demo).find(LAMP)
    assert "Rebuilding" in ada.view.overlay.notice
    assert ada.model.can_decide
    points = ada.pixels()

    surface = ada.wait(pictures=True).pixels()
    assert "Rebuilt from" in ada.view.overlay.notice
    assert (surface != points).mean() > 0.2
    assert (ada.press("M").pixels() != points).mean() < 0.002
    ada.window.close()
    assert "Rebuilt from" in launch(demo).view.overlay.notice


def test_a_click_on_the_plan_shows_the_room_from_above(ada):
    overlay = ada.view.overlay
    QTest.mouseClick(overlay, LEFT, pos=overlay.plan.place.center().toPoint())
    assert overlay.cameras()[0].forward[2] < -0.99


def test_the_blocks_of_a_room_without_a_scan_are_named(launch, path):
    overlay = launch(path).find("room0/4/0").press("T").view.overlay
    named = overlay.grab().toImage()
    overlay.names_objects = False
    assert overlay.grab().toImage() != named


@pytest.mark.parametrize(("faced", "way"), [("door", 1), ("window", -1)])
def test_the_first_camera_looks_the_way_that_the_sentence_says(launch, cli, path, faced, way):
    cli("decide", path, "room0/8/0", "edit", "--text", f"facing the {faced}, it is the chair on the left.")
    ada = launch(path).find("room0/8/0")
    scene = ada.review.case.scene
    forward = np.array(ada.view.overlay.cameras()[0].forward[:2])
    to_faced = next(item.box.center for item in scene.objects if item.label == faced) - np.array([0, -2, 0])
    assert forward[0] * way > 0
    assert forward @ to_faced[:2] / np.linalg.norm(forward) / np.linalg.norm(to_faced[:2]) > 0.6


def test_a_missing_library_is_named_and_the_points_are_not_blamed(launch, cli, uncached_demo, tmp_path, monkeypatch):
    pytest.importorskip("open3d")
    (tmp_path / "open3d.py").write_text("raise ImportError('libusb-1.0.so.0: cannot open shared object file')")
    monkeypatch.syspath_prepend(tmp_path)  # the surface is rebuilt in a new process, which takes over the path
    demo = uncached_demo
    file = demo.parent / "scans" / DEMO_ROOM / f"{DEMO_ROOM}_vh_clean_2.ply"
    file.write_bytes(ply_bytes(replace(parse_ply(file.read_bytes(), file), faces=None)))
    cli("import", demo, "--scans", demo.parent / "scans")
    assert "apt-get install libusb-1.0-0" in launch(demo).find(LAMP).wait(pictures=True).view.overlay.notice
