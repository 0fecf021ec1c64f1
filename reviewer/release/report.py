"""One self-contained HTML page, for a paper's appendix."""

import json
import math
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment

from reviewer.core.errors import ReviewerError
from reviewer.core.faults import REASONS
from reviewer.core.outputs import FileKind, head_of, require_replaceable, write_output
from reviewer.core.records import standing
from reviewer.core.resources import ASSETS
from reviewer.core.run import Progress, Run
from reviewer.core.selection import EVERYTHING, Selection
from reviewer.core.table import Table
from reviewer.core.verdict import TOP_SCORE
from reviewer.core.version import __version__
from reviewer.core.words import counted, listed, spoken
from reviewer.release import breakdown
from reviewer.release.grounding import evaluate_all, gather_picks, grounding_tables
from reviewer.release.jury_quality import decision_labels, jury_quality, jury_tables
from reviewer.release.plan import KEPT, Plan, Policy, flow_table, plan_export
from reviewer.release.report_pictures import Chart, bar_chart, sample_picture
from reviewer.release.runs import run_table
from reviewer.store import meta
from reviewer.store.project import Project
from reviewer.store.states import State

_EXAMPLES_SHOWN = 6  # of edited samples, and as many of discarded ones
_REASONS_SHOWN = 10


@dataclass(frozen=True)
class _Example:
    """An edited or discarded sample, as the report shows it."""

    state: State
    reason: str
    picture: str | None


@dataclass(frozen=True)
class _Section:
    """A part of the page. It is left out if it has no tables."""

    title: str
    tables: Sequence[Table]
    charts: Sequence[Chart] = ()
    examples: Sequence[_Example] = ()


@dataclass(frozen=True)
class _RunDetails:
    """What it takes to repeat a run."""

    run: Run
    settings: str  # as JSON
    prompts: Mapping[str, str]  # by role


def _is_report(path: Path) -> bool:
    head = head_of(path).lstrip()
    return head.startswith(b"<!doctype html>") and b">Written by Reviewer " in head


_REPORT = FileKind("one of Reviewer's reports", _is_report)


def _example(project: Project, state: State, *, pictures: bool) -> _Example:
    decisions = standing(project.decisions.of(state.source.key))
    reasons = {REASONS.get(decision.reason, decision.reason) for decision in decisions if decision.reason}
    picture = sample_picture(project, state) if pictures else None
    return _Example(state, listed(sorted(reasons)), picture)


def _examples(project: Project, *, pictures: bool) -> list[_Example]:
    """Drawn at random, so that they are not the most flattering."""
    examples = []
    for status in ("edited", "discarded"):
        ids = project.states.select(Selection(statuses=(status,)))
        drawn = random.Random(0).sample(ids, min(len(ids), _EXAMPLES_SHOWN))
        examples += [_example(project, state, pictures=pictures) for state in project.states.read(drawn)]
    return examples


def _reason_charts(project: Project) -> list[Chart]:
    """A reason counts once for a sample, however many curators gave it."""
    counts: Counter[str] = Counter()
    for history in project.decisions.by_key().values():
        faults = [decision for decision in standing(history) if decision.action in ("edit", "discard")]
        for reason in dict.fromkeys(decision.reason or "not given" for decision in faults):
            counts[REASONS.get(reason, spoken(reason))] += 1
    if not counts:
        return []
    return [bar_chart("Reasons for edits and discards", dict(counts.most_common(_REASONS_SHOWN)), lying=True)]


def _score_histogram(project: Project) -> dict[str, int]:
    """Each bar includes its upper end, as a threshold does. The first also has the scores of 0."""
    by_upper_end: Counter[int] = Counter()
    for score, count in project.states.count_scores().items():
        if score is not None:
            by_upper_end[max(math.ceil(score), 1)] += count
    return {f"{end - 1}–{end}": by_upper_end[end] for end in range(1, TOP_SCORE + 1)}


def _jury_charts(project: Project, threshold: float) -> list[Chart]:
    flagged = project.states.count_causes(Selection(max_score=threshold))
    if not flagged:
        return []
    causes = Counter({spoken(cause or "not given"): count for cause, count in flagged.items()})
    engines = listed(run.name for run in project.runs.all("jury"))
    return [
        bar_chart(f"Scores by {engines}", _score_histogram(project), stressed=int(threshold)),
        bar_chart(f"Causes at {threshold:g} or below", dict(causes.most_common()), lying=True),
    ]


def _quality_tables(project: Project, threshold: float) -> list[Table]:
    """Each jury against the blind answers or, where it scored none of those samples, against all decisions."""
    references = {
        "blind answers": decision_labels(project, blind_only=True),
        "all decisions, most made with the scores in view": decision_labels(project),
    }
    tables = []
    for run in project.runs.all("jury"):
        for reference, labels in references.items():
            try:
                quality = jury_quality(project, run, labels, threshold)
            except ReviewerError:  # no sample has both a score and such a label
                continue
            tables += jury_tables(quality, reference)
            break
    return tables


def _grounding_tables(project: Project) -> list[Table]:
    oldest_first = [run.id for run in reversed(project.runs.all("ground"))]
    if not oldest_first:
        return []
    models = gather_picks(project, files=(), runs=oldest_first)
    return grounding_tables(evaluate_all(project, models, EVERYTHING))


def _sections(project: Project, plan: Plan, team: Sequence[Table], *, pictures: bool) -> list[_Section]:
    threshold = plan.policy.flagged_at
    dropped = {row.key for row in plan.rows() if not row.is_kept}
    sections = [
        _Section(
            "What changed",
            tables=[flow_table(plan)],
            charts=_reason_charts(project),
            examples=_examples(project, pictures=pictures),
        ),
        _Section(
            "Where the toxic samples are",
            tables=breakdown.toxic_share_tables(project, threshold),
            charts=_jury_charts(project, threshold),
        ),
        _Section("What cleaning shifted", breakdown.shift_tables(project, dropped)),
        _Section("How far the jury can be trusted", _quality_tables(project, threshold)),
        _Section("Agreement, and what is left", team),
        _Section("Grounding", _grounding_tables(project)),
    ]
    return [section for section in sections if section.tables]


def _run_details(project: Project, run: Run) -> _RunDetails:
    prompts = project.meta.get(meta.prompts_of(run.id)) or {}
    return _RunDetails(run, json.dumps(dict(run.settings)), prompts)


def write_report(
    project: Project,
    path: Path,
    policy: Policy,
    team: Sequence[Table],
    *,
    progress: Progress,
    pictures: bool = True,
) -> str:
    """`team` holds the tables on agreement and audits. Returns which split the report is about, in words."""
    require_replaceable(path, _REPORT)
    plan = plan_export(project, policy)
    counts = plan.counts
    kept = sum(counts[outcome] for outcome in KEPT)
    template = Environment(autoescape=True).from_string((ASSETS / "report.html").read_text(encoding="utf-8"))
    page = template.render(
        name=project.path.stem,
        version=__version__,
        policy=policy,
        totals={
            "source rows": counts.total(),
            "in the cleaned split": kept,
            "edited": counts["edited"],
            "dropped": counts.total() - kept,
            "kept without review": counts["unreviewed"],
        },
        sections=_sections(project, plan, team, pictures=pictures),
        sources=[file.source for file in plan.files],
        run_table=run_table(project),
        run_details=[_run_details(project, run) for run in project.runs.all()],
    )
    progress.raise_if_cancelled()
    write_output(path, page.encode(), _REPORT)
    by_score = "no threshold" if policy.threshold is None else f"threshold {policy.threshold:g}"
    return f"It describes an export of {counted(kept, 'row')}, with {by_score}."
