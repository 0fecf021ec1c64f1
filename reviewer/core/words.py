"""Small helpers for wording messages, and a hash of JSON-like values."""

import hashlib
import json
import math
import re
from collections.abc import Iterable

WORD = re.compile(r"[^\W_]+")


def digest(*parts: object) -> str:
    """Return the SHA-256 of the values as JSON, cut to 20 hex digits."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:20]


def _plural(noun: str) -> str:
    if noun.endswith(("x", "ch", "sh", "ss")):
        return f"{noun}es"
    return noun if noun.endswith("s") else f"{noun}s"


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, as in "1 box" and "1,200 boxes"."""
    return f"{count:,} {noun if count == 1 else _plural(noun)}"


def listed(items: Iterable[object], most: int = 6) -> str:
    """Join items as in "a, b and c", or as in "a, b and 7 more" if there are more than `most`."""
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} and {words[-1]}"


def numbered(object_ids: Iterable[int], most: int = 6) -> str:
    return listed((f"#{object_id}" for object_id in object_ids), most)


def coded(words: str) -> str:
    """Convert words to snake case: "Several fit" becomes `several_fit`. `spoken` converts back."""
    return "_".join(words.lower().replace("-", " ").split())


def spoken(code: str) -> str:
    return code.replace("_", " ")


def as_sentence(text: str) -> str:
    """Return the text with a capital first letter and closing punctuation."""
    text = text.strip()
    if not text:
        return text
    stop = "" if text[-1] in ".!?" else "."
    return f"{text[0].upper()}{text[1:]}{stop}"


def shortened(value: object, most: int = 60) -> str:
    """Return the value's repr, cut to `most` characters, for an error message."""
    text = repr(value)
    return text if len(text) <= most else text[: most - 1] + "…"


def in_ten(chance: float) -> str:
    """Word a probability as in "about 7 in 10"."""
    tenths = round(10 * chance)
    if tenths == 0:
        return "under 1 in 10"
    return "over 9 in 10" if tenths == 10 else f"about {tenths} in 10"


def score_in_words(score: float | None) -> str:
    """Show a score rounded up to one decimal, so that one just above a threshold does not seem to be flagged."""
    return "–" if score is None else f"{math.ceil(round(10 * score, 6)) / 10:.1f}"
