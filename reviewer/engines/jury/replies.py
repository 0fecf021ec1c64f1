"""The forms of the jurors' and the judge's replies, and the object ids in them.

A class's name and fields go into every request, so a change to them makes users pay for stored replies again.
The classes have comments in place of docstrings, since pydantic copies a docstring into the schema.
"""

import re
from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, BeforeValidator, Field

from reviewer.core.results.verdict import CAUSES
from reviewer.core.scenes.scene import Scene
from reviewer.core.words import coded

_ID_ALONE = re.compile(r"\D*(\d{1,9})\D*")
_ID_IN_TEXT = re.compile(r"(?P<before>\b[^\W\d]+ )?#(?P<id>\d{1,9})\b")
_PLACEHOLDERS = ("object ", "candidate ", "item ")


def object_id_in(value: object) -> int | None:
    """Read an object id from 9, "9", "#9" or "door #9". Return None for anything else."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    match = _ID_ALONE.fullmatch(str(value))
    is_negative = str(value).startswith("-")
    return int(match[1]) if match and not is_negative else None


def with_names(text: str, scene: Scene) -> str:
    """Turn each bare "#9" into "door #9". An id that follows its label already, or names no object, stays."""

    def named(match: re.Match[str]) -> str:
        item = scene.by_id.get(int(match["id"]))
        before = match["before"] or ""
        word = before.strip().lower().removesuffix("s")
        if item is None or (word and item.label.lower().removesuffix("s").endswith(word) and len(word) > 2):
            return match[0]
        if before.lower() in _PLACEHOLDERS:
            before = ""
        return before + scene.name(item.id)

    return _ID_IN_TEXT.sub(named, text)


def _code(value: object) -> object:
    """Normalise a code, since models write "Cannot tell" for cannot_tell."""
    return coded(value) if isinstance(value, str) else value


def _score(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("a score is a number from 0 to 10")
    return None if _code(value) in ("cannot_tell", "null") else value


def _object_ids(value: object) -> object:
    """Read a list of ids, in which models write "#9" or "door #9" for 9. Anything else is left out."""
    if not isinstance(value, list):
        return value
    return [object_id for object_id in map(object_id_in, value) if object_id is not None]


Score = Annotated[Annotated[float, Field(ge=0, le=10, allow_inf_nan=False)] | None, BeforeValidator(_score)]
Finding = Annotated[Literal["yes", "no", "cannot_tell"] | None, BeforeValidator(_code)]
ObjectIds = Annotated[list[int], BeforeValidator(_object_ids)]


# From the logic and consistency jurors, who see only the description.
class TextOpinion(BaseModel):
    rationale: str
    finding: Finding = None
    score: Score


# How well the target fits in one view, which is counted from 1.
class ViewExistence(BaseModel):
    view: int
    rationale: str = ""
    score: Score


# From the distinguishability juror: whether the target is what the description says.
class ExistenceOpinion(BaseModel):
    views: list[ViewExistence] = []
    rationale: str
    finding: Finding = None
    score: Score


# Which candidates fit in one view, which is counted from 1.
class ViewUniqueness(BaseModel):
    view: int
    rationale: str = ""
    fits: ObjectIds = []
    score: Score


# From the ambiguity juror: which of the candidates fit.
class UniquenessOpinion(BaseModel):
    views: list[ViewUniqueness] = []
    rationale: str
    fits: ObjectIds = []
    finding: Finding = None
    score: Score


# From the judge.
class Ruling(BaseModel):
    rationale: str
    cause: Annotated[str, BeforeValidator(_code), Field(json_schema_extra={"enum": list(CAUSES)})] = ""
    rivals: ObjectIds = []
    score: Annotated[float, Field(ge=0, le=10, allow_inf_nan=False), BeforeValidator(_score)]


JurorReply: TypeAlias = TextOpinion | ExistenceOpinion | UniquenessOpinion
ViewReply: TypeAlias = ViewExistence | ViewUniqueness
