import numpy as np

from reviewer.core.box import Box
from reviewer.core.scenes.scene import Scene, SceneFiles
from reviewer.core.scenes.view import Camera, Tag, View
from reviewer.pictures.jpegs import reference_of
from reviewer.pictures.scene_pictures import ScenePictures
from tests.support.models import COUCH


def test_a_wall_hides_what_is_behind_it(room_pictures):
    outside = View("render", Camera.looking(np.array([0, 5, 1]), np.array([0, 0, 0.5])))
    assert not room_pictures.sees(outside, np.array([room_pictures.scene.by_id[COUCH].box.center])).any()


def test_a_picture_keeps_the_reference_that_paid_replies_are_stored_under(tmp_path):
    scene = Scene("room", (), SceneFiles(checksum="abc"))
    camera = Camera.looking(np.array([2, -1, 1.5]), np.array([0, 0, 0.5]))
    view = View("render", camera, tags=(Tag(3, "A", Box((0.0, 0.0, 0.5), (1.0, 1.0, 1.0))),))
    assert reference_of(ScenePictures(scene, tmp_path), view) == "cdf1277bc6e5ee11471b/263ba3dbe2b625f320e4.jpg"
