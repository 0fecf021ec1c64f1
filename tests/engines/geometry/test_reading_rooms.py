"""What the engine makes of a sentence in a room, where the parse alone does not show it."""

from dataclasses import replace

import pytest

from reviewer.core.sample import Query
from reviewer.core.scenes.scene import Scene, Tone
from reviewer.engines.grounder.finders.by_label import LabelFinder
from reviewer.engines.grounder.geometry import ground
from tests.support.rooms import BLACK, BROWN, WHITE, lounge, scene_of, verdict_on

CHAIR = (0.5, 0.5, 0.9)
GREY = (110, 110, 110)


def pick(text, scene):
    return ground(Query(scene.id, text), LabelFinder(scene.distinct, has_true_objects=True)).pick.object_id


def two_chairs(first, second, *others):
    return scene_of(("chair", (-1, 0, 0), CHAIR, first), ("chair", (1, 0, 0), CHAIR, second), *others)


def changed(scene, object_id, **changes):
    return Scene(scene.id, tuple(replace(item, **changes) if item.id == object_id else item for item in scene.objects))


@pytest.mark.parametrize(
    ("word", "colour"),
    [("blue", (30, 50, 200)), ("green", (20, 160, 40)), ("yellow", (240, 220, 20)), ("red", (250, 10, 10))],
)
def test_a_vivid_colour_is_its_colour(word, colour):
    verdict = verdict_on(f"the {word} chair", 0, scene=two_chairs(colour, GREY))
    assert verdict.cause == "sound"
    assert verdict.fits[0].truths[0] > 0.7


def test_white_is_white_in_shadow_and_under_a_warm_lamp():
    dim = (85, 82, 78)
    dark_things = [("box", (-1, y, 0), CHAIR, BLACK) for y in (-0.6, 0.6)]
    in_shadow = verdict_on("the white chair", 0, scene=two_chairs(dim, BLACK, *dark_things))
    in_the_open = verdict_on("the white chair", 0, scene=two_chairs(dim, BLACK))
    assert in_shadow.fits[0].truths[0] > in_the_open.fits[0].truths[0]
    assert verdict_on("the white chair", 0, scene=two_chairs((245, 220, 150), BLACK)).cause == "sound"


def test_a_main_tone_counts_where_the_mean_is_mud():
    scene = two_chairs(GREY, GREY)
    tones = (Tone((200, 30, 30), 0.5), Tone((20, 190, 190), 0.5))
    assert verdict_on("the red chair", 1, scene=scene).score <= 3
    assert verdict_on("the red chair", 1, scene=changed(scene, 1, tones=tones)).cause == "sound"


@pytest.mark.parametrize("turned", [0, 1])
def test_a_chair_faces_the_way_that_its_points_show(turned):
    scene = two_chairs(BLACK, BLACK, ("window", (0, 2.95, 1), (3, 0.08, 1), WHITE))
    scene = changed(changed(scene, turned, facing=(0, 1)), 1 - turned, facing=(0, -1))
    assert pick("the chair facing the window", scene) == turned


def test_from_a_stated_viewpoint_only_one_is_on_the_right():
    scene = two_chairs(BLACK, BLACK, ("piano", (-2.2, 2.6, 0), (1.4, 0.6, 1.2), BROWN))
    left, right = (fit.truths[0] for fit in verdict_on("facing the piano, the chair on the right", 0, scene=scene).fits)
    assert left < 0.15 < 0.85 < right


def test_all_directions_of_a_sentence_are_read_in_one_view():
    corners = [("chair", (x, y, 0), CHAIR, BLACK) for x in (-1, 1) for y in (-1, 1)]
    scene = scene_of(*corners, ("window", (0, 2.95, 1), (1.2, 0.08, 1), WHITE))
    assert pick("facing the window, the upper left chair", scene) == 1
    assert pick("facing the window, the lower right chair", scene) == 2


def test_door_and_doors_are_told_apart_where_the_room_has_both():
    scene = scene_of(("door", (2.95, 0, 0), (0.08, 0.9, 2), WHITE), ("doors", (-2.95, 0, 0), (0.08, 0.9, 2), WHITE))
    assert [pick("the door", scene), pick("the doors", scene)] == [0, 1]


def test_a_door_is_not_the_doors_where_the_room_has_those():
    single = [("door", (2.95, y, 0), (0.08, 0.9, 2), WHITE) for y in (0, -1)]
    scene = scene_of(*single, ("doors", (1.5, -2.95, 0), (1.6, 0.08, 2), WHITE))
    assert verdict_on("the door closest to the set of double doors", 1, scene=scene).fits[0].landmarks == ((2,),)


def test_a_comparison_is_made_within_its_scope():
    chairs = [("chair", (x, y, 0), CHAIR, BLACK) for x, y in ((-2.2, 0.7), (-1.2, 0.7), (2, 0))]
    scene = scene_of(
        *chairs, ("desk", (-1.7, 0, 0), (1.6, 0.8, 0.7), BROWN), ("door", (2.95, 0, 0), (0.1, 1, 2), WHITE)
    )
    assert verdict_on("of the chairs at the desk, the one closest to the door", 1, scene=scene).cause == "sound"


def test_a_far_object_that_is_only_loosely_named_is_not_drawn_as_the_landmark():
    assert verdict_on("the couch next to the nightstand", 4).fits[0].landmarks == ((),)
    assert verdict_on("the couch next to the desk", 4).fits[0].landmarks == ((7,),)


@pytest.mark.parametrize("text", ["the lamp on the right", "the desk closest to the door", "the thing on a table"])
@pytest.mark.parametrize("target", [0, 2, 3, 7])
def test_the_likeliest_of_those_that_fit_is_the_agents_pick_whatever_the_target(text, target):
    fits = verdict_on(text, target).fits
    assert max(fit.chance for fit in fits) == next(fit.chance for fit in fits if fit.object_id == pick(text, lounge()))
