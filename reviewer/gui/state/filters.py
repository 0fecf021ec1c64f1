"""The choices that the filter bar offers, and what each does to a QueueSpec."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from reviewer.core.choices import LISTENERS, STATUSES
from reviewer.core.results.verdict import CAUSES
from reviewer.core.selection import Order, Selection
from reviewer.core.words import spoken
from reviewer.curation.queues import Mode, QueueSpec
from reviewer.reports.bands import COMPLEXITY, band_name
from reviewer.store.project import Project


@dataclass(frozen=True)
class QueueKind:
    """An entry in the list of queues."""

    mode: Mode
    flagged_only: bool = False

    @staticmethod
    def of(spec: QueueSpec) -> "QueueKind":
        return QueueKind(spec.mode, flagged_only=spec.flagged_only and spec.mode == "review")

    def applied(self, spec: QueueSpec) -> QueueSpec:
        return replace(spec, mode=self.mode, flagged_only=self.flagged_only, audit=None)


QUEUE_KINDS = {
    QueueKind("review", flagged_only=True): "Flagged",
    QueueKind("review"): "All samples",
    QueueKind("second look"): "Second look",
    QueueKind("adjudicate"): "Conflicts",
    QueueKind("blind"): "Blind review",
    QueueKind("audit"): "Audit (blind)",
}
ORDERS: dict[Order | None, str] = {
    None: "By line-up",
    "score": "Worst first",
    "scene": "By scene",
    "source": "Source order",
}
FILTER_TITLES = {  # by the field of Selection
    "statuses": "Status",
    "causes": "Cause",
    "scenes": "Scene",
    "labels": "Class",
    "sources": "File",
    "listener": "Nr3D's listener",
    "objects": "Objects in scene",
}


def _any_or_one_of(names: Iterable[str]) -> dict[object, str]:
    return {(): "any", **{(name,): name for name in names if name}}


def _listener_options(project: Project) -> dict[object, str]:
    listeners = LISTENERS if project.states.has_listeners() else ()
    return {None: "any", **{listener: f"{listener} the target" for listener in listeners}}


def filter_options(project: Project) -> dict[str, dict[object, str]]:
    """Return each filter's possible values with their labels. The first value of each turns the filter off."""
    return {
        "statuses": _any_or_one_of(STATUSES),
        "causes": {(): "any", **{(cause,): spoken(cause) for cause in CAUSES}},
        "scenes": _any_or_one_of(project.scenes.sizes()),
        "labels": _any_or_one_of(sorted(project.states.count_labels())),
        "sources": _any_or_one_of(source.name for source in project.samples.sources()),
        "listener": _listener_options(project),
        "objects": {None: "any", **{band: band_name(band) for band in COMPLEXITY}},
    }


def narrowed(spec: QueueSpec, field: str, value: object) -> QueueSpec:
    change: dict[str, Any] = {field: value}
    return replace(spec, selection=replace(spec.selection, **change))


def order_of(spec: QueueSpec) -> Order | None:
    return None if spec.by_lineup else spec.selection.order


def in_order(spec: QueueSpec, order: Order | None) -> QueueSpec:
    if order is None:
        return replace(spec, by_lineup=True)
    return replace(narrowed(spec, "order", order), by_lineup=False)


def without_filters(spec: QueueSpec) -> QueueSpec:
    return replace(spec, selection=Selection(order=spec.selection.order))


def count_filters(selection: Selection) -> int:
    """Count the filters that are set. A range of scores, which only the overview sets, counts as one."""
    count = sum(1 for field in (*FILTER_TITLES, "disagreement", "keys", "run") if getattr(selection, field))
    return count if selection.min_score is None else count + 1
