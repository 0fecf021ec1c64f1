"""Writing left and right clauses, with a viewpoint that makes them unambiguous. Lengths are in metres."""

from collections.abc import Iterator

import numpy as np

from reviewer.core.box import Array
from reviewer.engines.geometry.maths import right_of, unit
from reviewer.engines.geometry.repair.contrast import ORDINALS, Contrast, TrueClause, plain_place
from reviewer.engines.geometry.repair.landmark_choice import Landmark, is_plural
from reviewer.engines.geometry.walls import TOWARDS_WALLS

_AT_A_WALL = 0.5  # the least length of a landmark's `backing`
_SQUARELY = 0.7  # the least cosine between the direction to its wall and the direction to it from the peers
_AMONG_THEM = 1.0  # a landmark this close to their middle is in no direction from them
_MARGIN = 0.3
_MOST_COUNTED = 4  # peers that may come before the target
_NO_WAY_TO_FACE = ("table", "coffee table", "round table")

_SIDE_BY_SIDE = 0.5  # the greatest gap
_APART = 1.0
_LEVEL = 0.3  # between two centres

_COST = 1.8
_NEIGHBOUR_COST = 2.4
_COUNTING_COST = 1.5  # for each peer that comes before the target


def _gazes(contrast: Contrast, landmark: Landmark) -> list[Array]:
    """Return the gazes that "facing it" may mean: towards its wall, and from the peers; none if they disagree."""
    room = contrast.room
    pulls = TOWARDS_WALLS @ room.backing[landmark.row]
    is_in_a_corner = np.sort(pulls)[-2] > _AT_A_WALL / 2
    if pulls.max() < _AT_A_WALL or is_in_a_corner or room.kinds[landmark.row] in _NO_WAY_TO_FACE:
        return []
    to_the_wall = TOWARDS_WALLS[pulls.argmax()].astype(float)
    offset = room.xy[landmark.alike].mean(axis=0) - room.xy[contrast.everyone].mean(axis=0)
    if np.hypot(*offset) < _AMONG_THEM:
        return [to_the_wall]
    return [to_the_wall, unit(offset)] if unit(offset) @ to_the_wall > _SQUARELY else []


def by_facing(contrast: Contrast, landmark: Landmark) -> Iterator[TrueClause]:
    gazes = _gazes(contrast, landmark)
    if not gazes:
        return
    positions = contrast.room.xy[contrast.everyone]
    from_the_left = plain_place([positions @ right_of(gaze) for gaze in gazes], _MARGIN)
    if from_the_left is None:
        return
    place, side = min((from_the_left, "left"), (len(contrast.peers) - from_the_left, "right"))
    if place > _MOST_COUNTED:
        return
    words = contrast.degree(f"the one on the {side}", f"the {side}most one")
    if place:
        words = f"the {ORDINALS[place]} one from the {side}"
    yield TrueClause(words, "viewpoint", _COST + _COUNTING_COST * place, viewpoint=f"facing {landmark.name_of_all}")


def _sole_neighbour(contrast: Contrast) -> int | None:
    """Return the peer that is close to the target along a wall, or None if they are not the only such pair."""
    room = contrast.room
    everyone = contrast.everyone
    at_walls = room.backing[everyone] @ TOWARDS_WALLS.T > _AT_A_WALL
    are_neighbours = (at_walls @ at_walls.T) & (room.gap[np.ix_(everyone, everyone)] < _APART)
    pairs = np.argwhere(np.triu(are_neighbours, k=1))
    if len(pairs) != 1 or pairs[0, 0] != 0:
        return None
    return everyone[int(pairs[0, 1])]


def by_its_neighbour(contrast: Contrast) -> Iterator[TrueClause]:
    """Yield a left or right clause for one of two like objects that stand side by side against a wall."""
    room = contrast.room
    target = contrast.target
    label = room.objects[target].label
    neighbour = _sole_neighbour(contrast)
    if neighbour is None or label != room.objects[neighbour].label or is_plural(label):
        return
    pair = [target, neighbour]
    is_level = abs(room.center[target, 2] - room.center[neighbour, 2]) < _LEVEL
    gaze = TOWARDS_WALLS[(room.backing[pair] @ TOWARDS_WALLS.T).min(axis=0).argmax()].astype(float)
    face_the_reader = (room.front[pair] @ gaze < -_SQUARELY).all()
    to_the_right = (room.xy[target] - room.xy[neighbour]) @ right_of(gaze)
    if is_level and face_the_reader and room.gap[target, neighbour] < _SIDE_BY_SIDE and abs(to_the_right) > _MARGIN:
        side = "right" if to_the_right > 0 else "left"
        yield TrueClause(f"just to the {side} of another {label}", "viewpoint", _NEIGHBOUR_COST, viewpoint="facing it")
