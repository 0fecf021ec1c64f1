"""Commands that measure runs and progress, and fit the geometry engine's weights."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click
import cloup

from reviewer.cli import options, output
from reviewer.cli.options import PATH
from reviewer.core.system.files import require_replaceable
from reviewer.core.words import counted
from reviewer.reports.table import Table

if TYPE_CHECKING:
    from reviewer.core.selection import Selection
    from reviewer.store.project import Project


@cloup.command()
@options.with_project
@click.option(
    "--predictions",
    multiple=True,
    type=PATH,
    metavar="FILE",
    help="A pred.json. Repeat it to compare models.",
)
@click.option(
    "--run",
    "runs",
    multiple=True,
    metavar="NAME",
    help="A grounding run; by default the one that gives the picks. May be repeated.",
)
@click.option(
    "--jury",
    metavar="NAME",
    help="The jury run that separates toxic from purified samples; by default the one that gives the scores.",
)
@click.option(
    "--answered",
    is_flag=True,
    help="Only the samples that every model answered. Not comparable with published figures.",
)
@options.as_json
@options.filters
def evaluate(
    *,
    project: Project,
    predictions: tuple[Path, ...],
    runs: tuple[str, ...],
    jury: str | None,
    answered: bool,
    as_json: bool,
    selection: Selection,
) -> None:
    """Measure grounding accuracy.

    Samples are taken as imported. One without an answer is a miss.
    """
    from reviewer.reports.grounding import approximation_note, evaluate_all, gather_picks, grounding_tables

    models = gather_picks(project, predictions, runs, output.warn)
    result = evaluate_all(project, models, selection, jury, answered_only=answered)
    for name in runs or ([] if predictions else [None]):
        run = project.runs.find(name, "ground")
        if unseen := project.runs.only_as_edited(run):
            output.warn(
                f"{run.name} has seen {counted(len(unseen), 'sample')} only as edited. Add --as-imported to it."
            )
    for model in (result, *result["others"]):
        if model["without_prediction"]:
            output.warn(
                f"{model['name']}: {counted(model['without_prediction'], 'sample')} without a prediction in force "
                "count as misses."
            )
        if model["unmatched_predictions"] and predictions and not answered:
            output.warn(
                f"{model['name']}: {counted(model['unmatched_predictions'], 'prediction')} match no chosen sample."
            )
    if as_json:
        if caution := approximation_note(result["overall"]["approximate"]):
            output.warn(caution)
        output.print_json(result)
    else:
        output.print_tables(grounding_tables(result))


@cloup.command("evaluate-jury")
@options.with_project
@click.option("--run", metavar="NAME", help="A jury run; by default the one that gives the scores.")
@click.option("--labels", type=PATH, metavar="FILE", help="Labels of a random sample, in place of the decisions.")
@click.option("--blind-only", is_flag=True, help="Use only the decisions that were made blind.")
@click.option("--source", metavar="NAME", help="Only the samples of this file.")
@options.threshold
@options.as_json
def evaluate_jury(
    *,
    project: Project,
    run: str | None,
    labels: Path | None,
    blind_only: bool,
    source: str | None,
    threshold: float,
    as_json: bool,
) -> None:
    """Measure a jury run against decisions or labels.

    A figure that they cannot support is shown as a dash.
    """
    from reviewer.engines.matching import WordingMatcher
    from reviewer.formats.results.predictions import read_labels
    from reviewer.reports.jury_quality import jury_quality, jury_tables
    from reviewer.reports.reference import Reference, reference_of

    if labels:
        read = read_labels(labels, WordingMatcher(project))
        given = {key: label for key, label in read.items() if (label.toxic, label.score) != (None, None)}
        reference = Reference(labels.name, given, project.states.scenes_by_key(), is_random=True)
    else:
        reference = reference_of(project, blind_only=blind_only)
    quality = jury_quality(project, project.runs.find(run, "jury"), reference, threshold, source=source)
    if as_json:
        output.print_json(quality)
    else:
        output.print_tables(jury_tables(quality, reference.title))


@cloup.command()
@options.with_project
@click.option(
    "--hours", type=options.Number(0), metavar="H", help="The hours left for review; by default as many as pay."
)
@options.threshold
@options.as_json
def stats(*, project: Project, hours: float | None, threshold: float, as_json: bool) -> None:
    """Print the plan, progress, agreement and flagged shares."""
    from reviewer.reports.breakdown import toxic_share_tables
    from reviewer.reports.flags import scores_for_flags
    from reviewer.reports.plan import plan_of
    from reviewer.reports.plan_words import plan_tables
    from reviewer.reports.team import team_figures
    from reviewer.reports.team_tables import team_tables

    team = team_figures(project, threshold)
    plan = plan_of(project, hours)
    if as_json:
        output.print_json({"plan": asdict(plan) if plan else None, **asdict(team)})
        return
    progress = Table("Progress", tuple(team.statuses), [tuple(f"{count:,}" for count in team.statuses.values())])
    output.print_tables([*(plan_tables(plan) if plan else ()), progress, *team_tables(team)])
    scores = scores_for_flags(project)
    for source in project.samples.sources():
        output.print_tables(toxic_share_tables(project, source, scores, threshold))


@cloup.command()
@options.with_project
@click.argument("file", type=PATH)
@options.filters
def fit(project: Project, file: Path, selection: Selection) -> None:
    """Fit the geometry engine's weights to a project.

    Set REVIEWER_WEIGHTS=FILE to use them.
    """
    from reviewer.curation.calibration import examples_of
    from reviewer.engines.geometry import fit as fitting
    from reviewer.engines.geometry.weights import WEIGHTS_FILE, write_weights

    require_replaceable(file, WEIGHTS_FILE)
    with output.progress_bar("Reading samples") as progress:
        progress.total = len(project.states.select(selection))
        weights = fitting.fit(examples_of(project, selection), progress)
    write_weights(weights, file)
    click.echo(f"{file}: fitted to {counted(progress.done - progress.failed, 'sample')}")
    if progress.failed:
        output.warn(f"Left out {counted(progress.failed, 'sample')}. {progress.first_failure}")
