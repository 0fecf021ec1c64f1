"""The records that 3D-VisTA, SceneVerse and Beacon3D share: Nr3D's field names, with an id for each row."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from reviewer.core.sample import Sample
from reviewer.core.scenes.scene import STRUCTURE, Scene
from reviewer.formats.descriptions import referit3d, scanrefer
from reviewer.formats.descriptions.dataset import Dataset, Retarget
from reviewer.formats.tables import cells
from reviewer.formats.tables.cells import Changes, Fields, ids_like


def _sample(fields: Fields) -> Sample:
    return Sample(
        key=cells.text(fields, "item_id"),
        scene_id=cells.text(fields, "scan_id"),
        description=cells.description(fields, "utterance"),
        targets=cells.integers(fields, "target_id"),
        label=cells.label(fields, "instance_type"),
    )


def _with_text(tokenize: Callable[[str], list[str]], fields: Fields, text: str) -> Changes:
    return {"utterance": text, "tokens": tokenize(text)}


def _with_target(fields: Fields, retarget: Retarget) -> Changes:
    """Set the target and its class, since 3D-VisTA asserts that the class is the scan's label of the target."""
    changes: Changes = {"target_id": ids_like(fields["target_id"], retarget.targets, retarget.values_in("target_id"))}
    if retarget.targets:
        changes["instance_type"] = retarget.labels[0]
    return changes


def _target_warnings(scene: Scene, targets: Sequence[int]) -> list[str]:
    if any(scene.by_id[target].label in STRUCTURE for target in targets):
        return ["the new target is a wall, floor or ceiling, on which 3D-VisTA fails and which SceneVerse drops"]
    return []


def _warn_of_length(fields: Fields) -> list[str]:
    if len(referit3d.tokenize(str(fields["utterance"]))) > referit3d.MAX_TOKENS:
        return [f"3D-VisTA and SceneVerse drop Nr3D and Sr3D rows of more than {referit3d.MAX_TOKENS} tokens"]
    return []


def _is_from_referit3d(first: Fields, file_name: str) -> bool:
    names = f"{file_name} {first.get('item_id')}".lower()
    return "nr3d" in names or "sr3d" in names


def _lists_its_targets(first: Fields, file_name: str) -> bool:
    return str(first.get("target_id")).lstrip().startswith("[")


VISTA = Dataset(
    name="3d-vista",
    recognises={"item_id", "scan_id", "target_id", "utterance"}.issubset,
    sample=_sample,
    has_global_keys=True,
    own_fields=lambda fields: ("scan_id", "target_id", "instance_type", "utterance", "tokens"),
    with_text=partial(_with_text, scanrefer.tokenize),
    with_target=_with_target,
    target_warnings=_target_warnings,
    label_warnings=("3D-VisTA asserts that a row's class is its scan's label, so correct instance_id_to_name too",),
)
VISTA_REFERIT3D = replace(
    VISTA,
    name="3d-vista referit3d",
    fits=_is_from_referit3d,
    stimulus=referit3d.NR3D.stimulus,
    with_text=partial(_with_text, referit3d.tokenize),
    record_warnings=_warn_of_length,
)
BEACON3D = replace(
    VISTA,
    name="beacon3d",
    fits=_lists_its_targets,
    several_targets=True,
    record_warnings=lambda fields: ["Beacon3D's metadata file holds these rows again, and must be changed to match"],
)
