"""The team's progress, agreement and audits in figures, for the overview, the command line and the report."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from reviewer.core.choices import STATUSES, Action, Status
from reviewer.core.decision import Decision, blind_finding, fault_found
from reviewer.core.selection import Selection
from reviewer.reports.agreement import Agreement, FirstDecisions, agreements, confusion, independent_firsts
from reviewer.reports.audits import AuditEstimate, audit_estimate
from reviewer.reports.flags import scores_when_decided
from reviewer.store.project import Project

ENOUGH = 5  # decisions in a band of scores, before its toxic rate is used
_BREAK = 300  # seconds on one sample that are taken for a break
_THRESHOLDS = range(1, 7)


@dataclass(frozen=True)
class Outlook:
    """The work and the expected yield of reviewing every pending sample that a threshold flags."""

    threshold: int
    flagged: int
    pending: int
    catch: int | None  # toxic samples to be expected among the pending
    hours: float | None


@dataclass
class FaultRate:
    """How many of some decisions called their sample toxic."""

    toxic: int = 0
    of: int = 0


@dataclass(frozen=True)
class Team:
    """The team's figures, as `reviewer stats --json` prints them."""

    statuses: dict[Status, int]
    seconds_per_sample: float | None
    agreement: list[Agreement]
    confusion: dict[Action, dict[Action, int]]
    fault_rates: dict[str, FaultRate]  # by whether the sample was flagged at the time, and how the curator saw it
    audits: dict[str, AuditEstimate]
    outlook: list[Outlook]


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


def _count_between(counts: Mapping[float | None, int], above: float, top: float) -> int:
    return sum(count for score, count in counts.items() if score is not None and above < score <= top)


def _outlook(project: Project, findings: Sequence[tuple[float, bool]], pace: float | None) -> list[Outlook]:
    """Forecast each threshold from `findings`: each decided sample's score, and whether it was toxic."""
    everything = project.states.count_scores()
    pending = project.states.count_scores(Selection(statuses=("pending",)))
    rows = []
    catch: float | None = 0.0  # unknown from the first band on that has pending samples and too few decisions
    bottom = -math.inf
    for top in _THRESHOLDS:
        in_band = _count_between(pending, bottom, top)
        found = [is_toxic for score, is_toxic in findings if bottom < score <= top]
        if in_band and catch is not None:
            catch = catch + in_band * fmean(found) if len(found) >= ENOUGH else None
        to_review = _count_between(pending, -math.inf, top)
        row = Outlook(
            threshold=top,
            flagged=_count_between(everything, -math.inf, top),
            pending=to_review,
            catch=None if catch is None else round(catch),
            hours=None if pace is None else to_review * pace / 3600,
        )
        rows.append(row)
        bottom = top
    return rows if rows[-1].flagged else []


def _findings(
    histories: Mapping[str, Sequence[Decision]], firsts: FirstDecisions, scores: Mapping[str, float]
) -> list[tuple[float, bool]]:
    """Return (score, is toxic) for each decided sample, preferring a blind answer to an assisted one."""
    findings = []
    for key, decisions in firsts.items():
        is_toxic = blind_finding(histories[key])
        if is_toxic is None:
            is_toxic = fault_found(decisions)
        if is_toxic is not None and key in scores:
            findings.append((scores[key], is_toxic))
    return findings


def _pace(histories: Mapping[str, Sequence[Decision]]) -> float | None:
    seconds = [decision.seconds for history in histories.values() for decision in history]
    worked = [each for each in seconds if each and each < _BREAK]
    return fmean(worked) if worked else None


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
    pace = _pace(histories)
    statuses = project.states.count_statuses()
    audits = project.audits.all()
    return Team(
        statuses={status: statuses.get(status, 0) for status in STATUSES},
        seconds_per_sample=pace,
        agreement=agreements(firsts, models),
        confusion=confusion(firsts),
        fault_rates=_fault_rates(firsts, scores, threshold),
        audits={audit.title: audit_estimate(project, audit) for audit in audits},
        outlook=_outlook(project, _findings(histories, firsts, scores), pace),
    )
