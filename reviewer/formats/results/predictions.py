"""Results made elsewhere: the benchmark's pred.json, scores, and reference labels."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from reviewer.core.box import Box
from reviewer.core.errors import ReviewerError
from reviewer.core.verdict import TOP_SCORE
from reviewer.core.words import digest
from reviewer.formats.descriptions import scanrefer
from reviewer.formats.tables import cells
from reviewer.formats.tables.cells import Fields
from reviewer.formats.tables.records import RecordFile, open_records
from reviewer.formats.text import read_json

T = TypeVar("T")

_IS_TOXIC = {"toxic": True, "bad": True, "invalid": True, "sound": False, "good": False, "valid": False}
_NOT_A_BOX = "is neither 8 corners nor a centre and a size"
_NO_ANSWER = ("[]", "n/a", "none", "null")
_KEY_COLUMNS = ("key", "item_id", "prompt_id")
_SCANREFER_ID = frozenset({"scene_id", "object_id", "ann_id"})
_SCENE_COLUMNS = ("scene_id", "scan_id")
_TARGET_COLUMNS = ("object_id", "target_id", "gt_id")
_TEXT_COLUMNS = ("query", "description", "utterance", "caption", "text")
_BOX_COLUMNS = ("bbox", "pred_bbox")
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


class Wording(NamedTuple):
    """The fields that identify the sample of a row that has no id."""

    scene_id: str | None  # None where the row does not say
    target: int
    text: str
    file_stem: str  # which may be the scene's id


# Returns the keys that a wording matches. Of identical samples each call takes the next, and the last call the rest.
Matcher: TypeAlias = Callable[[Wording], list[str]]


def _first_of(columns: Collection[str], names: Sequence[str]) -> str | None:
    return next((name for name in names if name in columns), None)


def _has_id(columns: Collection[str]) -> bool:
    return bool(_first_of(columns, _KEY_COLUMNS)) or _SCANREFER_ID.issubset(columns)


def _open(path: Path, value_columns: Sequence[str], values: str) -> RecordFile:
    """Open a file whose records name a sample and have at least one of the value columns."""

    def accepts(columns: Collection[str]) -> bool:
        has_wording = _first_of(columns, _TARGET_COLUMNS) and _first_of(columns, _TEXT_COLUMNS)
        return bool((_has_id(columns) or has_wording) and _first_of(columns, value_columns))

    return open_records(path, accepts, f"{values}, with key, or scene_id, object_id and ann_id or query")


def _keys(fields: Fields, file: RecordFile, match: Matcher) -> list[str]:
    """Return the keys of a row's samples. A row that matches none gets a made-up key that describes it."""
    if "key" not in fields and _SCANREFER_ID.issubset(file.columns):
        return [scanrefer.key_of(fields)]
    if _has_id(file.columns):
        return [cells.text(fields, _first_of(fields, _KEY_COLUMNS) or "key")]
    scene_column = _first_of(fields, _SCENE_COLUMNS)
    wording = Wording(
        scene_id=cells.text(fields, scene_column) if scene_column else None,
        target=cells.integer(fields, _first_of(fields, _TARGET_COLUMNS) or "object_id"),
        text=cells.description(fields, _first_of(fields, _TEXT_COLUMNS) or "query"),
        file_stem=file.path.stem,
    )
    return match(wording) or [f"{wording.scene_id or wording.file_stem}/{wording.target} “{wording.text}”"]


def _by_key(file: RecordFile, read: Callable[[Fields], T], match: Matcher) -> dict[str, T]:
    values: dict[str, T] = {}
    for keys, value in file.read_all(lambda fields: (_keys(fields, file, match), read(fields))):
        if _has_id(file.columns) and values.get(keys[0], value) != value:
            raise ReviewerError(f"{file.path}: {keys[0]} appears twice with different values. Keep one.")
        values |= dict.fromkeys(keys, value)
    return values


def _box(fields: Fields) -> Box | None:
    column = _first_of(fields, _BOX_COLUMNS) or "bbox"
    value = fields.get(column)
    if cells.is_blank(value) or str(value).strip().lower() in _NO_ANSWER:
        return None
    try:
        numbers = np.array(json.loads(value) if isinstance(value, str) else value, float)
    except (TypeError, ValueError, RecursionError):
        raise ValueError(f"{column} {_NOT_A_BOX}") from None
    if numbers.shape not in ((8, 3), (6,)):
        raise ValueError(f"{column} {_NOT_A_BOX}")
    box = Box.around(numbers) if numbers.shape == (8, 3) else Box.of(numbers.tolist())
    if not box.is_valid:
        raise ValueError(f"{column} {_NOT_A_BOX}")
    return box


def holds_lists(folder: Path) -> bool:
    """Return whether a folder has a list of results for each room, as SeeGround writes them, rather than logs."""
    first = next(iter(sorted(folder.glob("*.json"))), None)
    rows = read_json(first) if first else None
    return isinstance(rows, list) and all(isinstance(row, dict) and _first_of(row, _BOX_COLUMNS) for row in rows)


def read_predictions(path: Path, match: Matcher) -> tuple[str, dict[str, Box | None]]:
    """Return the hash of a file or a folder of predictions, and the predicted boxes by key."""
    hashes = []
    boxes: dict[str, Box | None] = {}
    for each in sorted(path.glob("*.json")) if path.is_dir() else [path]:
        file = _open(each, _BOX_COLUMNS, "bbox or pred_bbox")
        hashes.append(file.sha256)
        boxes |= _by_key(file, _box, match)
    return hashes[0] if len(hashes) == 1 else digest(hashes), boxes


def _score(fields: Fields, scale: Scale = OWN_SCALE) -> float | None:
    score = cells.optional_number(fields, "score")
    if score is None:
        return None
    if not min(scale) <= score <= max(scale):
        raise ValueError(f"score is {score:g}, outside {min(scale):g} to {max(scale):g}")
    if scale == OWN_SCALE:
        return score
    return round(TOP_SCORE * (score - scale.toxic) / (scale.sound - scale.toxic), _DECIMALS) + 0.0


def read_scores(path: Path, match: Matcher, scale: Scale = OWN_SCALE) -> tuple[str, dict[str, Scored]]:
    """Return the file's hash, and its scores by key, rescaled to run from 0 to 10."""

    def scored(fields: Fields) -> Scored:
        return Scored(_score(fields, scale), cells.label(fields, "cause"), cells.optional_text(fields, "rationale"))

    if scale.toxic == scale.sound:
        raise ReviewerError("A scale needs two different ends: the score of a toxic sample, and that of a sound one.")
    file = _open(path, ["score"], "score")
    return file.sha256, _by_key(file, scored, match)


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


def read_labels(path: Path, match: Matcher) -> dict[str, Label]:
    expected = "one of toxic, sound, label or score"
    file = _open(path, ["toxic", "sound", "label", "score"], expected)
    labels = _by_key(file, lambda fields: Label(_is_toxic(fields), _score(fields)), match)
    graded = [label.score for label in labels.values() if label.score is not None]
    if graded and max(graded) <= 1:
        raise ReviewerError(
            f"{path}: no score is above 1, and graded labels run from 0 (toxic) to 10 (sound). "
            "Put them on that scale, or give a column toxic in their place."
        )
    return labels


def holds_boxes(path: Path) -> bool:
    """Return whether a file of results has predicted boxes rather than scores."""
    file = _open(path, [*_BOX_COLUMNS, "score"], "bbox, pred_bbox or score")
    return _first_of(file.columns, _BOX_COLUMNS) is not None
