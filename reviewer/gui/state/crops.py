"""Which objects get a crop beside the scene."""

from collections.abc import Mapping
from dataclasses import dataclass

from reviewer.gui.state.highlights import ShapeRole
from reviewer.gui.state.shown import Shown


@dataclass(frozen=True)
class CropSubject:
    """An object to show close up. Its caption goes under the crop, and its role colours the frame."""

    object_id: int
    caption: str
    role: ShapeRole


def crop_subjects(shown: Shown, numbers: Mapping[int, str]) -> list[CropSubject]:
    """Return the targets, then their rivals. A hidden sample has none."""
    subjects = []
    for shape in shown.drawing.shapes:
        if shape.object_id is not None and shape.role in ("target", "rival"):
            subjects.append(CropSubject(shape.object_id, numbers.get(shape.object_id, shape.text), shape.role))
    return subjects


def has_crops(shown: Shown) -> bool:
    """Return whether there are crops to show. A hidden sample needs photos, since a rendered view aims at something."""
    if shown.case.scene is None:
        return False
    files = shown.case.scene.files
    return bool(files.photos or (files.geometry and shown.case.may.aimed_views))


def most_wanted(subjects: list[CropSubject], most: int) -> list[CropSubject]:
    """Keep up to `most` subjects in their order, preferring targets and then rivals."""
    ranks = {"target": 0, "rival": 1}
    kept = sorted(subjects, key=lambda subject: ranks.get(subject.role, len(ranks)))[:most]
    return [subject for subject in subjects if subject in kept]
