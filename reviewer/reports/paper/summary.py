"""What was done to each source file, and what is left."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

from reviewer.core.sample import Source
from reviewer.curation.audits.audit import is_released, rows_by_file
from reviewer.export.origins import origin_counts
from reviewer.export.plan import KEPT, ExportPlan, PlannedFile, Policy, RowOutcome
from reviewer.reports.audits import Rate
from reviewer.reports.release import FileCheck, check_files
from reviewer.reports.table import Table, percent
from reviewer.store.project import Project
from reviewer.store.tables.states import Standing

_UNSETTLED: tuple[RowOutcome, ...] = ("unreviewed", "unsure", "conflict kept")
_RATES: dict[str, Callable[[FileCheck], Rate]] = {
    "in the source": attrgetter("source"),
    "in the release": attrgetter("release"),
    "among its edits": attrgetter("edits"),
}


@dataclass(frozen=True)
class FileSummary:
    """The counts of one source file."""

    source: Source
    outcomes: Counter[RowOutcome]
    scored: int
    flagged: int  # when they were decided, or else now
    flagged_unsettled: int
    unscored_unsettled: int
    origins: Mapping[str, int]
    check: FileCheck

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


def _as_exported(standings: Sequence[Standing], file: PlannedFile, threshold: float | None) -> Iterator[Standing]:
    """Yield a file's rows so that the threshold releases just those that the export keeps, whatever its other rules."""
    kept = {row.key for row in file.rows if row.is_kept}
    for row in standings:
        if (row.key in kept) == is_released(row, threshold):
            yield row
        elif row.key in kept:
            yield row._replace(score=None)
        else:
            yield row._replace(status="discarded") if threshold is None else row._replace(status="pending", score=0)


def _summary(file: PlannedFile, check: FileCheck, scores: Mapping[str, float], policy: Policy) -> FileSummary:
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
        origins=origin_counts(row.origin for row in file.rows),
        check=check,
    )


def summaries(project: Project, plan: ExportPlan, scores: Mapping[str, float]) -> list[FileSummary]:
    threshold = plan.policy.threshold
    rows = rows_by_file(project)
    files = {file.source.name: list(_as_exported(rows[file.source.name], file, threshold)) for file in plan.files}
    checks = {check.name: check for check in check_files(project, threshold, files)}
    return [_summary(file, checks[file.source.name], scores, plan.policy) for file in plan.files]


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
            "Of those, typed": lambda file: file.origins.get("typed", 0),
            "Of those, an engine's repair": lambda file: file.origins.get("repair", 0),
            "Of those, a repair that was then changed": lambda file: file.origins.get("changed repair", 0),
            "Discarded": lambda file: file.count("discarded"),
            "Dropped for their score alone": lambda file: file.count("below threshold"),
            "Dropped for want of a score": lambda file: file.count("unscored"),
            "Dropped for a conflict": lambda file: file.count("conflict dropped"),
            "Given several targets or none": lambda file: file.count("not one target"),
            "In the cleaned split": lambda file: file.kept,
        },
    )
    return Table("What was done", ("Rows", *(file.source.name for file in files)), rows)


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
    for name, of in _RATES.items():
        rates = [of(file.check) for file in files]
        if any(found.rate is not None for found in rates):
            rows.append((f"Toxic, {name}", *(percent(found.rate, found.interval) for found in rates)))
        if any(found.overturned and found.rate is not None for found in rates):
            cells = (percent(found.adjudicated, found.adjudicated_interval) for found in rates)
            rows.append(("The same, after a second look", *cells))
    return Table("What is left", ("Rows", *(file.source.name for file in files)), rows)
