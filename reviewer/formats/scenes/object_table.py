"""`<scene>.objects.json`: objects without instance masks. A `<scene>.ply` beside it gives the geometry."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from reviewer.core.box import Box, Vector, vector
from reviewer.core.errors import ReviewerError
from reviewer.core.scene import UNNAMED, Geometry, Rgb, SceneFiles, SceneObject
from reviewer.formats.scenes.ply import parse_ply
from reviewer.formats.scenes.scene_source import (
    Examination,
    FoundScene,
    GeometryReader,
    ObjectReader,
    SceneSource,
    aligned,
    examine_beside_boxes,
)
from reviewer.formats.tables import cells
from reviewer.formats.tables.cells import Fields
from reviewer.formats.text import read_json

MAX_OBJECTS = 2_000
MAX_METRES = 100_000


def _triple(fields: Fields, name: str) -> Vector:
    values = cells.present(fields, name)
    if not isinstance(values, list) or len(values) != 3:
        raise ValueError(f"{name} is not a list of three numbers")
    return vector(cells.number(value, name) for value in values)


def _rgb(fields: Fields) -> Rgb | None:
    if cells.is_blank(fields.get("rgb")):
        return None
    channels = _triple(fields, "rgb")
    if min(channels) < 0 or max(channels) > 255:
        raise ValueError("rgb is not between 0 and 255")
    are_fractions = max(channels) <= 1 and not all(channel.is_integer() for channel in channels)
    scale = 255 if are_fractions else 1
    red, green, blue = channels
    return round(red * scale), round(green * scale), round(blue * scale)


def _object(record: object) -> SceneObject:
    if not isinstance(record, dict):
        raise ValueError("it is not a record in braces")
    fields = cells.named(record)
    box = Box(_triple(fields, "center"), _triple(fields, "size"))
    if not box.is_valid or max(map(abs, box.numbers)) > MAX_METRES:
        raise ValueError(f"its size is negative, or it reaches past {MAX_METRES:,} m")
    return SceneObject(
        id=cells.integer(fields, "id"),
        label=cells.label(fields, "label") or UNNAMED,
        box=box,
        rgb=_rgb(fields),
        score=cells.optional_number(fields, "score"),
    )


def with_copies_marked(objects: Iterable[SceneObject]) -> list[SceneObject]:
    """Set `copy_of` on each object that has the label and box of an earlier one."""
    first_ids: dict[tuple[str, Box], int] = {}
    marked = []
    for item in objects:
        first_id = first_ids.setdefault((item.label, item.box), item.id)
        marked.append(item if first_id == item.id else replace(item, copy_of=first_id))
    return marked


def read_object_table(path: Path) -> list[SceneObject]:
    table = read_json(path)
    records = cells.named(table).get("objects") if isinstance(table, dict) else None
    if not isinstance(records, list):
        raise ReviewerError(f'{path}: expected {{"scene_id": ..., "objects": [...]}}.')
    if len(records) > MAX_OBJECTS:
        raise ReviewerError(f"{path}: {len(records):,} objects are past the limit of {MAX_OBJECTS:,}.")
    objects: dict[int, SceneObject] = {}
    for row, record in enumerate(records, 1):
        try:
            item = _object(record)
            if item.id in objects:
                raise ValueError(f"id {item.id} is used twice")
        except ValueError as error:
            raise ReviewerError(f"{path}, object {row}: {error}. Mend or remove it.") from None
        objects[item.id] = item
    return with_copies_marked(objects.values())


def _record(item: SceneObject) -> dict[str, object]:
    record: dict[str, object] = {"id": item.id, "label": item.label, "center": item.box.center, "size": item.box.size}
    if item.rgb is not None:
        record["rgb"] = item.rgb
    if item.score is not None:
        record["score"] = item.score
    return record


def object_table_bytes(scene_id: str, objects: Iterable[SceneObject]) -> bytes:
    return json.dumps({"scene_id": scene_id, "objects": [_record(item) for item in objects]}).encode()


def _examine(path: Path, data: bytes, found: FoundScene) -> Examination:
    geometry = aligned(parse_ply(data, path, with_faces=False), found.files)
    return examine_beside_boxes(path, geometry, found)


def _load(path: Path, data: bytes, files: SceneFiles) -> Geometry:
    return parse_ply(data, path)


SOURCE = SceneSource(
    name="table",
    rank=20,
    endings={"table": ".objects.json", "ply": ".ply"},
    objects=ObjectReader(kind="table", read=read_object_table),
    geometry=GeometryReader(kinds=("ply",), examine=_examine, load=_load),
)
