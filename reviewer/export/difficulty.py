"""The "unique" and "multiple" subsets: whether a target has others of its class to be confused with."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from reviewer.core.sample import Sample

# The classes of ScanRefer's rule, besides "others". ScanNet's label map misspells refrigerator.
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
    """Describe the rule that `unique_flags` follows, for the manifest."""
    if label_map:
        return "ScanRefer's rule: 18 classes, counted among the objects that the source file describes"
    return "raw labels, counted among the objects that the source file describes (no label map was found)"


def _class_of(label: str, label_map: Mapping[str, str] | None) -> str:
    if not label_map:
        return label
    name = label_map.get(label, "")
    return name if name in _CLASSES else "others"


def unique_flags(samples: Iterable[Sample], label_map: Mapping[str, str] | None) -> dict[str, bool]:
    """Return, by key, whether a sample's target is the only described object of its class in its scene."""
    described: dict[tuple[str, str], set[int]] = defaultdict(set)
    groups = {}
    for sample in samples:
        group = (sample.scene_id, _class_of(sample.label, label_map))
        groups[sample.key] = group
        described[group].update(sample.targets)
    return {key: len(described[group]) == 1 for key, group in groups.items()}
