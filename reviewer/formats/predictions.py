"""Results made elsewhere: the benchmark's pred.json, scores, and reference labels."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from reviewer.core.box import Box
from reviewer.core.errors import ReviewerError
from reviewer.core.verdict import TOP_SCORE
from reviewer.formats import cells, scanrefer
from reviewer.formats.cells import Fields
from reviewer.formats.records import RecordFile, open_records

T = TypeVar("T")

_IS_TOXIC = {"toxic": True, "bad": True, "invalid": True, "sound": False, "good": False, "valid": False}
_NOT_A_BOX = "bbox is neither 8 corners nor a centre and a size"
_DECIMALS = 6  # of a rescaled score, so that 0.3 of 1 is not above a threshold of 3


class Scale(NamedTuple):
    """The scores that a file gives to the worst sample and to the best."""

    toxic: float
    sound: float


OWN_SCALE = Scale(0, TOP_SCORE)


@dataclass(frozen=True)
class Scored:
    """What a jury that ran elsewhere said of a sample."""

    score: float | None
    cause: str
    rationale: str


@dataclass(frozen=True)
class Label:
    """The reference against which a jury's score of a sample is measured."""

    toxic: bool | None
    score: float | None = None  # a graded reference, from 0 to 10


def _open(path: Path, value_columns: Collection[str], expected: str) -> RecordFile:
    """Open a file whose records name a sample and have at least one of the value columns."""

    def accepts(columns: Collection[str]) -> bool:
        names_a_sample = "key" in columns or {"scene_id", "object_id", "ann_id"}.issubset(columns)
        return names_a_sample and any(name in columns for name in value_columns)

    return open_records(path, accepts, expected)


def _key(fields: Fields) -> str:
    return cells.text(fields, "key") if "key" in fields else scanrefer.key_of(fields)


def _by_key(file: RecordFile, read: Callable[[Fields], T]) -> dict[str, T]:
    values: dict[str, T] = {}
    for key, value in file.read_all(lambda fields: (_key(fields), read(fields))):
        if key in values and values[key] != value:
            raise ReviewerError(f"{file.path}: {key} stands twice with different values. Keep one.")
        values[key] = value
    return values


def _box(fields: Fields) -> Box | None:
    if cells.is_blank(fields.get("bbox")) or fields["bbox"] == []:
        return None
    try:
        numbers = np.array(fields["bbox"], float)
    except (TypeError, ValueError):
        raise ValueError(_NOT_A_BOX) from None
    if numbers.shape not in ((8, 3), (6,)):
        raise ValueError(_NOT_A_BOX)
    box = Box.around(numbers) if numbers.shape == (8, 3) else Box.of(numbers.tolist())
    if not box.is_valid:
        raise ValueError(_NOT_A_BOX)
    return box


def read_predictions(path: Path) -> tuple[str, dict[str, Box | None]]:
    """The file's hash, and its boxes by key."""
    file = _open(path, ["bbox"], "scene_id, object_id, ann_id (or key) and bbox")
    return file.sha256, _by_key(file, _box)


def _score(fields: Fields, scale: Scale = OWN_SCALE) -> float | None:
    score = cells.optional_number(fields, "score")
    if score is None:
        return None
    if not min(scale) <= score <= max(scale):
        raise ValueError(f"score is {score:g}, outside {min(scale):g} to {max(scale):g}")
    if scale == OWN_SCALE:
        return score
    return round(TOP_SCORE * (score - scale.toxic) / (scale.sound - scale.toxic), _DECIMALS) + 0.0


def read_scores(path: Path, scale: Scale = OWN_SCALE) -> tuple[str, dict[str, Scored]]:
    """The file's hash, and its scores by key, from 0 to 10."""

    def scored(fields: Fields) -> Scored:
        return Scored(_score(fields, scale), cells.label(fields, "cause"), cells.optional_text(fields, "rationale"))

    if scale.toxic == scale.sound:
        raise ReviewerError("A scale needs two different ends: the score of a toxic sample, and that of a sound one.")
    file = _open(path, ["score"], "key (or scene_id, object_id, ann_id) and score")
    return file.sha256, _by_key(file, scored)


def _is_toxic(fields: Fields) -> bool | None:
    if not cells.is_blank(fields.get("toxic")):
        return cells.truth(fields["toxic"], "toxic")
    if not cells.is_blank(fields.get("sound")):
        return not cells.truth(fields["sound"], "sound")
    word = cells.label(fields, "label")
    if not word:
        return None
    if word not in _IS_TOXIC:  # 1 and 0 could mean either
        raise ValueError(f"label is {word!r}; write toxic or sound, or call the column toxic or sound")
    return _IS_TOXIC[word]


def read_labels(path: Path) -> dict[str, Label]:
    expected = "key (or scene_id, object_id, ann_id) and one of toxic, sound, label or score"
    file = _open(path, ["toxic", "sound", "label", "score"], expected)
    return _by_key(file, lambda fields: Label(_is_toxic(fields), _score(fields)))


def holds_boxes(path: Path) -> bool:
    """Whether a file of results has predictions, and not scores."""
    file = _open(path, ["bbox", "score"], "key (or scene_id, object_id, ann_id), and bbox or score")
    return "bbox" in file.columns
