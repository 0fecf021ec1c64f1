import numpy as np

from reviewer.core.scenes.scene import Geometry
from reviewer.pictures.membership import points_of
from tests.support.rooms import BROWN, WHITE, scene_of


def level_patch(reach, height):
    steps = np.arange(-reach, reach, 0.02)
    return np.array([(x, y, height) for x in steps for y in steps])


def test_without_masks_a_loose_box_claims_neither_the_floor_nor_what_stands_on_it():
    scene = scene_of(("table", (0, 0, -0.02), (1, 1, 0.9), BROWN), ("cup", (0, 0, 0.78), (0.2, 0.2, 0.1), WHITE))
    floor = level_patch(1, 0)
    top = level_patch(0.4, 0.75)
    cup = level_patch(0.05, 0.85)
    points = np.concatenate([floor, top, cup])
    geometry = Geometry(points, np.zeros(points.shape, np.uint8))
    own = points_of(scene, geometry, 0, scene.by_id[0].box)
    assert np.array_equal(points[own], top)
