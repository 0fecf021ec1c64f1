"""Where the reader stands and looks, seen from above, given what the description says to face or to stand at."""

import numpy as np

from reviewer.core.box import Array
from reviewer.engines.geometry.check.candidates import Candidates
from reviewer.engines.geometry.clause_names import COMPASS, SIDED
from reviewer.engines.geometry.clauses import Parse, Phrase
from reviewer.engines.geometry.maths import length, unit
from reviewer.engines.geometry.walls import TOWARDS_WALLS

_FIT_POWER = 3  # so that an object that fits the name well outweighs a closer one that does not
_ONE_FADE = 1.5  # per metre of gap to the candidates: "the door" is the one close to them
_SEVERAL_FADE = 0.3  # the same for a plural: "the windows" are nearly all of them
_TINY_WEIGHT = 1e-9  # so that the weights never sum to 0
_BACK_TO_THE_WALL = 0.7  # how much a reader looks into the room, where looking at the candidates counts 1
_PAST_THE_CANDIDATES = 0.5  # how much a reader looks from the candidates to the faced object, beside squarely at it
_SQUARELY = 2  # how much more the wall behind a faced object counts than its direction from the middle of the room
_SAME_PLACE = 1  # metres from the candidates to the faced object at which `_PAST_THE_CANDIDATES` counts half
_VIEWING_DISTANCE = 3  # metres from the candidates

# Metres.
_ALONG_A_WALL = 0.7  # the gap to it
_IN_LINE = 0.8  # by which the peers' distances from it may differ
_HIGHER = 0.25
_OFF_THE_FLOOR = 0.7


def meant_among(landmarks: Candidates, phrase: Phrase, candidates: Candidates) -> Candidates:
    """Return the objects that a viewpoint's phrase names, weighted towards those close to the candidates."""
    gap = candidates.towards(landmarks, candidates.room.gap).min(axis=0)
    fade = _SEVERAL_FADE if phrase.plural else _ONE_FADE
    return Candidates(landmarks.room, landmarks.rows, landmarks.fit**_FIT_POWER * np.exp(-gap * fade) + _TINY_WEIGHT)


def gaze_from(stood_at: Candidates, candidates: Candidates) -> Array:
    room = candidates.room
    to_candidates = unit(candidates.average(room.xy) - stood_at.average(room.xy))
    return unit(to_candidates - _BACK_TO_THE_WALL * stood_at.average(room.outward))


def gaze_towards(faced: Candidates, candidates: Candidates) -> Array:
    room = candidates.room
    onward = faced.average(room.xy) - candidates.average(room.xy)
    squarely = faced.average(room.outward + _SQUARELY * room.backing * np.abs(room.backing))
    return unit(squarely + _PAST_THE_CANDIDATES * onward / (length(onward) + _SAME_PLACE))


def gaze_at(candidates: Candidates) -> Array:
    """Return the gaze direction of a person who faces the candidates as a group."""
    return unit(candidates.average(candidates.room.outward))


def position_for(gaze: Array | None, candidates: Candidates) -> Array:
    """Guess the reader's position where the description does not give it."""
    if gaze is None:
        return candidates.room.middle
    return np.asarray(candidates.average(candidates.room.xy) - _VIEWING_DISTANCE * gaze)


def speaks_of_sides(parsed: Parse) -> bool:
    """Return whether a description says left or right of its target or a landmark, and uses no compass."""
    names = {clause.name for phrase in (parsed.target, *parsed.target.landmarks()) for clause in phrase.clauses}
    return not names.isdisjoint(SIDED) and names.isdisjoint(COMPASS)


def natural_gaze(candidates: Candidates) -> Array | None:
    """Return the direction of the wall along which all the peers hang or stand, if there is one."""
    room = candidates.room
    peers = candidates.rows[candidates.is_peer]
    if len(peers) == 1:
        return None
    spread = np.tile(np.ptp(room.xy[peers], axis=0), 2)  # towards each wall
    gaps = np.where(spread < np.minimum(np.roll(spread, 1), _IN_LINE), room.wall_gaps[peers].max(axis=0), np.inf)
    return TOWARDS_WALLS[gaps.argmin()].astype(float) if gaps.min() < _ALONG_A_WALL else None


def hang_at_several_heights(candidates: Candidates) -> bool:
    """Return whether "top" and "bottom" are heights among these peers, and not places on a plan."""
    room = candidates.room
    undersides = room.low[candidates.rows[candidates.is_peer], 2]
    return bool(np.ptp(undersides) > _HIGHER and undersides.max() > room.floor + _OFF_THE_FLOOR)
