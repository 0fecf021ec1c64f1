"""ViGiL3D's table. `object_id` is empty for no target, and "14,18" for several."""

from reviewer.core.sample import Sample
from reviewer.formats.descriptions.dataset import Dataset, Retarget
from reviewer.formats.tables import cells
from reviewer.formats.tables.cells import Changes, Fields


def _targets(fields: Fields) -> tuple[int, ...]:
    """Read the target ids. A comma always separates ids here, and is never a decimal comma."""
    if "object_id" in fields and cells.is_blank(fields["object_id"]):
        return ()
    return cells.integers({"object_id": str(cells.present(fields, "object_id")).replace(",", " ")}, "object_id")


def _sample(fields: Fields) -> Sample:
    return Sample(
        key=cells.text(fields, "prompt_id"),
        scene_id=cells.text(fields, "scene_id"),
        description=cells.description(fields, "description"),
        targets=_targets(fields),
        label=cells.label(fields, "object_name"),
    )


def _with_target(fields: Fields, retarget: Retarget) -> Changes:
    """Write the target ids without brackets, since ViGiL3D's parser skips whatever is not a bare number."""
    changes: Changes = {"object_id": ",".join(map(str, retarget.targets))}
    if retarget.targets:
        changes["object_name"] = ",".join(dict.fromkeys(retarget.labels))
    return changes


DATASET = Dataset(
    name="vigil3d",
    recognises={"prompt_id", "scene_id", "object_id", "description"}.issubset,
    sample=_sample,
    has_global_keys=True,
    own_fields=lambda fields: ("scene_id", "object_id", "object_name", "description"),
    with_text=lambda fields, text: {"description": text},
    with_target=_with_target,
    several_targets=True,
    target_warnings=lambda scene, targets: [],
)
