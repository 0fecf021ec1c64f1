"""What the engine knows of a room's walls, and of where a reader stands."""

from dataclasses import replace

import numpy as np
import pytest

from reviewer.core.scenes.scene import Geometry, Scene
from reviewer.engines.geometry.room import Room
from reviewer.formats.scenes.points import with_looks
from tests.support.rooms import BLACK, BROWN, WHITE, scene_of, verdict_on

SMALL = (0.5, 0.5, 0.6)
PICTURE = (0.5, 0.04, 0.4)


def with_partition(*walls):
    stands = [("nightstand", (-0.45, 2.7, 0), SMALL, WHITE), ("nightstand", (1.2, 1, 0), SMALL, WHITE)]
    return scene_of(*stands, ("shower", (0.7, 2.4, 0), (1, 1, 2), WHITE), *walls)


def test_things_on_two_sides_of_a_wall_are_not_next_to_each_other():
    text = "the nightstand next to the shower"
    assert verdict_on(text, 0, scene=with_partition()).score > 3
    walled = with_partition(("wall", (0, 1.5, 0), (0.1, 3, 2.4), WHITE))
    assert verdict_on(text, 0, scene=walled).score <= 3
    assert verdict_on(text, 1, scene=walled).score > 3


def bent_wall_points():
    """An L: three metres along y at x = 0, and then three along x."""
    rng = np.random.default_rng(0)
    along = rng.uniform(-3, 3, 3000)
    xy = np.where(along[:, None] < 0, np.c_[0 * along, -along], np.c_[along, 0 * along])
    return np.c_[xy + rng.normal(0, 0.01, xy.shape), rng.uniform(0, 2.4, len(along))]


def test_points_show_the_corner_and_the_part_of_a_room_that_a_bent_wall_makes():
    boxes_only = with_partition(("wall", (1.5, 1.5, 0), (3, 3, 2.4), WHITE))
    points = bent_wall_points()
    traced = Scene("room", tuple(with_looks(boxes_only.objects, Geometry(points, instances=np.full(len(points), 3)))))
    assert not Room(boxes_only.distinct).is_walled_off.any()
    assert Room(traced.distinct).is_walled_off[0].tolist()[:3] == [False, True, True]
    text = "the nightstand in the corner"
    assert verdict_on(text, 0, scene=boxes_only).fits[0].truths[0] < 0.2
    assert verdict_on(text, 0, scene=traced).fits[0].truths[0] > 0.8


@pytest.mark.parametrize(("target", "place"), list(enumerate(["top left", "top right", "bottom left", "bottom right"])))
@pytest.mark.parametrize("wall", [1, -1])
def test_pictures_on_one_wall_have_one_reading(target, place, wall):
    scene = scene_of(*(("picture", (wall * x, wall * 2.95, z), PICTURE, BLACK) for z in (1.6, 1) for x in (-0.4, 0.4)))
    text = f"this is a picture. it is on the {place}."
    flagged = [verdict_on(text, each, scene=scene).score <= 3 for each in range(4)]
    assert flagged == [each != target for each in range(4)]


def test_left_and_right_depend_on_the_viewpoint_only_where_nothing_settles_it():
    def chairs(y):
        return scene_of(*(("chair", (x, y, 0), (0.5, 0.5, 0.9), BLACK) for x in (-0.4, 0.4)))

    text = "the chair on the left"
    assert verdict_on(text, 0, scene=chairs(0)).cause == "depends_on_viewpoint"
    assert verdict_on(text, 0, scene=chairs(2.7)).score > 3
    assert verdict_on(text, 1, scene=chairs(2.7)).cause == "another_fits_better"


def test_a_row_that_meets_a_wall_is_counted_from_its_open_end():
    scene = scene_of(*(("stool", (0, y, 0), (0.4, 0.4, 0.7), BROWN) for y in (0.7, 1.4, 2.1, 2.75)))
    for text in ("the first stool", "the stool furthest from the wall"):
        assert verdict_on(text, 0, scene=scene).score > verdict_on(text, 3, scene=scene).score


def test_points_tell_a_round_table_from_a_square_one():
    scene = scene_of(*(("table", (x, 0, 0), (1, 1, 0.7), BROWN) for x in (-1, 1)))
    square = np.random.default_rng(0).uniform(-0.5, 0.5, (2000, 3))
    disc = square[np.hypot(*square[:, :2].T) < 0.5]
    points = np.concatenate([np.add(disc, (-1, 0, 0.2)), np.add(square, (1, 0, 0.2))])
    instances = np.repeat([0, 1], [len(disc), len(square)])
    measured = replace(scene, objects=tuple(with_looks(scene.objects, Geometry(points, instances=instances))))
    assert verdict_on("the round table", 0, scene=scene).score <= 3
    assert verdict_on("the round table", 0, scene=measured).score > 3
    assert verdict_on("the square table", 0, scene=measured).score <= 3


def test_the_white_one_is_the_whiter_one():
    scene = scene_of(
        ("curtain", (-1, 2.9, 0), (1, 0.1, 2), (250, 250, 250)), ("curtain", (1, 2.9, 0), (1, 0.1, 2), (150, 145, 140))
    )
    assert verdict_on("the white curtain", 0, scene=scene).score > 3
    assert verdict_on("the white curtain", 1, scene=scene).score <= 3
