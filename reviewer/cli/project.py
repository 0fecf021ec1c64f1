"""Commands that create and maintain a project."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click
import cloup

from reviewer.cli import options, output
from reviewer.cli.options import PATH
from reviewer.core.choices import UP_AXES, UpAxis
from reviewer.core.errors import ReviewerError
from reviewer.core.words import counted, listed

if TYPE_CHECKING:
    from reviewer.store.project import Project

_SCANS = "A folder of ScanNet scans, object tables or preprocessed .npy files. May be repeated."


@cloup.command(
    "import",
    epilog=output.examples(
        "import clean.reviewer ScanRefer_filtered_train.json --scans scans",
        "import clean.reviewer nr3d.csv sr3d.csv --scans scans --scans tables",
        "import clean.reviewer own.csv --scans phone --up y --unit mm",
    ),
)
@click.argument("project", type=PATH)
@click.argument("files", nargs=-1, type=PATH, metavar="FILE...")
@click.option("--scans", multiple=True, type=PATH, metavar="DIR", help=_SCANS)
@click.option("--all-scenes", is_flag=True, help="Also import scenes that have no description.")
@click.option(
    "--label-map",
    type=PATH,
    metavar="FILE",
    help="scannetv2-labels.combined.tsv, if it is not beside the files or scans.",
)
@click.option("--encoding", metavar="NAME", help="The files' encoding, if not Unicode or Windows-1252, such as cp1251.")
@click.option(
    "--up",
    type=click.Choice(UP_AXES, case_sensitive=False),
    help="The axis that points up in these scans; by default z.",
)
@click.option("--unit", metavar="UNIT", help="Their unit: m (the default), cm, mm, in, ft, or its length in metres.")
def import_(
    *,
    project: Path,
    files: tuple[Path, ...],
    scans: tuple[Path, ...],
    all_scenes: bool,
    label_map: Path | None,
    encoding: str | None,
    up: UpAxis | None,
    unit: str | None,
) -> None:
    """Add descriptions and scans to a new or existing project."""
    from reviewer.core.scenes.frame import Frame, read_unit
    from reviewer.curation.imports.checks import SERIOUS_KINDS, by_kind, check_import
    from reviewer.curation.imports.importing import ImportOptions, import_into
    from reviewer.store.project import Project

    adds_only_scenes = bool(scans) and (all_scenes or project.exists())
    frame = Frame(up, None if unit is None else read_unit(unit))
    changes_only_frames = any(frame) and project.exists()
    if not (files or adds_only_scenes or changes_only_frames):
        raise click.UsageError("Name the project first, then at least one file of descriptions.")
    chosen = ImportOptions(encoding=encoding, label_map=label_map, all_scenes=all_scenes, frame=frame)
    with output.progress_bar("Reading scenes") as progress:
        plan = import_into(project, files, scans, chosen, progress=progress)
    for source in (file.source for file in plan.files):
        click.echo(output.plain(f"{source.name}: {counted(source.rows, 'sample')} ({source.dataset})"))
    for file in plan.reread:
        click.echo(output.plain(f"{file.source.name}: read again as {encoding}"))
    for name in plan.repeats:
        click.echo(output.plain(f"{name}: already in the project"))
    with_points = sum(scene.files.geometry is not None for scene in plan.scenes.values())
    rest = ", the rest with boxes only" if with_points < len(plan.scenes) else ""
    click.echo(f"{counted(len(plan.scenes), 'scene')}: {with_points:,} with a mesh or points{rest}")
    if not (plan.scenes or any(finding.kind in SERIOUS_KINDS for finding in plan.findings)):
        output.warn("No scene was found. Import again with --scans DIR, a folder of scans or object tables.")
    with Project(project) as opened:
        findings = by_kind(check_import(plan, opened))
    output.print_findings(findings, whole=False)
    if too_large := dict.fromkeys(finding.subject for finding in findings.get("past a limit", ())):
        raise ReviewerError(
            f"Files of {listed(too_large)} are past a limit, and were left out. The rest was imported. "
            "Make them smaller or move them away, and import again."
        )


@cloup.command()
@options.with_project
@options.as_json
def check(*, project: Project, as_json: bool) -> None:
    """Test the project file, and list what is missing or odd."""
    from dataclasses import asdict

    from reviewer.curation.imports.checks import by_kind, check_project

    findings = check_project(project)
    if as_json:
        for finding in findings:
            output.print_json(asdict(finding))
    elif findings:
        click.echo("The project file is sound.")
        output.print_findings(by_kind(findings), whole=True)
    else:
        click.echo("The project file is sound. Nothing is missing or odd.")


@cloup.command()
@options.with_project
@click.option("--scans", multiple=True, required=True, type=PATH, metavar="DIR", help=_SCANS)
def relocate(project: Project, scans: tuple[Path, ...]) -> None:
    """Point a project at scans that have moved."""
    from reviewer.curation.imports import importing

    with output.progress_bar("Reading scenes") as progress:
        outcome = importing.relocate(project, scans, progress)
    click.echo(outcome)


@cloup.command()
@options.with_project
@click.argument("file", type=PATH, required=False)
def backup(project: Project, file: Path | None) -> None:
    """Copy a project safely, even while it is in use."""
    from reviewer.store.backups import back_up

    click.echo(back_up(project, file))


@cloup.command()
@click.argument("project", type=PATH)
@click.argument("file", type=PATH, metavar="BACKUP")
def restore(project: Path, file: Path) -> None:
    """Replace a project with a backup, keeping the old file."""
    from reviewer.store import backups

    kept = backups.restore(file, project)
    click.echo(f"Restored {project}." + (f" What it held is in {kept}." if kept else ""))
