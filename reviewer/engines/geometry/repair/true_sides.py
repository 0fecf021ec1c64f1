"""Writing left and right, only where the room or the clause settles the viewpoint. Lengths are in metres."""

from collections.abc import Iterator

import numpy as np

from reviewer.core.box import Array
from reviewer.engines.geometry.check.candidates import Candidates
from reviewer.engines.geometry.check.viewpoint import natural_gaze
from reviewer.engines.geometry.maths import right_of, unit
from reviewer.engines.geometry.repair.contrast import Contrast, TrueClause, plain_place
from reviewer.engines.geometry.repair.landmark_choice import Landmark
from reviewer.engines.geometry.walls import TOWARDS_WALLS

_MARGIN = 0.3
_SQUARELY = 0.85  # the least cosine between the way to a faced landmark's wall and the way to it from the target
_WORTH_FACING = ("window", "door", "whiteboard", "blackboard", "tv", "fireplace", "mirror", "sink", "stove")
_ABREAST = 1.5  # how much further the peers must spread across the line of sight than along it
_BESIDE = 0.6  # the greatest gap to what a thing is left or right of
_NOT_BESIDE = 1.8
_SAME_LEVEL = 0.2
_GRID = 3  # peers, in two rows of two


def _place_from_a_side(contrast: Contrast, gaze: Array) -> str | None:
    """Return words for the target's place from the nearer side, if it is first or second."""
    from_the_left = plain_place([contrast.room.xy[contrast.everyone] @ right_of(gaze)], _MARGIN)
    if from_the_left is None:
        return None
    place, side = min((from_the_left, "left"), (len(contrast.peers) - from_the_left, "right"))
    if place == 0:
        return contrast.degree(f"the one on the {side}", f"the {side}most one")
    return f"the second one from the {side}" if place == 1 and contrast.line is not None else None


def _in_a_grid(contrast: Contrast, gaze: Array) -> Iterator[TrueClause]:
    """Yield "the top left one" for one of four things that hang two by two."""
    centres = contrast.room.center[contrast.everyone]
    offsets = centres - centres.mean(axis=0)
    places = np.stack([offsets[:, 2], offsets[:, :2] @ right_of(gaze)], axis=1)
    if np.abs(places).min() > _SAME_LEVEL / 2 and len(np.unique(places > 0, axis=0)) == len(places):
        is_top, is_right = places[0] > 0
        yield TrueClause(f"the {'top' if is_top else 'bottom'} {'right' if is_right else 'left'} one", "side")


def along_a_wall(contrast: Contrast) -> Iterator[TrueClause]:
    """Yield a place from the left or right, for peers that all hang on one wall or stand against it."""
    rows = np.array(contrast.everyone)
    gaze = natural_gaze(Candidates(contrast.room, rows, np.ones(len(rows))))
    if gaze is None or contrast.room.kinds[contrast.target] == "table":  # people sit on every side of one
        return
    if len(contrast.peers) == _GRID:
        yield from _in_a_grid(contrast, gaze)
    if words := _place_from_a_side(contrast, gaze):
        yield TrueClause(words, "order" if "second" in words else "side")


def _towards_its_back(contrast: Contrast, row: int) -> Array | None:
    room = contrast.room
    return TOWARDS_WALLS[(TOWARDS_WALLS @ room.backing[row]).argmax()].astype(float) if room.has_a_front[row] else None


def by_side_of(contrast: Contrast, landmark: Landmark) -> Iterator[TrueClause]:
    """Yield "to the left of the bed" or "on the left bed", for a landmark that has its back to a wall."""
    room = contrast.room
    pair = (contrast.target, landmark.row)
    gaze = _towards_its_back(contrast, landmark.row)
    if gaze is None or room.gap[pair] > _BESIDE:
        return
    right = right_of(gaze)
    if landmark.is_unmistakable:
        across = room.offset[contrast.everyone, landmark.row] @ right
        is_past_its_edge = abs(across[0]) > room.extent[landmark.row, :2] @ np.abs(right) / 2
        is_in_line = room.overlap[pair][:2] @ np.abs(gaze) > 0 and room.overlap[pair][2] > 0
        on_that_side = across[1:] * np.sign(across[0]) > 0
        has_company = (on_that_side & (room.gap[contrast.peers, landmark.row] < _NOT_BESIDE)).any()
        if is_past_its_edge and is_in_line and not has_company:
            yield TrueClause(f"to the {'right' if across[0] > 0 else 'left'} of {landmark.name}", "side of")
    elif _is_alone_on_one_of_two(contrast, landmark, gaze):
        side = "right" if (room.xy[landmark.row] - room.xy[landmark.alike].mean(axis=0)) @ right > 0 else "left"
        yield TrueClause(f"on the {side} {landmark.label}", "side of")


def _is_alone_on_one_of_two(contrast: Contrast, landmark: Landmark, gaze: Array) -> bool:
    room = contrast.room
    others = [row for row in landmark.alike if row != landmark.row]
    if len(others) != 1 or room.backing[others[0]] @ gaze < _SQUARELY / 2:
        return False
    is_over_it = room.footprint_share[contrast.everyone, landmark.row] > _SQUARELY
    is_on_it = is_over_it[0] and room.low[contrast.target, 2] > room.center[landmark.row, 2] - _SAME_LEVEL
    return bool(is_on_it and room.gap[contrast.peers, landmark.row].min() > _SAME_LEVEL)


def by_facing(contrast: Contrast, landmark: Landmark) -> Iterator[TrueClause]:
    """Yield a place from the left or right for one who faces a landmark that is ahead of all the peers."""
    room = contrast.room
    gaze = _towards_its_back(contrast, landmark.row)
    if gaze is None or room.kinds[landmark.row] not in _WORTH_FACING:
        return
    ahead = room.xy[landmark.alike].mean(axis=0) - room.xy[contrast.everyone]
    is_ahead = (ahead @ gaze).min() > 0 and unit(ahead.mean(axis=0)) @ gaze > _SQUARELY
    positions = room.xy[contrast.everyone]
    stand_abreast = np.ptp(positions @ right_of(gaze)) > _ABREAST * np.ptp(positions @ gaze)
    if is_ahead and stand_abreast and (words := _place_from_a_side(contrast, gaze)):
        yield TrueClause(words, "facing", opening=f"facing {landmark.name_of_all}")
