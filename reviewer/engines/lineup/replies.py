"""The forms of a model's replies about line-ups.

A class's name and fields go into every request, so a change to them makes users pay for stored replies again.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Generic, Literal, TypeAlias, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, ValidatorFunctionWrapHandler, field_validator

from reviewer.core.words import coded
from reviewer.engines.jury.replies import object_id_in
from reviewer.llm.question import RowsReply

Fault: TypeAlias = Literal["paradox", "contradiction", "nonsense"]


def _object_id(value: object) -> object:
    """Read an object id. Anything else is passed on for pydantic to refuse."""
    object_id = object_id_in(value)
    return value if object_id is None else object_id


def _pairs(value: object) -> object:
    """A model that is not held to the schema may write {"#9": 80} or [{"id": 9, "chance": 80}] for [[9, 80]]."""
    if isinstance(value, Mapping):
        value = [list(pair) for pair in value.items()]
    if not isinstance(value, list):
        return value
    pairs = [list(pair.values()) if isinstance(pair, Mapping) else pair for pair in value]
    return [[_object_id(pair[0]), *pair[1:]] if isinstance(pair, list) and pair else pair for pair in pairs]


def _fault(value: object) -> object:
    code = coded(value) if isinstance(value, str) else value
    return None if code in ("", "none", "null") else code


ObjectId = Annotated[int, BeforeValidator(_object_id)]
Pair = Annotated[list[Annotated[float, Field(ge=0, allow_inf_nan=False)]], Field(min_length=2, max_length=2)]


# An answer about the description with this number, counted from 1.
class NumberedRow(BaseModel):
    row: int


class ReadingRow(NumberedRow):
    reason: str = ""
    fits: list[ObjectId]
    chances: Annotated[list[Pair], BeforeValidator(_pairs)] = []  # of an id and a percentage
    fault: Annotated[Fault | None, BeforeValidator(_fault)] = None


class DraftRow(NumberedRow):
    description: str | None


Row = TypeVar("Row", bound=NumberedRow)


class Rows(RowsReply, Generic[Row]):
    rows: list[Row]

    @field_validator("rows", mode="wrap")
    @classmethod
    def _only_the_readable(cls, rows: object, validate: ValidatorFunctionWrapHandler) -> object:
        """Drop the rows that cannot be read, so that one of them does not cost the others."""
        readable = []
        for row in rows if isinstance(rows, list) else []:
            with suppress(ValidationError):
                readable += validate([row])
        if not readable:
            raise ValueError("it has no row that can be read")
        return readable


class LineupReadings(Rows[ReadingRow]):
    pass


class LineupDrafts(Rows[DraftRow]):
    pass
