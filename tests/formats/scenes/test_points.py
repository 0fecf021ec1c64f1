from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from reviewer.core.box import Box
from reviewer.core.scenes.scene import Geometry, SceneObject
from reviewer.formats.scenes.points import with_looks
from reviewer.store.project import Project

RED = (200, 30, 30)
BLACK = (10, 10, 10)
CHAIR = SceneObject(0, "chair", Box((0, 0, 0.5), (0.5, 0.5, 1)))


def chair_with_its_back_to_the_west():
    rng = np.random.default_rng(0)
    seat = rng.uniform((-0.25, -0.25, 0), (0.25, 0.25, 0.5), (600, 3))
    back = rng.uniform((-0.25, -0.25, 0.5), (-0.2, 0.25, 1), (400, 3))
    return Geometry(np.vstack([seat, back]), np.array([RED] * 600 + [BLACK] * 400, np.uint8))


@pytest.mark.parametrize("instances", [None, np.zeros(1000, int)])
def test_points_give_the_main_colours_and_the_way_that_a_back_faces(instances):
    (chair,) = with_looks([CHAIR], replace(chair_with_its_back_to_the_west(), instances=instances))
    assert chair.tones == ((RED, 0.6), (BLACK, 0.4))
    assert chair.facing == pytest.approx((1, 0), abs=0.1)


def test_without_masks_a_smaller_box_keeps_its_own_points():
    cushion = SceneObject(1, "cushion", Box((0, 0, 0.25), (0.5, 0.5, 0.5)))
    chair, cushion = with_looks([CHAIR, cushion], chair_with_its_back_to_the_west())
    assert [tone.rgb for tone in chair.tones] == [BLACK]
    assert cushion.tones[0].rgb == RED
    assert cushion.facing is None


def test_a_scan_that_has_only_moved_is_not_measured_anew(cli, demo):
    with Project(demo) as project:
        scene = project.scenes.get(next(iter(project.scenes.sizes())))
        assert any(item.tones for item in scene.objects)
        as_in_format_1 = tuple(replace(item, tones=(), facing=None) for item in scene.objects)
        project.scenes.put([replace(scene, objects=as_in_format_1)])
    cli("judge", demo)
    cli("relocate", demo, "--scans", Path(scene.files.geometry).parent.parent)
    assert not any(row["stale"] for row in cli.rows(demo).values())
