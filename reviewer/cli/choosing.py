"""Commands that import, list, name, choose and compare a project's runs."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click
import cloup

from reviewer.cli import options, output
from reviewer.cli.options import PATH
from reviewer.core.results.run import RULES, Rule, Run, Scoring

if TYPE_CHECKING:
    from reviewer.store.project import Project


@cloup.command("import-run")
@options.with_project
@click.argument("path", type=PATH, metavar="FILE")
@click.option("--name", help="The run's name; by default the file's.")
@click.option(
    "--scale", type=options.finite, nargs=2, metavar="TOXIC SOUND", help="The ends of its scores, if not 0 and 10."
)
@click.option(
    "--proposals", type=PATH, metavar="PATH", help="The detector's boxes, if its picks are only their numbers."
)
def import_run(
    *, project: Project, path: Path, name: str | None, scale: tuple[float, float] | None, proposals: Path | None
) -> None:
    """Add predictions, scores or logs made elsewhere as a run."""
    from reviewer.engines import importing
    from reviewer.engines.standing import namesakes
    from reviewer.formats.results.predictions import Scale

    imported = importing.import_run(
        project, path, name=name, scale=Scale(*scale) if scale else None, proposals=proposals
    )
    click.echo(output.plain(importing.summary_of(imported)))
    for note in imported.notes:
        output.warn(note)
    if namesakes(project, imported.run):
        output.warn(f"Another run is called {imported.run.name!r} too. `reviewer change-run` renames one by its id.")


@cloup.command("runs")
@options.with_project
@options.as_json
def list_runs(*, project: Project, as_json: bool) -> None:
    """List runs, rewrites and queries, with calls and cost."""
    from reviewer.reports.runs import run_figures, run_table

    if as_json:
        for figures in run_figures(project):
            output.print_json(figures)
    else:
        output.print_tables([run_table(project)])


@cloup.command("change-run")
@options.with_project
@click.argument("run")
@click.option("--name", help="Its new name. An empty one restores the default.")
@click.option("--hide/--show", "hidden", default=None, help="A hidden run is kept, and gives no scores or picks.")
def change_run(*, project: Project, run: str, name: str | None, hidden: bool | None) -> None:
    """Rename, hide or show a run."""
    from reviewer.engines.standing import telling_of_takeovers

    if name is None and hidden is None:
        raise click.UsageError("Give --name, --hide or --show.")
    found = project.runs.find_any(run)
    with telling_of_takeovers(project, output.warn), project.db.writing():
        if name is not None:
            project.runs.rename(found, name)
        if hidden is not None:
            project.runs.set_hidden(found, hidden=hidden)
    now = project.runs.find_any(found.id)
    click.echo(output.plain(f"{now.name} ({now.id}) is {'hidden' if now.is_hidden else 'shown'}."))


@cloup.command()
@options.with_project
@click.argument("runs", nargs=-1, metavar="[RUN]...")
@click.option(
    "--rule",
    type=click.Choice(RULES),
    default="ranked",
    show_default=True,
    help="Flag a sample by the first run that scored it, by any run, or by most.",
)
@click.option("--newest", is_flag=True, help="Withdraw the choice, so that the newest model gives the scores.")
def choose(*, project: Project, runs: tuple[str, ...], rule: Rule, newest: bool) -> None:
    """Choose the jury runs that give the scores.

    Without a RUN, print which runs give them now.
    """
    from reviewer.engines.standing import one_jury_run

    if runs and newest:
        raise click.UsageError("Give runs or --newest, not both.")
    if runs or newest:
        run_ids = dict.fromkeys(one_jury_run(project, name).id for name in runs)
        project.runs.choose(Scoring(tuple(run_ids), rule) if runs else Scoring())
    unchosen = "" if project.runs.scoring.runs else " None is chosen, so models go before the geometry engine."
    click.echo(output.plain(f"The scores come from {project.runs.scoring_in_words()}.{unchosen}"))


def _find_beside(project: Project, name: str, other_name: str) -> Run:
    """Find a run by id or name. If a jury run and a grounding run share the name, take the other run's kind."""
    named = [run for run in project.runs.all() if name in (run.id, run.name)]
    if len({run.kind for run in named}) > 1:
        kind = project.runs.find_any(other_name).kind
        return next(run for run in named if run.kind == kind)
    return project.runs.find_any(name)


@cloup.command()
@options.with_project
@click.argument("first")
@click.argument("second")
@options.threshold
def compare(*, project: Project, first: str, second: str, threshold: float) -> None:
    """Compare two runs on the samples as imported.

    If a jury run and a grounding run share a name, the one of the other run's kind is used.
    """
    from reviewer.reports.comparing import compare_runs

    first_run = _find_beside(project, first, second)
    second_run = _find_beside(project, second, first)
    comparison = compare_runs(project, first_run, second_run, threshold)
    output.print_tables([comparison.grid, *comparison.tables])
