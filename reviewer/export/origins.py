"""Who wrote what: where each change of an export comes from."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from reviewer.core.decisions.decision import Decision, last_words, latest_edit
from reviewer.core.decisions.records import in_force

Source: TypeAlias = Literal["typed", "repair", "changed repair", "threshold"]


class Origin(NamedTuple):
    """How one row came to be decided. A field that does not apply is empty."""

    reason: str = ""
    curator: str = ""
    origin: Source | Literal[""] = ""  # of an edit, or of a drop that nobody decided
    engine: str = ""  # that proposed the repair
    decided: Literal["alone", "in bulk", ""] = ""


UNDECIDED_ORIGIN = Origin()
BY_THRESHOLD = Origin(origin="threshold")


def _source(decision: Decision) -> Source | Literal[""]:
    if decision.action != "edit":
        return ""
    if decision.proposal is None:
        return "typed"
    return "changed repair" if decision.changes_the_proposal else "repair"


def origin_of(history: Sequence[Decision]) -> Origin:
    """Describe the decisions that stand. Of several that agree, one that began as a repair speaks for all."""
    latest = last_words(history)
    settled = [decision for decision in latest if decision.action != "unsure"]
    if not settled:  # an edit stays through "unsure"
        edit = latest_edit(latest)
        settled = [decision for decision in in_force(history) if decision.action == "edit" and decision.edit == edit]
    if not settled:
        return UNDECIDED_ORIGIN
    first = min(settled, key=lambda decision: (decision.proposal is None, decision.time))
    return Origin(
        reason=first.reason or "",
        curator="; ".join(sorted({decision.curator for decision in settled})),
        origin=_source(first),
        engine=first.proposal or "",
        decided="in bulk" if all(decision.is_one_of_many for decision in settled) else "alone",
    )


def origin_counts(origins: Iterable[Origin]) -> Mapping[str, int]:
    """Count rows by their `origin`, and by whether they were decided "alone" or "in bulk"."""
    counts = Counter(name for each in origins for name in (each.origin, each.decided) if name)
    return dict(sorted(counts.items()))
