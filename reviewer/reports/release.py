"""How toxic each file's release is, beside its source. The audit, the plan and the report all say it from here."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass

from reviewer.core.decisions.audit import Audit
from reviewer.core.decisions.estimates import Count, Interval
from reviewer.core.selection import Selection
from reviewer.core.words import counted, listed
from reviewer.curation.audits.audit import is_released, rows_by_file
from reviewer.curation.audits.forecast import forecast_of
from reviewer.reports.audits import OUT_OF_DATE, Rate, answers_to, rate_as_drawn, release_rates, source_rate
from reviewer.store.project import Project
from reviewer.store.tables import meta
from reviewer.store.tables.states import Standing

_NO_AUDIT = "No audit has been drawn."


def _in_words(rate: float | None, interval: Interval | None) -> str:
    assert rate is not None and interval is not None
    low, high = interval
    return f"{rate:.0%} ({100 * low:.0f} to {100 * high:.0f})"


def readers(rate: Rate) -> str:
    said = [f"a model, “{model}”, read {count:,}" for model, count in rate.models.items()]
    if by_people := rate.answered - sum(rate.models.values()):
        said.insert(0, f"people read {by_people:,}")
    return listed(said)


@dataclass(frozen=True)
class FileCheck:
    """What blind readers found in one file."""

    name: str
    release: Rate
    edits: Rate
    source: Rate

    @property
    def source_in_words(self) -> str:
        return "" if self.source.rate is None else _in_words(self.source.rate, self.source.interval)

    @property
    def of_the_release(self) -> str:
        release = self.release
        of_source = self.source_in_words
        rows = counted(release.population, "released row")
        if release.rate is None:
            known = f" In the source, {of_source} are toxic." if of_source else ""
            return f"There is no estimate for the {rows} of {self.name}. {release.lacks}{known}"
        against = f", against {of_source} in the source" if of_source else ""
        return f"Of {rows} of {self.name}, {_in_words(release.rate, release.interval)} are toxic{against}."

    @property
    def of_the_edits(self) -> str:
        edits = self.edits
        rows = counted(edits.population, "edited row")
        if not edits.population:
            return "No row was edited."
        if edits.rate is not None:
            sample = counted(edits.answered, "blind answer")
            return f"Of the {rows}, {_in_words(edits.rate, edits.interval)} are toxic, going by {sample}."
        if edits.answered:
            return f"Of the {rows}, {edits.answered:,} were read blind, and {edits.toxic:,} of those are toxic."
        return f"None of the {rows} has been read blind."

    def _second_looks(self) -> Iterator[str]:
        for name, rate in (("release", self.release), ("edits", self.edits), ("source", self.source)):
            if rate.overturned and rate.adjudicated is not None:
                yield f"{_in_words(rate.adjudicated, rate.adjudicated_interval)} of the {name}"

    @property
    def method(self) -> str:
        """Who read the rows, and what a second look made of their misses."""
        rates = {"release": self.release, "source": self.source}
        readings = [f"in the {name}, {readers(rate)}" for name, rate in rates.items() if rate.rate is not None]
        if not readings:
            return ""
        sentences = [
            "A row counts as toxic if a reader who does not know its target picks anything but that alone. "
            f"The figures are estimates from random samples, with 95% intervals: {'; '.join(readings)}."
        ]
        if adjudicated := listed(self._second_looks()):
            sentences.append(f"Without the misses that a second look overturned, {adjudicated} are toxic.")
        if self.release.rate is not None and self.release.waiting:
            sentences.append(f"Misses in the release that have had no second look: {self.release.waiting:,}.")
        return " ".join(sentences)

    @property
    def sentences(self) -> list[str]:
        return list(filter(None, [self.of_the_release, self.of_the_edits, self.method]))


def _best(rates: Iterable[Rate], population: int) -> Rate:
    """Return the first rate that has a value, or else the first that only lacks answers."""
    found = list(rates)
    found.sort(key=lambda each: (each.rate is None, each.lacks == OUT_OF_DATE))
    return found[0] if found else Rate(population, lacks=_NO_AUDIT)


def check_files(
    project: Project, threshold: float | None, files: Mapping[str, Sequence[Standing]] | None = None
) -> list[FileCheck]:
    """Measure each file by the newest audit that can speak for it. `files` replaces the project's own rows."""
    audits = project.audits.all()
    histories = project.decisions.by_key([key for audit in audits for key in audit.keys])
    answered = [(audit, answers_to(audit, histories)) for audit in audits]
    checks = []
    for name, standings in sorted((rows_by_file(project) if files is None else files).items()):
        rows = {row.key: row for row in standings}
        released = [row for row in standings if is_released(row, threshold)]
        pairs = [release_rates(audit, answers, rows, threshold) for audit, answers in answered]
        release = _best((release for release, _ in pairs), len(released))
        no_edits = Rate(sum(row.is_edited for row in released))
        edits = next((edits for each, edits in pairs if each is release), no_edits)
        source = _best((source_rate(audit, answers, rows) for audit, answers in answered), len(rows))
        checks.append(FileCheck(name, release, edits, source))
    return checks


@dataclass(frozen=True)
class AuditResult:
    """One audit's answers, and what all audits say of the export that it was drawn for."""

    found: Rate
    left: Count | None  # toxic rows among the undecided ones of that export
    files: list[FileCheck]

    def as_json(self) -> dict[str, object]:
        left, *interval = self.left.whole() if self.left else (None,)
        files = [asdict(file) | {"sentences": file.sentences} for file in self.files]
        return asdict(self.found) | {"left": left, "left_interval": interval or None, "files": files}


def audit_result(project: Project, audit: Audit, threshold: float | None) -> AuditResult:
    found = rate_as_drawn(audit, answers_to(audit, project.decisions.by_key(audit.keys)))
    pending = project.states.count_scores(Selection(statuses=("pending",)))
    kept = {score: count for score, count in pending.items() if threshold is None or score is None or score > threshold}
    left = None if found.rate is None else forecast_of(project).toxic_among(kept)
    return AuditResult(found, left, [] if project.meta.get(meta.BUNDLE) else check_files(project, threshold))
