"""Estimates from an audit how many toxic samples are left among those that nobody reviewed."""

import math
from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from itertools import count

from reviewer.core.audit import Audit, Stratum
from reviewer.core.decision import Decision, blind_finding, fault_found
from reviewer.core.records import standing
from reviewer.core.selection import Selection
from reviewer.reports.statistics import FEWEST, wilson
from reviewer.reports.table import Interval, percent
from reviewer.store.project import Project


@dataclass(frozen=True)
class AuditEstimate:
    """What an audit's answers say of all the samples that it was drawn from."""

    population: int
    drawn: int
    answered: int
    toxic: int
    rate: float | None = None
    interval: Interval | None = None
    left: int | None = None  # toxic samples among those that nobody has decided
    left_interval: tuple[int, int] | None = None
    more_to_halve: int | None = None  # further reviews that would halve the interval
    waiting: int = 0  # blind misses that have had no second look
    overturned: int = 0  # blind misses that a second look found sound
    unscored_outside: int = 0  # undecided samples that it was not drawn from, and of which it says nothing
    others_outside: int = 0

    @property
    def has_enough(self) -> bool:
        """Whether the audit has enough answers for its figures to be printed."""
        return self.left is not None

    @property
    def rate_in_words(self) -> str:
        return percent(self.rate if self.has_enough else None, self.interval)


def _answers_to_halve(rate: float, effective_size: float, answered: int) -> int:
    """Return the total number of answers that would make the interval half as wide."""

    def width(size: float) -> float:
        low, high = wilson(rate, size)
        return high - low

    wanted = width(effective_size) / 2
    return next(total for total in count(answered) if width(effective_size * total / answered) <= wanted)


def estimate(
    strata: Sequence[Stratum], findings: Mapping[str, bool | None], decided_since: Sequence[bool] = ()
) -> AuditEstimate:
    """Estimate the toxic rate with a Wilson interval, on Kish's effective sample size for uneven strata.

    `decided_since` says of each other member that has been decided whether it was toxic. Those are no longer left.
    """
    answers = [[findings[key] is True for key in stratum.keys if findings.get(key) is not None] for stratum in strata]
    counts = AuditEstimate(
        population=sum(stratum.population for stratum in strata),
        drawn=sum(len(stratum.keys) for stratum in strata),
        answered=sum(map(len, answers)),
        toxic=sum(map(sum, answers)),
    )
    if not (strata and all(answers)):  # nothing can be said of a stratum without an answer
        return counts
    weights = [stratum.population / counts.population for stratum in strata]
    weighted = list(zip(weights, answers, strict=True))
    rate = min(1.0, sum(weight * sum(found) / len(found) for weight, found in weighted))
    effective_size = 1 / sum(weight**2 / len(found) for weight, found in weighted)
    unanswered = counts.population - counts.answered
    counts = replace(counts, rate=rate, interval=wilson(rate, effective_size))
    if counts.answered < FEWEST <= unanswered:
        return counts
    # The unanswered samples vary by chance too, which counts the more, the fewer they are.
    fewest, most = wilson(rate, effective_size * unanswered / counts.population)

    def left_at(share: float) -> float:
        return min(max(share * unanswered - sum(decided_since), 0), unanswered - len(decided_since))

    more = _answers_to_halve(rate, effective_size, counts.answered) - counts.answered
    return replace(
        counts,
        left=round(left_at(rate)),
        left_interval=(math.floor(left_at(fewest)), math.ceil(left_at(most))),
        more_to_halve=min(more, unanswered),
    )


def answers_to(audit: Audit, histories: Mapping[str, Sequence[Decision]]) -> dict[str, bool]:
    """Return, by key, whether the blind answer missed the target."""
    findings = {key: blind_finding(histories.get(key, ())) for key in audit.keys}
    return {key: found for key, found in findings.items() if found is not None}


def _within(strata: Sequence[Stratum], keys: Collection[str]) -> list[Stratum]:
    """Restrict the strata to `keys`. A random sample of the whole is also a random sample of any part."""
    parts = []
    for stratum in strata:
        if members := tuple(key for key in stratum.members if key in keys):
            drawn = tuple(key for key in stratum.keys if key in keys)
            parts.append(replace(stratum, population=len(members), keys=drawn, members=members))
    return parts


def audit_estimate(
    project: Project, audit: Audit, source: str | None = None, *, without: Set[str] = frozenset()
) -> AuditEstimate:
    """Estimate for the project or for one source file, leaving out `without`: the keys that an export drops."""
    histories = project.decisions.by_key()
    of_source = Selection(sources=(source,) if source else ())
    strata: Sequence[Stratum] = audit.strata
    if without or (source and len(project.samples.sources()) > 1):
        strata = _within(strata, project.states.scores_by_key(of_source).keys() - without)
    answers = answers_to(audit, histories)
    members = {key for stratum in strata for key in stratum.members}
    findings = (fault_found(standing(histories[key])) for key in members.intersection(histories) - answers.keys())
    found = estimate(strata, answers, [toxic for toxic in findings if toxic is not None])

    of_misses = [standing(histories[key]) for stratum in strata for key in stratum.keys if answers.get(key)]
    pending = project.states.scores_by_key(replace(of_source, statuses=("pending",)))
    pending = {key: score for key, score in pending.items() if key not in without}
    if members or not strata:
        outside = [score for key, score in pending.items() if key not in members]
    else:
        outside = [score for score in pending.values() if score is None or score <= audit.threshold]
    return replace(
        found,
        waiting=sum(any(decision.is_blind_miss for decision in decisions) for decisions in of_misses),
        overturned=sum(fault_found(decisions) is False for decisions in of_misses),
        unscored_outside=outside.count(None),
        others_outside=len(outside) - outside.count(None),
    )
