"""Commands that run the jury and the grounder."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reviewer.cli import options, output
from reviewer.cli.options import PATH
from reviewer.core.errors import ReviewerError
from reviewer.core.faults import DEFAULT_THRESHOLD
from reviewer.core.run import Progress, Run
from reviewer.core.selection import Selection
from reviewer.core.words import counted

if TYPE_CHECKING:
    from reviewer.grounder.finders.base import FinderSettings
    from reviewer.llm.endpoint import Endpoint
    from reviewer.llm.job import Job
    from reviewer.store.project import Project


@dataclass(frozen=True)
class _Manner:
    dry_run: bool
    requests: Path | None
    budget: float | None
    batch: Path | None
    submit: bool
    prompts: Path | None
    again: bool


_manner = options.grouped(
    "manner",
    _Manner,
    [
        (
            "--dry-run",
            {
                "is_flag": True,
                "help": "Say what would be sent and what it would cost. Nothing is sent or stored.",
            },
        ),
        (
            "--requests",
            {
                "type": PATH,
                "metavar": "DIR",
                "help": "A dry run that also writes requests here, with their pictures.",
            },
        ),
        (
            "--budget",
            {
                "type": options.Number(0),
                "metavar": "USD",
                "help": "A hard cap on what the run may cost, over all restarts.",
            },
        ),
        (
            "--batch",
            {"type": PATH, "metavar": "DIR", "help": "Work in stages of batch files in this folder."},
        ),
        (
            "--submit",
            {
                "is_flag": True,
                "help": "With --batch: send the files to the Batch API and fetch their results.",
            },
        ),
        (
            "--prompts",
            {
                "type": PATH,
                "metavar": "DIR",
                "help": "Your own templates, in place of those of the same name.",
            },
        ),
        (
            "--again",
            {
                "is_flag": True,
                "help": "Also redo samples that the run has done. Stored replies are still used.",
            },
        ),
    ],
)
_preset = click.option(
    "--preset",
    type=click.Choice(["default", "paper"]),
    default="default",
    help="`paper` keeps to the original agent.",
)
_no_agent = click.option(
    "--no-agent", is_flag=True, help="The paper's baseline: the whole sentence goes to the finder."
)


def _sum_up(project: Project, run: Run, progress: Progress) -> None:
    click.echo(output.plain(f"{run.name} ({run.id}): {progress.summary}"))
    if run.kind == "jury" and progress.done + progress.skipped > progress.failed:
        flagged = project.states.select(Selection(run=run.id, max_score=DEFAULT_THRESHOLD))
        output.warn(f"It flags {counted(len(flagged), 'sample')}, with a score of {DEFAULT_THRESHOLD:g} or less.")
    if progress.failed:
        output.warn(f"The first without an opinion: {progress.first_failure} The next run tries them again.")
    if progress.failed == progress.done > 0 and not progress.skipped:
        raise ReviewerError("Every sample failed, for the reason above.")


def _is_rehearsal(project: Project, selection: Selection, manner: _Manner) -> bool:
    if manner.batch or manner.submit:
        raise click.UsageError("--batch is for a model. Pass --model NAME.")
    if manner.dry_run or manner.requests:
        count = counted(len(project.states.select(selection)), "sample")
        click.echo(f"{count}, 0 calls, 0 tokens, no cost. The geometry engine sends nothing anywhere.")
        return True
    return False


def _carry_out(job: Job[Any], manner: _Manner, progress: Progress) -> None:
    from reviewer.llm import batch, rehearsal
    from reviewer.llm.job import run_live

    if manner.submit and not manner.batch:
        raise click.UsageError("--submit needs --batch DIR.")
    if manner.dry_run or manner.requests:
        estimate = rehearsal.rehearse(job, manner.budget)
        click.echo("\n".join(map(output.plain, estimate.in_words(job.endpoint))))
        if manner.requests:
            rehearsal.write_requests(estimate.questions, manner.requests)
            click.echo(f"Wrote {counted(len(estimate.questions), 'request')} to {manner.requests}.")
        elif estimate.questions:
            output.warn("To read the requests themselves, add --requests DIR.")
        return
    if manner.batch:
        state = batch.advance(job, manner.batch, manner.budget, progress, submit=manner.submit)
        for requests in state.waiting:
            click.echo(
                f"{requests}: waiting for {'the Batch API' if manner.submit else batch.results_of(requests).name}"
            )
        if state.over_budget:
            output.warn("The budget left no room for some requests.")
        output.warn(
            "Run the same command again once the results are there." if state.waiting else "No request is waiting."
        )
    else:
        run_live(job, manner.budget, progress)
    _sum_up(job.project, job.run, progress)


@click.command()
@options.with_project
@options.model
@_manner
@click.option("--cascade", is_flag=True, help="Send the model only what the geometry engine is unsure of.")
@click.option(
    "--repeats", type=click.IntRange(1, 15), default=1, help="Ask each juror this often, and take the median."
)
@options.filters
def judge(
    project: Project,
    endpoint: Endpoint | None,
    manner: _Manner,
    selection: Selection,
    cascade: bool,
    repeats: int,
) -> None:
    """Score samples from 0 (toxic) to 10 (sound) with the geometry engine or a model as the jury."""
    from reviewer.core.parallel import cores
    from reviewer.jury.judging import judge_with_geometry

    if endpoint is None and _is_rehearsal(project, selection, manner):
        return
    with output.progress_bar("Judging") as progress:
        if endpoint is None:
            _sum_up(
                project,
                judge_with_geometry(project, selection, progress, again=manner.again, workers=cores()),
                progress,
            )
            return
        from reviewer.jury.model_jury import JuryOptions, jury_job

        _carry_out(
            jury_job(
                project,
                endpoint,
                selection,
                progress,
                JuryOptions(manner.prompts, repeats, cascade, manner.again),
            ),
            manner,
            progress,
        )


@click.command()
@options.with_project
@options.model
@options.finder
@_preset
@_no_agent
@_manner
@options.filters
def ground(
    project: Project,
    endpoint: Endpoint | None,
    finder: FinderSettings,
    manner: _Manner,
    selection: Selection,
    preset: str,
    no_agent: bool,
) -> None:
    """Find the object that each description means, with the geometry engine or a model as the agent."""
    from reviewer.grounder.grounding import GroundOptions, agent_job, ground_with_geometry

    if endpoint and no_agent:
        raise click.UsageError("--no-agent uses no model. Leave out one of the two.")
    if endpoint is None and _is_rehearsal(project, selection, manner):
        return
    chosen = GroundOptions(finder, preset, not no_agent, manner.prompts, manner.again)
    with output.progress_bar("Grounding") as progress:
        if endpoint is None:
            _sum_up(project, ground_with_geometry(project, selection, progress, chosen), progress)
        else:
            _carry_out(agent_job(project, endpoint, selection, progress, chosen), manner, progress)


@click.command()
@options.with_project
@click.argument("scene")
@click.argument("text")
@options.model
@options.finder
@_preset
@_no_agent
@options.as_json
def query(
    project: Project,
    scene: str,
    text: str,
    endpoint: Endpoint | None,
    finder: FinderSettings,
    preset: str,
    no_agent: bool,
    as_json: bool,
) -> None:
    """Ground free text in one of the project's scenes, and print the trace."""
    from dataclasses import asdict

    from reviewer.core.sample import Query
    from reviewer.grounder.grounding import GroundOptions, ground_query

    trace = ground_query(project, Query(scene, text), endpoint, GroundOptions(finder, preset, not no_agent))
    if as_json:
        output.print_json(asdict(trace))
        return
    for step in trace.steps:
        click.echo(f"{step.kind:>10}  {output.plain(step.text)}")
    if trace.pick:
        click.echo(f"{'box':>10}  {[round(value, 2) for value in trace.pick.box.numbers]}")


@click.command()
@options.with_project
@click.option(
    "--scene", "scenes", multiple=True, metavar="ID", help="Only this scene; by default all that have points."
)
@click.option("--encoder", metavar="NAME", help="An image-text model; by default google/siglip-base-patch16-224.")
def features(project: Project, scenes: tuple[str, ...], encoder: str | None) -> None:
    """Compute the open-vocabulary features that --finder fused uses."""
    from reviewer.grounder.finders.fusing import compute_for_project

    with output.progress_bar("Embedding crops") as progress:
        for scene_id, was_cached in compute_for_project(project, scenes, encoder, progress):
            click.echo(output.plain(f"{scene_id}: {'already in the cache' if was_cached else 'done'}"))


@click.command("runs")
@options.with_project
@options.as_json
def list_runs(project: Project, as_json: bool) -> None:
    """List a project's runs, newest first, with their calls and cost."""
    from reviewer.release.runs import run_figures, run_table

    if as_json:
        for figures in run_figures(project):
            output.print_json(figures)
    else:
        output.print_tables([run_table(project)])
