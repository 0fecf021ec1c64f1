"""Commands for sharing the work, and for fitting the score to a team's decisions."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click
import cloup

from reviewer.cli import options, output
from reviewer.cli.options import PATH
from reviewer.core.results.run import Progress
from reviewer.core.words import counted

if TYPE_CHECKING:
    from reviewer.core.selection import Selection
    from reviewer.store.project import Project


@cloup.command()
@options.with_project
@click.argument("folder", type=PATH, metavar="DIR")
@click.option("--curator", "curators", multiple=True, required=True, metavar="NAME", help="A curator. May be repeated.")
@click.option(
    "--overlap",
    type=options.Number(0, 1),
    default=0.1,
    metavar="SHARE",
    show_default=True,
    help="The share of samples that go to two curators.",
)
@click.option("--blind", is_flag=True, help="Make the bundles open in blind review.")
@click.option("--audit", "from_audit", is_flag=True, help="Assign the newest audit's samples, for blind review.")
@options.filters
def assign(
    *,
    project: Project,
    folder: Path,
    curators: tuple[str, ...],
    overlap: float,
    blind: bool,
    from_audit: bool,
    selection: Selection,
) -> None:
    """Divide samples among curators, as bundles.

    Samples are divided by scene. Without --status or --audit, only pending ones are included.
    """
    from reviewer.curation.bundles import Assignment
    from reviewer.curation.bundles import assign as write_bundles
    from reviewer.curation.queues import newest_audit

    if from_audit:
        selection = replace(selection, keys=newest_audit(project).keys)
    else:
        selection = replace(selection, statuses=selection.statuses or ("pending",))
    names = ",".join(curators).split(",")
    assignment = Assignment(names, selection, overlap=overlap, blind=blind or from_audit, of_an_audit=from_audit)
    with output.progress_bar("Packing scenes") as progress:
        bundles = write_bundles(project, folder, assignment, progress)
    for bundle in bundles:
        click.echo(f"{bundle.path}: {counted(bundle.samples, 'sample')} in {counted(bundle.scenes, 'scene')}")


@cloup.command()
@options.with_project
@click.argument("others", nargs=-1, required=True, type=PATH, metavar="OTHER...")
def merge(project: Project, others: tuple[Path, ...]) -> None:
    """Merge bundles or copies back into the project."""
    from reviewer.curation.bundles import merge_all
    from reviewer.curation.decisions.correcting import conflicts_in_words

    for path, merged in merge_all(project, others, Progress(on_note=output.warn)):
        click.echo(f"{path}: {merged}")
    if objects := conflicts_in_words(project):
        output.warn(f"Curators have corrected {objects} differently. Rule in the window, or with `correct --ruling`.")
    if conflicts := project.states.count_statuses().get("conflict"):
        output.warn(
            f"Curators are in conflict over {counted(conflicts, 'sample')}. "
            "Rule on them in the window, or with `decide --ruling`."
        )


@cloup.command()
@options.with_project
@click.option("--reset", is_flag=True, help="Go back to the shipped score.")
@click.option(
    "--viewpoint",
    type=click.Choice(["toxic", "sound"]),
    help="Fit nothing, and say how a description counts that depends on where one stands. At first it is toxic.",
)
def calibrate(*, project: Project, reset: bool, viewpoint: str | None) -> None:
    """Fit the geometry engine's score to your decisions."""
    from reviewer.curation.calibration import adopt, calibration_of, rule_on_viewpoints

    if reset and viewpoint:
        raise click.UsageError("Give --reset or --viewpoint, not both.")
    with output.progress_bar("Judging") as progress:
        if viewpoint:
            summary = rule_on_viewpoints(project, progress, excused=viewpoint == "sound")
        else:
            calibration = None if reset else calibration_of(project, progress)
            adopt(project, calibration.standard if calibration else {}, progress)
            summary = calibration.summary if calibration else "The score is the shipped one again."
    click.echo(summary)
    if progress.failed:
        output.warn(f"No opinion of {counted(progress.failed, 'sample')}. {progress.first_failure}")
