"""The parser's state: its position in the description, and the current sentence's subject."""

from typing import Literal, NamedTuple, TypeAlias

from reviewer.engines.geometry.clause_names import COMPARISONS, ClauseName, inverse
from reviewer.engines.geometry.clauses import Clause, Phrase, Span
from reviewer.engines.geometry.lexicon import TermKind
from reviewer.engines.geometry.name_match import same_kind
from reviewer.engines.geometry.parse.phrases import Item

Stance: TypeAlias = Literal["facing", "standing"]  # how the reader is placed towards an object

# Prepositions that often only lead up to a stronger word, as in "on the left of".
WEAK_RELATIONS: frozenset[ClauseName] = frozenset({"on", "at", "inside"})
_NOTHING_WITHOUT_A_LANDMARK: frozenset[ClauseName] = frozenset({"has", "inside", "at", "mention"})
_LONGEST_PLAIN_ON = len("upon")  # characters; a longer wording, such as "on top", says that the thing is high


class Attached(NamedTuple):
    """A clause and the phrase that it describes, which is None until the sentence names its subject."""

    owner: Phrase | None
    clause: Clause


class Reading:
    """One pass over a description's items, from left to right."""

    def __init__(self, items: list[Item], unchecked: list[Span], *, is_unnamed: bool) -> None:
        self.items = items
        self.is_unnamed = is_unnamed  # no noun names the target
        self.unchecked = unchecked
        self.index = 0
        self.has_several_nouns = sum(item.kind == "noun" for item in items) > 1
        self.target = Phrase("generic", Span(0, 0))
        self.target_introduced = False  # whether a subject with a noun has named the target
        self.viewpoints: dict[Stance, Phrase] = {}
        self.bystanders: list[Phrase] = []  # subjects that have not been tied to the target
        self.begin_sentence()

    def begin_sentence(self) -> None:
        self.subject: Phrase | None = None
        self.nested: Phrase | None = None  # the landmark that a relative clause ("that is ...") is describing
        self.before_subject: list[Clause] = []  # "to the left of the desk is a chair"
        self.pending: Clause | None = None  # waits for its landmark
        self.latest: Attached | None = None  # the last clause that got a landmark
        self.stance: Stance | None = None  # waits for what the reader faces or stands at
        self.negated = False  # a "not" waits for its clause
        self.scope_from: int | None = None  # the first of the target's clauses after "of those", until a comma

    def end_sentence(self) -> None:
        self.close_pending()
        self.target.clauses += [clause for clause in self.before_subject if self.target not in clause.landmarks]
        self.begin_sentence()

    @property
    def owner(self) -> Phrase | None:
        """The phrase that a new clause describes."""
        return self.nested or self.subject

    def item_at(self, offset: int) -> Item | None:
        """Return the item `offset` places from the current one, or None beyond either end."""
        index = self.index + offset
        return self.items[index] if 0 <= index < len(self.items) else None

    def kind_at(self, offset: int) -> TermKind:
        """Return the kind of the item at `offset`, or "stop" beyond either end."""
        item = self.item_at(offset)
        return item.kind if item else "stop"

    def landmark_at(self, offset: int) -> Phrase | None:
        """Return the item at `offset` if it is a named landmark of the latest clause."""
        item = self.item_at(offset)
        if not isinstance(item, Phrase) or not item.noun or item is self.target:
            return None
        return item if self.latest and item in self.latest.clause.landmarks else None

    def could_be_target(self, phrase: Phrase) -> bool:
        if phrase.kind == "pronoun":
            return True
        is_alike = phrase.kind == "generic" or same_kind(phrase.noun, self.target.noun)
        return is_alike and not phrase.other

    def name_target(self, phrase: Phrase) -> None:
        self.target.kind = "noun"
        self.target.noun = phrase.noun
        self.target.span = phrase.span
        self.target.start = phrase.start
        self.target.plural = phrase.plural

    def attach(self, clause: Clause, owner: Phrase | None) -> None:
        """Add a clause to its owner, applying any pending "not"."""
        if self.negated:
            clause.negated = not clause.negated
            self.negated = False
        if owner:
            owner.clauses.append(clause)
        else:
            self.before_subject.append(clause)

    def drop_weak_pending(self) -> None:
        if self.pending and self.pending.name in WEAK_RELATIONS:
            self.pending = None

    def close_pending(self) -> None:
        """Resolve or drop a pending clause that got no landmark: "with a lamp on top", "there is a desk behind"."""
        clause = self.pending
        self.pending = None
        if clause is None or clause.name in _NOTHING_WITHOUT_A_LANDMARK:
            return
        if clause.family == "ordinal":
            self.attach(clause, self.owner)
        elif self.attach_inverted(clause):
            pass
        elif clause.name in COMPARISONS:  # "the closest chair" is closest to the reader
            clause.landmarks = [Phrase("viewer", clause.span)]
            self.attach(clause, self.owner)
        elif clause.name == "under":
            self.attach(Clause("size", "low", clause.span), self.subject)
        elif clause.name == "above" or (clause.name == "on" and clause.span.length > _LONGEST_PLAIN_ON):
            self.attach(Clause("size", "high", clause.span), self.subject)
        elif clause.name not in WEAK_RELATIONS:
            self.unchecked.append(clause.span)

    def attach_inverted(self, clause: Clause) -> bool:
        """Attach a relation that is stated from the landmark's side, and return whether the sentence allowed it.

        In "a desk with a lamp on it" and "there is a lamp on it", the desk is supporting the lamp.
        """
        if clause.family != "relation":
            return False
        if self.latest and self.latest.clause.name == "has":
            holding = self.latest.clause
            holding.name = inverse(clause.name)
            holding.span = holding.span.through(clause.span)
            holding.inverted = True
            return True
        if self.subject is None or self.subject is self.target:
            return False
        span = Span(min(self.subject.start, clause.span.start), clause.span.end)
        inverted = Clause("relation", inverse(clause.name), span, landmarks=[self.subject], inverted=True)
        self.attach(inverted, self.target)
        return True
