"""Reading and writing the single values of a record. A value that cannot be read raises ValueError."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

from reviewer.core.sample import MAX_DESCRIPTION
from reviewer.core.words import shortened

Fields: TypeAlias = Mapping[str, Any]  # a record's raw values, by `column_name`
Changes: TypeAlias = dict[str, object]  # new values for some of them

# Digits, perhaps after a spreadsheet's apostrophe or a plus, perhaps with zero decimals. Three zeros are not
# taken, because "12.000" could be twelve thousand.
_WHOLE_NUMBER = re.compile(r"'?\+?(\d{1,15})(?:[.,]0{1,2}|\.0{4,})?")
_WITH_EXPONENT = re.compile(r"\d(\.\d+)?[eE]\+?0?\d")
_ONE_ID_OR_TWO = re.compile(r"\d+,0+")  # "3,0" is 3 with a decimal comma, or the ids 3 and 0
_BETWEEN_IDS = re.compile(r"[\s,;|]+")
# Undoes what word processors substitute for typed characters. The source record is not changed.
_AS_TYPED = str.maketrans({"\xa0": " ", "\u202f": " ", "’": "'", "‘": "'", "“": '"', "”": '"', "\0": None})
_TRUE_WORDS = frozenset({"true", "t", "yes", "y", "1", "1.0", "wahr", "vrai"})
_FALSE_WORDS = frozenset({"false", "f", "no", "n", "0", "0.0", "falsch", "faux"})

# Captures the text before the first id, between the first two, and after the last.
_SEVERAL = re.compile(r"""([\s\[('"]*)\d+([\s,;|'"]+)(?:.*\D)?\d+([\s\])'"]*)""")
_DECIMAL_COMMA = re.compile(r"\d+,0+")
_BETWEEN_WORDS = re.compile(r"[^\s|;,]+([|;,])\S+")  # in a list that has no spaces
_ONLY_NUMBERS = re.compile(r"\s*\d[\d\W]*")
_BRACKETS = re.compile(r"\s*[\[(]")


class Record(NamedTuple):
    """One row of a file."""

    place: str  # its position, for a message: "line 7"
    raw: str  # its text, from which it is written back
    fields: Fields


@lru_cache(maxsize=1024)
def column_name(name: str) -> str:
    """Normalise a heading: `Scene ID`, ` scene-id` and `sceneId` all become `scene_id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return re.sub(r"[\W_]+", "_", spaced.lower()).strip("_")


def named(record: Mapping[str, object]) -> Fields:
    """Return a JSON record with its keys normalised by `column_name`."""
    return {column_name(name): value for name, value in record.items()}


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def present(fields: Fields, name: str) -> object:
    """Return a field's value, or raise if it is missing or blank."""
    if name not in fields:
        raise ValueError(f"{name} is missing")
    if is_blank(fields[name]):
        raise ValueError(f"{name} is empty")
    return fields[name]


def whole_number(value: object, name: str) -> int:
    """Parse a whole number of 0 or more: 12, "12", " 12 " and "12.0" all give 12."""
    written = str(value).strip()
    if match := _WHOLE_NUMBER.fullmatch(written):
        return int(match[1])
    if _WITH_EXPONENT.fullmatch(written) and float(written).is_integer():
        return int(float(written))
    raise ValueError(f"{name} is {shortened(value)}, not a whole number of 0 or more")


def integer(fields: Fields, name: str) -> int:
    return whole_number(present(fields, name), name)


def _split_ids(written: str, name: str) -> list[str]:
    if _ONE_ID_OR_TWO.fullmatch(written):
        first = written.partition(",")[0]
        raise ValueError(f"{name} is {written!r}: one id or two? Write it as {first} or [{written}]")
    return [part.strip("'\"") for part in _BETWEEN_IDS.split(written.strip("[]()")) if part]


def integers(fields: Fields, name: str) -> tuple[int, ...]:
    """Parse ids, without repeats, from a real list, "[3, 27]", "3; 27" or a single id."""
    if name not in fields:
        raise ValueError(f"{name} is missing")
    value = fields[name]
    if is_blank(value):
        raise ValueError(f"{name} is empty; write [] for no target")
    parts = value if isinstance(value, list) else _split_ids(str(value).strip(), name)
    return tuple(dict.fromkeys(whole_number(part, name) for part in parts))


def number(value: Any, name: str) -> float:
    """Parse a finite number, with a decimal point or a decimal comma."""
    try:
        result = float(value.replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        result = math.nan
    if isinstance(value, bool) or not math.isfinite(result):
        raise ValueError(f"{name} is {shortened(value)}, not a number")
    return result


def optional_number(fields: Fields, name: str) -> float | None:
    return None if is_blank(fields.get(name)) else number(fields[name], name)


def truth(value: object, name: str) -> bool:
    word = str(value).strip().lower()
    if word in _TRUE_WORDS:
        return True
    if word in _FALSE_WORDS:
        return False
    raise ValueError(f"{name} is {shortened(value)}, not true or false")


def text(fields: Fields, name: str) -> str:
    value = present(fields, name)
    if isinstance(value, list | dict):
        raise ValueError(f"{name} is {shortened(value)}, not text")
    result = str(value).translate(_AS_TYPED).strip()
    if len(result) > MAX_DESCRIPTION:
        raise ValueError(f"{name} has {len(result):,} characters, past the limit of {MAX_DESCRIPTION:,}")
    if result.isascii():
        return result
    # JSON can spell half of a surrogate pair, which no database or widget can hold.
    storable = result.encode(errors="replace").decode()
    return unicodedata.normalize("NFC", storable)


def optional_text(fields: Fields, name: str) -> str:
    return "" if is_blank(fields.get(name)) else text(fields, name)


def label(fields: Fields, name: str) -> str:
    """Return an object's name in lower case with single spaces, or "" if there is none."""
    return " ".join(optional_text(fields, name).replace("_", " ").lower().split())


def description(fields: Fields, name: str) -> str:
    """Return a description. An empty one is allowed, since it is a toxic sample and not a broken file."""
    if name not in fields:
        raise ValueError(f"{name} is missing")
    return optional_text(fields, name).replace("\r\n", "\n")


def _joined_like(example: object, ids: Sequence[int]) -> str | None:
    """Join ids with the brackets and separator of `example`. Return None unless that is text with several ids."""
    found = _SEVERAL.fullmatch(example) if isinstance(example, str) and not _DECIMAL_COMMA.fullmatch(example) else None
    if found is None:
        return None
    before, between, after = found.groups()
    return before + between.join(map(str, ids)) + after


def ids_like(old: object, ids: Sequence[int], others: Iterable[object] = ()) -> object:
    """Format ids like the old cell. If that has no separator to copy, use the first of `others` that has one."""
    if isinstance(old, list):
        return [id_like(old[0] if old else 0, each) for each in ids]
    is_bracketed = isinstance(old, str) and _BRACKETS.match(old)
    if len(ids) == 1 and not is_bracketed:
        return id_like(old, ids[0])
    for example in chain([old], others) if ids else ():
        if joined := _joined_like(example, ids):
            return joined
    return str(list(ids)) if is_bracketed else list(ids)


def id_like(old: object, new_id: int) -> int | str:
    """Return an id as text or as a number, whichever the record used."""
    return str(new_id) if isinstance(old, str) else new_id


def _list_like(old: str, new: list[Any] | dict[Any, Any]) -> str:
    """Write a list into a text cell as the old one was: as JSON, as Python prints it, or as plain words."""
    if isinstance(new, list) and old.strip() and not old.lstrip().startswith(("[", "(", "{")):
        if _ONLY_NUMBERS.fullmatch(old) and not (new and _SEVERAL.fullmatch(old)):
            return str(new)  # ids, with no separator to copy
        separator = _BETWEEN_WORDS.fullmatch(old.strip())
        return _joined_like(old, new) or (separator[1] if separator else " ").join(map(str, new))
    separators = (",", ":") if "," in old and ", " not in old else (", ", ": ")
    is_json = re.match(r'[\s\[{]*"', old) or (separators[0] == "," and "'" not in old)
    return json.dumps(new, separators=separators, ensure_ascii=old.isascii()) if is_json else str(new)


def _truth_like(old: object, *, value: bool) -> object:
    if isinstance(old, bool) or not isinstance(old, str | int | float):
        return value
    if not isinstance(old, str) or old.strip()[:1].isdigit():
        return written_like(old, int(value))
    words = {"yes": ("no", "yes"), "no": ("no", "yes")}.get(old.strip().lower(), ("false", "true"))
    if old.isupper():
        return words[value].upper()
    return words[value] if old.islower() else words[value].capitalize()


def written_like(old: object, new: object) -> object:
    """Return a field's new value in the type and spelling of its old one, so that the same loader reads both."""
    if isinstance(new, bool):
        return _truth_like(old, value=new)
    if isinstance(old, str) and isinstance(new, list | dict):
        return _list_like(old, new)
    if isinstance(old, list) and isinstance(new, list) and old and isinstance(old[0], str | int | float):
        return [written_like(old[0], each) for each in new]
    is_whole = isinstance(new, int) or (isinstance(new, str) and new.isdecimal())
    if is_whole and isinstance(old, str):
        return f"{new}.0" if re.fullmatch(r"\d+\.0", old) else str(new)
    if is_whole and type(old) in (int, float):
        return int(str(new)) if isinstance(old, int) else float(str(new))
    return new
