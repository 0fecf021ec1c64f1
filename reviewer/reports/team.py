"""The team's progress, agreement and audits in figures, for the overview, the command line and the report."""

from collections.abc import Mapping
from dataclasses import dataclass

from reviewer.core.choices import STATUSES, Action, Status
from reviewer.reports.agreement import Agreement, FirstDecisions, agreements, confusion, independent_firsts
from reviewer.reports.audits import Rate, answers_to, rate_as_drawn
from reviewer.reports.flags import scores_when_decided
from reviewer.store.project import Project


@dataclass
class FaultRate:
    """How many of some decisions called their sample toxic."""

    toxic: int = 0
    of: int = 0


@dataclass(frozen=True)
class Team:
    """The team's figures, as `reviewer stats --json` prints them."""

    statuses: dict[Status, int]
    agreement: list[Agreement]
    confusion: dict[Action, dict[Action, int]]
    fault_rates: dict[str, FaultRate]  # by whether the sample was flagged at the time, and how the curator saw it
    audits: dict[str, Rate]  # of the rows that each was drawn from, as they were then


def _flag_in_words(score: float | None, threshold: float) -> str:
    if score is None:
        return "unscored"
    return "flagged" if score <= threshold else "unflagged"


def _fault_rates(firsts: FirstDecisions, scores: Mapping[str, float], threshold: float) -> dict[str, FaultRate]:
    """Count blind and assisted toxic calls, for flagged and unflagged samples apart, as their mixes differ."""
    rates: dict[str, FaultRate] = {}
    for key, decisions in firsts.items():
        flag = _flag_in_words(scores.get(key), threshold)
        for decision in decisions:
            if not decision.visible:  # made by a script
                continue
            rate = rates.setdefault(f"{flag}, {'blind' if decision.blind else 'assisted'}", FaultRate())
            rate.of += 1
            if decision.finds_fault:
                rate.toxic += 1
    return dict(sorted(rates.items()))


def _models_as_raters(project: Project, threshold: float) -> dict[str, dict[str, bool]]:
    """Return which samples each model calls toxic: a jury by flagging them, a grounder by missing the target."""
    models: dict[str, dict[str, bool]] = {}
    for run in project.runs.shown("jury"):
        if not project.runs.only_as_edited(run):  # it would be rated without most of the toxic samples
            flags = {key: score <= threshold for key, score in project.runs.scores(run).items()}
            models.setdefault(f"{run.name} (jury)", flags)
    for run in project.runs.shown("ground"):
        if not project.runs.only_as_edited(run):
            misses = {key: not agrees for key, agrees in project.runs.agreements(run).items()}
            models.setdefault(f"{run.name} (grounder)", misses)
    return models


def team_figures(project: Project, threshold: float) -> Team:
    histories = project.decisions.by_key()
    firsts = independent_firsts(histories)
    scores = {key: score for key, score in scores_when_decided(histories).items() if score is not None}
    models = _models_as_raters(project, threshold) if firsts else {}  # or every run would be read for nothing
    statuses = project.states.count_statuses()
    audits = project.audits.all()
    return Team(
        statuses={status: statuses.get(status, 0) for status in STATUSES},
        agreement=agreements(firsts, models, project.states.scenes_by_key() if firsts else {}),
        confusion=confusion(firsts),
        fault_rates=_fault_rates(firsts, scores, threshold),
        audits={audit.title: rate_as_drawn(audit, answers_to(audit, histories)) for audit in audits},
    )
