"""A project's runs, with what each did and cost."""

from collections.abc import Mapping
from typing import TypedDict

from reviewer.core.results.run import REWRITE_STEP, Run, RunKind, Setting
from reviewer.reports.table import Table
from reviewer.store.project import Project
from reviewer.store.tables.calls import LooseCalls


class RunFigures(TypedDict):
    """What one run did and cost, as `runs --json` prints it."""

    id: str
    kind: RunKind
    name: str
    settings: Mapping[str, Setting]
    samples: int
    failed: int
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float  # US dollars, with `uncounted`
    uncounted: float  # the most that calls without token counts could have cost
    hidden: bool
    chosen: bool  # as a source of the project's scores
    set_aside: float  # for batches whose results are awaited; not part of `cost`


def _with_calls(project: Project, run_id: str, kind: RunKind, name: str) -> RunFigures:
    usage = project.calls.usage(run_id)
    spending = project.calls.spending([run_id])
    return RunFigures(
        id=run_id,
        kind=kind,
        name=name,
        settings={},
        samples=0,
        failed=0,
        calls=usage.calls,
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cost=spending.counted + spending.uncounted,
        uncounted=spending.uncounted,
        hidden=False,
        chosen=False,
        set_aside=spending.in_batches,
    )


def figures_of_run(project: Project, run: Run) -> RunFigures:
    figures = _with_calls(project, run.id, run.kind, run.name)
    figures["settings"] = run.settings
    figures["samples"], figures["failed"] = project.runs.counts(run)
    figures["hidden"] = run.is_hidden
    figures["chosen"] = run.id in project.runs.scoring.runs
    return figures


def _of_loose_calls(project: Project, loose: LooseCalls) -> RunFigures:
    if loose.step == REWRITE_STEP:
        return _with_calls(project, loose.run_id, "jury", f"{loose.model} · rewrites")
    return _with_calls(project, loose.run_id, "ground", f"{loose.model} · queries")


def run_figures(project: Project) -> list[RunFigures]:
    """Return figures for each run, newest first, and then for the calls made outside any run."""
    of_runs = [figures_of_run(project, run) for run in project.runs.all()]
    return of_runs + [_of_loose_calls(project, loose) for loose in project.calls.loose()]


def cost_in_words(run: RunFigures) -> str:
    if not run["cost"] and not run["set_aside"]:
        return "unpriced" if run["calls"] else "none"
    counted = f"${run['cost'] - run['uncounted']:.2f}"
    at_most = f"${run['cost']:.2f}"
    words = counted if counted == at_most else f"{counted} to {at_most}"
    return f"{words}, ${run['set_aside']:.2f} set aside" if run["set_aside"] else words


def _row(run: RunFigures) -> tuple[str, ...]:
    tokens = run["input_tokens"] + run["output_tokens"]
    counts = [f"{count:,}" for count in (run["samples"], run["failed"], run["calls"], tokens)]
    name = f"{run['name']} (hidden)" if run["hidden"] else run["name"]
    return (name, run["kind"], run["id"], *counts, cost_in_words(run))


def run_table(project: Project) -> Table:
    columns = ("Engine", "Kind", "Id", "Samples", "Failed", "Calls", "Tokens", "Cost")
    note = f"The scores come from {project.runs.scoring_in_words()}."
    return Table("Runs", columns, [_row(run) for run in run_figures(project)], note)
