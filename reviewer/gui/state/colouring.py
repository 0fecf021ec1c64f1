"""Colours a description by the roles of its words, or by how an edit changes it."""

import re
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, TypeAlias

from reviewer.core.differences import stretches
from reviewer.core.results.verdict import TextSpan, Verdict
from reviewer.core.sample import Sample
from reviewer.core.scenes.scene import Scene

WordsRole: TypeAlias = Literal[
    "",  # plain
    "target", "attribute", "landmark", "unchecked",  # in a description
    "added", "removed",  # in an edit
    "reason", "key", "aside", "caution",  # in a remark
    "target tag", "rival tag", "peer tag",  # an object's number
]  # fmt: skip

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


def change_in_brief(old: str, new: str) -> list[Words]:
    """Return all that an edit deletes and adds, with a few words on either side. A new last sentence needs none."""
    parts = difference(old, new)
    if [part.role for part in parts] == ["", "added"] and parts[0].text.rstrip().endswith("."):
        return [Words(parts[1].text.strip(), "added")]
    return _in_context(parts)
