"""Results made elsewhere: predicted boxes, scores, and reference labels."""

import ast
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from reviewer.core.box import Array, Box
from reviewer.core.errors import ReviewerError
from reviewer.core.results.verdict import TOP_SCORE
from reviewer.core.words import digest
from reviewer.formats.tables import cells
from reviewer.formats.tables.cells import Fields
from reviewer.formats.tables.records import RecordFile, open_records
from reviewer.formats.text import read_text

T = TypeVar("T")

_IS_TOXIC = {"toxic": True, "bad": True, "invalid": True, "sound": False, "good": False, "valid": False}
_NOT_A_BOX = "is neither 8 corners nor a centre and a size"
_NO_ANSWER = ("[]", "n/a", "none", "null")
_KEY_COLUMNS = ("key", "item_id", "prompt_id")
_SCENE_COLUMNS = ("scene_id", "scan_id")
_TARGET_COLUMNS = ("object_id", "target_id", "gt_id")
_TEXT_COLUMNS = ("query", "description", "utterance", "caption", "text", "prompt")
# The first that a file has counts. Beside a predicted box, `bbox` is the true one.
_BOX_COLUMNS = ("pred_bbox", "pred_box", "predicted_bbox", "predicted_box", "bbox", "aabb", "pred")
_BOXES = "bbox, pred_bbox, aabb or pred"
_PROPOSAL = re.compile(r"<OBJ(\d+)>")  # in a reply of Chat-Scene's
_CORNERS = (8, 3)
_WITH_ANGLES = ((7,), (9,))  # a centre and a size, and then a yaw or three angles
_NO_COMMA = re.compile(r"(?<=[\d.\]])\s+(?=[-\d.\[])")  # between numbers or lists, as numpy prints them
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


class Corners(NamedTuple):
    """A box by its eight corners, which need not be parallel to the axes."""

    numbers: tuple[float, ...]

    @property
    def corners(self) -> Array:
        return np.reshape(self.numbers, _CORNERS)


class Prediction(NamedTuple):
    """A model's answer for one sample: boxes, or the number of a detector's proposal, or neither."""

    boxes: tuple[Corners, ...] = ()
    proposal: int | None = None


class Wording(NamedTuple):
    """The fields that identify the sample of a row that has no id."""

    scene_id: str | None  # None where the row does not say
    target: int
    text: str
    file_stem: str  # which may be the scene's id
    is_a_prompt: bool = False  # which has other words round the description


# Returns the keys that a wording matches. Of identical samples the first call gives all, and each later one the next.
Matcher: TypeAlias = Callable[[Wording], list[str]]


def _first_of(columns: Collection[str], names: Sequence[str]) -> str | None:
    return next((name for name in names if name in columns), None)


def _has_id(columns: Collection[str]) -> bool:
    """Return whether rows have a key or an `ann_id`. Without a scene, a row's wording is surer than the latter."""
    has_ann_id = "ann_id" in columns and ("scene_id" in columns or not _first_of(columns, _TEXT_COLUMNS))
    return has_ann_id or bool(_first_of(columns, _KEY_COLUMNS))


def _open(path: Path, value_columns: Sequence[str], values: str) -> RecordFile:
    """Open a file whose records name a sample and have at least one of the value columns."""

    def accepts(columns: Collection[str]) -> bool:
        has_wording = _first_of(columns, _TARGET_COLUMNS) and _first_of(columns, _TEXT_COLUMNS)
        return bool((_has_id(columns) or has_wording) and _first_of(columns, value_columns))

    return open_records(path, accepts, f"{values}, with key, or scene_id, object_id and ann_id or query")


def _keys(fields: Fields, file: RecordFile, match: Matcher) -> list[str]:
    """Return the keys of a row's samples. A row that matches none gets a made-up key that describes it."""
    scene_column = _first_of(fields, _SCENE_COLUMNS)
    if _has_id(file.columns):
        key_column = _first_of(file.columns, _KEY_COLUMNS)
        if key_column == "key" or (key_column and not {"scene_id", "object_id", "ann_id"} <= file.columns):
            return [cells.text(fields, key_column)]
        numbers = [str(cells.integer(fields, name)) for name in ("object_id", "ann_id") if name in file.columns]
        return ["/".join([cells.text(fields, scene_column) if scene_column else file.path.stem, *numbers])]
    text_column = _first_of(fields, _TEXT_COLUMNS) or "query"
    wording = Wording(
        scene_id=cells.text(fields, scene_column) if scene_column else None,
        target=cells.integer(fields, _first_of(fields, _TARGET_COLUMNS) or "object_id"),
        text=cells.description(fields, text_column),
        file_stem=file.path.stem,
        is_a_prompt=text_column == "prompt",
    )
    return match(wording) or [f"{wording.scene_id or wording.file_stem}/{wording.target} “{wording.text}”"]


def _by_key(file: RecordFile, read: Callable[[Fields], T], match: Matcher) -> dict[str, T]:
    values: dict[str, T] = {}
    for keys, value in file.read_all(lambda fields: (_keys(fields, file, match), read(fields))):
        if _has_id(file.columns) and values.get(keys[0], value) != value:
            raise ReviewerError(f"{file.path}: {keys[0]} appears twice with different values. Keep one.")
        values |= dict.fromkeys(keys, value)
    return values


def _corners(numbers: Array) -> Corners:
    """Read eight corners, or a centre and a size."""
    if numbers.shape in _WITH_ANGLES and not numbers[6:].any():
        numbers = numbers[:6]
    if numbers.shape == (6,) and Box.of(numbers.tolist()).is_valid:
        numbers = Box.of(numbers.tolist()).corners
    if numbers.shape != _CORNERS or not np.isfinite(numbers).all():
        raise ValueError(_NOT_A_BOX)
    return Corners(tuple(numbers.ravel().tolist()))


def _prediction(columns: set[str], fields: Fields) -> Prediction:
    column = _first_of(columns.union(fields), _BOX_COLUMNS) or "bbox"
    value = fields.get(column)
    if cells.is_blank(value) or str(value).strip().lower() in _NO_ANSWER:
        return Prediction()
    if column == "pred" and isinstance(value, str) and not value.lstrip().startswith("["):
        named = _PROPOSAL.search(value)
        return Prediction(proposal=int(named[1]) if named else None)
    try:
        numbers = np.array(
            ast.literal_eval(_NO_COMMA.sub(",", value.strip())) if isinstance(value, str) else value, float
        )
        is_a_list = numbers.shape[1:] in (_CORNERS, (6,), *_WITH_ANGLES)
        return Prediction(tuple(map(_corners, numbers if is_a_list else [numbers])))
    except (TypeError, ValueError, OverflowError, SyntaxError, RecursionError, MemoryError):
        raise ValueError(f"{column} {_NOT_A_BOX}") from None


def lists_in(folder: Path) -> list[Path]:
    """Return a folder's lists of results, one for each room as M3DRef-CLIP writes them. Logs and settings are none."""
    return [path for path in sorted(folder.glob("*.json")) if read_text(path).lstrip().startswith("[")]


def read_predictions(path: Path, match: Matcher) -> tuple[str, dict[str, Prediction]]:
    """Return the hash of a file or a folder of predictions, and the predicted boxes by key."""
    hashes = []
    boxes: dict[str, Prediction] = {}
    files = lists_in(path) if path.is_dir() else [path]
    if not files:
        raise ReviewerError(f"{path}: none of its JSON files is a list of predictions.")
    for each in files:
        file = _open(each, _BOX_COLUMNS, _BOXES)
        hashes.append(file.sha256)
        boxes |= _by_key(file, partial(_prediction, file.columns), match)
    if boxes and set(boxes.values()) == {Prediction()} and _first_of(file.columns, _BOX_COLUMNS) == "pred":
        raise ReviewerError(f"{path}: no pred is a box, or names a proposal as <OBJ012> does. Add a pred_bbox.")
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
    file = _open(path, [*_BOX_COLUMNS, "score"], f"score, {_BOXES}")
    column = _first_of(file.columns, _BOX_COLUMNS)
    return column is not None and not (column == "pred" and "score" in file.columns)
