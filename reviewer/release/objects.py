"""Corrected objects as they leave a project: in `changes/objects.json`, and in the patch."""

from pydantic import BaseModel

from reviewer.core.correction import CorrectedObject

OBJECTS_FILE = "changes/objects.json"


class ObjectEntry(BaseModel):
    """What curators say of one object. A part that they left alone is null or empty."""

    scene_id: str
    object_id: int
    box: list[float] | None = None
    label: str | None = None
    other_names: list[str] = []


def object_entry(item: CorrectedObject) -> ObjectEntry:
    return ObjectEntry(
        scene_id=item.scene_id,
        object_id=item.object_id,
        box=item.box.numbers if item.box else None,
        label=item.label,
        other_names=list(item.names),
    )
