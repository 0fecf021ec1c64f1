"""Choosing the noun that names the target, where that is not simply the first subject."""

from collections.abc import Iterator
from itertools import takewhile

from reviewer.core.nouns import Words, noun_words
from reviewer.core.scenes.scene import STRUCTURE
from reviewer.engines.geometry.clauses import Phrase
from reviewer.engines.geometry.lexicon import noun_for_use
from reviewer.engines.geometry.name_match import same_kind
from reviewer.engines.geometry.parse.phrases import Item

_PLACING = ("relation", "side", "place")  # the kinds of term that a sentence such as "Behind the bed is ..." opens with


def _is_an_object(phrase: Phrase) -> bool:
    return bool(phrase.noun) and phrase.kind == "noun" and phrase.name not in STRUCTURE


def _pointed_at(phrases: list[Phrase]) -> Phrase | None:
    """Return the first object that is pointed out, such as the table in "a lamp sits on this table"."""
    return next((phrase for phrase in phrases if phrase.pointed and _is_an_object(phrase)), None)


def _group_chosen_from(phrases: list[Phrase]) -> Phrase | None:
    """Return the group that "the one" picks from: the stools in "There are two stools. Choose the left one"."""
    counted = None
    for phrase in phrases:
        if phrase.pointed and phrase.is_a_one:
            return counted
        if phrase.count and _is_an_object(phrase):
            counted = phrase
    return None


def _sentences(items: list[Item]) -> Iterator[list[Item]]:
    sentence: list[Item] = []
    for item in items:
        if item.kind != "stop":
            sentence.append(item)
        elif sentence:
            yield sentence
            sentence = []
    if sentence:
        yield sentence


def _objects_in(sentence: list[Item]) -> list[Phrase]:
    return [item for item in sentence if isinstance(item, Phrase) and _is_an_object(item)]


def _spoken_of_throughout(items: list[Item]) -> Phrase | None:
    """Return an opening landmark that recurs: the bin in "Left of the bin is a desk. Right of the bin is a door"."""
    first, *later = list(_sentences(items)) or [[]]
    opening = takewhile(lambda item: not isinstance(item, Phrase), first)
    if not any(item.kind in _PLACING for item in opening) or not _objects_in(first):
        return None
    landmark, *subjects = _objects_in(first)
    named_later = [phrase.noun for sentence in later for phrase in _objects_in(sentence)]

    def comes_again(phrase: Phrase) -> bool:
        return any(same_kind(phrase.noun, noun) for noun in named_later)

    is_throughout = landmark.definite and comes_again(landmark) and not any(map(comes_again, subjects[:1]))
    return landmark if is_throughout else None


def named_target(items: list[Item]) -> Phrase | None:
    """Return the phrase that names the target, or None if the target is the first subject."""
    phrases = [item for item in items if isinstance(item, Phrase)]
    things = [phrase for phrase in phrases if phrase.kind in ("noun", "pronoun")]
    if not things or things[0].kind == "pronoun":
        return None
    return _pointed_at(things) or _group_chosen_from(phrases) or _spoken_of_throughout(items)


def is_singled_out(phrase: Phrase | None, items: list[Item]) -> bool:
    """Return whether a phrase is the target beyond doubt, as it is after "choose" or in "this is the box"."""
    if phrase is None or not (phrase.pointed and phrase.definite) or phrase is items[0]:
        return False
    return items[items.index(phrase) - 1].kind in ("choose", "is")


def noun_by_use(text: str) -> Words:
    """Infer the target's noun from its use, such as a bed from "used for sleeping". Return () if no word helps."""
    return next(filter(None, map(noun_for_use, noun_words(text))), ())
