"""How far curators agree with each other and with the models, on their independent first decisions."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TypeAlias

from reviewer.core.choices import Action
from reviewer.core.decisions.decision import Decision, first_decisions
from reviewer.core.decisions.estimates import FEWEST, Interval
from reviewer.reports import statistics

COMPARED_ACTIONS: tuple[Action, ...] = ("accept", "edit", "discard")
FirstDecisions: TypeAlias = Mapping[str, Sequence[Decision]]  # by key, one for each curator


@dataclass(frozen=True)
class Agreement:
    """How far some raters agree on the samples that two or more of them rated."""

    raters: str
    samples: int
    raw: float | None
    alpha: float | None
    alpha_interval: Interval | None
    ac1: float | None
    has_model: bool = False  # among the raters


def _is_independent(decision: Decision) -> bool:
    return decision.is_evidence and decision.stance in COMPARED_ACTIONS and "decisions" not in decision.visible


def independent_firsts(histories: Mapping[str, Sequence[Decision]]) -> FirstDecisions:
    """Return each curator's first decision by key, if it was sure, their own, and made with no other in view."""
    firsts = {}
    for key, history in histories.items():
        independent = [decision for decision in first_decisions(history).values() if _is_independent(decision)]
        if independent:
            firsts[key] = independent
    return firsts


def _measured(
    raters: str, ratings: Mapping[str, Sequence[Hashable]], scenes: Mapping[str, str], *, categories: int | None
) -> Agreement:
    """Measure agreement on `ratings`, a list for each key. AC1 needs a fixed number of `categories`."""
    rated = {key: unit for key, unit in ratings.items() if len(unit) > 1}
    counts = statistics.rating_counts(list(rated.values()))
    interval = None
    if len(counts) >= FEWEST:
        resampled = (
            statistics.bootstrap(lambda rows: statistics.krippendorff_alpha(counts[rows]), groups)
            for groups in (list(rated), [scenes[key] for key in rated])
        )
        found = list(filter(None, resampled))
        interval = statistics.widest(*found) if found else None
    return Agreement(
        raters=raters,
        samples=len(counts),
        raw=statistics.raw_agreement(counts),
        alpha=statistics.krippendorff_alpha(counts),
        alpha_interval=interval,
        ac1=statistics.gwet_ac1(counts, categories) if categories else None,
    )


def agreements(
    firsts: FirstDecisions, models: Mapping[str, Mapping[str, bool]], scenes: Mapping[str, str]
) -> list[Agreement]:
    """Measure agreement among curators, and with each model. `models` maps name, then key, to "is toxic"."""
    actions = {}
    targets = {}
    faults = {}
    for key, decisions in firsts.items():
        actions[key] = [decision.stance for decision in decisions]
        targets[key] = [decision.edit.targets or () for decision in decisions if decision.stance != "discard"]
        faults[key] = [decision.finds_fault for decision in decisions]
    rows = [
        _measured("Curators: accept, edit or discard", actions, scenes, categories=len(COMPARED_ACTIONS)),
        _measured("Curators: sound or toxic", faults, scenes, categories=2),
        _measured("Curators: which target", targets, scenes, categories=None),
    ]
    for name, toxic in models.items():
        with_model = {key: [*found, toxic[key]] for key, found in faults.items() if key in toxic}
        rows.append(
            replace(_measured(f"With {name} as one more rater", with_model, scenes, categories=2), has_model=True)
        )
    return [row for row in rows if row.samples]


def confusion(firsts: FirstDecisions) -> dict[Action, dict[Action, int]]:
    """Count pairs of curators' decisions on the same sample. The matrix is symmetric, as neither comes first."""
    pairs: Counter[frozenset[Action]] = Counter()
    for decisions in firsts.values():
        pairs.update(frozenset((one.stance, other.stance)) for one, other in combinations(decisions, 2))
    return {one: {other: pairs[frozenset((one, other))] for other in COMPARED_ACTIONS} for one in COMPARED_ACTIONS}
