"""`<scene>.objects.json`: objects without instance masks."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from reviewer.core.box import Box, Vector, vector
from reviewer.core.errors import ReviewerError
from reviewer.core.scene import SceneObject
from reviewer.formats import cells
from reviewer.formats.text import read_json

MAX_OBJECTS = 2_000
MAX_METRES = 100_000


def _triple(fields: cells.Fields, name: str) -> Vector:
    values = cells.present(fields, name)
    if not isinstance(values, list) or len(values) != 3:
        raise ValueError(f"{name} is not a list of three numbers")
    return vector(cells.number(value, name) for value in values)


def _object(record: Any) -> SceneObject:
    if not isinstance(record, dict):
        raise ValueError("it is not a record in braces")
    fields = cells.named(record)
    box = Box(_triple(fields, "center"), _triple(fields, "size"))
    if not box.is_valid or max(map(abs, box.numbers)) > MAX_METRES:
        raise ValueError(f"its size is negative, or it reaches past {MAX_METRES:,} m")
    rgb = None
    if not cells.is_blank(fields.get("rgb")):
        channels = _triple(fields, "rgb")
        if min(channels) < 0 or max(channels) > 255:
            raise ValueError("rgb is not between 0 and 255")
        scale = 255 if max(channels) <= 1 and any(channel % 1 for channel in channels) else 1
        rgb = (round(channels[0] * scale), round(channels[1] * scale), round(channels[2] * scale))
    score = None if cells.is_blank(fields.get("score")) else cells.number(fields["score"], "score")
    return SceneObject(cells.integer(fields, "id"), cells.label(fields, "label") or "object", box, rgb, score)


def read_object_table(path: Path) -> list[SceneObject]:
    table = read_json(path)
    records = cells.named(table).get("objects") if isinstance(table, dict) else None
    if not isinstance(records, list):
        raise ReviewerError(f'{path}: expected {{"scene_id": ..., "objects": [...]}}.')
    if len(records) > MAX_OBJECTS:
        raise ReviewerError(f"{path}: {len(records):,} objects are past the limit of {MAX_OBJECTS:,}.")
    objects: dict[int, SceneObject] = {}
    first: dict[tuple[str, Box], int] = {}
    for row, record in enumerate(records, 1):
        try:
            item = _object(record)
            if item.id in objects:
                raise ValueError(f"id {item.id} is used twice")
        except ValueError as error:
            raise ReviewerError(f"{path}, object {row}: {error}. Mend or remove it.") from None
        original = first.setdefault((item.label, item.box), item.id)
        objects[item.id] = item if original == item.id else replace(item, copy_of=original)
    return list(objects.values())


def object_table_bytes(scene_id: str, objects: Iterable[SceneObject]) -> bytes:
    records = [
        {"id": item.id, "label": item.label, "center": item.box.center, "size": item.box.size}
        | {name: value for name, value in (("rgb", item.rgb), ("score", item.score)) if value is not None}
        for item in objects
    ]
    return json.dumps({"scene_id": scene_id, "objects": records}).encode()
