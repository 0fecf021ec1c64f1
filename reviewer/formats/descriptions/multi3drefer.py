"""Multi3DRefer's records: a description with no target, one or several."""

from reviewer.core.sample import Sample
from reviewer.core.scenes.scene import Scene
from reviewer.formats.descriptions import scanrefer
from reviewer.formats.descriptions.dataset import Dataset, Retarget, underscored
from reviewer.formats.tables import cells
from reviewer.formats.tables.cells import Changes, Fields, ids_like


def _sample(fields: Fields) -> Sample:
    scene_id = cells.text(fields, "scene_id")
    ann_id = cells.integer(fields, "ann_id")
    return Sample(
        key=f"{scene_id}/{ann_id}",
        scene_id=scene_id,
        description=cells.description(fields, "description"),
        targets=cells.integers(fields, "object_ids"),
        label=cells.label(fields, "object_name"),
    )


def _eval_type(target_count: int, *, has_distractors: bool) -> str:
    """Return Multi3DRefer's code for multiple targets, or for one or no target with or without distractors."""
    if target_count > 1:
        return "mt"
    targets = "st" if target_count == 1 else "zt"
    distractors = "w_d" if has_distractors else "wo_d"
    return f"{targets}_{distractors}"


def _target_fields(scene: Scene, targets: tuple[int, ...], old_label: str) -> Changes:
    label = scene.by_id[targets[0]].label if targets else old_label
    class_size = sum(item.label == label for item in scene.distinct)
    return {
        "object_name": underscored(label),
        "object_ids": list(targets),
        "eval_type": _eval_type(len(targets), has_distractors=class_size > len(targets)),
    }


def _with_target(fields: Fields, retarget: Retarget) -> Changes:
    changes = _target_fields(retarget.scene, retarget.targets, cells.label(fields, "object_name"))
    return changes | {"object_ids": ids_like(fields["object_ids"], retarget.targets, retarget.values_in("object_ids"))}


def record(sample: Sample, scene: Scene, ann_id: int) -> Changes:
    """Convert a sample of any dataset to a Multi3DRefer record."""
    return {
        "scene_id": sample.scene_id,
        "ann_id": ann_id,
        "description": sample.description,
        **_target_fields(scene, sample.targets, sample.label),
    }


DATASET = Dataset(
    name="multi3drefer",
    recognises={"scene_id", "object_ids", "ann_id", "description"}.issubset,
    sample=_sample,
    own_fields=lambda fields: ("scene_id", "object_ids", "object_name", "description", "token", "eval_type"),
    with_text=scanrefer.with_text,
    with_target=_with_target,
    several_targets=True,
)
