"""The shapes of the jurors' and the judge's replies. Each gives its reasons before its score."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field

from reviewer.core.faults import CAUSES
from reviewer.core.words import coded


def _code(value: Any) -> Any:
    return coded(value) if isinstance(value, str) else value


def _score(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("a score is a number from 0 to 10")
    return None if _code(value) in ("cannot_tell", "null") else value


Score = Annotated[Annotated[float, Field(ge=0, le=10, allow_inf_nan=False)] | None, BeforeValidator(_score)]
Finding = Annotated[Literal["yes", "no", "cannot_tell"] | None, BeforeValidator(_code)]
Letters = list[Annotated[str, BeforeValidator(lambda value: str(value).strip().upper())]]


class TextOpinion(BaseModel):
    rationale: str
    finding: Finding = None
    score: Score


class ViewExistence(BaseModel):
    view: int
    rationale: str = ""
    score: Score


class ExistenceOpinion(BaseModel):
    views: list[ViewExistence] = []
    rationale: str
    finding: Finding = None
    score: Score


class ViewUniqueness(BaseModel):
    view: int
    rationale: str = ""
    fits: Letters = []
    score: Score


class UniquenessOpinion(BaseModel):
    views: list[ViewUniqueness] = []
    rationale: str
    fits: Letters = []
    finding: Finding = None
    score: Score


class Ruling(BaseModel):
    rationale: str
    cause: Annotated[str, BeforeValidator(_code), Field(json_schema_extra={"enum": list(CAUSES)})] = ""
    rivals: Letters = []
    score: Annotated[float, Field(ge=0, le=10, allow_inf_nan=False), BeforeValidator(_score)]
