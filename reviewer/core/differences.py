"""What an edit deletes from a text, and what it adds, word by word."""

import re
from difflib import SequenceMatcher
from typing import Literal, NamedTuple, TypeAlias

from reviewer.core.words import WORD

Change: TypeAlias = Literal["", "removed", "added"]  # "" is unchanged

_WORD_OR_SIGN = re.compile(r"\w+\s*|\W")


class Stretch(NamedTuple):
    """Neighbouring words that an edit treats alike."""

    text: str
    change: Change


def stretches(old: str, new: str) -> list[Stretch]:
    """Return a word-by-word diff of two texts."""
    old_words = _WORD_OR_SIGN.findall(old)
    new_words = _WORD_OR_SIGN.findall(new)
    parts = []
    matcher = SequenceMatcher(None, list(map(str.strip, old_words)), list(map(str.strip, new_words)), autojunk=False)
    for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        old_part = "".join(old_words[old_start:old_end])
        new_part = "".join(new_words[new_start:new_end])
        if change == "equal":
            parts.append(Stretch(new_part, ""))
        else:
            parts += [Stretch(old_part, "removed"), Stretch(new_part, "added")]
    return [part for part in parts if part.text]


def changed_words(old: str, new: str, change: Change) -> list[str]:
    """Return the stretches that were removed, or else added, without any that is only punctuation."""
    return [part.text.strip() for part in stretches(old, new) if part.change == change and WORD.search(part.text)]


def words_lost(old: str, new: str) -> int:
    """Count the words of a text that its new version no longer has, whatever their case."""
    return sum(len(WORD.findall(text)) for text in changed_words(old.lower(), new.lower(), "removed"))
