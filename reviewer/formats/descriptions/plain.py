"""People's own tables: a scene, an object and a description column, under any of their usual names."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import chain
from typing import Literal, TypeAlias

from reviewer.core.sample import Sample
from reviewer.formats.descriptions import scanrefer
from reviewer.formats.descriptions.dataset import Dataset, Retarget, underscored
from reviewer.formats.tables import cells
from reviewer.formats.tables.cells import Changes, Fields, ids_like

_Role: TypeAlias = Literal["scene", "object", "description", "label"]

_REQUIRED: tuple[_Role, ...] = ("scene", "object", "description")
_USUAL_NAMES: dict[_Role, tuple[str, ...]] = {
    "scene": ("scene_id", "scan_id", "scene", "scan", "room_id", "room"),
    "object": ("object_ids", "object_id", "target_ids", "target_id", "objects", "object", "target"),
    "description": ("description", "utterance", "sentence", "text", "caption", "query"),
    "label": ("object_name", "instance_type", "label", "class"),
}


def _column(columns: Collection[str], role: _Role) -> str:
    """Return the column that has a role or, if there is none, the role's name for an error message to quote."""
    return next((name for name in _USUAL_NAMES[role] if name in columns), role)


def _recognises(columns: Collection[str]) -> bool:
    return all(_column(columns, role) in columns for role in _REQUIRED)


def _sample(fields: Fields) -> Sample:
    scene_id = cells.text(fields, _column(fields, "scene"))
    if scene_id.lower().rstrip(":") in ("total", "totals", "sum"):
        raise ValueError("this looks like a row of totals, not a sample")
    targets = cells.integers(fields, _column(fields, "object"))
    targets_in_key = "+".join(map(str, targets)) or "none"
    return Sample(
        key=f"{scene_id}/{targets_in_key}",
        scene_id=scene_id,
        description=cells.description(fields, _column(fields, "description")),
        targets=targets,
        label=cells.label(fields, _column(fields, "label")),
    )


def _is_tokenized(text: str) -> bool:
    """Return whether the text is space-separated tokens, as in ZSVG3D's and later copies of ScanRefer."""
    return " ." in text and text.strip() == " ".join(scanrefer.tokenize(text))


def _with_text(fields: Fields, text: str) -> Changes:
    tokens = scanrefer.tokenize(text)
    column = _column(fields, "description")
    if column == "caption" and _is_tokenized(str(fields[column])):
        text = " ".join(tokens)
    return {column: text, "token": tokens, "tokens": tokens}


def _with_target(fields: Fields, retarget: Retarget) -> Changes:
    targets = retarget.targets
    object_column = _column(fields, "object")
    changes: Changes = {object_column: ids_like(fields[object_column], targets, retarget.values_in(object_column))}
    if targets:
        label_column = _column(fields, "label")
        names = chain([fields.get(label_column)], retarget.values_in(label_column))
        example = next((name for name in names if re.search(r"\w[ _]\w", str(name))), "")
        changes[label_column] = underscored(retarget.labels[0]) if "_" in str(example) else retarget.labels[0]
    return changes


DATASET = Dataset(
    name="plain",
    recognises=_recognises,
    sample=_sample,
    has_row_ids=False,
    own_fields=lambda fields: (*(_column(fields, role) for role in _USUAL_NAMES), "token", "tokens"),
    with_text=_with_text,
    with_target=_with_target,
    several_targets=True,
)
ZSVG3D = replace(
    DATASET,
    name="zsvg3d",
    recognises={"scan_id", "target_id", "caption"}.issubset,
    fits=lambda first, file_name: isinstance(first.get("target_id"), int),
    several_targets=False,
)
