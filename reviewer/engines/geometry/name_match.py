"""How closely a noun in a description matches an object's label."""

from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from itertools import product

import numpy as np

from reviewer.core.nouns import Words, noun_words
from reviewer.core.scenes.scene import SceneObject
from reviewer.engines.geometry.lexicon import lexicon

_LONG_LABEL = 3  # words


class NameMatch(IntEnum):
    """How well a label matches a noun, from not at all to exactly."""

    NONE = 0
    MENTIONED = 1  # another noun of the description names it
    FAINT = 2  # "toilet" and toilet paper
    RELATED = 3  # "desk" and table
    SIBLING = 4  # "coffee table" and dining table
    SYNONYM = 5  # "sofa" and couch
    BROADER = 6  # "office chair" and chair
    NARROWER = 7  # "chair" and office chair
    NUMBER = 8  # "cabinet" and cabinets
    EXACT = 9


_STRENGTHS = {
    NameMatch.NONE: 0.0,
    NameMatch.MENTIONED: 0.0,
    NameMatch.FAINT: 0.12,
    NameMatch.RELATED: 0.3,
    NameMatch.SIBLING: 0.6,
    NameMatch.SYNONYM: 0.85,
    NameMatch.BROADER: 0.85,
    NameMatch.NARROWER: 0.85,
    NameMatch.NUMBER: 0.95,
    NameMatch.EXACT: 1.0,
}
# The strength of each NameMatch, from 0 to 1. Index it with an array of name matches.
STRENGTH = np.array([_STRENGTHS[level] for level in NameMatch])


@lru_cache(maxsize=1 << 14)
def kind_of(words: Words) -> Words:
    """Return the kind of the longest known name that these words end in, or else the last word."""
    kinds = lexicon().kinds
    for start in range(len(words)):
        if words[start:] in kinds:
            return kinds[words[start:]]
    return words[-1:]


def same_kind(first: Words, second: Words) -> bool:
    return bool(first and second) and (kind_of(first) == kind_of(second) or first[-1] == second[-1])


def _are_related(noun: Words, name: Words) -> bool:
    """Return whether the lexicon relates the two kinds, trying each whole name and its last word."""
    noun_kinds = (kind_of(noun), kind_of(noun[-1:]))
    name_kinds = (kind_of(name), kind_of(name[-1:]))
    return any(pair in lexicon().related for pair in product(noun_kinds, name_kinds))


def _match_of_different_names(noun: Words, name: Words) -> NameMatch:
    noun_kind = kind_of(noun)
    name_kind = kind_of(name)
    if noun[-len(name) :] == name:
        return NameMatch.BROADER
    if name[-len(noun) :] == noun:
        return NameMatch.NARROWER
    if noun_kind == name_kind:
        return NameMatch.SYNONYM
    if (noun_kind, name_kind) in lexicon().general:
        return NameMatch.NARROWER
    if noun[-1] == name[-1] or noun_kind[-1] == name_kind[-1]:
        return NameMatch.SIBLING
    if _are_related(noun, name):
        return NameMatch.RELATED
    shares_a_noun = any((word,) in lexicon().kinds for word in set(noun) & set(name))
    return NameMatch.FAINT if shares_a_noun else NameMatch.NONE


@lru_cache(maxsize=1 << 18)
def name_match(noun: Words, label: str, *, plural: bool = False) -> NameMatch:
    """Return how well a label matches a noun. `noun` is in the singular, and `plural` says how it was written."""
    name = noun_words(label)
    if not noun or not name:
        return NameMatch.NONE
    if name != noun:
        return _match_of_different_names(noun, name)
    label_is_plural = not label.endswith(name[-1])
    if plural == label_is_plural or name[-1] == "clothes":
        return NameMatch.EXACT
    return NameMatch.NUMBER


def object_match(noun: Words, item: SceneObject, *, plural: bool = False) -> NameMatch:
    """Return the best match between the noun and any of the object's names."""
    return max(name_match(noun, name, plural=plural) for name in item.names)


def _is_unknown_label(name: Words) -> bool:
    """Return whether the lexicon lacks a label. A long one ("toilet seat cover dispenser") must be known in full."""
    vocabulary = lexicon()
    if not name or name in vocabulary.kinds:
        return False
    last_word = name[-1:]
    return len(name) >= _LONG_LABEL or (last_word not in vocabulary.kinds and last_word not in vocabulary.phrases)


def unknown_labels(objects: Iterable[SceneObject]) -> frozenset[Words]:
    """Return the objects' names that the parser would not know as nouns."""
    return frozenset(filter(_is_unknown_label, (noun_words(name) for item in objects for name in item.names)))
