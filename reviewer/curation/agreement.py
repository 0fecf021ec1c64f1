"""How far curators agree with each other and with the models, on their independent first decisions."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TypeAlias

from reviewer.core import statistics
from reviewer.core.decision import Decision, first_decisions
from reviewer.core.table import Interval

ACTIONS = ("accept", "edit", "discard")
Firsts: TypeAlias = Mapping[str, Sequence[Decision]]


@dataclass(frozen=True)
class Agreement:
    raters: str
    samples: int
    raw: float | None
    alpha: float | None
    alpha_interval: Interval | None
    ac1: float | None


def independent_firsts(histories: Mapping[str, Sequence[Decision]]) -> Firsts:
    """Leaving out unsure, and whatever was decided with a colleague's decision in view."""
    return {
        key: firsts
        for key, history in histories.items()
        if (
            firsts := [
                d for d in first_decisions(history).values() if d.action in ACTIONS and "decisions" not in d.visible
            ]
        )
    }


def _measured(raters: str, units: Sequence[Sequence[Hashable]], categories: int | None) -> Agreement:
    counts = statistics.rating_counts(units)
    interval = statistics.bootstrap(lambda rows: statistics.krippendorff_alpha(counts[rows]), range(len(counts)))
    ac1 = statistics.gwet_ac1(counts, categories) if categories else None
    return Agreement(
        raters,
        len(counts),
        statistics.raw_agreement(counts),
        statistics.krippendorff_alpha(counts),
        interval,
        ac1,
    )


def agreements(firsts: Firsts, models: Mapping[str, Mapping[str, bool]]) -> list[Agreement]:
    """`models` says, for each, which samples it calls toxic."""
    faults = {key: [d.finds_fault for d in decisions] for key, decisions in firsts.items()}
    rows = [
        _measured("Curators: accept, edit or discard", [[d.action for d in ds] for ds in firsts.values()], 3),
        _measured("Curators: sound or toxic", list(faults.values()), 2),
        _measured(
            "Curators: which target",
            [[d.edit.targets or () for d in ds if d.action != "discard"] for ds in firsts.values()],
            None,
        ),
    ]
    for name, toxic in models.items():
        rows.append(
            _measured(
                f"With {name} as one more rater",
                [[*found, toxic[key]] for key, found in faults.items() if key in toxic],
                2,
            )
        )
    return [row for row in rows if row.samples]


def confusion(firsts: Firsts) -> dict[str, dict[str, int]]:
    """Pairs of curators on one sample. It is symmetric, since no curator comes first."""
    pairs = Counter[frozenset[str]](
        frozenset((a.action, b.action)) for ds in firsts.values() for a, b in combinations(ds, 2)
    )
    return {first: {second: pairs[frozenset((first, second))] for second in ACTIONS} for first in ACTIONS}
