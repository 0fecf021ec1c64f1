"""A made-up room with a row of chairs, for the geometry engine's tests."""

from reviewer.core.sample import Query
from reviewer.engines.grounder.finders.by_label import LabelFinder
from reviewer.engines.grounder.geometry import ground
from tests.support.rooms import BLACK, BROWN, RED, WHITE, scene_of

LIBRARY = scene_of(
    *(("chair", (x, 2.6, 0), (0.5, 0.5, 0.9), RED if x == 2 else BLACK) for x in (-2, -1, 0, 1, 2)),  # 0 to 4
    ("box", (-2.7, -2.7, 0), (0.4, 0.4, 0.3), BROWN),  # 5
    ("box", (0, 0, 0), (0.9, 0.9, 0.7), BROWN),
    ("box", (2.6, -0.5, 0.8), (0.4, 0.4, 0.3), BROWN),  # 7
    ("desk", (2.6, -0.5, 0), (0.7, 1.4, 0.8), BROWN),
    ("window", (0, 2.97, 1.2), (2, 0.06, 1), WHITE),  # 9
    ("door", (-2.97, 1, 0), (0.06, 0.9, 2), WHITE),
    ("zorbulator", (1, -2.5, 0), (0.5, 0.5, 0.5), WHITE),  # 11
)


def trace_of(text, scene):
    return ground(Query(scene.id, text), LabelFinder(scene.distinct, has_true_objects=True))


def pick(text, scene):
    return trace_of(text, scene).pick.object_id
