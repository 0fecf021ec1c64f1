"""Unique and multiple: whether a target has others of its class to be confused with."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from reviewer.core.sample import Sample

_CLASSES = frozenset(
    [
        "cabinet",
        "bed",
        "chair",
        "sofa",
        "table",
        "door",
        "window",
        "bookshelf",
        "picture",
        "counter",
        "desk",
        "curtain",
        "refridgerator",
        "refrigerator",
        "shower curtain",
        "toilet",
        "sink",
        "bathtub",
    ]
)


def rule_name(label_map: Mapping[str, str] | None) -> str:
    if label_map:
        return "ScanRefer's rule: 18 classes, counted among the objects that the source file describes"
    return "raw labels, counted among the objects that the source file describes (no label map was found)"


def unique_flags(samples: Iterable[Sample], label_map: Mapping[str, str] | None) -> dict[str, bool]:
    """For the samples of one file, by key."""

    def class_of(label: str) -> str:
        if not label_map:
            return label
        return name if (name := label_map.get(label, "")) in _CLASSES else "others"

    objects: dict[tuple[str, str], set[int]] = defaultdict(set)
    members: dict[str, set[int]] = {}
    for sample in samples:
        members[sample.key] = objects[sample.scene_id, class_of(sample.label)]
        members[sample.key].update(sample.targets)
    return {key: len(group) == 1 for key, group in members.items()}
