"""Commands for correcting a room's objects."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click
import cloup

from reviewer.cli import options, output
from reviewer.core.errors import ReviewerError

if TYPE_CHECKING:
    from reviewer.store.project import Project


@cloup.command()
@options.with_project
@click.argument("scene_id", metavar="SCENE")
@click.argument("object_id", type=int, metavar="OBJECT")
@click.option("--box", type=float, nargs=6, metavar="CX CY CZ DX DY DZ", help="Its correct box.")
@click.option("--label", help="Its correct label.")
@click.option("--name", "names", multiple=True, help="Another name that writers use for it. May be repeated.")
@click.option("--ruling", is_flag=True, help="Settle a conflict: replace every curator's correction of those parts.")
@click.option("--undo", is_flag=True, help="Withdraw all your corrections of this object.")
@options.curator
def correct(
    *,
    project: Project,
    scene_id: str,
    object_id: int,
    box: tuple[float, ...] | None,
    label: str | None,
    names: tuple[str, ...],
    ruling: bool,
    undo: bool,
    curator: str | None,
) -> None:
    """Correct an object's box, label or names.

    The geometry engine then judges its room again.
    """
    from reviewer.core.box import Box
    from reviewer.curation.decisions import correcting
    from reviewer.curation.decisions.signing import default_curator
    from reviewer.curation.scripting.listing import object_line, object_now

    curator = curator or default_curator(project)
    changes = correcting.ObjectChanges(
        box=project.scenes.frame_of(scene_id).to_standard(Box.of(box)) if box else None,
        label=label,
        names=correcting.with_names_added(project, scene_id, object_id, names),
    )
    if undo and changes.aspects:
        raise ReviewerError("--undo takes no --box, --label or --name.")
    if undo:
        correcting.undo_all(project, scene_id, object_id, curator)
    else:
        correcting.correct(project, scene_id, object_id, changes, curator=curator, ruling=ruling)
    listed = object_now(project, scene_id, object_id)
    click.echo(output.plain(object_line(listed)))
    if listed["conflicts"]:
        output.warn("Another curator corrected it differently. To settle it, correct it with --ruling.")


@cloup.command()
@options.with_project
@options.as_json
def corrections(*, project: Project, as_json: bool) -> None:
    """List the corrected objects."""
    from reviewer.curation.scripting.listing import listed_object, object_line

    for item in project.corrections.settled():
        listed = listed_object(item, project.scenes.frame_of(item.scene_id))
        if as_json:
            output.print_json(listed)
        else:
            click.echo(output.plain(object_line(listed)))
