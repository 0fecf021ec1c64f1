"""The score that a sample had when it was first decided, which no later run or edit changes."""

from collections.abc import Mapping, Sequence

from reviewer.core.decision import Decision
from reviewer.core.records import in_force
from reviewer.core.selection import Selection
from reviewer.store.project import Project


def scores_when_decided(histories: Mapping[str, Sequence[Decision]]) -> dict[str, float | None]:
    """Return, by key, the score at each sample's first decision in force; None where it had no score."""
    firsts = [min(words, key=lambda word: word.time) for words in map(in_force, histories.values()) if words]
    return {decision.key: decision.score for decision in firsts}


def scores_for_flags(project: Project, run: str | None = None) -> dict[str, float]:
    """By key: a decided sample's score when it was decided, and any other's now. With `run`, that run's for those."""
    scores = project.states.scores_by_key(Selection(run=run)) | scores_when_decided(project.decisions.by_key())
    return {key: score for key, score in scores.items() if score is not None}
