"""Checking a colour on each candidate."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from reviewer.core.box import Array
from reviewer.engines.geometry.check.candidates import Candidates, Finding
from reviewer.engines.geometry.clause_names import ClauseName
from reviewer.engines.geometry.cues import Cue
from reviewer.engines.geometry.maths import Partial, Threshold, dot, length
from reviewer.engines.geometry.room import Room


class _ColourRange(NamedTuple):
    """Where a colour word lies in CIELAB, and how far from there it still applies."""

    centre: tuple[int, int, int]
    lightness_reach: int
    hue_reach: int


# Colours as scans show them, which is duller and warmer than in life.
_COLOURS: dict[ClauseName, _ColourRange] = {
    "white": _ColourRange((78, 0, 6), lightness_reach=36, hue_reach=18),
    "black": _ColourRange((10, 0, 2), lightness_reach=28, hue_reach=16),
    "grey": _ColourRange((45, 0, 3), lightness_reach=40, hue_reach=15),
    "brown": _ColourRange((35, 9, 19), lightness_reach=36, hue_reach=20),
    "wooden": _ColourRange((42, 8, 20), lightness_reach=45, hue_reach=24),
    "beige": _ColourRange((60, 3, 18), lightness_reach=32, hue_reach=18),
    "red": _ColourRange((32, 32, 18), lightness_reach=40, hue_reach=24),
    "orange": _ColourRange((48, 22, 36), lightness_reach=40, hue_reach=26),
    "yellow": _ColourRange((60, 3, 40), lightness_reach=40, hue_reach=25),
    "green": _ColourRange((40, -14, 14), lightness_reach=45, hue_reach=17),
    "blue": _ColourRange((35, 0, -18), lightness_reach=45, hue_reach=24),
    "purple": _ColourRange((30, 14, -10), lightness_reach=40, hue_reach=20),
    "pink": _ColourRange((55, 24, 6), lightness_reach=40, hue_reach=22),
    "dark": _ColourRange((12, 2, 5), lightness_reach=36, hue_reach=60),
    "pale": _ColourRange((72, 2, 8), lightness_reach=40, hue_reach=60),
}
_VIVID: frozenset[ClauseName] = frozenset({"red", "orange", "yellow", "green", "blue", "purple", "pink"})
_LIGHTER: dict[ClauseName, int] = {"white": 1, "pale": 1, "black": -1, "dark": -1}
_LIGHTNESS_REACH = 45
_TINTED_BY_LAMPS: frozenset[ClauseName] = frozenset({"white", "grey"})  # under a warm lamp, they look yellow
_LAMPLIGHT = np.array([0.14, 0.99])  # the direction in which a warm lamp shifts a hue
_LAMPLIGHT_EXCUSED = 0.4  # the share of that shift that is ignored
_WELL_LIT = 45  # the lightness of the surroundings below which white is taken to be in shadow
_SHADOW_EXCUSED = 0.5  # the share of the surroundings' missing lightness that is added back
_COST_OF_A_PART = 1.0  # squared reaches, for a tone that covers next to nothing
_COLOUR_FALLOFF = 0.6  # minus the log of the truth, for a colour at the end of its reach
_COLOUR_SOFTNESS = 0.2  # in reaches
_PLAINLY_BEHIND = Threshold(0.55, softness=0.12)  # reaches further from the colour than the nearest peer
_AGAINST_ITS_PEERS = Partial(given=0.25, earned=0.75)  # beside a black suitcase, a dark grey one is not "the black one"
_LIGHTNESS_SCALE = 30  # CIELAB units that make a cue of 1
_HUE_SCALE = 10
_MOST_HUE = 3  # as a cue


def _softly_limited(hue: Array) -> Array:
    """Squash a hue cue with tanh. The weights are fitted to dull scans, and must not be extrapolated far."""
    return np.asarray(_MOST_HUE * np.tanh(hue / _MOST_HUE))


def _squared_distance(lab: Array, name: ClauseName) -> Array:
    """Return the squared distance from a colour word, in reaches. Being more vivid than a scan costs nothing."""
    colour = _COLOURS[name]
    lightness_offset = (lab[..., 0] - colour.centre[0]) / colour.lightness_reach
    hue = lab[..., 1:]
    if name in _VIVID:
        excess = np.maximum(length(hue) / math.hypot(*colour.centre[1:]), 1)
        hue = hue / excess[..., None]
        lightness_offset = lightness_offset / excess
    elif name in ("white", "pale"):
        lightness_offset = np.minimum(lightness_offset, 0)
    if name in _TINTED_BY_LAMPS:
        hue = hue - _LAMPLIGHT * dot(hue - colour.centre[1:], _LAMPLIGHT).clip(0)[..., None] * _LAMPLIGHT_EXCUSED
    return np.asarray(lightness_offset**2 + (length(hue - colour.centre[1:]) / colour.hue_reach) ** 2)


def _distances_from(name: ClauseName, room: Room) -> Array:
    """Return each object's squared distance from a colour: of the whole, and of whichever part comes nearest.

    The whole is judged by its mean colour and, since shadows darken that, by the colour of its lit surfaces.
    """
    lab = np.concatenate([room.lab[:, None], room.lit_lab[:, None], room.tone_lab], axis=1)
    if name == "white":
        lab[..., 0] += _SHADOW_EXCUSED * (_WELL_LIT - room.surrounding_lab[:, :1]).clip(0)
    distances = _squared_distance(lab, name)
    distances[:, 2:] += _COST_OF_A_PART * (1 - room.tone_shares)
    of_the_whole = np.where(np.isnan(distances[:, 1]), distances[:, 0], distances[:, :2].mean(axis=1))
    return np.array([of_the_whole, np.fmin.reduce(distances, axis=1)])


_DISTANCES = {name: partial(_distances_from, name) for name in _COLOURS}


def _colour_cues(room: Room) -> Array:
    """Return the values of the cues in `_COLOUR_CUES` for each object."""
    lightness, redness, yellowness = room.lab.T
    around_lightness, _, around_yellowness = room.surrounding_lab.T
    return np.array(
        [
            lightness / _LIGHTNESS_SCALE,
            _softly_limited(redness / _HUE_SCALE),
            _softly_limited(yellowness / _HUE_SCALE),
            np.log1p(np.hypot(redness, yellowness) / _HUE_SCALE),
            around_lightness / _LIGHTNESS_SCALE,
            around_yellowness / _HUE_SCALE,
        ]
    )


_COLOUR_CUES = (
    Cue.LIGHTNESS,
    Cue.REDNESS,
    Cue.YELLOWNESS,
    Cue.CHROMA,
    Cue.SURROUNDING_LIGHTNESS,
    Cue.SURROUNDING_YELLOWNESS,
)


def check_colour(candidates: Candidates, name: ClauseName, *, is_of_a_part: bool) -> Finding | None:
    """Check a colour on each candidate. Return None if any candidate's colour is unknown."""
    room = candidates.room
    values = room.measured(_colour_cues)[:, candidates.rows]
    if np.isnan(values.sum()):
        return None
    of_the_whole, of_a_part = room.measured(_DISTANCES[name])[:, candidates.rows]
    distance = np.sqrt((of_the_whole + of_a_part) / 2)
    behind_the_best = np.maximum(distance - distance[candidates.is_peer].min(), 0)
    if name in _LIGHTER:  # the white one of two is the whiter, however white the other is
        lightness = _LIGHTER[name] * room.lab[candidates.rows, 0] / _LIGHTNESS_REACH
        behind_the_best = np.maximum(behind_the_best, lightness[candidates.is_peer].max() - lightness)
    cues = dict(zip(_COLOUR_CUES, values, strict=True))
    cues[Cue.TRUTH] = np.exp(-_COLOUR_FALLOFF * distance**2)
    cues[Cue.BEST] = candidates.near_best(-distance, _COLOUR_SOFTNESS)
    cues[Cue.BEHIND_THE_BEST] = _PLAINLY_BEHIND.above(behind_the_best)
    truth = np.exp(-_COLOUR_FALLOFF * of_a_part)
    if not is_of_a_part:
        truth *= _AGAINST_ITS_PEERS.of(1 - cues[Cue.BEHIND_THE_BEST])
    return Finding(truth, cues)
