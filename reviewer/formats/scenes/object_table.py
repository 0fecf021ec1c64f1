"""`<scene>.objects.json`: objects without instance masks. A `<scene>.ply` beside it gives the geometry."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from reviewer.core.box import Box, Vector, vector
from reviewer.core.errors import LimitError, ReviewerError
from reviewer.core.scenes.frame import Frame
from reviewer.core.scenes.scene import UNNAMED, Geometry, Rgb, SceneFiles, SceneObject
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


def require_few_objects(subject: Path | str, count: int) -> None:
    if count > MAX_OBJECTS:
        raise LimitError(f"{subject}: {count:,} objects are past the limit of {MAX_OBJECTS:,}. Split the scene.")


def in_standard_frame(path: Path, objects: Iterable[SceneObject], frame: Frame) -> list[SceneObject]:
    """Convert the objects that a file lists from the user's up axis and unit."""
    converted = list(objects)
    if not frame.is_standard:
        converted = [replace(item, box=frame.to_standard(item.box)) for item in converted]
    for item in converted:
        if max(map(abs, item.box.numbers)) > MAX_METRES:
            raise LimitError(
                f"{path}: #{item.id} reaches past the limit of {MAX_METRES:,} m. Mend it, or give the scene's --unit."
            )
    return converted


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
    if not box.is_valid:
        raise ValueError("its size is negative")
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
    require_few_objects(path, len(records))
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
