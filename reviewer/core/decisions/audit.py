"""A random sample, drawn once and kept, from whose blind answers the toxic share of many rows is estimated."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from reviewer.core.decisions.decision import Decision, settle
from reviewer.core.decisions.records import in_force, standing

UNSCORED = -1.0  # used as the score of an unscored sample, and as a lower bound that includes 0

# What a stratum's rows were when it was drawn. "source" is any row, and only "edited" rows are read with their edits.
Group: TypeAlias = Literal["source", "unreviewed", "accepted", "edited"]


@dataclass(frozen=True, slots=True)
class Stratum:
    """One group of rows within one band of scores: how many there were, and those that were drawn."""

    low: float  # exclusive
    high: float
    population: int
    keys: tuple[str, ...]
    members: tuple[str, ...] = ()  # the keys of the whole population, if known
    group: Group = "unreviewed"


@dataclass(frozen=True, slots=True)
class Audit:
    """A stratified random draw, from the source or from what an export would hold."""

    id: str
    time: str
    run_id: str  # the first of the runs that gave the scores
    threshold: float | None  # undecided rows that scored this or less were left out
    seed: int
    strata: tuple[Stratum, ...]
    scored_by: str = ""  # those runs, described for display
    of_everything: bool = False  # no row was left out for its score

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(key for stratum in self.strata for key in stratum.keys)

    @property
    def keys_as_imported(self) -> tuple[str, ...]:
        """The drawn rows that are to be read without any edit."""
        return tuple(key for stratum in self.strata if stratum.group != "edited" for key in stratum.keys)

    @property
    def is_of_the_source(self) -> bool:
        return all(stratum.group == "source" for stratum in self.strata)

    @property
    def drops_at(self) -> float | None:
        """The threshold of the export that it was drawn for."""
        return None if self.of_everything else self.threshold

    @property
    def title(self) -> str:
        if self.is_of_the_source:
            return f"{self.id}, of the source"
        return f"{self.id}, of the release" + ("" if self.drops_at is None else f" above {self.drops_at:g}")


class Answer(NamedTuple):
    """What a blind reader made of one wording of a row."""

    is_miss: bool
    is_waiting: bool = False  # a miss that has had no second look
    is_overturned: bool = False  # a miss whose wording a second look has kept
    model: str | None = None  # if no person read it

    @property
    def is_upheld(self) -> bool:
        return self.is_miss and not self.is_overturned


def answer_in(history: Sequence[Decision], *, of_an_edit: bool) -> Answer | None:
    """Return the earliest blind answer to a row's edit, or to its source wording. A person's outranks a model's."""
    blind = [each for each in in_force(history) if each.blind and each.stance != "unsure"]
    answers = [each for each in blind if bool(each.edit) == of_an_edit]
    if not answers:
        return None
    first = min(answers, key=lambda each: (each.by_model, each.time, each.id))
    model = first.curator if first.by_model else None
    if first.stance == "accept":
        return Answer(is_miss=False, model=model)
    is_waiting = first.is_blind_miss and first in standing(history)
    status, edit = settle(history)
    is_kept = status in ("accepted", "edited") and edit == first.edit
    return Answer(is_miss=True, is_waiting=is_waiting, is_overturned=is_kept and not is_waiting, model=model)
