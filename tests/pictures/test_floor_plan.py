import numpy as np

from reviewer.core.scenes.view import ROLE_COLOURS, Tag
from reviewer.pictures.floor_plan import draw_plan, plan_view
from reviewer.pictures.scene_pictures import ScenePictures
from tests.support.pictures import has_colour
from tests.support.rooms import lounge


def test_the_plan_has_no_perspective_and_north_is_up():
    camera = plan_view(lounge()).camera
    (foot, top, north, east), _ = camera.project(np.array([(2, 2, 0), (2, 2, 2.4), (2, 3, 0), (3, 2, 0)]))
    assert np.abs(top - foot).max() < 0.05
    assert np.allclose(north - foot, (0, -(east - foot)[0]), atol=0.05)
    assert east[0] > foot[0]


def test_a_room_with_boxes_only_has_a_plan_on_which_a_tagged_object_is_where_it_stands(tmp_path):
    scene = lounge()
    desk = scene.by_id[7].box
    view = plan_view(scene, [Tag(7, "desk #7", desk, "target")])
    rows, columns = np.nonzero(has_colour(draw_plan(ScenePictures(scene, tmp_path), view), ROLE_COLOURS["target"]))
    (west, east), _ = view.camera.project(np.array([desk.low, desk.high]))
    assert np.allclose([columns.min(), columns.max()], [west[0], east[0]], atol=3)
    assert rows.min() > 0.75 * view.camera.height
