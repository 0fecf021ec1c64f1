"""Arguments and options that several commands share. Each group reaches the command as one value."""

import functools
import inspect
import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import click

from reviewer.cli import output
from reviewer.core.decision import STATUSES, Status
from reviewer.core.sample import LISTENERS, Listener
from reviewer.core.selection import Selection
from reviewer.core.verdict import DEFAULT_THRESHOLD
from reviewer.core.words import coded

Command: TypeAlias = Callable[..., None]
Decorator: TypeAlias = Callable[[Command], Command]

_MOST = 10**9


class UserPath(click.Path):
    """A path with `~` expanded, which a shell leaves undone in quotes and after `=`."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(os.path.expanduser(value), param, ctx)  # noqa: PTH111 (pathlib's can raise)


class Number(click.FloatRange):
    """A number in a range, which NaN is not."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value!r} is not a number.", param, ctx)
        return number


PATH = UserPath(path_type=Path)
SCORE = Number(0, 10)
COUNT = click.IntRange(0, _MOST)

curator = click.option("--curator", metavar="NAME", help="By default the login name.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
threshold = click.option(
    "--threshold",
    type=SCORE,
    default=DEFAULT_THRESHOLD,
    show_default=True,
    help="Samples at or below this score are flagged.",
)


def group(name: str, *options: Decorator) -> Callable[[Callable[..., object]], Decorator]:
    """Turns a function that makes one value of some options into a decorator for commands.

    The command gets those options, and is passed that value as `name`.
    """

    def with_builder(build: Callable[..., object]) -> Decorator:
        own_names = inspect.signature(build).parameters

        def decorate(command: Command) -> Command:
            @functools.wraps(command)
            def wrapper(**values: Any) -> None:
                own = {own_name: values.pop(own_name) for own_name in own_names}
                command(**values, **{name: build(**own)})

            for option in reversed(options):
                option(wrapper)
            return wrapper

        return decorate

    return with_builder


def with_project(command: Command) -> Command:
    """The PROJECT argument, opened for the length of the command."""

    @functools.wraps(command)
    def wrapper(project: Path, **values: Any) -> None:
        from reviewer.engines.changes import needs_renewing, open_project, renew

        with open_project(project) as opened:
            if needs_renewing(opened):
                with output.progress_bar("Renewing stale results") as progress:
                    renew(opened, progress=progress)
            command(project=opened, **values)

    return click.argument("project", type=PATH)(wrapper)


def _shard(text: str) -> tuple[int, int]:
    part, _, count = text.partition("/")
    if not (part.isdecimal() and count.isdecimal() and 1 <= int(part) <= int(count) < _MOST):
        raise click.BadParameter("write I/N, with I from 1 to N.", param_hint="--shard")
    return int(part), int(count)


@group(
    "selection",
    click.option("--scene", multiple=True, metavar="ID", help="Only this scene. Filters may be repeated."),
    click.option("--source", multiple=True, metavar="NAME", help="Only samples from the file of this name."),
    click.option("--key", multiple=True, metavar="KEY", help="Only this sample."),
    click.option("--status", multiple=True, type=click.Choice(STATUSES), help="Only samples with this status."),
    click.option("--cause", multiple=True, metavar="CAUSE", help="Only samples flagged for this, such as several_fit."),
    click.option("--min-score", type=SCORE, help="Only samples that score this or more."),
    click.option("--max-score", type=SCORE, help="Only samples that score this or less."),
    click.option(
        "--listener", type=click.Choice(LISTENERS), help="Only where Nr3D's listener found, or missed, the target."
    ),
    click.option("--search", default="", metavar="WORDS", help="Only descriptions with these words."),
    click.option("--sample", type=COUNT, metavar="N", help="Only N samples, drawn at random."),
    click.option("--seed", type=COUNT, default=0, help="The seed of random draws."),
    click.option("--shard", metavar="I/N", help="Only part I of N, counted from 1."),
    click.option("--limit", type=COUNT, metavar="N", help="Only the first N that match, done before or not."),
)
def _selection(
    *,
    scene: tuple[str, ...],
    source: tuple[str, ...],
    key: tuple[str, ...],
    status: tuple[Status, ...],
    cause: tuple[str, ...],
    min_score: float | None,
    max_score: float | None,
    listener: Listener | None,
    search: str,
    sample: int | None,
    seed: int,
    shard: str | None,
    limit: int | None,
) -> Selection:
    return Selection(
        keys=key,
        scenes=scene,
        sources=source,
        statuses=status,
        causes=tuple(map(coded, cause)),
        min_score=min_score,
        max_score=max_score,
        listener=listener,
        search=search,
        sample=sample,
        seed=seed,
        shard=_shard(shard) if shard else None,
        limit=limit,
    )


def filters(command: Command) -> Command:
    """The options that choose samples. They must name things that the project has."""

    @functools.wraps(command)
    def checked(**values: Any) -> None:
        values["project"].states.require_known(values["selection"])
        command(**values)

    return _selection(checked)
