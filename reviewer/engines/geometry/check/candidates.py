"""The objects that a phrase could mean, and how they compare with each other."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from reviewer.core.box import Array
from reviewer.core.nouns import Words
from reviewer.core.scenes.scene import Scene, SceneObject
from reviewer.engines.geometry.cues import Cues
from reviewer.engines.geometry.maths import Threshold, unit
from reviewer.engines.geometry.name_match import NameMatch, object_match
from reviewer.engines.geometry.room import Room

_PEER_SHARE = 0.7  # of the best fit, from which a candidate is a peer
_TINY = 1e-3
_FLANKERS = 4  # the nearest peers that are tried as a candidate's neighbours
_FLANK_FADE = 2.5  # metres of gap over which a neighbour's weight falls to 1/e
_OPPOSED = Threshold(0.6, softness=0.12)  # minus the cosine between the directions to two neighbours


class Finding(NamedTuple):
    """The result of checking one clause on each candidate."""

    truth: Array
    cues: Cues  # besides the truth
    landmarks: Array | None = None  # for each candidate, the rows of the landmarks that suit it best


class Candidates:
    """The objects that one phrase could mean: the target's phrase, or a landmark's."""

    def __init__(self, room: Room, rows: Array, fit: Array) -> None:
        self.room = room
        self.rows = rows
        self.fit = fit  # how surely each is what the phrase names; above 0, and at most about 1

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def is_peer(self) -> Array:
        return np.asarray(self.fit >= _PEER_SHARE * self.fit.max())

    @cached_property
    def spacing(self) -> Array:
        """The gap from each candidate to each other peer; infinite to itself and to candidates that are not peers."""
        is_other_peer = self.among(self.room.is_other) & self.is_peer
        return np.where(is_other_peer, self.among(self.room.gap), np.inf)

    def among(self, matrix: Array) -> Array:
        """Slice one of the room's pairwise matrices to candidates by candidates."""
        return self.towards(self, matrix)

    def towards(self, landmarks: "Candidates", matrix: Array) -> Array:
        """Slice one of the room's pairwise matrices to candidates by landmarks."""
        return matrix.take(self.rows, axis=0).take(landmarks.rows, axis=1)

    def average(self, vectors: Array) -> Array:
        """Return the candidates' mean vector, weighted by fit. `vectors` has one for every object in the room."""
        return np.asarray(self.fit @ vectors[self.rows] / self.fit.sum())

    def above_average(self, values: Array) -> Array:
        """Subtract the fit-weighted mean from `values`, which has one entry for each candidate."""
        return np.asarray(values - values @ self.fit / self.fit.sum())

    def near_best(self, values: Array, softness: float) -> Array:
        """Return 1 for the peer with the highest value, falling to 1/e for a candidate `softness` below it."""
        best = max(values[self.is_peer].tolist())  # there are so few that a list is quicker than an array
        return np.asarray(np.exp(np.minimum(values - best, 0) / softness))

    @cached_property
    def _share_a_label(self) -> Array:
        labels = self.room.label_numbers[self.rows]
        return np.asarray(labels[:, None] == labels)

    def against_its_label(self, best: Array) -> Array:
        """Rescale `best` within each label. Writers often compare only there: "the nearer door" ignores "doors"."""
        return np.asarray(best / ((self._share_a_label * best).max(axis=1) + _TINY))

    @cached_property
    def flanked(self) -> Array:
        """How surely each candidate has a peer on each of two opposite sides."""
        nearest = self.spacing.argsort(axis=1)[:, :_FLANKERS]
        ways = unit(self.room.offset[self.rows[:, None], self.rows[nearest]])
        closeness = np.exp(-np.take_along_axis(self.spacing, nearest, axis=1) / _FLANK_FADE)
        opposed = _OPPOSED.above(-(ways @ ways.transpose(0, 2, 1)))
        both_close = np.sqrt(closeness[:, :, None] * closeness[:, None])
        return np.asarray((opposed * both_close).max(axis=(1, 2)))


def could_be_called(scene: Scene, noun: Words) -> list[SceneObject]:
    """Return the objects of the noun's kind, and those whose label ends in it, as "toolbox" ends in "box".

    Where the room has none of its kind, related kinds count too: a writer's desk may be the labeller's table.
    """
    if not noun:
        return []
    matches = [object_match(noun, item) for item in scene.distinct]
    has_its_kind = any(match >= NameMatch.SIBLING for match in matches)
    weakest = NameMatch.SIBLING if has_its_kind else NameMatch.RELATED
    return [
        item
        for item, match in zip(scene.distinct, matches, strict=True)
        if match >= weakest or item.label.removesuffix("s").endswith(noun[-1])
    ]
