"""Colours a description by the roles of its words, or by how an edit changes it."""

import re
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, TypeAlias

from reviewer.core.differences import stretches
from reviewer.core.sample import Sample
from reviewer.core.scene import Scene
from reviewer.core.verdict import TextSpan, Verdict
from reviewer.core.words import numbered
from reviewer.engines.geometry.repair.repairs import Repair

WordsRole: TypeAlias = Literal["", "target", "attribute", "landmark", "unchecked", "added", "removed"]  # "" is plain

_FAR_BEFORE = re.compile(r".+\S(?=(\s+\S+){3}\s*$)", re.DOTALL)  # all but the last three words
_FAR_AFTER = re.compile(r"(\s*\S+(\s+\S+){2})\s+\S")  # the first three words, where more follow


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
    return [Words(text, change) for text, change in stretches(old, new)]


def _in_context(parts: list[Words]) -> list[Words]:
    """Cut the unchanged text before the first change, and after the last, to the few words beside it."""
    before = _FAR_BEFORE.match(parts[0].text)
    if before and not parts[0].role:
        parts = [Words(f"…{parts[0].text[before.end() :]}"), *parts[1:]]
    after = _FAR_AFTER.match(parts[-1].text)
    if after and not parts[-1].role:
        parts = [*parts[:-1], Words(f"{after[1]} …")]
    return parts


def repair_in_brief(repair: Repair, sample: Sample) -> list[Words]:
    """Summarise a repair: all that it deletes and adds, with a few words on either side."""
    if repair.text is None:
        ending = "the targets" if repair.targets else "the target"
        return [Words("make "), Words(numbered(repair.new_targets), "added"), Words(f" {ending}")]
    return _in_context(difference(sample.description, repair.text))
