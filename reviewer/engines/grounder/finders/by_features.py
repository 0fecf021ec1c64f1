"""Finding objects by open-vocabulary features: those that Reviewer fuses, or OpenScene's or LERF's."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from reviewer.core.box import Array
from reviewer.core.errors import ReviewerError
from reviewer.core.scenes.placing import fitted_to_room
from reviewer.core.scenes.scene import Geometry, Scene
from reviewer.engines.geometry.lexicon import noun_list
from reviewer.engines.geometry.name_match import NameMatch, name_match
from reviewer.engines.geometry.parse.description import parse
from reviewer.engines.grounder.finders.clusters import PointFinder, TopShare
from reviewer.engines.grounder.finders.encoder import Encoder
from reviewer.engines.grounder.finders.scene_features import Features
from reviewer.formats.results.features import LerfFile, read_openscene

_SHARPNESS = 100.0  # about the logit scale that CLIP and SigLIP learn
_BEST_QUANTILE = 0.999  # used in place of the maximum, to ignore a few outliers
_SHARE_OF_BEST = 0.45  # the relevancy that a point must reach
_TRIM = 0.02
_SIZE_EXPONENT = 0.5

NEGATIVES = ("object", "things", "stuff", "texture")  # LERF's canonical phrases, which any phrase must beat
_LERF_SHARPNESS = 10
_OPENSCENE_THRESHOLD = TopShare(of_target=0.10, of_landmark=0.05)
_LERF_THRESHOLD = TopShare(of_target=0.005, of_landmark=0.01)


def _caption(phrase: str) -> str:
    return f"a photo of a {phrase} in a room."


def fused_finder(features: Features, encoder: Encoder) -> PointFinder:
    commonplace = sorted(" ".join(noun) for noun in noun_list("commonplace"))

    def relevancy(phrase: str) -> Array:
        """Return each point's probability that its crops show the phrase rather than another common object."""
        noun = parse(phrase).target.noun
        others = [name for name in commonplace if name_match(noun, plural=False, label=name) < NameMatch.SIBLING]
        captions = encoder.texts([_caption(text) for text in (phrase, *others)])
        logits = _SHARPNESS * features.embeddings @ captions.T
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        chance_by_crop = odds[:, 0] / odds.sum(axis=1)
        return np.asarray(features.weights @ chance_by_crop)

    def threshold(scores: Array, *, landmark: bool) -> float:
        return _SHARE_OF_BEST * float(np.quantile(scores, _BEST_QUANTILE))

    return PointFinder(
        features.points, features.colours, relevancy, threshold, trim=_TRIM, size_exponent=_SIZE_EXPONENT
    )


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
    """Return how far the phrase's similarity, in the first column, is above the best of the negatives'."""
    return np.asarray(similarities[:, 0] - similarities[:, 1:].max(axis=1))


def lerf_finder(path: Path, scene: Scene, encoder: Encoder) -> PointFinder:
    file = LerfFile(path)
    encoder.require_dimension(file.dimension, path)

    def relevancy(phrase: str) -> Array:
        """Return each point's relevancy against the closest canonical negative, at the scale that peaks highest."""
        texts = encoder.texts([phrase, *NEGATIVES]).T
        margins = (_margin(embeddings @ texts) for embeddings in file.scales())
        best_margin = max(margins, key=np.max)
        return np.asarray(1 / (1 + np.exp(-_LERF_SHARPNESS * best_margin)))

    points = fitted_to_room(file.points, scene)
    if points is None:
        raise ReviewerError(
            f"{path}: its points do not fill {scene.id}, so they are in another frame, such as nerfstudio's. "
            "Add points_scannet, which holds them in the scan's frame."
        )
    return PointFinder(points, None, relevancy, _LERF_THRESHOLD)
