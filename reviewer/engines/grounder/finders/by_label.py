"""Finding by label: among a scene's true objects, or a detector's proposals."""

from collections.abc import Sequence

import numpy as np

from reviewer.core.scenes.scene import SceneObject
from reviewer.engines.geometry.name_match import STRENGTH
from reviewer.engines.geometry.parse.description import parse
from reviewer.engines.geometry.room import Room

_WEAKEST_NAME = 0.2  # the strength that a label's match with the phrase must pass
_SHARE_OF_BEST_NAME = 0.4  # and the share of the strongest match in the room
_SHARE_OF_BEST_FIT = 0.1  # below which a proposal is too doubtful to be offered


class LabelFinder:
    """A `Finder` that compares a phrase's noun with the objects' labels."""

    def __init__(self, objects: Sequence[SceneObject], *, has_true_objects: bool) -> None:
        self.has_true_objects = has_true_objects
        self._room = Room(objects)

    def find(self, phrase: str, *, landmark: bool = False) -> list[SceneObject]:
        room = self._room
        if not room.size:
            return []
        target = parse(phrase, room.unknown_labels).target
        strength = STRENGTH[room.name_matches(target.noun, plural=target.plural)]
        is_named = strength > max(_SHARE_OF_BEST_NAME * strength.max(), _WEAKEST_NAME)
        fit = np.where(is_named, strength * room.confidence, 0)
        least_fit = _SHARE_OF_BEST_FIT * fit.max()
        best_first = np.argsort(-fit, kind="stable")
        return [room.objects[index] for index in best_first if fit[index] > least_fit]

    def room(self, phrases: Sequence[str]) -> Room:
        return self._room

    def relevancy(self, phrase: str) -> None:
        return None
