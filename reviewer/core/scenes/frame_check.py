"""Tells from a scene's objects whether it has z up and is in metres, as every engine assumes."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from statistics import median

import numpy as np

from reviewer.core.box import Array
from reviewer.core.choices import UP_AXES, UpAxis
from reviewer.core.errors import ReviewerError
from reviewer.core.scenes.frame import UNITS, Frame
from reviewer.core.scenes.scene import Finding, Scene, SceneObject

_NEARLY_ALL = 0.8
_SCENES_CACHED = 4  # a jury asks about its scene for every sample

# The usual length of an object's longest side in metres, for kinds that vary little in size.
_USUAL_LENGTHS = {
    0.15: ("cup", "mug", "toilet paper"),
    0.3: ("bottle", "book", "telephone", "soap dispenser"),
    0.45: ("trash can", "recycling bin", "backpack", "bag", "keyboard", "laptop", "towel", "paper towel dispenser"),
    0.55: ("monitor", "microwave", "printer", "sink", "stool", "computer tower", "pillow", "box"),
    0.7: ("nightstand", "night stand", "end table", "suitcase", "file cabinet", "lamp", "picture"),
    0.85: ("chair", "armchair", "toilet", "tv", "television", "ottoman"),
    1.1: ("dresser", "stove", "coffee table", "mirror", "radiator"),
    1.4: ("table", "desk", "bathtub", "cabinet", "shelf", "window"),
    1.9: ("door", "doorframe", "couch", "sofa", "refrigerator", "bookshelf", "whiteboard", "curtain", "wardrobe"),
    2.2: ("bed",),
}
_USUAL_LENGTH_OF = {label: length for length, labels in _USUAL_LENGTHS.items() for label in labels}
# Kinds that are made to fit people. The others can be far larger in a hall, or smaller on a table.
_OF_HUMAN_SIZE = ("chair", "armchair", "toilet", "door", "table", "desk", "bed", "couch", "sofa")
_ANY_LENGTH = 0.9  # metres; the median over all kinds
# A room's objects may differ from their usual size by these factors.
_LEEWAY = 2.6
_LEEWAY_IF_KINDS_AGREE = 1.7
_LEEWAY_OF_UNKNOWN_KINDS = 20
_ENOUGH_KINDS = 4  # to agree
_OFF_SIZE = 1.35  # kinds agree if nearly all are too large, or too small, by this factor
_SAME_UNIT = 1.5  # a measured unit within this factor of a named one is taken for it

_UPRIGHT = frozenset({"wall", "door", "window", "picture", "mirror", "whiteboard", "curtain", "tv", "monitor"})
_STANDING = frozenset(
    {"chair", "armchair", "stool", "table", "desk", "bed", "couch", "sofa", "nightstand", "night stand", "dresser"}
    | {"bookshelf", "wardrobe", "refrigerator", "toilet", "bathtub", "trash can", "door"}
)
_FLAT = 0.4  # a flat object's thickness is at most this share of its width
_ON_THE_GROUND = 0.25  # of an object's own height, between its underside and the ground
_FLOATING = 1.5  # times its longest side, likewise
# Clues to the up axis are counted in pieces of furniture that stand on the ground.
_FLOOR_WEIGHT = 3
_LEAST_LEAD = 3  # of another axis over z


def _kind(item: SceneObject) -> str:
    """Return an object's label if its usual size is known, or else the label's last word."""
    return item.label if item.label in _USUAL_LENGTH_OF else item.label.rpartition(" ")[2]


def _leeway(ratios: Sequence[float]) -> float:
    """Return the factor by which a room may be off, given each known kind's size over its usual size."""
    if not ratios:
        return _LEEWAY_OF_UNKNOWN_KINDS
    too_large = sum(ratio > _OFF_SIZE for ratio in ratios)
    too_small = sum(ratio < 1 / _OFF_SIZE for ratio in ratios)
    kinds_agree = len(ratios) >= _ENOUGH_KINDS and max(too_large, too_small) >= _NEARLY_ALL * len(ratios)
    return _LEEWAY_IF_KINDS_AGREE if kinds_agree else _LEEWAY


def _relative_size(item: SceneObject) -> float:
    return max(item.box.size) / _USUAL_LENGTH_OF.get(_kind(item), _ANY_LENGTH)


def _oversize(objects: Sequence[SceneObject]) -> float | None:
    """Return how many times their usual size the objects are, or None if that is within reason."""
    of_human_size = [_relative_size(item) for item in objects if item.label in _OF_HUMAN_SIZE]
    if of_human_size and 1 / _OFF_SIZE <= median(of_human_size) <= _OFF_SIZE:
        return None
    by_kind = defaultdict(list)
    if any(item.label in _USUAL_LENGTH_OF for item in objects):  # a last word alone misleads, as in "street lamp"
        for item in objects:
            if _kind(item) in _USUAL_LENGTH_OF:
                by_kind[_kind(item)].append(_relative_size(item))
    ratios = [median(of_kind) for of_kind in by_kind.values()]
    factor = median(ratios or map(_relative_size, objects))
    leeway = _leeway(ratios)
    return None if 1 / leeway <= factor <= leeway else factor


def _support_for(up: UpAxis, objects: Sequence[SceneObject]) -> int:
    """Count the clues that `up` points up, less those against it."""
    direction = Frame(up).matrix[2, :3]
    sizes = np.array([item.box.size for item in objects])
    middles = np.array([item.box.center for item in objects]) @ direction
    heights = sizes @ np.abs(direction)
    undersides = middles - heights / 2
    lies_flat = heights <= _FLAT * np.median(sizes, axis=1)

    def among(kinds: frozenset[str]) -> Array:
        return np.array([_kind(item) in kinds for item in objects])

    floors = lies_flat & [item.label == "floor" for item in objects]
    ceilings = lies_flat & [item.label == "ceiling" for item in objects]
    grounds = np.append(middles[floors], undersides.min())  # a house has a floor for each storey
    above_the_ground = np.abs(undersides[:, None] - grounds).min(axis=1)
    floor_clues = [
        floors.any(),
        any((middles >= level).mean() >= _NEARLY_ALL for level in middles[floors]),
        any((middles <= level).mean() >= _NEARLY_ALL for level in middles[ceilings]),
    ]
    is_furniture = among(_STANDING)
    standing = (is_furniture & (above_the_ground <= _ON_THE_GROUND * heights)).sum()
    floating = (is_furniture & (above_the_ground > _FLOATING * sizes.max(axis=1))).sum()
    toppled = (among(_UPRIGHT) & lies_flat).sum()
    return int(_FLOOR_WEIGHT * sum(floor_clues) + standing - floating - toppled)


def _share_above_the_floor(objects: Sequence[SceneObject]) -> float | None:
    """Return the share of the objects that are above the lowest floor, or None if no floor lies level."""
    floors = [item.box for item in objects if item.label == "floor"]
    levels = [box.center[2] for box in floors if box.size[2] <= _FLAT * min(box.size[:2])]
    if not levels:
        return None
    return sum(item.box.center[2] >= min(levels) for item in objects) / len(objects)


def _other_up_axis(objects: Sequence[SceneObject]) -> UpAxis | None:
    above = _share_above_the_floor(objects)
    if above is not None and above >= _NEARLY_ALL:
        return None
    support = {up: _support_for(up, objects) for up in UP_AXES}
    if above is None:
        del support["-z"]  # scans miss chairs' legs, so furniture alone often looks as if it hung from its top
    best = max(support, key=support.__getitem__)
    return best if support[best] - support["z"] >= _LEAST_LEAD else None


def _in_the_files(up: UpAxis, frame: Frame) -> UpAxis:
    """Return the axis of the user's files that an axis of the imported scene came from."""
    direction = Frame(up).matrix[2] @ frame.matrix
    return max(UP_AXES, key=lambda axis: Frame(axis).matrix[2] @ direction)


def _unit_in_words(metres: float) -> str:
    named = (name for name, length in UNITS.items() if 1 / _SAME_UNIT < metres / length < _SAME_UNIT)
    return next(named, f"{metres:.2g}")


def _up_finding(scene: Scene, objects: Sequence[SceneObject]) -> Finding | None:
    up = _other_up_axis(objects)
    if up is None:
        return None
    frame = scene.files.frame
    axis = _in_the_files(up, frame)
    seen = f"its floor, walls and furniture stand as if {axis} is up, not {frame.up or 'z'}"
    return Finding("another up axis", scene.id, f"{seen}; import it again with --up {axis}")


def _unit_finding(scene: Scene, objects: Sequence[SceneObject]) -> Finding | None:
    factor = _oversize(objects)
    if factor is None:
        return None
    known = [item for item in objects if _kind(item) in _USUAL_LENGTH_OF] or objects
    example = min(known, key=lambda item: abs(_relative_size(item) - factor))
    length = float(f"{max(example.box.size):.3g}")
    seen = f"{scene.name(example.id)} would be {length:,g} m across, and the rest are to scale"
    unit = _unit_in_words(scene.files.frame.scale / factor)
    remedy = f"if that is so, import it again with --unit m, and if not with its --unit, which looks like {unit}"
    return Finding("not in metres", scene.id, f"{seen}; {remedy}")


def frame_faults(scene: Scene) -> list[Finding]:
    """Return what shows that a scene is not z up or not in metres. A user who has said "z" or "m" is believed."""
    objects = [item for item in scene.as_imported().distinct if any(item.box.size)]
    if not objects:
        return []
    frame = scene.files.frame
    findings = []
    if frame.up != "z":
        findings.append(_up_finding(scene, objects))
    if frame.unit != UNITS["m"]:
        findings.append(_unit_finding(scene, objects))
    return [finding for finding in findings if finding]


@lru_cache(maxsize=_SCENES_CACHED)
def why_unusable(scene: Scene) -> str | None:
    """Return why every score in a scene would be wrong, if it lies on its side or is at another scale."""
    faults = frame_faults(scene)
    return f"Scene {scene.id} cannot be judged: {faults[0].detail}." if faults else None


def require_standard_frame(scene: Scene) -> None:
    if reason := why_unusable(scene):
        raise ReviewerError(reason)
