"""Commands that run the jury and the grounder."""

from __future__ import annotations

import time
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click
import cloup

from reviewer.cli import engine_options, options, output
from reviewer.cli.engine_options import RunMode
from reviewer.core.choices import DEFAULT_THRESHOLD
from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import NO_AGENT, FinderSettings, Progress, Run
from reviewer.core.words import counted

if TYPE_CHECKING:
    from collections.abc import Callable

    from reviewer.core.choices import Preset
    from reviewer.core.selection import Selection
    from reviewer.engines.runs.choice import RunRequest
    from reviewer.engines.runs.engine import Unfinished
    from reviewer.engines.start import RunOutcome
    from reviewer.llm.endpoint import Endpoint
    from reviewer.store.project import Project

_TITLES = {"jury": "Judging", "ground": "Grounding"}
BATCH_POLL = 60  # seconds


def _print_summary(project: Project, run: Run, progress: Progress) -> None:
    from reviewer.core.selection import Selection
    from reviewer.engines.standing import remark_if_unused

    click.echo(output.plain(f"{run.name} ({run.id}): {progress.summary}"))
    has_opinions = progress.done + progress.skipped > progress.failed
    if run.kind == "jury" and has_opinions:
        flagged = project.states.select(Selection(run=run.id, max_score=DEFAULT_THRESHOLD))
        output.warn(f"It flags {counted(len(flagged), 'sample')}, with a score of {DEFAULT_THRESHOLD:g} or less.")
    if has_opinions and (remark := remark_if_unused(project, run)):
        output.warn(remark)
    _report_failures(progress)


def _report_failures(progress: Progress) -> None:
    if progress.failed:
        output.warn(f"{progress.first_failure} The next run tries them again.")
    if progress.failed and progress.failed == progress.total and not progress.skipped:
        raise ReviewerError("Every sample failed, for the reason above.")


def _print_waiting_batches(unfinished: Unfinished, *, submitted: bool) -> None:
    from reviewer.engines.runs.batch_requests import results_of

    for requests in unfinished.waiting:
        click.echo(f"{requests}: waiting for {'the Batch API' if submitted else results_of(requests).name}")
    if unfinished.over_budget:
        output.warn("The budget left no room for some requests.")
    if unfinished.waiting:
        output.warn("Run the same command again once the results are there.")
    else:
        output.warn("No request is waiting.")


def _dry_run(project: Project, request: RunRequest, folder: Path | None) -> None:
    from reviewer.engines.runs.dry_run import write_requests
    from reviewer.engines.start import estimate_run

    estimate = estimate_run(project, request)
    for line in estimate.lines:
        click.echo(output.plain(line))
    if folder:
        write_requests(estimate.questions, folder)
        click.echo(f"Wrote {counted(len(estimate.questions), 'request')} to {folder}.")
    elif estimate.questions:
        output.warn("To read the requests themselves, add --requests DIR.")


def carry_out(
    project: Project,
    request: RunRequest,
    mode: RunMode,
    start: Callable[[Project, RunRequest, Progress], RunOutcome] | None = None,
    *,
    is_quiet: bool = False,
) -> None:
    """Do a run or a dry run with a progress bar. A quiet one says nothing on standard output but its batches."""
    from reviewer.engines.start import run_engine

    if mode.is_dry:
        _dry_run(project, request, mode.requests_folder)
        return
    printed_notes: list[str] = []
    while True:
        with output.progress_bar(_TITLES[request.kind]) as progress:
            progress.notes = printed_notes
            outcome = (start or run_engine)(project, request, progress)
        if not (mode.waits and outcome.unfinished.waiting):
            break
        progress.note(f"{outcome.unfinished.waiting[0]}: waiting for the Batch API.")
        time.sleep(BATCH_POLL)
    if request.options.batch_folder:
        _print_waiting_batches(outcome.unfinished, submitted=request.options.submit)
    if is_quiet:
        output.warn(f"{outcome.run.name}: {progress.summary}")
        _report_failures(progress)
    else:
        _print_summary(project, outcome.run, progress)


@cloup.command(
    epilog=output.examples(
        "judge clean.reviewer",
        "judge clean.reviewer --model M --lineup --price 2.5 10 --dry-run",
        "judge clean.reviewer --model M --lineup --price 2.5 10 --budget 60",
    )
)
@options.with_project
@cloup.option_group(
    "Engine",
    engine_options.engine,
    click.option("--lineup", is_flag=True, help="Have the model read many descriptions of a room in one request."),
    click.option("--no-rewrites", is_flag=True, help="With line-ups: draft no rewrites for flagged samples."),
    click.option(
        "--spend",
        type=options.Number(0),
        metavar="USD",
        help="Run line-ups, then the jury on the most doubtful samples until this is spent.",
    ),
    click.option("--cascade", is_flag=True, help="Send the jury only what the geometry engine is unsure of."),
    click.option(
        "--repeats",
        type=click.IntRange(1, 15),
        default=1,
        metavar="N",
        help="Ask each juror N times, and take the median.",
    ),
    engine_options.prompts,
)
@engine_options.model
@engine_options.run_mode
@options.filters
def judge(
    *,
    project: Project,
    endpoint: Endpoint | None,
    engine: str | None,
    lineup: bool,
    spend: float | None,
    no_rewrites: bool,
    mode: RunMode,
    prompts: Path | None,
    cascade: bool,
    repeats: int,
    selection: Selection,
) -> None:
    """Score each sample from 0 (toxic) to 10 (sound).

    Without a model, the free geometry engine does it. A model acts as the jury, or reads line-ups.
    """
    from reviewer.engines.runs.choice import EngineChoice, RunRequest, with_lineups

    choice = EngineChoice(engine, endpoint, prompts=prompts, repeats=repeats, cascade=cascade, rewrites=not no_rewrites)
    request = RunRequest("jury", choice, selection, mode.options)
    carry_out(project, with_lineups(request, lineup=lineup, spend=spend), mode)


@cloup.command(
    epilog=output.examples(
        "ground clean.reviewer",
        "ground clean.reviewer --finder proposals --proposals detections",
        "ground clean.reviewer --model M --limit 20",
    )
)
@options.with_project
@cloup.option_group(
    "Engine", engine_options.engine, engine_options.preset, engine_options.no_agent, engine_options.prompts
)
@engine_options.finder
@engine_options.model
@engine_options.run_mode
@options.filters
def ground(
    *,
    project: Project,
    endpoint: Endpoint | None,
    engine: str | None,
    finder: FinderSettings,
    preset: Preset,
    no_agent: bool,
    mode: RunMode,
    prompts: Path | None,
    selection: Selection,
) -> None:
    """Find the object that each description means.

    Without a model, the free geometry engine does it. A model acts as the agent.
    """
    from reviewer.engines.runs.choice import EngineChoice, RunRequest

    choice = EngineChoice(NO_AGENT if no_agent else engine, endpoint, prompts=prompts, finder=finder, preset=preset)
    carry_out(project, RunRequest("ground", choice, selection, mode.options), mode)


@cloup.command()
@options.with_project
@click.argument("scene")
@click.argument("text")
@cloup.option_group("Engine", engine_options.engine, engine_options.preset, engine_options.no_agent)
@engine_options.finder
@engine_options.model
@options.as_json
def query(
    *,
    project: Project,
    scene: str,
    text: str,
    endpoint: Endpoint | None,
    engine: str | None,
    finder: FinderSettings,
    preset: Preset,
    no_agent: bool,
    as_json: bool,
) -> None:
    """Ground any text in a scene, and print the trace."""
    from reviewer.core.sample import Query
    from reviewer.engines.runs.choice import EngineChoice
    from reviewer.engines.start import ground_query

    name = NO_AGENT if no_agent and not endpoint else engine
    trace = ground_query(project, Query(scene, text), EngineChoice(name, endpoint, finder=finder, preset=preset))
    if as_json:
        output.print_json(asdict(trace))
        return
    for step in trace.steps:
        click.echo(f"{step.kind:>10}  {output.plain(step.text)}")
    if trace.pick:
        box = project.scenes.frame_of(scene).from_standard(trace.pick.box)
        click.echo(f"{'box':>10}  {[round(value, 2) for value in box.numbers]}")


@cloup.command()
@options.with_project
@click.option(
    "--scene", "scenes", multiple=True, metavar="ID", help="Only this scene; by default all that have points."
)
@click.option("--encoder", metavar="NAME", help="An image-text model; by default google/siglip-base-patch16-224.")
def features(project: Project, scenes: tuple[str, ...], encoder: str | None) -> None:
    """Compute the features that --finder fused needs."""
    from reviewer.engines.grounder.finders.scene_features import compute_for_project

    with output.progress_bar("Embedding crops") as progress:
        for scene_id, was_cached in compute_for_project(project, scenes, encoder, progress):
            click.echo(output.plain(f"{scene_id}: {'already in the cache' if was_cached else 'done'}"))
