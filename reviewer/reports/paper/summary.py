"""What was done to each source file, and what is left."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from reviewer.core.sample import Source
from reviewer.export.plan import KEPT, ExportPlan, PlannedFile, Policy, RowOutcome
from reviewer.reports.audits import AuditEstimate, audit_estimate
from reviewer.reports.statistics import FEWEST
from reviewer.reports.table import Table
from reviewer.store.project import Project

_UNSETTLED: tuple[RowOutcome, ...] = ("unreviewed", "unsure", "conflict kept")


@dataclass(frozen=True)
class FileSummary:
    """The counts of one source file."""

    source: Source
    outcomes: Counter[RowOutcome]
    scored: int
    flagged: int  # when they were decided, or else now
    flagged_unsettled: int
    unscored_unsettled: int
    audit: AuditEstimate | None  # of this file alone

    def count(self, *outcomes: RowOutcome) -> int:
        return sum(self.outcomes[outcome] for outcome in outcomes)

    @property
    def rows(self) -> int:
        return self.outcomes.total()

    @property
    def kept(self) -> int:
        return self.count(*KEPT)

    @property
    def decided(self) -> int:
        return self.count("accepted", "edited", "discarded", "not one target")


def _under_the_threshold(file: PlannedFile, scores: Mapping[str, float], threshold: float | None) -> set[str]:
    """Return the keys that the threshold drops, and those that it would have dropped but for a decision."""
    if threshold is None:
        return set()
    low = {key for key, score in scores.items() if score <= threshold}
    decided = {row.key for row in file.rows if row.outcome not in _UNSETTLED}
    return (low & decided) | {row.key for row in file.rows if row.outcome in ("below threshold", "unscored")}


def _newest_estimate(project: Project, source: Source, without: set[str]) -> AuditEstimate | None:
    """Return the estimate of the newest audit with enough answers, or else the newest audit's counts."""
    estimates = [audit_estimate(project, audit, source.name, without=without) for audit in project.audits.all()]
    return next((found for found in estimates if found.has_enough), next(iter(estimates), None))


def _summary(project: Project, file: PlannedFile, scores: Mapping[str, float], policy: Policy) -> FileSummary:
    threshold = policy.flagged_at
    own = [scores[row.key] for row in file.rows if row.key in scores]
    unsettled = [scores.get(row.key) for row in file.rows if row.outcome in _UNSETTLED]
    return FileSummary(
        source=file.source,
        outcomes=Counter(row.outcome for row in file.rows),
        scored=len(own),
        flagged=sum(score <= threshold for score in own),
        flagged_unsettled=sum(score is not None and score <= threshold for score in unsettled),
        unscored_unsettled=unsettled.count(None),
        audit=_newest_estimate(project, file.source, _under_the_threshold(file, scores, policy.threshold)),
    )


def summaries(project: Project, plan: ExportPlan, scores: Mapping[str, float]) -> list[FileSummary]:
    return [_summary(project, file, scores, plan.policy) for file in plan.files]


def _counts(files: Sequence[FileSummary], lines: Mapping[str, Callable[[FileSummary], int]]) -> list[tuple[str, ...]]:
    """Return table rows with a count for each file, leaving out any row that is all zeros."""
    return [(name, *(f"{of(file):,}" for file in files)) for name, of in lines.items() if any(map(of, files))]


def done_table(files: Sequence[FileSummary], threshold: float) -> Table:
    rows = _counts(
        files,
        {
            "In the source": lambda file: file.rows,
            f"Flagged, at a score of {threshold:g} or less": lambda file: file.flagged,
            "Accepted": lambda file: file.count("accepted"),
            "Edited": lambda file: file.count("edited"),
            "Discarded": lambda file: file.count("discarded"),
            "Dropped for their score alone": lambda file: file.count("below threshold"),
            "Dropped for want of a score": lambda file: file.count("unscored"),
            "Dropped for a conflict": lambda file: file.count("conflict dropped"),
            "Given several targets or none": lambda file: file.count("not one target"),
            "In the cleaned split": lambda file: file.kept,
        },
    )
    return Table("What was done", ("Rows", *(file.source.name for file in files)), rows)


def left_in_words(found: AuditEstimate | None) -> str:
    if found is None or found.left_interval is None:
        return "–"
    fewest, most = found.left_interval
    return f"about {found.left:,} ({fewest:,} to {most:,})"


def left_table(files: Sequence[FileSummary]) -> Table:
    rows = [("Kept without a settled decision", *(f"{file.count(*_UNSETTLED):,}" for file in files))]
    rows += _counts(
        files,
        {
            "Of those, flagged": lambda file: file.flagged_unsettled,
            "Of those, without a score": lambda file: file.unscored_unsettled,
            "Of those, unsure or in conflict": lambda file: file.count("unsure", "conflict kept"),
        },
    )
    audits = [file.audit or AuditEstimate(population=0, drawn=0, answered=0, toxic=0) for file in files]
    note = "No audit has been drawn, so nothing is known of the rows that nobody looked at."
    if any(found.drawn for found in audits):
        rows += [
            (
                "Audited blind",
                *(f"{found.answered:,} of {found.population:,}" if found.population else "–" for found in audits),
            ),
            ("Toxic rate in the audit", *(found.rate_in_words for found in audits)),
            ("Toxic rows left, by the audit", *map(left_in_words, audits)),
        ]
        rows += _counts(files, {"Undecided rows outside the audit": _outside})
        note = f"A dash: fewer than {FEWEST} answers." if any(not found.has_enough for found in audits) else ""
    return Table("What is left", ("Rows", *(file.source.name for file in files)), rows, note)


def _outside(file: FileSummary) -> int:
    return file.audit.unscored_outside + file.audit.others_outside if file.audit else 0
