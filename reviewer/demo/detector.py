"""A simulated detector for the synthetic rooms, with a real one's faults: loose boxes, and things missed."""

from collections.abc import Sequence

import numpy as np

from reviewer.core.box import Box
from reviewer.core.scenes.scene import STRUCTURE, Geometry, SceneObject

_SLIP = 0.07  # of each side, as a share of the object's size
_LEAST_SLIP = 0.015  # metres
_SMALL = 0.3  # metres of radius
_MISSED_IF_SMALL = 0.3
_MISSED = 0.06
_CONFIDENCE = (0.5, 1.0)


def detected(geometry: Geometry, labels: Sequence[str], seed: int) -> list[SceneObject]:
    """Return a noisy box for each instance that is not missed. `labels` is indexed by instance."""
    rng = np.random.default_rng(seed)
    found: list[SceneObject] = []
    for instance, label in enumerate(labels):
        true = Box.around(geometry.points[geometry.instances == instance])
        if label not in STRUCTURE and rng.random() < (_MISSED_IF_SMALL if true.radius < _SMALL else _MISSED):
            continue
        slips = rng.normal(size=(2, 3)) * np.maximum(_SLIP * np.array(true.size), _LEAST_SLIP)
        box = Box.around((np.array([true.low, true.high]) + slips).round(3))
        found.append(SceneObject(len(found), label, box, score=round(rng.uniform(*_CONFIDENCE), 2)))
    return found
