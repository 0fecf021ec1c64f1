"""Undo and redo for what a curator has stored since opening the project."""

from dataclasses import dataclass, replace

from reviewer.core.decisions.correction import Correction
from reviewer.core.decisions.decision import Decision
from reviewer.core.words import counted
from reviewer.curation.decisions import correcting, deciding
from reviewer.store.project import Project


@dataclass(frozen=True)
class Step:
    """Everything that one key press stored: some decisions, or the corrections of one object."""

    key: str  # the sample to return to
    decisions: tuple[Decision, ...] = ()
    corrections: tuple[Correction, ...] = ()

    def __str__(self) -> str:
        if self.corrections:
            return f"the correction of #{self.corrections[0].object_id}"
        return counted(len(self.decisions), "decision")


class UndoStack:
    """Withdraws steps by appending further records, so that nothing is ever deleted."""

    def __init__(self, project: Project, curator: str) -> None:
        self._project = project
        self._curator = curator
        self._undoable: list[Step] = []
        self._redoable: list[Step] = []

    def push(self, step: Step) -> None:
        self._undoable.append(step)
        self._redoable.clear()

    def undo(self) -> Step | None:
        """Withdraw the last step and return it, or None if there is none."""
        return self._reverse(self._undoable, self._redoable)

    def redo(self) -> Step | None:
        return self._reverse(self._redoable, self._undoable)

    def _reverse(self, steps: list[Step], reversals: list[Step]) -> Step | None:
        if not steps:
            return None
        step = steps[-1]
        if step.corrections:
            reversal = replace(step, corrections=tuple(correcting.undo(self._project, step.corrections, self._curator)))
        else:
            reversal = replace(step, decisions=tuple(deciding.undo(self._project, step.decisions, self._curator)))
        reversals.append(reversal)
        return steps.pop()
