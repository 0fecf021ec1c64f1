"""The cues that make one view of an object likelier than another. Arrays are views by candidates."""

import numpy as np

from reviewer.core.box import Array
from reviewer.engines.geometry.check.candidates import Candidates
from reviewer.engines.geometry.check.checker import Checker
from reviewer.engines.geometry.cues import Cue, Cues
from reviewer.engines.geometry.maths import length, swap_xy, unit
from reviewer.engines.geometry.room import Room
from reviewer.engines.geometry.walls import TOWARDS_WALLS

GAZES = TOWARDS_WALLS.astype(float)  # the directions that a writer may look in, in the order of a room's `wall_gaps`

# Metres.
_AROUND_THE_MIDDLE = 0.7  # an offset of this length gives a direction of length 0.5
_ROOM_TO_STAND = 1.5
_NEIGHBOUR_FADE = 0.5
_TINY = 0.05


def _soft_direction(offsets: Array) -> Array:
    return np.asarray(offsets / (length(offsets)[..., None] + _AROUND_THE_MIDDLE))


def _across(footprints: Array) -> Array:
    """Return nearly 1 for the views that see the long side of a thin footprint, and nearly -1 for the others."""
    broadness = (swap_xy(footprints) - footprints) / (footprints.sum(axis=-1, keepdims=True) + _TINY)
    return np.asarray(np.abs(GAZES) @ broadness.T)


def _object_cues(room: Room) -> Array:
    """Return the cues that depend only on the object, in the order of `_OBJECT_CUES`."""
    doors = np.array([kind == "door" for kind in room.kinds], bool)
    from_door = np.zeros((room.size, 2))
    if doors.any():
        from_door = _soft_direction(
            room.offset[np.arange(room.size), np.flatnonzero(doors)[room.gap[:, doors].argmin(axis=1)]]
        )
    everywhere = np.ones(room.size)
    behind_the_reader = np.roll(room.wall_gaps, 2, axis=1).T
    return np.array(
        [
            GAZES @ _soft_direction(room.xy - room.middle).T,
            GAZES @ _soft_direction(room.xy - room.own_middle).T,
            GAZES @ room.backing.T,
            GAZES @ -room.front.T,
            _across(room.extent[:, :2]),
            GAZES @ from_door.T,
            np.tanh(behind_the_reader / _ROOM_TO_STAND),
            -_across(np.ptp(room.xy, axis=0)[None]) * everywhere,
            GAZES[:, 1:] * everywhere,
            GAZES[:, :1] * everywhere,
        ]
    )


_OBJECT_CUES = (
    Cue.OUTWARD,
    Cue.OUTWARD_IN_ITS_PART,
    Cue.TO_ITS_WALL,
    Cue.AT_ITS_FRONT,
    Cue.ACROSS_IT,
    Cue.FROM_THE_DOOR,
    Cue.ROOM_TO_STAND,
    Cue.ALONG_THE_ROOM,
    Cue.NORTHWARD,
    Cue.EASTWARD,
)


def _peer_cues(candidates: Candidates) -> Cues:
    """Return cues that favour the views in which the peers stand side by side, as left and right imply."""
    spread = np.abs(candidates.among(candidates.room.offset))
    closeness = np.exp(-candidates.spacing / _NEIGHBOUR_FADE)
    return {
        Cue.ACROSS_ITS_ROW: _across((spread * closeness[..., None]).sum(axis=1)),
        Cue.ACROSS_THE_PEERS: _across((spread * candidates.is_peer[:, None]).sum(axis=1)),
    }


def view_cues(checker: Checker, candidates: Candidates, anchors: Array | None) -> Cues:
    """Return the cues of each view. `anchors` has the row of the description's first landmark for each candidate."""
    room = candidates.room
    rows = candidates.rows
    of_objects = room.measured(_object_cues)
    cues = dict(zip(_OBJECT_CUES, of_objects[:, :, rows], strict=True)) | _peer_cues(candidates)
    if anchors is not None:
        of_anchors = dict(zip(_OBJECT_CUES, of_objects[:, :, anchors], strict=True))
        cues[Cue.TO_THE_ANCHORS_WALL] = of_anchors[Cue.TO_ITS_WALL]
        cues[Cue.TO_THE_ANCHORS_BACK] = of_anchors[Cue.TO_ITS_WALL] * room.has_a_front[anchors]
        cues[Cue.AT_THE_ANCHORS_FRONT] = of_anchors[Cue.AT_ITS_FRONT]
        cues[Cue.ACROSS_THE_ANCHOR] = of_anchors[Cue.ACROSS_IT]
        cues[Cue.TO_THE_ANCHOR] = GAZES @ _soft_direction(-room.offset[rows, anchors]).T
    everywhere = np.ones(len(rows))
    if checker.gaze is not None:
        cues[Cue.STATED] = (GAZES @ checker.gaze)[:, None] * everywhere
    if faced := checker.faced:
        cues[Cue.TO_WHAT_IS_FACED] = GAZES @ _soft_direction(faced.average(room.xy) - room.xy[rows]).T
        cues[Cue.ACROSS_WHAT_IS_FACED] = faced.average(_across(room.extent[:, :2]).T)[:, None] * everywhere
        cues[Cue.TO_THE_WALL_OF_WHAT_IS_FACED] = (GAZES @ faced.average(room.backing))[:, None] * everywhere
        cues[Cue.AT_THE_FRONT_OF_WHAT_IS_FACED] = (GAZES @ -unit(faced.average(room.front)))[:, None] * everywhere
    return cues
