import numpy as np
import pytest

from reviewer.core.scenes.scene import STRUCTURE
from reviewer.pictures.framing import ceiling_height, first_camera
from reviewer.pictures.sightlines import sightlines_of
from tests.support.models import PICTURE


@pytest.fixture
def sightlines(room_pictures):
    scene = room_pictures.scene
    return sightlines_of(scene, room_pictures.geometry, None, ceiling_height(scene))


def test_a_picture_on_a_wall_is_first_seen_from_its_front(room_pictures, sightlines):
    box = room_pictures.scene.by_id[PICTURE].box
    thin = 1 if box.size[1] < box.size[0] else 0
    camera = first_camera(sightlines, [box], 1.5)
    assert camera.forward[thin] * np.sign(box.center[thin] - room_pictures.scene.bounds.center[thin]) > 0.45


@pytest.mark.parametrize("aspect", [0.8, 1.7])
def test_things_all_over_a_room_stand_in_the_middle_and_fill_the_picture(room_pictures, sightlines, aspect):
    scene = room_pictures.scene
    boxes = [item.box for item in scene.objects if item.label not in STRUCTURE]
    camera = first_camera(sightlines, boxes, aspect)
    pixels, _ = camera.project(np.concatenate([box.corners for box in boxes]))
    shares = pixels / (camera.width, camera.height)
    fullest = np.ptp(shares, axis=0).argmax()
    assert np.ptp(shares, axis=0)[fullest] > 0.75
    assert abs(shares.min(axis=0) + shares.max(axis=0) - 1)[fullest] < 0.04
    assert 0 < shares.min() < shares.max() < 1
