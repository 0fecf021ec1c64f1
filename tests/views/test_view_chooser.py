from dataclasses import replace

import numpy as np

from reviewer.views.jpegs import jpeg_of
from reviewer.views.scene_pictures import ScenePictures
from reviewer.views.view_chooser import ViewChooser
from tests.support.models import COUCH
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
