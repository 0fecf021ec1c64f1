"""Finding on points: keep those that answer a phrase, cluster them, and box each cluster."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from reviewer.core.box import Array, Box
from reviewer.core.scene import SceneObject
from reviewer.spatial.room import Room
from reviewer.views.render import point_spacing

MAX_CLUSTERS = 30
_IN_A_BALL = 32  # points within eps: twice the 15 of a core point, so that edges and thin parts stay attached


def dbscan(points: Array, eps: float, least: int) -> Array:
    """A cluster number for each point, or -1. In scipy, since open3d will not load on a server without libGL."""
    from scipy import sparse, spatial

    first, second = spatial.KDTree(points).query_pairs(eps, output_type="ndarray").T
    core = np.bincount(np.concatenate([first, second]), minlength=len(points)) + 1 >= least
    inner = core[first] & core[second]
    graph = sparse.coo_array((np.ones(inner.sum()), (first[inner], second[inner])), shape=(len(points),) * 2)
    labels = np.where(core, sparse.csgraph.connected_components(graph, directed=False)[1], -1)
    for edge, centre in ((first, second), (second, first)):
        border = core[centre] & ~core[edge]
        labels[edge[border]] = labels[centre[border]]
    return labels


@dataclass(frozen=True, eq=False)
class PointFinder:
    points: Array
    colours: Array | None
    score: Callable[[str], Array]
    cut: Callable[[Array, bool], float]  # the least score kept, for a target or for a landmark
    trim: float = 0.0  # the share of stray points left outside each face of a box
    favours_size: float = 0.0  # the paper ranks clusters by their mean score alone
    has_true_objects: bool = False

    @cached_property
    def _eps(self) -> float:
        """Grows with the spacing, so that a ball holds as many points in a thin cloud as in a full mesh."""
        return point_spacing(self.points, _IN_A_BALL)

    @cached_property
    def _found(self) -> Callable[[str, bool], list[SceneObject]]:
        return lru_cache(512)(self._cluster)

    def _cluster(self, phrase: str, landmark: bool) -> list[SceneObject]:
        scores = self.score(phrase)
        is_best = np.isclose(scores, scores.max()) & (np.ptp(scores) > 0)  # a cut by share can fall among equals
        kept = np.flatnonzero((scores > self.cut(scores, landmark)) | is_best)
        labels = dbscan(self.points[kept], self._eps, 15) if len(kept) else kept
        clusters = [kept[labels == label] for label in np.unique(labels[labels >= 0])]
        strengths = [
            float((scores[rows] - scores[kept].min()).mean() * len(rows) ** self.favours_size) + 1e-9
            for rows in clusters
        ]
        found = []
        for rank, index in enumerate(np.argsort(strengths)[::-1][:MAX_CLUSTERS]):
            rows = clusters[index]
            low, high = np.quantile(self.points[rows], [self.trim, 1 - self.trim], axis=0)
            rgb = None if self.colours is None else self.colours[rows].mean(axis=0).round().astype(int).tolist()
            score = round(strengths[index] / max(strengths), 3)
            found.append(
                SceneObject(rank, phrase[:40], Box.between(low, high), rgb and (rgb[0], rgb[1], rgb[2]), score)
            )
        return found

    def find(self, phrase: str, *, landmark: bool = False) -> list[SceneObject]:
        return self._found(phrase, landmark)

    def room(self, phrases: Sequence[str]) -> Room:
        low, high = np.quantile(self.points, [0.002, 0.998], axis=0)
        found = [SceneObject(0, "floor", Box.between(low, np.array([*high[:2], low[2] + 0.05])), (128, 128, 128))]
        for index, phrase in enumerate(dict.fromkeys(phrases)):
            found += self.find(phrase, landmark=index > 0)
        return Room([replace(item, id=number) for number, item in enumerate(found)])

    def relevancy(self, phrase: str) -> tuple[Array, Array]:
        return self.points, self.score(phrase)


def top_share(target: float, landmark: float) -> Callable[[Array, bool], float]:
    return lambda scores, is_landmark: float(np.quantile(scores, 1 - (landmark if is_landmark else target)))
