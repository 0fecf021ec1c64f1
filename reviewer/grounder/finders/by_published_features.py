"""The paper's two finders, on features that OpenScene or LERF wrote."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from reviewer.core.box import Array, transformed
from reviewer.core.scene import Geometry, Scene
from reviewer.formats.features import LerfFile, read_openscene
from reviewer.grounder.finders.clusters import PointFinder, TopShare
from reviewer.grounder.finders.encoder import Encoder

NEGATIVES = ("object", "things", "stuff", "texture")  # LERF's canonical phrases, which any phrase must beat
_LERF_SHARPNESS = 10
_OPENSCENE_THRESHOLD = TopShare(of_target=0.10, of_landmark=0.05)
_LERF_THRESHOLD = TopShare(of_target=0.005, of_landmark=0.01)


def openscene_finder(paths: Sequence[Path], geometry: Geometry, encoder: Encoder) -> PointFinder:
    rows, stored = read_openscene(paths, len(geometry.points))
    encoder.require_dimension(stored.shape[1], paths[0])
    features = np.nan_to_num(np.array(stored, np.float32), copy=False)
    lengths = np.linalg.norm(features, axis=1)
    seen = lengths > 0  # vertices that no camera saw stay out of the percentiles

    def cosine(phrase: str) -> Array:
        products = features @ encoder.texts([phrase])[0]
        return np.asarray(products[seen] / lengths[seen])

    colours = None if geometry.colours is None else geometry.colours[rows[seen]]
    return PointFinder(geometry.points[rows[seen]], colours, cosine, _OPENSCENE_THRESHOLD)


def _margin(similarities: Array) -> Array:
    """How far the first column, the phrase's, is ahead of the best of the negatives'."""
    return np.asarray(similarities[:, 0] - similarities[:, 1:].max(axis=1))


def lerf_finder(path: Path, scene: Scene, encoder: Encoder) -> PointFinder:
    file = LerfFile(path)
    encoder.require_dimension(file.dimension, path)

    def relevancy(phrase: str) -> Array:
        """Against the closest canonical negative, at the one scale that holds the highest value."""
        texts = encoder.texts([phrase, *NEGATIVES]).T
        margins = (_margin(embeddings @ texts) for embeddings in file.scales())
        best_margin = max(margins, key=np.max)
        return np.asarray(1 / (1 + np.exp(-_LERF_SHARPNESS * best_margin)))

    points = transformed(file.points, scene.files.to_aligned) if file.in_scannet_frame else file.points
    return PointFinder(points, None, relevancy, _LERF_THRESHOLD)
