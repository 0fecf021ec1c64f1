"""Multi3DRefer's records: a description with no target, one or several."""

from typing import Any

from reviewer.core.sample import Sample
from reviewer.core.scene import Scene
from reviewer.formats import cells, scanrefer
from reviewer.formats.cells import Fields
from reviewer.formats.dataset import Dataset, Retarget, underscored


def _sample(fields: Fields) -> Sample:
    scene_id = cells.text(fields, "scene_id")
    return Sample(
        f"{scene_id}/{cells.integer(fields, 'ann_id')}",
        scene_id,
        cells.description(fields, "description"),
        cells.integers(fields, "object_ids"),
        cells.label(fields, "object_name"),
    )


def _target_fields(scene: Scene, targets: tuple[int, ...], label: str) -> dict[str, Any]:
    if targets:
        label = scene.by_id[targets[0]].label
    distracted = sum(item.label == label for item in scene.distinct) > len(targets)
    kind = "mt" if len(targets) > 1 else f"{'st' if targets else 'zt'}_{'w' if distracted else 'wo'}_d"
    return {"object_name": underscored(label), "object_ids": list(targets), "eval_type": kind}


def _with_target(fields: Fields, to: Retarget) -> dict[str, Any]:
    return _target_fields(to.scene, to.targets, cells.label(fields, "object_name"))


def record(sample: Sample, scene: Scene, ann_id: int) -> dict[str, Any]:
    """A sample of any dataset in this layout."""
    head = {"scene_id": sample.scene_id, "ann_id": ann_id, "description": sample.description}
    return head | _target_fields(scene, sample.targets, sample.label)


DATASET = Dataset(
    "multi3drefer",
    {"scene_id", "object_ids", "ann_id", "description"}.issubset,
    _sample,
    lambda fields, text: {"description": text, "token": scanrefer.tokenize(text)},
    _with_target,
    several_targets=True,
)
