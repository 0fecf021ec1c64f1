"""Commands for looking at samples and deciding on them."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click
import cloup

from reviewer.cli import engine_options, options, output
from reviewer.cli.options import PATH
from reviewer.core.choices import ACTIONS, REASONS
from reviewer.core.errors import ReviewerError
from reviewer.core.words import counted, score_in_words

if TYPE_CHECKING:
    from reviewer.core.choices import Action
    from reviewer.core.selection import Selection
    from reviewer.curation.scripting.listing import ListedSample
    from reviewer.llm.endpoint import Endpoint
    from reviewer.store.project import Project


@cloup.command(epilog=output.examples("review clean.reviewer", "review clean.reviewer --curator ada"))
@click.argument("project", type=PATH, required=False)
@click.option("--screenshot", type=PATH, metavar="FILE", help="Save a picture of the window, and exit.")
@options.curator
def review(project: Path | None = None, screenshot: Path | None = None, curator: str | None = None) -> None:
    """Open the window, to accept, edit or discard samples."""
    from reviewer.gui.start import open_window

    open_window(project, curator, screenshot)


@cloup.command(epilog=output.examples("demo", "demo my-demo --no-gui"))
@click.argument("folder", type=PATH, default="reviewer-demo", metavar="[DIR]")
@click.option("--no-gui", is_flag=True, help="Only print the summary.")
@click.pass_context
def demo(context: click.Context, *, folder: Path, no_gui: bool) -> None:
    """Build a project of synthetic rooms, and open it."""
    from reviewer.demo import build_demo, summary
    from reviewer.gui.diagnosis import diagnose

    with output.progress_bar("Building the demo") as progress:
        project = build_demo(folder, progress)
    problem = None if no_gui else diagnose()
    if problem:
        output.warn(f"The demo is ready, but its window cannot open here. {problem}")
    click.echo("\n".join(summary(project)))
    if not no_gui and not problem:
        context.invoke(review, project=project)


@cloup.command()
@click.argument("project", type=PATH, required=False)
def doctor(project: Path | None) -> None:
    """Check that this machine can run Reviewer.

    It checks the display, libraries and OpenGL, and a PROJECT's file, disk and scans. Each problem comes with a remedy.
    """
    from reviewer.cli.health import checks

    results = list(checks(project))
    for check in results:
        click.echo(f"{'ok' if check.is_well else 'PROBLEM':<8}{check.name}: {check.detail}")
    if not all(check.is_well for check in results):
        raise click.exceptions.Exit(1)


def _list_line(row: ListedSample) -> str:
    score = "-" if row["score"] is None else f"{score_in_words(row['score'])} {row['engine']}"
    if row["stale"]:
        score += " (stale)"
    cells = (row["key"], row["status"], score, row["cause"] or "-", row["description"])
    return "\t".join(map(output.plain, cells))


def _list_with_repairs(project: Project, selection: Selection, *, as_json: bool) -> None:
    from reviewer.curation.scripting.proposals import listing_with_proposals

    for row, proposals in listing_with_proposals(project, selection):
        if as_json:
            output.print_json({**row, **proposals.as_json()})
        else:
            click.echo("\n\t".join([_list_line(row), *map(output.plain, proposals.lines())]))


@cloup.command(
    "list",
    epilog=output.examples(
        "list clean.reviewer --max-score 3 --limit 20", "list clean.reviewer --scene scene0000_00 --json"
    ),
)
@options.with_project
@click.option("--repairs", is_flag=True, help="Give each sample's proposed rewordings too.")
@options.as_json
@options.filters
def list_samples(*, project: Project, repairs: bool, as_json: bool, selection: Selection) -> None:
    """List samples in source order, with status and score."""
    if repairs:
        _list_with_repairs(project, selection, as_json=as_json)
        return
    from reviewer.curation.scripting.listing import listing

    for row in listing(project, selection):
        if as_json:
            output.print_json(row)
        else:
            click.echo(_list_line(row))


@cloup.command(
    epilog=output.examples("show clean.reviewer scene0000_00/39/1", "show clean.reviewer scene0000_00/39/1 --model M")
)
@options.with_project
@click.argument("key")
@click.option("--landmark", type=options.count, metavar="ID", help="Propose only repairs that name this object.")
@engine_options.model
@options.as_json
def show(*, project: Project, key: str, landmark: int | None, endpoint: Endpoint | None, as_json: bool) -> None:
    """Show a sample's verdicts, traces, decisions and repairs.

    With a model, also ask it for a rewrite.
    """
    from reviewer.curation.scripting.dossier import dossier

    found = dossier(project, key, endpoint, landmark)
    if as_json:
        output.print_json(found.as_json())
    else:
        click.echo("\n".join(map(output.plain, found.lines())))


@cloup.command(
    epilog=output.examples(
        "decide clean.reviewer scene0000_00/39/1 discard --reason several_fit",
        "decide clean.reviewer scene0000_00/39/1 edit --text 'the red chair.'",
    )
)
@options.with_project
@click.argument("key")
@click.argument("action", type=click.Choice(ACTIONS))
@click.option("--text", help="The new description.")
@click.option(
    "--target",
    "targets",
    type=int,
    multiple=True,
    metavar="ID",
    help="The new target. Repeat it for several.",
)
@click.option(
    "--box", type=float, nargs=6, metavar="CX CY CZ DX DY DZ", help="A box for this sample alone; see `correct`."
)
@click.option("--reason", metavar="CODE", help=f"Any code. The usual ones are {', '.join(REASONS)}.")
@click.option("--note", default="", help="A note for your colleagues.")
@click.option("--ruling", is_flag=True, help="Settle a conflict: replace every curator's decision.")
@options.curator
def decide(
    *,
    project: Project,
    key: str,
    action: Action,
    text: str | None,
    targets: tuple[int, ...],
    box: tuple[float, ...] | None,
    reason: str | None,
    note: str,
    ruling: bool,
    curator: str | None,
) -> None:
    """Accept, edit or discard one sample.

    `undo` withdraws your last decision on it.
    """
    from reviewer.curation.decisions import deciding
    from reviewer.curation.decisions.signing import default_curator

    if action == "undo":
        if text is not None or targets or box:
            raise ReviewerError("--text, --target and --box go with edit.")
        undone = deciding.undo_last(project, key, curator or default_curator(project))
        output.warn(f"Withdrew your {undone.action}.")
    else:
        remarks = deciding.Remarks(reason=reason, note=note, ruling=ruling)
        changes = deciding.Changes(text=text, targets=targets or None, box=box)
        decision = deciding.decide_one(project, key, action, changes, curator=curator, remarks=remarks)
        for warning in deciding.warnings_about(project, decision):
            output.warn(warning)
        if decision.replaces:
            output.warn(f"This replaces {counted(len(decision.replaces), 'earlier decision')}.")
    status = project.state_of(key).status
    click.echo(output.plain(f"{key}: {status}"))
    if status == "conflict":
        output.warn("Another curator decided differently. To settle it, decide with --ruling.")
