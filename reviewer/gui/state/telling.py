"""Telling an object apart once, for all of its flagged rows."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from reviewer.core.sample import Wordings
from reviewer.curation.cases.case import Case
from reviewer.curation.cases.live_engine import LiveEngine
from reviewer.engines.geometry.repair.contrast import TrueClause
from reviewer.engines.geometry.repair.repairs import Repair
from reviewer.gui.state.colouring import Words, difference

MOST_CLAUSES = 4


class Preview(NamedTuple):
    """One row as it would read. Without a repair, it cannot take the words, and `remark` says why."""

    case: Case
    repair: Repair | None
    remark: str = ""
    is_ticked: bool = False

    @property
    def words(self) -> list[Words]:
        description = self.case.sample.description
        return difference(description, self.repair.text) if self.repair and self.repair.text else [Words(description)]


@dataclass(frozen=True, eq=False)
class TellingDraft:
    """An object, the words that are chosen for it, and the rows that are to get them."""

    engine: LiveEngine
    object_id: int
    cases: tuple[Case, ...]
    clauses: tuple[TrueClause, ...]
    focus: int = 0  # an index into `clauses`
    own_words: str = ""  # these take the place of the clause in focus
    ticks: dict[int, bool] = field(default_factory=dict)  # that the curator has set, by index into `cases`

    @staticmethod
    def of(engine: LiveEngine, object_id: int, cases: list[Case]) -> "TellingDraft":
        return TellingDraft(engine, object_id, tuple(cases), tuple(engine.clauses_for(object_id)[:MOST_CLAUSES]))

    @property
    def name(self) -> str:
        return self.engine.scene.name(self.object_id)

    @property
    def clause(self) -> TrueClause | str:
        """The chosen words. They are empty if the engine has none, and the curator has typed none."""
        if self.own_words.strip() or not self.clauses:
            return self.own_words.strip()
        return self.clauses[self.focus]

    def _preview(self, index: int, earlier: list[Preview]) -> Preview:
        case = self.cases[index]
        clause = self.clause
        if not clause:
            return Preview(case, None)
        if (clause if isinstance(clause, str) else clause.words).lower() in case.sample.description.lower():
            return Preview(case, None, "It says that already.")
        repair, doubt = self.engine.tell_apart(case.sample, clause)
        repaired = repair.applied(case.sample)
        ticked = Wordings.of(
            each.repair.applied(each.case.sample) for each in earlier if each.repair and each.is_ticked
        )
        if other := case.wordings.repeated_by(repaired) or ticked.repeated_by(repaired):
            return Preview(case, None, f"It would duplicate {other}.")
        remark = " ".join([doubt, *case.cautions(repaired)]).strip()
        return Preview(case, repair, remark, self.ticks.get(index, not remark))

    @cached_property
    def previews(self) -> list[Preview]:
        """The rows. One that has a remark starts without its tick."""
        previews: list[Preview] = []
        for index in range(len(self.cases)):
            previews.append(self._preview(index, previews))
        return previews

    @property
    def ticked(self) -> list[Preview]:
        return [preview for preview in self.previews if preview.is_ticked]

    @cached_property
    def landmarks(self) -> tuple[int, ...]:
        """The ids of the objects that the chosen words name."""
        return self.engine.landmarks_in(self.clause, self.cases[0].sample) if self.clause else ()

    def with_focus(self, index: int) -> "TellingDraft":
        return replace(self, focus=index, own_words="") if index < len(self.clauses) else self

    def with_tick_toggled(self, index: int) -> "TellingDraft":
        if index >= len(self.cases):
            return self
        return replace(self, ticks={**self.ticks, index: not self.previews[index].is_ticked})
