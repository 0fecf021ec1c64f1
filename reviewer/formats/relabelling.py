"""Carrying an object's corrected label into the name fields of a record about it."""

import ast
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from reviewer.core.scene import Scene
from reviewer.formats.cells import Changes, Fields
from reviewer.formats.dataset import Dataset, Retarget, underscored
from reviewer.formats.dependents import names_like

_OWN_NAME_FIELDS = ("object_name", "instance_type", "label", "class")  # each dataset spells these in its own way
_OTHER_NAME_FIELDS = ("target", "obj_name")


def _entities(old: Any, labels: dict[int, str]) -> object:
    """ScanEnts3D names the objects of a phrase as in `12_office_chair`."""
    renamed = {str(object_id): f"{object_id}_{underscored(label)}" for object_id, label in labels.items()}
    entities = ast.literal_eval(old.strip()) if isinstance(old, str) else old
    return [[places, [renamed.get(name.partition("_")[0], name) for name in names]] for places, names in entities]


def with_labels(fields: Fields, dataset: Dataset, scene: Scene, targets: Sequence[int]) -> Changes:
    """Return the fields that change where `scene` has a corrected label for one of a record's targets."""
    imported = scene.as_imported().by_id
    if any(target not in imported for target in targets):
        return {}
    labels = {target: scene.by_id[target].label for target in targets}
    labels = {target: label for target, label in labels.items() if label != imported[target].label}
    if not labels:
        return {}
    same_targets = Retarget(scene, tuple(targets), free_id=lambda: 0)
    retargeted = dataset.with_target(fields, same_targets)
    changes = {name: retargeted[name] for name in _OWN_NAME_FIELDS if name in retargeted}
    for name in _OTHER_NAME_FIELDS:
        old = fields.get(name)
        if old and name not in retargeted:  # otherwise it is the column of object ids
            changes[name] = names_like(old, same_targets.labels)
    parts = str(fields.get("stimulus_id")).split("-", 2)
    if len(parts) > 2:  # the scene, the class, and the objects that the writer was shown
        changes["stimulus_id"] = "-".join([parts[0], underscored(same_targets.labels[0]).replace("-", "_"), parts[2]])
    with suppress(KeyError, ValueError, TypeError, AttributeError, SyntaxError):  # there are none, or in another form
        changes["entities"] = _entities(fields["entities"], labels)
    return {name: value for name, value in changes.items() if name in fields and value != fields[name]}
