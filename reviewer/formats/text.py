"""Reading files as text, and the limits on what is read."""

import codecs
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reviewer.core.errors import LimitError, ReviewerError, os_errors_about

MAX_TEXT_BYTES = 1 << 30
MAX_ROWS = 2_000_000
MAX_NESTING = 64  # levels of JSON lists and records

_BYTE_ORDER_MARK = "\ufeff"
_PADDING = "\x1a\0"  # some Windows programs end a file with these
_EXAMPLES = "cp1251, shift_jis or gbk"


@dataclass(frozen=True)
class Decoded:
    """A file's text, and how to turn it into the same bytes again."""

    text: str
    encoding: str
    mark: str  # the byte-order mark before the text, unless the encoding writes one by itself

    @property
    def is_unicode(self) -> bool:
        return codecs.lookup(self.encoding).name.startswith(("utf-8", "utf-16", "utf-32"))


def read_bytes(path: Path, limit: int = MAX_TEXT_BYTES) -> bytes:
    with os_errors_about(path):
        if path.exists() and not path.is_file():
            raise ReviewerError(f"{path}: this is not a file.")
        size = path.stat().st_size
        if size > limit:
            raise LimitError(f"{path}: {size >> 20:,} MB is past the limit of {limit >> 20:,} MB.")
        return path.read_bytes()


def too_many_rows(path: Path) -> ReviewerError:
    return ReviewerError(f"{path}: past the limit of {MAX_ROWS:,} rows. Split the file.")


def _encoding_of(data: bytes) -> str:
    """Return the encoding that a byte-order mark names, or else UTF-8 if that fits, or else Windows-1252."""
    from bs4.dammit import UnicodeDammit

    found = UnicodeDammit(data or b" ", user_encodings=["utf-8", "windows-1252"]).original_encoding  # it warns of b""
    return codecs.lookup(found or "utf-8").name


def decode(data: bytes, path: Path, encoding: str | None = None) -> Decoded:
    encoding = encoding or _encoding_of(data)
    try:
        text = data.decode(encoding).rstrip(_PADDING)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ReviewerError(
            f"{path}, line {line}: not valid {encoding}. Save it as UTF-8, or pass another --encoding."
        ) from None
    except (LookupError, ValueError):
        raise ReviewerError(f"{encoding!r} is not an encoding. Try a name such as utf-8, {_EXAMPLES}.") from None
    if "\0" in text[:2]:
        raise ReviewerError(f"{path}: not text in {encoding}. Save it as UTF-8, or pass --encoding, such as utf-16-le.")
    mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
    return Decoded(text.removeprefix(mark), encoding, mark)


def read_text(path: Path) -> str:
    return decode(read_bytes(path), path).text


def json_error(path: Path, error: ValueError | RecursionError) -> ReviewerError:
    """Convert an error of the JSON parser into a message for the user."""
    if isinstance(error, json.JSONDecodeError):
        where = f"line {error.lineno}, column {error.colno}"
        return ReviewerError(f"{path}, {where}: not valid JSON ({error.msg}). Mend it or save it again.")
    if isinstance(error, RecursionError):
        return ReviewerError(f"{path}: nested deeper than the limit of {MAX_NESTING} levels.")
    cause = str(error).partition(":")[0]  # the rest is advice to programmers
    return ReviewerError(f"{path}: not valid JSON ({cause}).")


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise json_error(path, error) from None
