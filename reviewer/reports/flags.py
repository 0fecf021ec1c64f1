"""The score that a sample had when it was first decided, which no later run or edit changes."""

from collections.abc import Mapping, Sequence

from reviewer.core.decisions.decision import Decision
from reviewer.core.decisions.records import in_force
from reviewer.core.selection import Selection
from reviewer.store.project import Project


def scores_when_decided(histories: Mapping[str, Sequence[Decision]]) -> dict[str, float | None]:
    """Return, by key, the score at each sample's first decision in force; None where it had no score."""
    firsts = [min(valid, key=lambda each: each.time) for valid in map(in_force, histories.values()) if valid]
    return {decision.key: decision.score for decision in firsts}


def scores_for_flags(project: Project, run: str | None = None) -> dict[str, float]:
    """Return scores by key: as they were when a sample was decided, or else as they are now, by `run` if given."""
    scores = project.states.scores_by_key(Selection(run=run)) | scores_when_decided(project.decisions.by_key())
    return {key: score for key, score in scores.items() if score is not None}
