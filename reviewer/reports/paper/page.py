"""One self-contained HTML page, for a paper's appendix."""

import json
import math
import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment

from reviewer.core.choices import REASONS
from reviewer.core.decisions.decision import last_words
from reviewer.core.decisions.estimates import FEWEST
from reviewer.core.decisions.records import standing
from reviewer.core.resources import ASSETS
from reviewer.core.results.run import Progress, Run
from reviewer.core.results.verdict import TOP_SCORE
from reviewer.core.selection import Selection
from reviewer.core.system.files import FileKind, head_of, require_replaceable, write_output
from reviewer.core.version import __version__
from reviewer.core.words import counted, listed, spoken
from reviewer.export.plan import ExportPlan, PlannedFile, Policy, plan_export
from reviewer.reports import breakdown
from reviewer.reports.flags import scores_for_flags
from reviewer.reports.grounding import grounding_tables
from reviewer.reports.paper import latex, model_tables, summary
from reviewer.reports.paper.methods import methods_paragraph
from reviewer.reports.paper.pictures import Chart, bar_chart, sample_picture
from reviewer.reports.reference import reference_of
from reviewer.reports.runs import run_table
from reviewer.reports.table import Table
from reviewer.store.project import Project
from reviewer.store.tables import meta
from reviewer.store.tables.states import State

_EXAMPLES_SHOWN = 6  # of edited samples, and as many of discarded ones
_REASONS_SHOWN = 10


@dataclass(frozen=True)
class _Example:
    """An edited or discarded sample, as the report shows it."""

    state: State
    reason: str
    picture: str | None


@dataclass(frozen=True)
class ReportOptions:
    """What a report holds besides its figures."""

    pictures: bool = True  # of the scans
    latex: Path | None = None  # a file for its main tables


@dataclass(frozen=True)
class _Section:
    """The report's charts and tables for one source file."""

    title: str
    charts: Sequence[Chart]
    tables: Sequence[Table]
    details: Sequence[Table]  # folded away


@dataclass(frozen=True)
class _RunDetails:
    """The settings and prompts needed to repeat a run."""

    run: Run
    settings: str  # as JSON
    prompts: Mapping[str, str]  # by role


def _is_report(path: Path) -> bool:
    head = head_of(path).lstrip()
    return head.startswith(b"<!doctype html>") and b">Written by Reviewer " in head


_REPORT = FileKind("one of Reviewer's reports", _is_report)


def _example(project: Project, state: State, *, pictures: bool) -> _Example:
    decisions = last_words(project.decisions.of(state.source.key))
    reasons = {REASONS.get(decision.reason, decision.reason) for decision in decisions if decision.reason}
    picture = sample_picture(project, state) if pictures else None
    return _Example(state, listed(sorted(reasons)), picture)


def _examples(project: Project, *, pictures: bool) -> list[_Example]:
    """Draw edited and discarded samples at random, so that the examples are not the most flattering."""
    examples = []
    for status in ("edited", "discarded"):
        ids = project.states.select(Selection(statuses=(status,)))
        drawn = random.Random(0).sample(ids, min(len(ids), _EXAMPLES_SHOWN))
        examples += [_example(project, state, pictures=pictures) for state in project.states.read(drawn)]
    return examples


class _Sections:
    """Builds each file's section, and notes what is left out for lack of data."""

    def __init__(self, project: Project, plan: ExportPlan, scores: Mapping[str, float]) -> None:
        self._project = project
        self._threshold = plan.policy.flagged_at
        self._scores = scores
        self._reference = reference_of(project)
        self._histories = project.decisions.by_key()
        self.left_out: list[str] = []

    def with_enough(self, tables: Iterable[Table], about: str = "") -> list[Table]:
        """Drop the rows that rest on too few samples, and return the tables that have rows left."""
        thinned = [table.with_at_least(FEWEST) for table in tables if table.rows]
        if emptied := [table.title.lower() for table in thinned if not table.rows]:
            self.left_out.append(f"With fewer than {FEWEST} samples in every row{about}: {'; '.join(emptied)}.")
        return [table for table in thinned if table.rows]

    def _reason_charts(self, file: PlannedFile) -> list[Chart]:
        """Chart the reasons for edits and discards. Each counts once a sample, however many curators gave it."""
        counts: Counter[str] = Counter()
        for row in file.rows:
            decisions = standing(self._histories[row.key]) if row.key in self._histories else []
            faults = [decision for decision in decisions if decision.action in ("edit", "discard")]
            for reason in dict.fromkeys(decision.reason or "not given" for decision in faults):
                counts[REASONS.get(reason, spoken(reason))] += 1
        if not counts:
            return []
        return [bar_chart("Reasons for edits and discards", dict(counts.most_common(_REASONS_SHOWN)), lying=True)]

    def _score_charts(self, file: PlannedFile) -> list[Chart]:
        """Chart the scores. Each bar includes its upper end, as a threshold does, and the first includes 0."""
        ends = Counter(max(math.ceil(self._scores[row.key]), 1) for row in file.rows if row.key in self._scores)
        if not ends:
            return []
        bars = {f"{end - 1}–{end}": ends[end] for end in range(1, TOP_SCORE + 1)}
        title = f"Scores when decided, or else now by {self._project.runs.scoring_in_words()}"
        return [bar_chart(title, bars, stressed=int(self._threshold))]

    def of(self, file: PlannedFile) -> _Section:
        project = self._project
        name = file.source.name
        leave_out = self.left_out.append
        tables = [model_tables.juries_table(project, file, self._reference, self._threshold, leave_out=leave_out)]
        details = breakdown.toxic_share_tables(project, file.source, self._scores, self._threshold)
        if any(row.outcome == "edited" or not row.is_kept for row in file.rows):
            details += breakdown.shift_tables(project, file.source, {row.key for row in file.rows if not row.is_kept})
        if grounding := model_tables.grounders_on(project, file, leave_out=leave_out):
            tables.append(model_tables.grounders_table(grounding, name))
            details += grounding_tables(grounding)[1:]
        return _Section(
            title=name,
            charts=[*self._score_charts(file), *self._reason_charts(file)],
            tables=[table for table in tables if table.rows],
            details=self.with_enough(details, f" of {name}"),
        )


def _run_details(project: Project, run: Run) -> _RunDetails:
    prompts = project.meta.get(meta.prompts_of(run.id)) or {}
    return _RunDetails(run, json.dumps(dict(run.settings)), prompts)


def write_report(
    project: Project, path: Path, policy: Policy, team: Sequence[Table], *, options: ReportOptions, progress: Progress
) -> str:
    """Write the report, with `team` as its agreement tables. Return a sentence on which export it describes."""
    require_replaceable(path, _REPORT)
    if options.latex:
        require_replaceable(options.latex, latex.LATEX_FILE)
    plan = plan_export(project, policy)
    scores = scores_for_flags(project, project.runs.find(policy.run, "jury").id if policy.run else None)
    files = summary.summaries(project, plan, scores)
    lead = [summary.done_table(files, policy.flagged_at), summary.left_table(files)]
    maker = _Sections(project, plan, scores)
    sections = [maker.of(file) for file in plan.files]
    agreement = maker.with_enough(team)
    tex = latex.latex_file([*lead, *(table for section in sections for table in section.tables), *agreement])
    template = Environment(autoescape=True).from_string((ASSETS / "report.html").read_text(encoding="utf-8"))
    page = template.render(
        name=project.path.stem,
        version=__version__,
        checks=[file.check for file in files],
        lead=lead,
        methods=methods_paragraph(project, plan, files),
        sections=sections,
        agreement=agreement,
        left_out=maker.left_out,
        examples=_examples(project, pictures=options.pictures),
        latex=tex.decode(),
        sources=[file.source for file in plan.files],
        run_table=run_table(project),
        run_details=[_run_details(project, run) for run in project.runs.all()],
    )
    progress.raise_if_cancelled()
    write_output(path, page.encode(), _REPORT)
    if options.latex:
        write_output(options.latex, tex, latex.LATEX_FILE)
    by_score = "no threshold" if policy.threshold is None else f"threshold {policy.threshold:g}"
    return f"It describes an export of {counted(sum(file.kept for file in files), 'row')}, with {by_score}."
