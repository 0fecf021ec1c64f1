"""The labels against which a jury is measured, and the samples that each represents.

Curators choose what they review, so a decision represents only its own sample. Only an audit's answers, which were
drawn at random, represent others.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from reviewer.core.audit import Stratum
from reviewer.core.decision import Decision, blind_finding, fault_found
from reviewer.core.records import standing
from reviewer.formats.results.predictions import Label
from reviewer.reports.audits import answers_to, estimate
from reviewer.store.project import Project


@dataclass(frozen=True)
class Reference:
    """Reference labels by key, with the strata and answers of an audit if there is one."""

    title: str
    labels: Mapping[str, Label]
    strata: Sequence[Stratum] = ()  # of an audit
    answers: Mapping[str, Label] = field(default_factory=dict)  # to that audit
    is_random: bool = False  # the labels are a random sample of everything, as those of `--labels` must be


def _labels(histories: Mapping[str, Sequence[Decision]], *, blind_only: bool) -> dict[str, Label]:
    labels = {}
    for key, history in histories.items():
        toxic = blind_finding(history) if blind_only else fault_found(standing(history))
        if toxic is not None:
            labels[key] = Label(toxic)
    return labels


def reference_of(project: Project, *, blind_only: bool = False) -> Reference:
    """Build a reference from the curators' decisions and the newest audit that has enough answers."""
    histories = project.decisions.by_key()
    title = "blind answers" if blind_only else "curators' decisions"
    labels = _labels(histories, blind_only=blind_only)
    for audit in project.audits.all():
        strata = audit.strata
        answers = answers_to(audit, histories)
        if all(stratum.members for stratum in strata) and estimate(strata, answers).has_enough:
            return Reference(title, labels, strata, {key: Label(toxic) for key, toxic in answers.items()})
    return Reference(title, labels)
