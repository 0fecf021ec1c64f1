"""Curators' decisions on a sample, and the status that follows from them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from reviewer.core.box import Box
from reviewer.core.choices import DEFAULT_THRESHOLD, Action, Status
from reviewer.core.decisions.records import in_force, standing
from reviewer.core.sample import Sample

UNDECIDED: tuple[Status, ...] = ("pending", "unsure")
STATUS_AFTER: dict[Action, Status] = {
    "accept": "accepted",
    "edit": "edited",
    "discard": "discarded",
    "unsure": "unsure",
}


# What can be on screen when a decision is made.
Visible: TypeAlias = Literal[
    "description", "scene", "target", "scores", "trace", "repair", "decisions", "queue", "line-up"
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Edit:
    """The changes to make to a source sample. A field that is None is left unchanged."""

    text: str | None = None
    targets: tuple[int, ...] | None = None
    box: Box | None = None

    def __bool__(self) -> bool:
        return any(part is not None for part in (self.text, self.targets, self.box))

    @staticmethod
    def between(source: Sample, wanted: Sample) -> "Edit":
        keeps_text = wanted.description == source.description
        keeps_targets = set(wanted.targets) == set(source.targets)
        return Edit(
            text=None if keeps_text else wanted.description,
            targets=None if keeps_targets else tuple(sorted(wanted.targets)),
            box=wanted.box,
        )

    def applied(self, sample: Sample) -> Sample:
        if not self:
            return sample
        return replace(
            sample,
            description=sample.description if self.text is None else self.text,
            targets=sample.targets if self.targets is None else self.targets,
            box=self.box or sample.box,
        )


NO_EDIT = Edit()


@dataclass(frozen=True, slots=True)
class Decision:
    """A record in the append-only log: a curator's decision on a sample, an undo of another record, or a check.

    A check is a blind answer that leaves the sample's status alone. Its `edit` gives the wording that was read.
    """

    id: str
    key: str
    action: Action
    curator: str
    time: str
    edit: Edit = NO_EDIT
    reason: str | None = None
    note: str = ""
    replaces: tuple[str, ...] = ()
    undoes: str | None = None  # undoing an undo is a redo
    ruling: bool = False
    fits: tuple[int, ...] | None = None  # the objects clicked in blind review
    visible: tuple[Visible, ...] = ()
    proposal: str | None = None  # the engine whose repair this edit began as
    changes_the_proposal: bool = False
    in_bulk: bool = False  # made by a key that decides many rows
    by_model: bool = False  # a check, whose `curator` is the model's name
    seconds: float | None = None
    guideline: str | None = None
    score: float | None = None  # the sample's score at the time
    scored_by: str | None = None  # the id of the run that gave that score; empty for none

    @property
    def blind(self) -> bool:
        return "description" in self.visible and "target" not in self.visible

    @property
    def is_blind_miss(self) -> bool:
        """Whether this is a blind answer that missed the target. It is unsure or a check, so it drops no row."""
        if self.action == "check":
            return self.reason is not None
        return self.action == "unsure" and self.fits is not None

    @property
    def is_one_of_many(self) -> bool:
        """Whether one key decided it with others. Earlier formats show that only for a whole queue."""
        return self.in_bulk or "queue" in self.visible

    @property
    def follows_the_engine(self) -> bool:
        """Whether a key for many rows took over an engine's opinion. To accept a flagged row is to overrule it."""
        overrules = self.action == "accept" and self.score is not None and self.score <= DEFAULT_THRESHOLD
        return self.is_one_of_many and not overrules

    @property
    def is_evidence(self) -> bool:
        """Whether it is a person's own judgement of the source row, by which an engine may be measured."""
        checks_an_edit = self.action == "check" and bool(self.edit)
        return not (self.follows_the_engine or self.by_model or checks_an_edit)

    @property
    def stance(self) -> Action:
        """The action to use when comparing curators: a blind miss counts as a discard."""
        if self.is_blind_miss:
            return "discard"
        return "accept" if self.action == "check" else self.action

    @property
    def finds_fault(self) -> bool | None:
        """Whether the decision calls the source sample toxic, or None if it is no evidence. A typo is no fault."""
        if self.stance == "unsure" or not self.is_evidence:
            return None
        return self.stance != "accept" and self.reason != "typo"


def first_decisions(decisions: Sequence[Decision]) -> dict[str, Decision]:
    """Return each curator's first decision on one sample, ignoring rulings and undone decisions."""
    own = [decision for decision in in_force(decisions) if not decision.ruling]
    # A later decision replaces more records. The earliest is put into the dict last, so it wins.
    latest_first = sorted(own, key=lambda decision: (len(decision.replaces), decision.id), reverse=True)
    return {decision.curator: decision for decision in latest_first}


def last_words(decisions: Sequence[Decision]) -> list[Decision]:
    """Return the decisions that give a sample its status: those that stand, without the checks."""
    return [decision for decision in standing(decisions) if decision.action != "check"]


def latest_edit(decisions: Iterable[Decision]) -> Edit:
    """Return the edit of the latest decision that has one."""
    holding = [decision for decision in decisions if decision.edit]
    return max(holding, key=lambda decision: (decision.time, decision.id)).edit if holding else NO_EDIT


def settle(decisions: Sequence[Decision]) -> tuple[Status, Edit]:
    """Return a sample's status and the edit that applies. An unsure decision conflicts with no other.

    A discard or an unsure holds the edit that it replaced, so that the edit is still there if the sample is kept.
    """
    latest = last_words(decisions)
    if not latest:
        return "pending", NO_EDIT
    settled = [decision for decision in latest if decision.action != "unsure"]
    if not settled:
        return "unsure", latest_edit(latest)
    positions = {(each.action, NO_EDIT if each.action == "discard" else each.edit) for each in settled}
    if len(positions) > 1:
        return "conflict", NO_EDIT
    return STATUS_AFTER[settled[0].action], latest_edit(settled)


def fault_found(decisions: Iterable[Decision]) -> bool | None:
    """Return the majority vote on whether a sample is toxic, or None for a tie or no votes."""
    votes = [decision.finds_fault for decision in decisions]
    toxic = votes.count(True)
    sound = votes.count(False)
    return None if toxic == sound else toxic > sound


def blind_finding(decisions: Sequence[Decision]) -> bool | None:
    """Return whether the curators' first, blind decisions call a sample toxic. A ruling only breaks a tie."""
    blind = [decision for decision in first_decisions(decisions).values() if decision.blind and decision.is_evidence]
    found = fault_found(blind)
    if blind and found is None:
        return fault_found(decision for decision in standing(decisions) if decision.ruling)
    return found
