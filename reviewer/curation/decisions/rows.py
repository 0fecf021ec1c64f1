"""Deciding several rows of a line-up with one key. Each gets a decision of its own."""

from collections.abc import Sequence
from dataclasses import dataclass

from reviewer.core.choices import Action
from reviewer.core.decisions.decision import UNDECIDED, Decision, Edit, Visible
from reviewer.curation.cases.case import Case
from reviewer.curation.cases.reasons import reason_for_discard
from reviewer.curation.decisions import deciding
from reviewer.curation.decisions.deciding import Remarks
from reviewer.engines.geometry.repair.repairs import OWN_WORDS, Repair
from reviewer.store.project import Project


@dataclass(frozen=True)
class SeenRow:
    """An undecided row that has been on screen."""

    case: Case
    visible: tuple[Visible, ...]
    repair: Repair | None  # the repair to apply, if the action is an edit


def _decide(project: Project, row: SeenRow, action: Action, curator: str, *, seconds: float) -> list[Decision]:
    case = row.case
    key = case.sample.key
    if row.repair is None:
        reason = reason_for_discard(case.state.cause) if action == "discard" else None
        remarks = Remarks(reason=reason, visible=row.visible, in_bulk=True, seconds=seconds)
        return deciding.decide(project, [key], action, curator, remarks=remarks)
    repaired = row.repair.applied(case.sample)
    remarks = Remarks(
        reason=case.reason_for(repaired),
        visible=row.visible,
        proposal=row.repair.engine,
        changes_the_proposal=row.repair.engine is not None and row.repair.kind == OWN_WORDS,
        in_bulk=True,
        seconds=seconds,
    )
    return deciding.decide(
        project, [key], "edit", curator, edit=Edit.between(case.state.source, repaired), remarks=remarks
    )


def _would_duplicate(project: Project, row: SeenRow) -> bool:
    """Return whether the repair would repeat another sample, as when two similar rows were offered the same one."""
    if row.repair is None:
        return False
    sample = row.case.sample
    return project.states.wordings(sample.scene_id).repeated_by(row.repair.applied(sample)) is not None


def decide_rows(
    project: Project, rows: Sequence[SeenRow], action: Action, curator: str, *, seconds: float
) -> list[Decision]:
    """Store a decision for each row in one transaction, dividing `seconds` evenly among them.

    A row is skipped if it has a draft, would become a duplicate, or has been decided elsewhere since it was shown.
    """
    decisions = []
    with project.db.writing():
        unfinished = set(project.decisions.keys_with_drafts(curator))
        states = project.states.read([row.case.state.id for row in rows])
        for row, state in zip(rows, list(states), strict=True):
            is_still_open = state.status in UNDECIDED and state.status == row.case.state.status
            if is_still_open and state.source.key not in unfinished and not _would_duplicate(project, row):
                decisions += _decide(project, row, action, curator, seconds=round(seconds / len(rows), 1))
    return decisions
