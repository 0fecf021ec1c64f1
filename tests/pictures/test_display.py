import numpy as np

from reviewer.core.scenes.scene import Geometry
from reviewer.core.scenes.view import Camera
from reviewer.pictures.display import Display, thinned
from tests.support.rooms import WHITE, scene_of


def test_a_box_that_holds_another_lets_it_be_seen_and_clicked():
    scene = scene_of(("stall", (0, 0, 0), (1.5, 1.5, 2), WHITE), ("toilet", (0, 0, 0), (0.5, 0.7, 0.7), WHITE))
    display = Display.of(scene, None)
    camera = Camera.looking(np.array([0, -3, 1.5]), np.array([0, 0, 0.3]))
    corners = display.geometry.points[display.geometry.faces]
    outwards = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    owners = display.owners[display.geometry.faces[:, 0]]
    for object_id, sign in ((0, -1), (1, 1)):
        facing = (outwards * (corners[:, 0] - scene.by_id[object_id].box.center)).sum(axis=1)
        assert (sign * facing[owners == object_id] > 0).all()
    assert [display.object_at(camera, pixel, np.inf) for pixel in ((320, 240), (320, 60))] == [1, 0]


def test_thinning_keeps_the_shape_and_a_whole_mesh(room_pictures):
    thin = thinned(room_pictures.geometry, 10_000)
    assert isinstance(thin, Geometry)
    assert 3_000 < len(thin.points) <= 10_000
    assert thin.faces.max() < len(thin.points)
    assert np.allclose(np.ptp(thin.points, axis=0), np.ptp(room_pictures.geometry.points, axis=0), atol=0.25)
