"""Grouping terms into noun phrases: a head, and the modifiers that stand before it."""

import re
from collections import deque
from dataclasses import replace
from itertools import islice
from typing import TypeAlias

from reviewer.engines.geometry.clause_names import ATTRIBUTES, COMPARISONS, ClauseName, Family
from reviewer.engines.geometry.clauses import Clause, Phrase, PhraseKind, Span
from reviewer.engines.geometry.lexicon import TermKind, noun_list, room_landmark
from reviewer.engines.geometry.parse.terms import Term

Item: TypeAlias = Term | Phrase  # a sentence is a sequence of phrases and the terms left between them

_WIDEST_COMPOUND_GAP = 3  # characters between two nouns that still make one name, as in "coffee - table"
_LONGEST_REQUEST = 4  # terms, as in "that you are looking for"
_BETWEEN_TWO_OBJECTS = re.compile(r"\b(?:an?|the|this|some|for|two|three|four|\w{3,}(?:ing|s))\b", re.IGNORECASE)

# The terms that can be the head of a phrase. On its own, a modifier such as "glass" is a material or a part.
_HEADS: dict[TermKind, PhraseKind] = {
    "noun": "noun",
    "generic": "generic",
    "part": "part",
    "room": "room",
    "modifier": "part",
}
_ONES = ("one", "ones", "other", "others", "another")
_ROOM_MODIFIERS = ("kitchen", "bathroom", "office", "bedroom")  # on their own, these are rooms
# The terms that make a clause without a landmark.
_FAMILIES: dict[TermKind, Family] = {
    "colour": "colour",
    "size": "size",
    "shape": "shape",
    "side": "side",
    "direction": "direction",
    "place": "place",
    "ordinal": "ordinal",
}
_ARTICLES: frozenset[TermKind] = frozenset({"definite", "indefinite"})
_UNCHECKABLE: frozenset[TermKind] = frozenset({"unknown", "appearance", "part"})
_JOINABLE: frozenset[TermKind] = frozenset({*ATTRIBUTES, *_UNCHECKABLE})  # by "and" or a comma
_ADJECTIVES: frozenset[TermKind] = frozenset({*_FAMILIES, *_UNCHECKABLE, "other", "number", "row", "generic"})
_NEVER_ADJECTIVES: frozenset[ClauseName] = frozenset(
    {
        "room_middle",
        "room_side",
        "alone",
        "turned_left",
        "turned_right",
        "turned_away",
        "turned_to_reader",
        "tucked",
        "pulled_out",
    }
)


def clause_of(term: Term) -> Clause:
    """Return the clause for a term that needs no landmark."""
    if term.kind == "ordinal":
        return Clause("ordinal", "ordinal", term.span, number=int(term.value))
    return Clause(_FAMILIES[term.kind], term.clause_name, term.span)


def _kind_from_end(items: list[Item], place: int) -> TermKind | None:
    """Return the kind of the item `place` from the end (1 is the last), or None if it is a phrase or is missing."""
    if place > len(items):
        return None
    item = items[-place]
    return item.kind if isinstance(item, Term) else None


def _is_modifier(term: Term, before: TermKind | None, after: TermKind, *, opens: bool) -> bool:
    """Return whether a term belongs to the phrase after it. `opens` is true for the description's first term."""
    if term.kind in _ARTICLES:
        return True
    if term.kind in ("and", "comma"):  # "a black and white chair"
        return before in _JOINABLE and after in _JOINABLE
    if term.kind == "relation":  # "the closest chair to the door"
        return term.value in COMPARISONS and (before in _ARTICLES or before == "ordinal" or opens)
    if term.kind not in _ADJECTIVES or term.value in _NEVER_ADJECTIVES:
        return False
    return term.words[0] not in ("in", "at", "on", "to", "toward", "towards")


def _modify(phrase: Phrase, term: Term, before: TermKind | None, unchecked: list[Span]) -> None:
    is_one_thing = phrase.kind == "noun" and not phrase.plural and term.words != ("pair", "of")
    counts_parts = term.kind == "number" and is_one_thing and before not in (None, "is", "of", "has", "relation")
    if term.kind in _ARTICLES:
        phrase.definite = term.kind == "definite"
        phrase.pointed = term.words in (("this",), ("correct",), ("target",))
    elif term.kind in _UNCHECKABLE or counts_parts:  # "a two slice toaster"
        unchecked.append(term.span)
    elif term.kind == "other":
        phrase.other = True
    elif term.kind == "number":
        phrase.count = int(term.value)
    elif term.kind in _FAMILIES:
        phrase.clauses.insert(0, clause_of(term))


def _take_modifiers(items: list[Item], phrase: Phrase, unchecked: list[Span]) -> list[Term]:
    """Move the terms before a head into its phrase. Return the relations among them, which belong after it."""
    relations = []
    after: TermKind = "noun"
    while items and after not in _ARTICLES:
        term = items[-1]
        before = _kind_from_end(items, 2)
        if not isinstance(term, Term) or not _is_modifier(term, before, after, opens=len(items) == 1):
            break
        items.pop()
        if term.kind == "relation":
            relations.append(term)
        else:
            _modify(phrase, term, before, unchecked)
        phrase.start = term.span.start
        after = term.kind
    return relations


def _continues_a_name(term: Term, following: Term) -> bool:
    are_nouns = term.kind in ("noun", "modifier") and following.kind in ("noun", "modifier")
    return are_nouns and not term.plural and following.span.start - term.span.end <= _WIDEST_COMPOUND_GAP


def _take_head(first: Term, rest: deque[Term], unchecked: list[Span]) -> Phrase:
    """Return the phrase whose head begins with `first`, popping the head's other words from `rest`."""
    last = first
    words = first.words
    while rest and _continues_a_name(last, rest[0]):
        if last.words in noun_list("materials"):
            unchecked.append(last.span)
        last = rest.popleft()
        words += last.words
    is_room = last.kind == "modifier" and last.words[0] in _ROOM_MODIFIERS
    kind: PhraseKind = "room" if is_room else _HEADS[last.kind]
    phrase = Phrase(kind, first.span.through(last.span), plural=last.plural, start=first.span.start)
    phrase.is_a_one = first.words[0] in _ONES
    phrase.other = first.words[0] in ("other", "others", "another")
    if kind == "room":
        phrase.noun = room_landmark(last.words[0])
    elif kind == "noun":
        phrase.noun = words
        if rest and rest[0].kind == "generic" and rest[0].words != ("one",):
            rest.popleft()  # "a cabinet unit"
    return phrase


def _follows_a_noun_used_as_adjective(items: list[Item], phrase: Phrase, text: str) -> bool:
    """Return whether the text's first noun only describes this phrase, as "door" does in "a two door silver fridge"."""
    previous = items[-1] if items else None
    if phrase.kind != "noun" or not isinstance(previous, Phrase) or previous.kind != "noun" or previous.plural:
        return False
    is_the_first = not any(item.kind in ("noun", "relation", "has") for item in items[:-1])
    return is_the_first and not _BETWEEN_TWO_OBJECTS.search(text[previous.span.end : phrase.span.start])


def _take_noun_as_modifier(items: list[Item], phrase: Phrase, unchecked: list[Span]) -> None:
    modifier = items.pop()
    assert isinstance(modifier, Phrase)
    unchecked.append(modifier.span)
    phrase.clauses[:0] = modifier.clauses
    phrase.start = modifier.start
    phrase.definite = modifier.definite
    phrase.pointed = modifier.pointed


def _is_pointed_out(before: list[Item], phrase: Phrase) -> bool:
    """Return whether the phrase follows "choose" or "this is", or is the chair in "it is the chair"."""
    if _kind_from_end(before, 1) == "choose":
        return True
    if _kind_from_end(before, 1) != "is" or len(before) == 1:
        return False
    if _kind_from_end(before, 3) in ("relation", "of", "link"):  # "left of it is the sink"
        return False
    subject = before[-2]
    return isinstance(subject, Phrase) and subject.kind == "pronoun" and (subject.pointed or phrase.definite)


def _is_asked_for(rest: deque[Term]) -> bool:
    """Return whether the terms after a phrase are like "you want" or "that I am looking for"."""
    kinds = [term.kind for term in islice(rest, _LONGEST_REQUEST) if term.kind not in ("that", "is")]
    return kinds[:2] == ["viewer", "choose"]


def _as_pronoun(term: Term, following: TermKind) -> Phrase | None:
    if term.kind == "viewer":
        return Phrase("viewer", term.span, start=term.span.start)
    stands_alone = term.words in (("this",), ("these",)) and following in ("is", "has")
    if term.kind == "pronoun" or stands_alone:
        return Phrase("pronoun", term.span, start=term.span.start, pointed=term.words == ("this",))
    return None


def group_into_phrases(text: str, terms: list[Term], unchecked: list[Span]) -> list[Item]:
    """Group the terms into noun phrases. Append the modifiers that cannot be checked to `unchecked`."""
    items: list[Item] = []
    rest = deque(terms)
    while rest:
        term = rest.popleft()
        following = rest[0].kind if rest else "stop"
        modifies_a_noun = term.kind in ("generic", "part") and following in ("noun", "modifier")
        if pronoun := _as_pronoun(term, following):
            items.append(pronoun)
        elif term.kind not in _HEADS or modifies_a_noun:
            items.append(term)
        elif term.kind == "modifier" and following in ATTRIBUTES:  # "the glass double doors"
            items.append(replace(term, kind="appearance"))
        else:
            phrase = _take_head(term, rest, unchecked)
            relations = _take_modifiers(items, phrase, unchecked)
            if _follows_a_noun_used_as_adjective(items, phrase, text):
                _take_noun_as_modifier(items, phrase, unchecked)
            phrase.pointed |= _is_pointed_out(items, phrase) or (phrase.definite and _is_asked_for(rest))
            items += [phrase, *relations]
    return items
