"""People's own tables: a scene, an object and a description column, under any of their usual names."""

from collections.abc import Collection
from typing import Any

from reviewer.core.sample import Sample
from reviewer.formats import cells, scanrefer
from reviewer.formats.cells import Fields
from reviewer.formats.dataset import Dataset, Retarget, like

NAMES = {
    "scene": ("scene_id", "scan_id", "scene", "scan", "room_id", "room"),
    "object": ("object_ids", "object_id", "target_ids", "target_id", "objects", "object", "target"),
    "description": ("description", "utterance", "sentence", "text", "caption", "query"),
    "label": ("object_name", "instance_type", "label", "class"),
}


def column(columns: Collection[str], role: str) -> str:
    return next((name for name in NAMES[role] if name in columns), role)


def _recognises(columns: Collection[str]) -> bool:
    return all(column(columns, role) in columns for role in ("scene", "object", "description"))


def _sample(fields: Fields) -> Sample:
    scene_id = cells.text(fields, column(fields, "scene"))
    if scene_id.lower().rstrip(":") in ("total", "totals", "sum"):
        raise ValueError("this looks like a row of totals, not a sample")
    targets = cells.integers(fields, column(fields, "object"))
    return Sample(
        f"{scene_id}/{'+'.join(map(str, targets)) or 'none'}",
        scene_id,
        cells.description(fields, column(fields, "description")),
        targets,
        cells.label(fields, column(fields, "label")),
    )


def _with_text(fields: Fields, text: str) -> dict[str, Any]:
    tokens = scanrefer.tokenize(text)
    return {column(fields, "description"): text, "token": tokens, "tokens": tokens}


def _with_target(fields: Fields, to: Retarget) -> dict[str, Any]:
    name = column(fields, "object")
    single = len(to.targets) == 1 and not isinstance(fields[name], list)
    changes: dict[str, Any] = {name: like(fields[name], to.targets[0]) if single else list(to.targets)}
    if to.targets:
        changes[column(fields, "label")] = to.scene.by_id[to.targets[0]].label
    return changes


DATASET = Dataset("plain", _recognises, _sample, _with_text, _with_target, several_targets=True, numbers_its_rows=False)
