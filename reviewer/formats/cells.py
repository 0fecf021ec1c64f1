"""Single values of a record, however they were typed. A value that makes no sense is a ValueError."""

import math
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, TypeAlias

from reviewer.core.sample import MAX_DESCRIPTION
from reviewer.core.words import shortened

Fields: TypeAlias = Mapping[str, Any]

_WHOLE = re.compile(r"'?\+?(\d{1,15})(?:[.,]0{1,2}|\.0{4,})?")
_EXPONENT = re.compile(r"\d(\.\d+)?[eE]\+?0?\d")
# What word processors put in place of what was typed. The source record keeps it.
_TYPED = str.maketrans({"\xa0": " ", "\u202f": " ", "’": "'", "‘": "'", "“": '"', "”": '"', "\0": None})
_TRUTHS = {
    **dict.fromkeys(["true", "t", "yes", "y", "1", "1.0", "wahr", "vrai"], True),
    **dict.fromkeys(["false", "f", "no", "n", "0", "0.0", "falsch", "faux"], False),
}


@lru_cache(maxsize=1024)
def column_name(name: str) -> str:
    """`Scene ID`, ` scene-id` and `sceneId` all become `scene_id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return re.sub(r"[\W_]+", "_", spaced.lower()).strip("_")


def named(record: Mapping[str, Any]) -> dict[str, Any]:
    return {column_name(name): value for name, value in record.items()}


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def present(fields: Fields, name: str) -> Any:
    if is_blank(fields.get(name)):
        raise ValueError(f"{name} is {'empty' if name in fields else 'missing'}")
    return fields[name]


def whole_number(value: Any, name: str) -> int:
    """12, "12", " 12 " and "12.0" are all 12. "12.000" could be twelve thousand, so it is refused."""
    if match := _WHOLE.fullmatch(text := str(value).strip()):
        return int(match[1])
    if _EXPONENT.fullmatch(text) and float(text).is_integer():
        return int(float(text))
    raise ValueError(f"{name} is {shortened(value)}, not a whole number of 0 or more")


def integer(fields: Fields, name: str) -> int:
    return whole_number(present(fields, name), name)


def integers(fields: Fields, name: str) -> tuple[int, ...]:
    """A list of ids, from a real list, "[3, 27]", "3; 27" or a single id."""
    if is_blank(value := fields.get(name)):
        raise ValueError(f"{name} is {'empty; write [] for no target' if name in fields else 'missing'}")
    if not isinstance(value, list):
        text = str(value).strip()
        if re.fullmatch(r"\d+,0+", text):
            raise ValueError(f"{name} is {text!r}: one id or two? Write it as {text.split(',')[0]} or [{text}]")
        value = [part.strip("'\"") for part in re.split(r"[\s,;|]+", text.strip("[]()")) if part]
    return tuple(dict.fromkeys(whole_number(part, name) for part in value))


def number(value: Any, name: str) -> float:
    try:
        result = float(value.replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        result = math.nan
    if isinstance(value, bool) or not math.isfinite(result):
        raise ValueError(f"{name} is {shortened(value)}, not a number")
    return result


def truth(value: Any, name: str) -> bool:
    if (result := _TRUTHS.get(str(value).strip().lower())) is None:
        raise ValueError(f"{name} is {shortened(value)}, not true or false")
    return result


def text(fields: Fields, name: str) -> str:
    value = present(fields, name)
    if isinstance(value, list | dict):
        raise ValueError(f"{name} is {shortened(value)}, not text")
    result = str(value).translate(_TYPED).strip()
    if len(result) > MAX_DESCRIPTION:
        raise ValueError(f"{name} has {len(result):,} characters, past the limit of {MAX_DESCRIPTION:,}")
    # JSON can spell half of a surrogate pair, which no database or widget can hold.
    return result if result.isascii() else unicodedata.normalize("NFC", result.encode(errors="replace").decode())


def optional_text(fields: Fields, name: str) -> str:
    return "" if is_blank(fields.get(name)) else text(fields, name)


def label(fields: Fields, name: str) -> str:
    return " ".join(optional_text(fields, name).replace("_", " ").lower().split())


def description(fields: Fields, name: str) -> str:
    """An empty description is a toxic sample, not a broken file."""
    if name not in fields:
        raise ValueError(f"{name} is missing")
    return optional_text(fields, name).replace("\r\n", "\n")
