"""Deciding several rows of a line-up with one key. Each gets a decision of its own."""

from collections.abc import Sequence
from dataclasses import dataclass

from reviewer.core.choices import Action
from reviewer.core.decision import Decision, Edit, Visible
from reviewer.curation import deciding
from reviewer.curation.case import Case
from reviewer.curation.deciding import Remarks
from reviewer.curation.reasons import reason_for_discard
from reviewer.engines.geometry.repair.repairs import Repair
from reviewer.store.project import Project


@dataclass(frozen=True)
class SeenRow:
    """An undecided row that has been on screen, and what is to become of it."""

    case: Case
    visible: tuple[Visible, ...]
    action: Action
    repair: Repair | None = None  # which an edit takes


def _decide(project: Project, row: SeenRow, curator: str, seconds: float) -> list[Decision]:
    case = row.case
    key = case.sample.key
    if row.repair is None:
        reason = reason_for_discard(case.state.cause) if row.action == "discard" else None
        remarks = Remarks(reason=reason, visible=row.visible, seconds=seconds)
        return deciding.decide(project, [key], row.action, curator, remarks=remarks)
    repaired = row.repair.applied(case.sample)
    remarks = Remarks(
        reason=case.reason_for(repaired), visible=row.visible, proposal=row.repair.engine, seconds=seconds
    )
    return deciding.decide(
        project, [key], "edit", curator, edit=Edit.between(case.state.source, repaired), remarks=remarks
    )


def _would_duplicate(project: Project, row: SeenRow) -> bool:
    """Two rows that say much the same may be offered one repair, and the first has just taken it."""
    if row.repair is None:
        return False
    sample = row.case.sample
    return project.states.wordings(sample.scene_id).repeated_by(row.repair.applied(sample)) is not None


def decide_rows(project: Project, rows: Sequence[SeenRow], curator: str, *, seconds: float) -> list[Decision]:
    """All on disk when this returns, or none. They share the seconds.

    A row is passed over if it has an unfinished edit, or has been decided elsewhere since it was shown.
    """
    decisions = []
    with project.db.writing():
        unfinished = set(project.decisions.keys_with_drafts(curator))
        states = project.states.read([row.case.state.id for row in rows])
        for row, state in zip(rows, list(states), strict=True):
            if state.status == "pending" and state.source.key not in unfinished and not _would_duplicate(project, row):
                decisions += _decide(project, row, curator, round(seconds / len(rows), 1))
    return decisions
