"""A room's objects as a table for a model, in as few tokens as will do."""

from collections.abc import Collection

import numpy as np

from reviewer.core.scenes.scene import Scene, SceneObject
from reviewer.engines.geometry.room import Room

_MOST_OBJECTS = 120  # a larger room's table keeps what its descriptions name, and then the largest
_LEFT_OUT = ("floor", "ceiling")
_ROUNDING = 5  # centimetres

# Scans are dark. A room's colours are all brightened alike, until its brightest objects are nearly white.
_BRIGHT_QUANTILE = 0.95
_BRIGHT = 235  # of 255
_MOST_BRIGHTENING = 2.0

_COMPASS = ("E", "NE", "N", "NW", "W", "SW", "S", "SE")
_SURELY_BACKED = 0.6  # the length of `Room.backing` from which an object's back is to one wall


def _brightening(scene: Scene) -> float:
    peaks = [max(item.rgb) for item in scene.distinct if item.rgb]
    if not peaks:
        return 1.0
    brightest = max(float(np.quantile(peaks, _BRIGHT_QUANTILE)), 1.0)
    return min(max(_BRIGHT / brightest, 1.0), _MOST_BRIGHTENING)


def _centimetres(metres: float) -> int:
    return round(metres * 100 / _ROUNDING) * _ROUNDING


class ObjectTable:
    """A room's objects in whole centimetres from its south-west corner, at half the tokens of signed decimals."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self.room = Room(scene.distinct)
        self._brightening = _brightening(scene)

    @property
    def size(self) -> list[int]:
        return [_centimetres(length) for length in self._scene.bounds.size]

    def objects(self, needed: Collection[int]) -> list[SceneObject]:
        """List all objects but the floor and the ceiling, up to a limit. The `needed` ones are always listed."""
        listed = [item for item in self._scene.distinct if item.id in needed or item.label not in _LEFT_OUT]
        by_importance = sorted(listed, key=lambda item: (item.id not in needed, -item.box.radius))
        return sorted(by_importance[: max(_MOST_OBJECTS, len(needed))], key=lambda item: item.id)

    def _facing(self, item: SceneObject) -> str:
        """Say which way an object faces, where boxes show it: a seat at a table, or a thing backed against a wall."""
        room = self.room
        row = room.index[item.id]
        if room.is_structure[row]:
            return ""
        if room.is_seat_at_table[row]:
            east, north = room.front[row]
        elif np.linalg.norm(room.backing[row]) >= _SURELY_BACKED:
            east, north = -room.backing[row]
        else:
            return ""
        eighths = round(np.arctan2(north, east) / (np.pi / 4))
        return _COMPASS[eighths % len(_COMPASS)]

    def row(self, item: SceneObject) -> dict[str, object]:
        """Return an object's fields for the template."""
        from_corner = np.subtract(item.box.center, self._scene.bounds.low)
        rgb = [min(255, round(value * self._brightening)) for value in item.rgb or ()]
        return {
            "id": item.id,
            "label": " or ".join(item.names),
            "centre": [_centimetres(metres) for metres in from_corner.tolist()],
            "size": [max(_centimetres(metres), _ROUNDING) for metres in item.box.size],
            "rgb": rgb,
            "facing": self._facing(item),
        }
