"""Finding objects in points: keep those that match a phrase, cluster them, and box each cluster."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Protocol

import numpy as np

from reviewer.core.box import Array, Box
from reviewer.core.scenes.scene import SceneObject
from reviewer.engines.geometry.room import Room
from reviewer.pictures.render import point_spacing

MAX_CLUSTERS = 30
NOISE = -1  # the cluster number of a point that is in none
_CORE_POINTS = 15  # within the radius, that make a point the core of a cluster
_POINTS_IN_RADIUS = 32  # about twice a core's, so that edges and thin parts stay attached
_PHRASES_CACHED = 512
_LABEL_LENGTH = 40  # characters
_ROOM_QUANTILES = (0.002, 0.998)  # of the points, which bound the room without its outliers
_FLOOR_THICKNESS = 0.05  # metres
_FLOOR_COLOUR = (128, 128, 128)


def dbscan(points: Array, radius: float, core_points: int) -> Array:
    """Return each point's cluster number, or NOISE. It uses scipy, since open3d will not load without libGL."""
    from scipy import sparse, spatial

    count = len(points)
    first, second = spatial.KDTree(points).query_pairs(radius, output_type="ndarray").T
    neighbours = np.bincount(np.concatenate([first, second]), minlength=count)
    is_core = neighbours + 1 >= core_points

    joins_cores = is_core[first] & is_core[second]
    edges = (first[joins_cores], second[joins_cores])
    graph = sparse.coo_array((np.ones(joins_cores.sum()), edges), shape=(count, count))
    _, components = sparse.csgraph.connected_components(graph, directed=False)
    labels = np.where(is_core, components, NOISE)

    # A point beside a core joins the core's cluster. It may be at either end of a pair.
    for point, neighbour in ((first, second), (second, first)):
        is_border = is_core[neighbour] & ~is_core[point]
        labels[point[is_border]] = labels[neighbour[is_border]]
    return labels


class Threshold(Protocol):
    """Gives the score that a point must pass, from the scores of all points for a target or a landmark."""

    def __call__(self, scores: Array, *, landmark: bool) -> float: ...


@dataclass(frozen=True)
class TopShare:
    """A `Threshold` that keeps a fixed share of the points."""

    of_target: float
    of_landmark: float

    def __call__(self, scores: Array, *, landmark: bool) -> float:
        share = self.of_landmark if landmark else self.of_target
        return float(np.quantile(scores, 1 - share))


@dataclass(frozen=True, eq=False)
class PointFinder:
    """A `Finder` that has no objects, only a score for how well each point matches a phrase."""

    points: Array
    colours: Array | None
    score: Callable[[str], Array]
    threshold: Threshold
    trim: float = 0.0  # the share of stray points left outside each face of a box
    size_exponent: float = 0.0  # how much a cluster's size counts; the paper ranks by the mean score alone
    has_true_objects: bool = False

    @cached_property
    def _radius(self) -> float:
        """DBSCAN's radius. It grows with the spacing, to hold as many points in a sparse cloud as in a full mesh."""
        return point_spacing(self.points, _POINTS_IN_RADIUS)

    @cached_property
    def _cached_search(self) -> Callable[..., list[SceneObject]]:
        return lru_cache(_PHRASES_CACHED)(self._search)

    def _search(self, phrase: str, *, landmark: bool) -> list[SceneObject]:
        scores = self.score(phrase)
        is_kept = scores > self.threshold(scores, landmark=landmark)
        if np.ptp(scores) > 0:  # a threshold by share can fall among the best points, if they are equal
            is_kept |= np.isclose(scores, scores.max())
        kept = np.flatnonzero(is_kept)
        if not len(kept):
            return []
        labels = dbscan(self.points[kept], self._radius, _CORE_POINTS)
        clusters = [kept[labels == label] for label in np.unique(labels[labels != NOISE])]
        lowest = scores[kept].min()
        strengths = [self._strength(scores[rows] - lowest) for rows in clusters]
        strongest_first = np.flip(np.argsort(strengths))
        found = []
        for rank, index in enumerate(strongest_first[:MAX_CLUSTERS]):
            rows = clusters[index]
            score = round(strengths[index] / max(strengths), 3)
            label = phrase[:_LABEL_LENGTH]
            found.append(SceneObject(rank, label, self._box_of(rows), rgb=self._colour_of(rows), score=score))
        return found

    def _strength(self, scores: Array) -> float:
        """Return a cluster's ranking score. It is never zero, since the others are divided by the highest."""
        return float(scores.mean() * len(scores) ** self.size_exponent) + 1e-9

    def _box_of(self, rows: Array) -> Box:
        low, high = np.quantile(self.points[rows], [self.trim, 1 - self.trim], axis=0)
        return Box.between(low, high)

    def _colour_of(self, rows: Array) -> tuple[int, int, int] | None:
        if self.colours is None:
            return None
        red, green, blue = self.colours[rows].mean(axis=0).round().astype(int).tolist()
        return red, green, blue

    def find(self, phrase: str, *, landmark: bool = False) -> list[SceneObject]:
        return self._cached_search(phrase, landmark=landmark)

    def room(self, phrases: Sequence[str]) -> Room:
        """Return a room of what the phrases find; the first is the target's. A synthetic floor sets its extent."""
        low, high = np.quantile(self.points, _ROOM_QUANTILES, axis=0)
        high[2] = low[2] + _FLOOR_THICKNESS
        found = [SceneObject(0, "floor", Box.between(low, high), _FLOOR_COLOUR)]
        for index, phrase in enumerate(dict.fromkeys(phrases)):
            found += self.find(phrase, landmark=index > 0)
        return Room([replace(item, id=number) for number, item in enumerate(found)])

    def relevancy(self, phrase: str) -> tuple[Array, Array]:
        return self.points, self.score(phrase)
