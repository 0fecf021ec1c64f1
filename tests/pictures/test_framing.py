import numpy as np
import pytest

from reviewer.core.scene import STRUCTURE
from reviewer.pictures.framing import first_camera
from tests.support.models import PICTURE


def test_a_picture_on_a_wall_is_first_seen_from_its_front(room_pictures):
    box = room_pictures.scene.by_id[PICTURE].box
    thin = 1 if box.size[1] < box.size[0] else 0
    camera = first_camera(room_pictures.scene, [box], 1.5)
    assert camera.forward[thin] * np.sign(box.center[thin] - room_pictures.scene.bounds.center[thin]) > 0.45


@pytest.mark.parametrize("aspect", [0.8, 1.7])
def test_things_all_over_a_room_stand_in_the_middle_and_fill_the_picture(room_pictures, aspect):
    scene = room_pictures.scene
    boxes = [item.box for item in scene.objects if item.label not in STRUCTURE]
    camera = first_camera(scene, boxes, aspect)
    pixels, _ = camera.project(np.concatenate([box.corners for box in boxes]))
    shares = pixels / (camera.width, camera.height)
    fullest = np.ptp(shares, axis=0).argmax()
    assert np.ptp(shares, axis=0)[fullest] > 0.75
    assert abs(shares.min(axis=0) + shares.max(axis=0) - 1)[fullest] < 0.03
    assert 0 < shares.min() < shares.max() < 1
