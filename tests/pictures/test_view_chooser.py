import shutil
from dataclasses import replace

import numpy as np

from reviewer.formats.scenes.photos import problem_with
from reviewer.pictures.jpegs import jpeg_of
from reviewer.pictures.scene_pictures import ScenePictures
from reviewer.pictures.view_chooser import ViewChooser
from tests.support.models import COUCH, PICTURE
from tests.support.pictures import write_couch_photos


def test_views_come_from_varied_directions_and_from_the_cache(room_pictures):
    chosen = ViewChooser(room_pictures).views_of(COUCH)
    first, second = (np.array(one.view.camera.forward) for one in chosen[:2])
    assert first @ second < 0.9
    picture = jpeg_of(room_pictures, chosen[0].view)
    again = ScenePictures(room_pictures.scene, room_pictures.cache)
    assert ViewChooser(again).views_of(COUCH) == chosen
    assert jpeg_of(again, chosen[0].view) == picture
    assert "geometry" not in vars(again)


def test_a_photo_is_preferred_unless_its_depth_hides_the_object(room_pictures, tmp_path):
    write_couch_photos(room_pictures.scene, tmp_path / "photos")
    scene = replace(room_pictures.scene, files=replace(room_pictures.scene.files, photos=str(tmp_path / "photos")))
    frames = [one.view.frame for one in ViewChooser(ScenePictures(scene, tmp_path)).views_of(COUCH)]
    assert frames[0] == 2
    assert 1 not in frames


def test_a_damaged_frame_costs_only_itself(room_pictures, tmp_path, caplog):
    photos = tmp_path / "photos"
    write_couch_photos(room_pictures.scene, photos)
    for number in (0, 3, 4):  # copies of the good frame
        for file in list(photos.glob("*/2.*")):
            shutil.copy(file, file.with_stem(str(number)))
    for name in ("color/0.jpg", "color/2.jpg", "pose/3.txt", "depth/4.png"):
        (photos / name).write_bytes((photos / name).read_bytes()[:60])
    assert problem_with(photos) is None

    scene = replace(room_pictures.scene, files=replace(room_pictures.scene.files, photos=str(photos)))
    pictures = ScenePictures(scene, tmp_path)
    views = [one.view for one in ViewChooser(pictures).views_of(COUCH)]
    assert [view.frame for view in views if view.kind == "photo"] == [4]
    assert all(jpeg_of(pictures, view) for view in views)
    assert "2.jpg" in caplog.text
    assert "3.txt" in caplog.text
    assert "4.png" in caplog.text


def test_photos_that_are_all_damaged_are_a_problem(room_pictures, tmp_path):
    write_couch_photos(room_pictures.scene, tmp_path / "photos")
    for file in (tmp_path / "photos/color").iterdir():
        file.write_bytes(b"")
    assert "not a readable JPEG" in problem_with(tmp_path / "photos")


def test_a_picture_is_cropped_from_its_front(room_pictures):
    box = room_pictures.scene.by_id[PICTURE].box
    thin = int(box.size[1] < box.size[0])
    towards_its_wall = np.sign(box.center[thin] - room_pictures.scene.bounds.center[thin])
    cosines = [
        each.view.camera.forward[thin] * towards_its_wall for each in ViewChooser(room_pictures).views_of(PICTURE)
    ]
    assert cosines[0] > 0.8
    assert min(cosines) > -0.2
