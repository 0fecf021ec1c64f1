"""The plan from flags to a release: sound out, review, settle the rest, and check what is released."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import accumulate
from typing import NamedTuple

from reviewer.core.choices import DEFAULT_THRESHOLD
from reviewer.core.decisions.audit import Audit
from reviewer.core.decisions.decision import UNDECIDED
from reviewer.core.decisions.estimates import FEWEST, Count
from reviewer.core.selection import Selection
from reviewer.curation.audits.audit import is_dropped_at, is_released, rows_by_file
from reviewer.curation.audits.forecast import Forecast, forecast_of
from reviewer.curation.lineups import lineups_holding
from reviewer.reports.audits import OUT_OF_DATE, answers_to
from reviewer.reports.flags import scores_when_decided
from reviewer.reports.jury_quality import JuryRank, ranked_juries
from reviewer.reports.release import FileCheck, check_files
from reviewer.store.project import Project
from reviewer.store.tables import meta
from reviewer.store.tables.states import Standing

SOUNDING = 100  # rows
CHECKING = 200
PAYS = 30  # toxic rows that an hour of review must remove
REST_THRESHOLDS = (None, 1, 2, 3, 4)
ADVISED_THRESHOLD = 3  # see "Training" in docs/background/measurements.md

# In seconds.
USUAL_PACE = 20  # for a flagged row, until the team's own is known
_A_GLANCE = 3  # for each other row of a line-up
_A_LOOK_ROUND = 15  # for each line-up
_A_BREAK = 300  # on one row, which is not counted as work
_HOUR = 3600

_MOST_OF_A_SMALL_PROJECT = 0.2  # the share of its rows that an audit takes
_POINTS = 40  # of the curve


class Step(IntEnum):
    """The four steps, in order."""

    SOUND_OUT = 1
    REVIEW = 2
    THE_REST = 3
    CHECK = 4


class Point(NamedTuple):
    """The toxic rows left among the unreviewed after some hours of review, with their interval."""

    hours: float
    toxic: int
    low: int
    high: int


@dataclass(frozen=True)
class AuditProgress:
    """How far an audit of the plan has come."""

    size: int  # that was drawn, or is to be
    audit: str | None = None  # its id, once it is drawn
    answered: int = 0
    seen_by_all: int = 0  # unanswered rows whose target every curator has seen

    @property
    def answerable(self) -> int:
        """How many more rows some curator can answer blind."""
        return self.size - self.answered - self.seen_by_all


@dataclass(frozen=True)
class ChosenLineups:
    """The line-ups that are worth the hours at hand."""

    lineups: int
    flags: int
    hours: float
    removes: int  # toxic rows
    pays_for: float  # hours from now, after which an hour removes fewer than PAYS
    seconds_a_flag: float
    is_own_pace: bool


@dataclass(frozen=True)
class Choice:
    """What keeping the unreviewed rows would cost, or dropping those at or below a threshold."""

    threshold: float | None
    dropped: int
    toxic_left: tuple[int, int, int]  # with the ends of its interval
    sound_lost: int
    objects_lost: int  # left with no description


@dataclass(frozen=True)
class Plan:
    """What `stats --json` prints as `plan`."""

    step: Step
    basis: str  # of the forecasts
    sounding: AuditProgress
    juries: list[JuryRank]
    hours_spent: float
    hours_at_hand: float | None
    review: ChosenLineups
    curve: list[Point]  # from before any review, through now, to when no flag is left
    rest: list[Choice]  # after the review above
    advised_threshold: float | None
    has_chosen: bool
    threshold: float | None
    checking: AuditProgress
    waiting: int  # blind misses and unsure rows, for a second look
    works_alone: bool
    files: list[FileCheck]


class Job(NamedTuple):
    """One line-up with pending flags."""

    flags: list[Standing]
    seconds: float
    toxic: float

    @property
    def an_hour(self) -> float:
        return self.toxic * _HOUR / self.seconds


def _pace(project: Project) -> tuple[float, float | None]:
    """Return the hours spent on review, and the seconds that a flagged row takes once enough have been timed."""
    decisions = [each for history in project.decisions.by_key().values() for each in history]
    timed = [each for each in decisions if each.seconds and each.seconds < _A_BREAK and not each.blind]
    seconds = sum(each.seconds or 0 for each in timed)
    flagged = sum(each.score is not None and each.score <= DEFAULT_THRESHOLD for each in timed)
    if flagged < FEWEST:
        return seconds / _HOUR, None
    return seconds / _HOUR, max((seconds - _A_GLANCE * (len(timed) - flagged)) / flagged, _A_GLANCE)


def job_of(flags: list[Standing], rows: int, forecast: Forecast, pace: float) -> Job:
    seconds = _A_LOOK_ROUND + pace * len(flags) + _A_GLANCE * (rows - len(flags))
    return Job(flags, seconds, sum(forecast.chance(row.score) for row in flags))


def _jobs(project: Project, flags: Sequence[Standing], forecast: Forecast, pace: float) -> list[Job]:
    """Return the line-ups that hold the flags, first those where a minute removes the most toxic rows."""
    by_id = dict(zip(project.samples.ids([row.key for row in flags]), flags, strict=True))
    jobs = []
    for lineup in lineups_holding(project, by_id, None):
        own = [by_id[sample_id] for sample_id in lineup.ids if sample_id in by_id]
        jobs.append(job_of(own, len(lineup.ids), forecast, pace))
    return sorted(jobs, key=lambda job: -job.an_hour)


def _within(jobs: Sequence[Job], hours: float | None) -> list[Job]:
    """Return the jobs that pay, as far as the hours reach."""
    paying = [job for job in jobs if job.an_hour >= PAYS]
    ends = accumulate(job.seconds / _HOUR for job in paying)
    return [job for job, end in zip(paying, ends, strict=True) if hours is None or end <= hours]


def _hours(jobs: Sequence[Job]) -> float:
    return sum(job.seconds for job in jobs) / _HOUR


def _point(hours: float, toxic: Count) -> Point:
    return Point(hours, *toxic.whole())


def _curve(unreviewed: Sequence[Standing], jobs: Sequence[Job], forecast: Forecast, spent: float) -> list[Point]:
    scores = Counter(row.score for row in unreviewed)
    points = [_point(spent, forecast.toxic_among(scores))]
    stride = math.ceil(len(jobs) / _POINTS) or 1
    for start in range(0, len(jobs), stride):
        scores.subtract(row.score for job in jobs[start : start + stride] for row in job.flags)
        points.append(_point(points[-1].hours + _hours(jobs[start : start + stride]), forecast.toxic_among(scores)))
    return points


def _choice(rows: Sequence[Standing], left: Sequence[Standing], forecast: Forecast, threshold: float | None) -> Choice:
    """Work out a choice for `left`, the rows that nobody will review."""
    dropped = [row for row in left if is_dropped_at(row, threshold)]
    keys = {row.key for row in dropped}
    described = {(row.scene_id, row.targets) for row in rows if row.key not in keys and is_released(row, None)}
    return Choice(
        threshold=threshold,
        dropped=len(dropped),
        toxic_left=forecast.toxic_among(Counter(row.score for row in left if row.key not in keys)).whole(),
        sound_lost=round(sum(1 - forecast.chance(row.score) for row in dropped)),
        objects_lost=len({(row.scene_id, row.targets) for row in dropped} - described),
    )


def _sample(project: Project, audit: Audit | None, usual_size: int, rows: int) -> AuditProgress:
    if audit is None:
        return AuditProgress(min(usual_size, max(round(_MOST_OF_A_SMALL_PROJECT * rows), 2 * FEWEST), rows))
    answers = answers_to(audit, project.decisions.by_key(audit.keys))
    seen = set(audit.keys) - answers.keys()
    curators = project.decisions.curators()
    for curator in curators:
        seen &= {*project.decisions.keys_seen_by(curator), *project.decisions.keys_decided_by(curator)}
    return AuditProgress(len(audit.keys), audit.id, answered=len(answers), seen_by_all=len(seen) if curators else 0)


def _audits(project: Project, threshold: float | None) -> tuple[Audit | None, Audit | None]:
    """Return the newest audit of the source, and the newest of the release that the plan has chosen."""
    audits = project.audits.all()
    of_release = (audit for audit in audits if not audit.is_of_the_source and audit.drops_at == threshold)
    return next((audit for audit in audits if audit.is_of_the_source), None), next(of_release, None)


class _Work(NamedTuple):
    """A project's rows, and the line-ups that are left to review."""

    files: dict[str, list[Standing]]
    rows: list[Standing]
    forecast: Forecast
    hours_spent: float
    hours_at_hand: float | None
    pace: float | None
    jobs: list[Job]
    chosen: list[Job]


def _work(project: Project, hours: float | None) -> _Work:
    files = rows_by_file(project)
    rows = list({row.key: row for of_file in files.values() for row in of_file}.values())
    forecast = forecast_of(project)
    spent, pace = _pace(project)
    flags = [row for row in rows if row.status == "pending" and is_dropped_at(row, DEFAULT_THRESHOLD)]
    jobs = _jobs(project, flags, forecast, pace or USUAL_PACE)
    stored = project.meta.get(meta.PLAN) or meta.PlanChoices()
    if hours is None and stored.hours is not None:
        hours = max(stored.hours - spent, 0)
    return _Work(files, rows, forecast, spent, hours, pace, jobs, _within(jobs, hours))


def keys_to_review(project: Project) -> tuple[str, ...]:
    """Return the flags of the line-ups that the plan has chosen."""
    return tuple(row.key for job in _work(project, None).chosen for row in job.flags)


def _step(work: _Work, sounding: AuditProgress, *, has_chosen: bool, waiting: int) -> Step:
    if has_chosen:
        return Step.CHECK
    reviewed = sum(row.status != "pending" for row in work.rows) - sounding.answered
    if sounding.answerable and reviewed < FEWEST:
        return Step.SOUND_OUT
    return Step.REVIEW if work.chosen or waiting else Step.THE_REST


def plan_of(project: Project, hours: float | None = None) -> Plan | None:
    """Work out the plan for `hours` more of review. By default those are the stored ones, or as many as pay.

    A bundle has none, and nor has a project without scores.
    """
    if project.meta.get(meta.BUNDLE) or not project.runs.in_use():
        return None
    work = _work(project, hours)
    forecast = work.forecast
    stored = project.meta.get(meta.PLAN) or meta.PlanChoices()
    of_source, of_release = _audits(project, stored.threshold)
    files = check_files(project, stored.threshold, work.files)
    if any(file.release.lacks == OUT_OF_DATE for file in files):
        of_release = None
    sounding = _sample(project, of_source, SOUNDING, len(work.rows))
    unreviewed = [row for row in work.rows if row.status in UNDECIDED]
    reached = {row.key for job in work.chosen for row in job.flags}
    left = unreviewed if stored.has_chosen_for_the_rest else [row for row in unreviewed if row.key not in reached]
    first_scores = {row.key: row.score for row in work.rows} | scores_when_decided(project.decisions.by_key())
    start = [_point(0, forecast.toxic_among(Counter(first_scores.values())))] if work.hours_spent else []
    waiting = len(project.states.select(Selection(needs_second_look=True)))
    return Plan(
        step=_step(work, sounding, has_chosen=stored.has_chosen_for_the_rest, waiting=waiting),
        basis=forecast.basis,
        sounding=sounding,
        juries=ranked_juries(project, DEFAULT_THRESHOLD) if sounding.answered >= FEWEST else [],
        hours_spent=work.hours_spent,
        hours_at_hand=work.hours_at_hand,
        review=ChosenLineups(
            lineups=len(work.chosen),
            flags=len(reached),
            hours=_hours(work.chosen),
            removes=round(sum(job.toxic for job in work.chosen)),
            pays_for=_hours(_within(work.jobs, None)),
            seconds_a_flag=work.pace or USUAL_PACE,
            is_own_pace=work.pace is not None,
        ),
        curve=[*start, *_curve(unreviewed, work.jobs, forecast, work.hours_spent)],
        rest=[_choice(work.rows, left, forecast, threshold) for threshold in REST_THRESHOLDS],
        advised_threshold=ADVISED_THRESHOLD,
        has_chosen=stored.has_chosen_for_the_rest,
        threshold=stored.threshold,
        checking=_sample(project, of_release, CHECKING, len(work.rows)),
        waiting=waiting,
        works_alone=len(project.decisions.curators()) <= 1,
        files=files,
    )
