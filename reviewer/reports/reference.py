"""The labels against which a jury is measured, and the samples that each represents.

Curators choose what they review, so a decision represents only its own sample. Only an audit's answers, which were
drawn at random, represent others. A decision that took over an engine's opinion in bulk is no label.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from reviewer.core.decisions.audit import Stratum
from reviewer.core.decisions.decision import Decision, blind_finding, fault_found
from reviewer.core.decisions.estimates import FEWEST
from reviewer.core.decisions.records import standing
from reviewer.formats.results.predictions import Label
from reviewer.reports.audits import answers_to
from reviewer.store.project import Project


@dataclass(frozen=True)
class Reference:
    """Reference labels by key, with the strata and answers of an audit if there is one."""

    title: str
    labels: Mapping[str, Label]
    scenes: Mapping[str, str]  # of every sample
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
    """Build a reference from the curators' own decisions, and the widest audit that people have answered enough of."""
    histories = project.decisions.by_key()
    title = "blind answers" if blind_only else "curators' decisions"
    plain = Reference(title, _labels(histories, blind_only=blind_only), project.states.scenes_by_key())
    references = [plain]
    for audit in project.audits.all():
        strata = [each for each in audit.strata if each.members and each.group in ("source", "unreviewed")]
        drawn = {key for stratum in strata for key in stratum.keys}
        found = answers_to(audit, histories).items()
        answers = {key: Label(answer.is_upheld) for key, answer in found if key in drawn and not answer.model}
        if len(answers) >= FEWEST:
            references.append(replace(plain, strata=strata, answers=answers))
    return max(references, key=lambda reference: sum(stratum.population for stratum in reference.strata))
