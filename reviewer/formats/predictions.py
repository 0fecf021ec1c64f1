"""Results made elsewhere: the benchmark's pred.json, scores, and reference labels."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from reviewer.core.box import Box
from reviewer.core.errors import ReviewerError
from reviewer.formats import cells
from reviewer.formats.cells import Fields
from reviewer.formats.records import open_records
from reviewer.formats.scanrefer import key_of

_LABEL_COLUMNS = ("toxic", "sound", "label", "score")
_WORDS = {"toxic": True, "bad": True, "invalid": True, "sound": False, "good": False, "valid": False}


def _is_keyed(columns: Collection[str]) -> bool:
    return "key" in columns or {"scene_id", "object_id", "ann_id"}.issubset(columns)


def _key(fields: Fields) -> str:
    return cells.text(fields, "key") if "key" in fields else key_of(fields)


def _once_each(path: Path, pairs: list[tuple[str, object]]) -> None:
    seen: dict[str, object] = {}
    for key, value in pairs:
        if seen.setdefault(key, value) != value:
            raise ReviewerError(f"{path}: {key} stands twice with different values. Keep one.")


def _box(fields: Fields) -> Box | None:
    if cells.is_blank(fields.get("bbox")) or fields["bbox"] == []:
        return None
    try:
        numbers = np.array(fields["bbox"], float)
    except (TypeError, ValueError):
        numbers = np.zeros(0)
    box = (
        Box.around(numbers) if numbers.shape == (8, 3) else Box.of(numbers.tolist()) if numbers.shape == (6,) else None
    )
    if box is None or not box.is_valid:
        raise ValueError("bbox is neither 8 corners nor a centre and a size")
    return box


def read_predictions(path: Path) -> tuple[str, dict[str, Box | None]]:
    """The file's hash, and its boxes by key."""
    file = open_records(path, lambda c: _is_keyed(c) and "bbox" in c, "scene_id, object_id, ann_id (or key) and bbox")
    pairs = [pair for _, pair in file.each(lambda fields: (_key(fields), _box(fields)))]
    _once_each(path, list(pairs))
    return file.sha256, dict(pairs)


def _score(fields: Fields) -> float | None:
    if cells.is_blank(fields.get("score")):
        return None
    if not 0 <= (score := cells.number(fields["score"], "score")) <= 10:
        raise ValueError(f"score is {score:g}, outside 0 to 10")
    return score


@dataclass(frozen=True)
class Scored:
    score: float | None
    cause: str
    rationale: str


def read_scores(path: Path) -> tuple[str, dict[str, Scored]]:
    def read(fields: Fields) -> tuple[str, Scored]:
        return _key(fields), Scored(
            _score(fields), cells.label(fields, "cause"), cells.optional_text(fields, "rationale")
        )

    file = open_records(path, lambda c: _is_keyed(c) and "score" in c, "key (or scene_id, object_id, ann_id) and score")
    pairs = [pair for _, pair in file.each(read)]
    _once_each(path, list(pairs))
    return file.sha256, dict(pairs)


@dataclass(frozen=True)
class Label:
    toxic: bool | None
    score: float | None = None  # a graded reference, from 0 to 10


def _label(fields: Fields) -> Label:
    toxic = None
    if not cells.is_blank(fields.get("toxic")):
        toxic = cells.truth(fields["toxic"], "toxic")
    elif not cells.is_blank(fields.get("sound")):
        toxic = not cells.truth(fields["sound"], "sound")
    elif word := cells.label(fields, "label"):
        if word not in _WORDS:  # 1 and 0 could mean either
            raise ValueError(f"label is {word!r}; write toxic or sound, or call the column toxic or sound")
        toxic = _WORDS[word]
    return Label(toxic, _score(fields))


def read_labels(path: Path) -> dict[str, Label]:
    expected = "key (or scene_id, object_id, ann_id) and one of toxic, sound, label or score"
    file = open_records(path, lambda c: _is_keyed(c) and any(name in c for name in _LABEL_COLUMNS), expected)
    pairs = [pair for _, pair in file.each(lambda fields: (_key(fields), _label(fields)))]
    _once_each(path, list(pairs))
    return dict(pairs)


def holds_boxes(path: Path) -> bool:
    expected = "key (or scene_id, object_id, ann_id), and bbox or score"
    return "bbox" in open_records(path, lambda c: _is_keyed(c) and ("bbox" in c or "score" in c), expected).columns
