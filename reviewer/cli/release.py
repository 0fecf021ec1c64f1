"""Commands that export a split, rebuild or verify it from its patch, and write the report."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click
import cloup

from reviewer.cli import options, output
from reviewer.cli.options import PATH
from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import Progress
from reviewer.core.words import listed

if TYPE_CHECKING:
    from reviewer.export.plan import DoubtRule, Policy
    from reviewer.store.project import Project


@options.combine(
    "policy",
    cloup.option_group(
        "Rows to drop",
        click.option(
            "--threshold", type=options.SCORE, metavar="T", help="Also drop undecided samples that score T or less."
        ),
        click.option("--run", metavar="NAME", help="The jury run whose scores count; by default the project's choice."),
        click.option(
            "--conflicts",
            type=click.Choice(["refuse", "keep", "drop"]),
            default="refuse",
            show_default=True,
            help="What to do where curators disagree.",
        ),
        click.option(
            "--unscored",
            type=click.Choice(["refuse", "keep", "drop"]),
            default="refuse",
            show_default=True,
            help="What a threshold does with undecided samples whose score is missing or stale.",
        ),
    ),
)
def _policy(*, threshold: float | None, run: str | None, conflicts: DoubtRule, unscored: DoubtRule) -> Policy:
    from reviewer.export.plan import Policy

    return Policy(threshold=threshold, conflicts=conflicts, run=run, unscored=unscored)


_companions = click.option(
    "--companion",
    "companions",
    multiple=True,
    type=PATH,
    metavar="FILE",
    help="A file with an entry for each source row, such as BUTD-DETR's spans. It loses the same rows.",
)


@cloup.command(epilog=output.examples("export clean.reviewer cleaned", "export clean.reviewer cleaned --threshold 3"))
@options.with_project
@click.argument("folder", type=PATH, metavar="DIR")
@_policy
@click.option(
    "--subsets",
    is_flag=True,
    help="Also write toxic/ (the dropped rows) and control/ (as many dropped at random).",
)
@click.option("--seed", type=int, default=0, metavar="N", help="The control split's seed.")
@click.option("--tables", is_flag=True, help="Also write all scores and decisions as CSV and JSON Lines.")
@click.option(
    "--box-arrays",
    type=PATH,
    metavar="DIR",
    help="Also write copies of the _aligned_bbox.npy files in DIR with the edited boxes.",
)
@_companions
def export(
    *,
    project: Project,
    folder: Path,
    policy: Policy,
    subsets: bool,
    seed: int,
    tables: bool,
    box_arrays: Path | None,
    companions: tuple[Path, ...],
) -> None:
    """Write the cleaned split, with a manifest and a patch.

    An unchanged earlier export of the same files in DIR is replaced. Files that you added there stay.
    """
    from reviewer.export import writing as exporting

    extras = exporting.Extras(subsets=subsets, seed=seed, tables=tables, box_arrays=box_arrays, companions=companions)
    manifest = exporting.export_split(project, folder, policy, extras)
    for file in manifest["files"]:
        counts = ", ".join(f"{count:,} {outcome}" for outcome, count in file["counts"].items() if count)
        click.echo(
            output.plain(f"{folder / file['name']}: {file['rows']:,} of {file['source_rows']:,} rows ({counts})")
        )
    for warning, keys in manifest["warnings"].items():
        output.warn(f"Note: {warning} ({listed(keys, 3)}).")


@cloup.command()
@click.argument("patch", type=PATH)
@click.argument("folder", type=PATH, metavar="DIR")
@click.argument("files", nargs=-1, required=True, type=PATH, metavar="FILE...")
@_companions
def apply(patch: Path, folder: Path, files: tuple[Path, ...], companions: tuple[Path, ...]) -> None:
    """Rebuild a cleaned split from a patch and the source files."""
    from reviewer.export.patch import apply_patch

    for name in apply_patch(patch, files, folder, companions):
        click.echo(output.plain(folder / name))


@cloup.command()
@click.argument("patch", type=PATH)
@click.argument("folder", type=PATH, metavar="DIR")
def verify(patch: Path, folder: Path) -> None:
    """Check a split against a patch, byte for byte."""
    from reviewer.export.patch import verify_patch

    states = verify_patch(patch, folder)
    for name, state in states.items():
        click.echo(output.plain(f"{name}: {state}"))
    if set(states.values()) != {"matches"}:
        raise ReviewerError(f"{folder} is not the split that the patch describes.")


@cloup.command()
@options.with_project
@click.argument("file", type=PATH, default="report.html")
@_policy
@click.option(
    "--no-pictures",
    is_flag=True,
    help="Leave out pictures of the scans, which their licence may not let you share.",
)
@click.option("--latex", type=PATH, metavar="FILE", help="Also write the main tables to this file.")
def report(*, project: Project, file: Path, policy: Policy, no_pictures: bool, latex: Path | None) -> None:
    """Write an HTML report for a paper's appendix."""
    from reviewer.reports.paper.page import ReportOptions, write_report
    from reviewer.reports.team import team_figures
    from reviewer.reports.team_tables import agreement_tables

    team = agreement_tables(team_figures(project, policy.flagged_at))
    wanted = ReportOptions(pictures=not no_pictures, latex=latex)
    output.warn(write_report(project, file, policy, team, options=wanted, progress=Progress()))
    click.echo(file)
