"""The score that a sample had when it was first decided, which no later run or edit changes."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from reviewer.core.decision import Decision
from reviewer.core.records import in_force
from reviewer.core.selection import Selection
from reviewer.store.project import Project


def _from_the_runs(project: Project, decisions: Sequence[Decision]) -> dict[str, float | None]:
    """For records of format 1, which hold no score: that of the newest run before each, or else of the first after."""
    started = project.runs.started()
    runs = sorted(project.runs.all("jury"), key=lambda run: started[run.id])
    oldest_first = [(started[run.id], project.runs.scores(run)) for run in runs]
    scores: dict[str, float | None] = {}
    for decision in decisions:
        time = datetime.fromisoformat(decision.time).timestamp()
        given = [(start, of_run[decision.key]) for start, of_run in oldest_first if decision.key in of_run]
        before = [score for start, score in given if start <= time]
        scores[decision.key] = before[-1] if before else next((score for _, score in given), None)
    return scores


def scores_when_decided(project: Project, histories: Mapping[str, Sequence[Decision]]) -> dict[str, float | None]:
    """By key, for each sample that has a decision in force. None where it had no score."""
    firsts = [min(words, key=lambda word: word.time) for words in map(in_force, histories.values()) if words]
    scores = {decision.key: decision.score for decision in firsts}
    if unrecorded := [decision for decision in firsts if decision.scored_by is None]:
        scores |= _from_the_runs(project, unrecorded)
    return scores


def scores_for_flags(project: Project, run: str | None = None) -> dict[str, float]:
    """By key: a decided sample's score when it was decided, and any other's now. With `run`, that run's for those."""
    scores = project.states.scores_by_key(Selection(run=run)) | scores_when_decided(project, project.decisions.by_key())
    return {key: score for key, score in scores.items() if score is not None}
