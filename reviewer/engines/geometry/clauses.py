"""The types that a description is parsed into: phrases, clauses, and their spans in the text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from reviewer.core.nouns import Words
from reviewer.engines.geometry.clause_names import ATTRIBUTES, ClauseName, Family

PhraseKind: TypeAlias = Literal[
    "noun",  # "the chair"
    "generic",  # "the one", "the object"
    "pronoun",  # "it"
    "viewer",  # "you"
    "part",  # "the handle"
    "room",  # "the room", "the kitchen"
]

_DENIAL = re.compile(r"\b(not?|without|away|f[au]rthe\w+|far)\b|n\W+t\b", re.IGNORECASE)


class Span(NamedTuple):
    """A range of characters in the description."""

    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start

    def through(self, last: "Span") -> "Span":
        """Return the span from the start of this one to the end of `last`."""
        return Span(self.start, last.end)


@dataclass(eq=False, slots=True)
class Phrase:
    """A noun phrase, with every clause that describes its object."""

    kind: PhraseKind
    span: Span  # of the head: "chair" in "the red chair"
    noun: Words = ()
    plural: bool = False
    definite: bool = False  # "the chair", not "a chair"
    other: bool = False  # "another chair"
    is_a_one: bool = False  # "the one", which unlike "the object" always means a kind named elsewhere
    pointed: bool = False  # "this chair", "choose the chair"
    count: int = 0  # "two chairs"; 0 where no number is given
    start: int = 0  # the offset of its article or first modifier
    clauses: list["Clause"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return " ".join(self.noun) or "object"

    @property
    def whole_span(self) -> Span:
        """The span of the head with its article and modifiers."""
        return Span(self.start, self.span.end)

    def landmarks(self) -> Iterator["Phrase"]:
        """Yield the landmarks of the phrase's clauses, and recursively their own landmarks."""
        for clause in self.clauses:
            for landmark in clause.landmarks:
                yield landmark
                yield from landmark.landmarks()


@dataclass(eq=False, slots=True)
class Clause:
    """One claim about a thing, such as "red" or "near the door"."""

    family: Family
    name: ClauseName
    span: Span
    landmarks: list[Phrase] = field(default_factory=list)
    negated: bool = False
    number: int = 0  # the place in a row, or the size of a group
    inverted: bool = False  # said from the landmark's side: "there is a lamp on it"
    shared_words: Span | None = None  # the relation's words, where a list shares them: "near the bed and the door"
    loose: bool = False  # it may describe the preceding landmark instead, or only a part of the object
    scoping: bool = False  # it limits the peers that other clauses compare: "of those at the table, ..."

    @property
    def is_attribute(self) -> bool:
        return self.family in ATTRIBUTES


@dataclass(frozen=True, eq=False)
class Parse:
    """A description as the engine understands it."""

    text: str
    target: Phrase
    facing: Phrase | None  # what the reader is told to face
    standing_at: Phrase | None  # what the reader is told to stand at
    unchecked: tuple[Span, ...]  # words that the engine cannot check

    def quote(self, span: Span) -> str:
        return " ".join(self.text[span.start : span.end].split())

    def wording(self, clause: Clause) -> str:
        """Return the clause's text so that it reads alone, restoring a "not" or a relation written elsewhere."""
        words = self.quote(clause.span)
        if clause.shared_words:
            words = f"{self.quote(clause.shared_words)} {words}"
        if clause.negated and not _DENIAL.search(words):
            return f"not {words}"
        return words

    @property
    def names_its_target(self) -> bool:
        """Whether the target's noun is in the text, and is not a guess from what the object is used for."""
        return bool(self.target.noun and self.target.span.length)

    @cached_property
    def has_several_sentences(self) -> bool:
        return ". " in self.text.rstrip(". ")

    @cached_property
    def is_terse(self) -> bool:
        """Whether the description states one relation and nothing else."""
        clauses = self.target.clauses
        is_one_relation = len(clauses) == 1 and bool(clauses[0].landmarks)
        return is_one_relation and not self.unchecked and not self.has_several_sentences

    @property
    def mentions(self) -> list[Phrase]:
        """Every object named besides the target."""
        viewpoints = [phrase for phrase in (self.facing, self.standing_at) if phrase]
        return [phrase for phrase in [*self.target.landmarks(), *viewpoints] if phrase.noun]
