"""Commands on the runs that a project has: importing, listing, naming, choosing and comparing them."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from reviewer.cli import options, output
from reviewer.cli.options import PATH
from reviewer.core.run import RULES, Rule, Scoring

if TYPE_CHECKING:
    from reviewer.store.project import Project


@click.command("import-run")
@options.with_project
@click.argument("path", type=PATH, metavar="FILE")
@click.option("--name", help="What to call the run; by default the file's name.")
@click.option(
    "--scale", type=options.Number(), nargs=2, metavar="TOXIC SOUND", help="The ends of its scores, if not 0 and 10."
)
def import_run(*, project: Project, path: Path, name: str | None, scale: tuple[float, float] | None) -> None:
    """Add results made elsewhere as a run: a pred.json, a table of scores, or a folder of LLM-Grounder logs."""
    from reviewer.engines import importing
    from reviewer.engines.standing import namesakes
    from reviewer.formats.results.predictions import Scale

    imported = importing.import_run(project, path, name=name, scale=Scale(*scale) if scale else None)
    click.echo(output.plain(importing.summary_of(imported)))
    for note in imported.notes:
        output.warn(note)
    if namesakes(project, imported.run):
        output.warn(f"Another run is called {imported.run.name!r} too. `reviewer change-run` renames one by its id.")


@click.command("runs")
@options.with_project
@options.as_json
def list_runs(*, project: Project, as_json: bool) -> None:
    """List a project's runs, newest first, with their calls and cost."""
    from reviewer.reports.runs import run_figures, run_table

    if as_json:
        for figures in run_figures(project):
            output.print_json(figures)
    else:
        output.print_tables([run_table(project)])


@click.command("change-run")
@options.with_project
@click.argument("run")
@click.option("--name", help="What to call it from now on. An empty name brings back its own.")
@click.option("--hide/--show", "hidden", default=None, help="A hidden run is kept, and gives no scores or picks.")
def change_run(*, project: Project, run: str, name: str | None, hidden: bool | None) -> None:
    """Name a run, or hide it."""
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


@click.command()
@options.with_project
@click.argument("runs", nargs=-1, metavar="[RUN]...")
@click.option(
    "--rule",
    type=click.Choice(RULES),
    default="ranked",
    show_default=True,
    help="A sample is flagged by the first of them that scored it, by any of them, or by most.",
)
@click.option("--newest", is_flag=True, help="Withdraw the choice: the newest model scores, or else geometry.")
def choose(*, project: Project, runs: tuple[str, ...], rule: Rule, newest: bool) -> None:
    """Choose the jury runs whose scores drive the queue, filters, audits and export. Without any, say which do."""
    from reviewer.engines.standing import one_jury_run

    if runs and newest:
        raise click.UsageError("Give runs or --newest, not both.")
    if runs or newest:
        run_ids = dict.fromkeys(one_jury_run(project, name).id for name in runs)
        project.runs.choose(Scoring(tuple(run_ids), rule) if runs else Scoring())
    unchosen = "" if project.runs.scoring.runs else " None is chosen, so models go before the geometry engine."
    click.echo(output.plain(f"The scores come from {project.runs.scoring_in_words()}.{unchosen}"))


@click.command()
@options.with_project
@click.argument("first")
@click.argument("second")
@options.threshold
def compare(*, project: Project, first: str, second: str, threshold: float) -> None:
    """Set one run against another, on the samples as imported."""
    from reviewer.reports.comparing import compare_runs

    comparison = compare_runs(project, project.runs.find_any(first), project.runs.find_any(second), threshold)
    output.print_tables([comparison.grid, *comparison.tables])
