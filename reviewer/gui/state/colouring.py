"""Colours a description by the roles of its words, or by how an edit changes it."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby, takewhile
from typing import Literal, TypeAlias

from reviewer.core.sample import Sample
from reviewer.core.scene import Scene
from reviewer.core.verdict import TextSpan, Verdict
from reviewer.core.words import numbered
from reviewer.engines.geometry.repair.repairs import Repair

WordsRole: TypeAlias = Literal["", "target", "attribute", "landmark", "unchecked", "added", "removed"]  # "" is plain

_WORD_OR_SIGN = re.compile(r"\w+\s*|\W")


@dataclass(frozen=True, slots=True)
class Words:
    """A stretch of a description in one colour, and the objects that it refers to."""

    text: str
    role: WordsRole = ""
    object_ids: tuple[int, ...] = ()


def _colouring(span: TextSpan, targets: tuple[int, ...]) -> tuple[WordsRole, tuple[int, ...]]:
    """Return the role in which a span is coloured, and the objects that it refers to."""
    match span.role:
        case "target" | "attribute":
            return span.role, targets
        case "facing" | "standing":
            return "landmark", span.object_ids
        case _:
            return span.role, span.object_ids


def coloured_words(scene: Scene | None, sample: Sample, check: Verdict | None) -> list[Words]:
    """Split the description by the spans of `check`, which must be a verdict on this exact sample."""
    text = sample.description
    if scene is None or check is None or check.score is None:
        return [Words(text)]
    targets = tuple(map(scene.original, sample.targets))
    colourings: dict[int, tuple[WordsRole, tuple[int, ...]]] = {}  # by the index of each character
    for span in check.spans:
        colourings |= dict.fromkeys(range(span.start, span.end), _colouring(span, targets))
    runs = groupby(range(len(text)), lambda index: colourings.get(index, ("", ())))
    return [Words("".join(text[index] for index in run), role, object_ids) for (role, object_ids), run in runs]


def difference(old: str, new: str) -> list[Words]:
    """Return a word-by-word diff of two texts."""
    old_words = _WORD_OR_SIGN.findall(old)
    new_words = _WORD_OR_SIGN.findall(new)
    parts = []
    matcher = SequenceMatcher(None, list(map(str.strip, old_words)), list(map(str.strip, new_words)))
    for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        old_part = "".join(old_words[old_start:old_end])
        new_part = "".join(new_words[new_start:new_end])
        if change == "equal":
            parts.append(Words(new_part))
        else:
            parts += [Words(old_part, "removed"), Words(new_part, "added")]
    return [part for part in parts if part.text]


def _shared_start(old: list[str], new: list[str]) -> int:
    """Count the words in the common prefix of two texts."""
    pairs = zip(map(str.strip, old), map(str.strip, new), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def repair_in_brief(repair: Repair, sample: Sample) -> list[Words]:
    """Summarise a repair. A new text is given in full, highlighted from its first change to its last."""
    if repair.addition:
        return [Words("add "), Words(repair.addition, "added")]
    if repair.text is None:
        ending = "the targets" if repair.targets else "the target"
        return [Words("make "), Words(numbered(repair.new_targets), "added"), Words(f" {ending}")]
    old = _WORD_OR_SIGN.findall(sample.description)
    new = _WORD_OR_SIGN.findall(repair.text)
    start = _shared_start(old, new)
    end = len(new) - _shared_start(old[start:][::-1], new[start:][::-1])
    return [Words("".join(["say: ", *new[:start]])), Words("".join(new[start:end]), "added"), Words("".join(new[end:]))]
