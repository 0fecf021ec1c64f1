"""Arguments and options that several commands share."""

from __future__ import annotations

import functools
import inspect
import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import click
import cloup

from reviewer.cli import output
from reviewer.core.choices import DEFAULT_THRESHOLD, LISTENERS, STATUSES
from reviewer.core.words import coded

if TYPE_CHECKING:
    from reviewer.core.choices import Listener, Status
    from reviewer.core.selection import Selection

Command: TypeAlias = Callable[..., None]
Decorator: TypeAlias = Callable[[Command], Command]

_MOST = 10**9


class UserPath(click.Path):
    """A path with `~` expanded, since a shell does not expand it in quotes or after `=`."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(os.path.expanduser(value), param, ctx)  # noqa: PTH111 (pathlib's can raise)


class Number(click.FloatRange):
    """A finite number in a range. click's own FloatRange accepts NaN."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value!r} is not a number.", param, ctx)
        return number


def count(value: str) -> int:
    """Convert to a whole number from 0 up. As an option's own type, IntRange would print its huge bound in the help."""
    return int(click.IntRange(0, _MOST)(value))


def finite(value: str) -> float:
    """Convert to any finite number. As an option's own type, an unbounded Number would print `x<=None` in the help."""
    return float(Number()(value))


PATH = UserPath(path_type=Path)
SCORE = Number(0, 10)

curator = click.option("--curator", metavar="NAME", help="Your name; by default a bundle's curator, or the login name.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
threshold = click.option(
    "--threshold",
    type=SCORE,
    metavar="T",
    default=DEFAULT_THRESHOLD,
    show_default=True,
    help="Samples at or below this score are flagged.",
)


def combine(name: str, *options: Decorator) -> Callable[[Callable[..., object]], Decorator]:
    """Turn a function that builds one value from several options into a decorator for commands.

    A decorated command has those options, and receives the built value as its argument `name`.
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
    """Add the PROJECT argument, and keep that project open while the command runs."""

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


@combine(
    "selection",
    cloup.option_group(
        "Filters",
        "The first five may be repeated.",
        click.option("--scene", multiple=True, metavar="ID", help="Only this scene."),
        click.option("--source", multiple=True, metavar="NAME", help="Only samples from this file."),
        click.option("--key", multiple=True, metavar="KEY", help="Only this sample."),
        click.option("--status", multiple=True, type=click.Choice(STATUSES), help="Only this status."),
        click.option("--cause", multiple=True, metavar="CAUSE", help="Only this cause, such as several_fit."),
        click.option("--min-score", type=SCORE, metavar="S", help="Only scores of S or more."),
        click.option("--max-score", type=SCORE, metavar="S", help="Only scores of S or less."),
        click.option(
            "--listener", type=click.Choice(LISTENERS), help="Only where Nr3D's listener found, or missed, the target."
        ),
        click.option("--search", default="", metavar="WORDS", help="Only descriptions with these words."),
        click.option("--sample", type=count, metavar="N", help="Only N samples, drawn at random."),
        click.option("--seed", type=count, default=0, metavar="N", help="The seed of random draws."),
        click.option("--shard", metavar="I/N", help="Only part I of N, counted from 1."),
        click.option("--limit", type=count, metavar="N", help="Only the first N, counting those already done."),
    ),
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
    from reviewer.core.selection import Selection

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
    """Add the options that select samples, and refuse values that the project does not have."""

    @functools.wraps(command)
    def checked(**values: Any) -> None:
        values["project"].states.require_known(values["selection"])
        command(**values)

    return _selection(checked)
