"""What a description is parsed into."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from reviewer.spatial.lexicon import Words

Span: TypeAlias = tuple[int, int]

ATTRIBUTES = ("colour", "size", "shape")
_DENIAL = re.compile(r"\b(not?|without|away|f[au]rthe\w+|far)\b|n\W+t\b", re.IGNORECASE)


@dataclass(eq=False, slots=True)
class Phrase:
    """A thing spoken of, and all that is said of it."""

    kind: str  # noun, generic, pronoun, viewer, part or room
    span: Span
    noun: Words = ()
    plural: bool = False
    definite: bool = False
    other: bool = False
    pointed: bool = False  # "this chair", "choose the chair"
    count: int = 0
    start: int = 0  # of its first modifier
    clauses: list["Clause"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return " ".join(self.noun) or "object"

    def landmarks(self) -> Iterator["Phrase"]:
        for clause in self.clauses:
            for landmark in clause.landmarks:
                yield landmark
                yield from landmark.landmarks()


@dataclass(eq=False, slots=True)
class Clause:
    family: str  # colour, size, shape, place, side, ordinal, group or relation
    name: str
    span: Span
    landmarks: list[Phrase] = field(default_factory=list)
    negated: bool = False
    number: int = 0
    inverted: bool = False  # said from the landmark's side: "there is a lamp on it"
    lead: Span | None = None  # the relation's words, where a list shares them: "near the bed and the door"
    loose: bool = False  # it may have been meant of the landmark before it


@dataclass(frozen=True, eq=False)
class Parse:
    text: str
    target: Phrase
    facing: Phrase | None
    standing: Phrase | None
    unchecked: tuple[Span, ...]

    def quote(self, span: Span) -> str:
        return " ".join(self.text[span[0] : span[1]].split())

    def wording(self, clause: Clause) -> str:
        """The clause so that it reads alone, with a "not" or a relation that stood apart from it."""
        words = " ".join(self.quote(span) for span in (clause.lead, clause.span) if span)
        return f"not {words}" if clause.negated and not _DENIAL.search(words) else words

    @property
    def has_sentences(self) -> bool:
        return ". " in self.text.rstrip(". ")

    @property
    def is_terse(self) -> bool:
        """One relation, and nothing else."""
        clauses = self.target.clauses
        return len(clauses) == 1 and bool(clauses[0].landmarks) and not self.unchecked and not self.has_sentences

    @property
    def mentions(self) -> list[Phrase]:
        """Every object named besides the target."""
        viewpoints = [phrase for phrase in (self.facing, self.standing) if phrase]
        return [phrase for phrase in [*self.target.landmarks(), *viewpoints] if phrase.noun]
