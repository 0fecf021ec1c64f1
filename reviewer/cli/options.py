"""Arguments and options that several commands share. Each group reaches the command as one value."""

import functools
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import click

from reviewer.core.faults import DEFAULT_THRESHOLD
from reviewer.core.selection import Selection
from reviewer.core.words import coded

Command: TypeAlias = Callable[..., None]
Decorator: TypeAlias = Callable[[Command], Command]

PATH = click.Path(path_type=Path)


class Number(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not math.isfinite(number := super().convert(value, param, ctx)):
            self.fail(f"{value!r} is not a number.", param, ctx)
        return number


SCORE = Number(0, 10)
COUNT = click.IntRange(0, 10**9)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
threshold = click.option(
    "--threshold",
    type=SCORE,
    default=DEFAULT_THRESHOLD,
    show_default=True,
    help="Samples at or below this score are flagged.",
)


def grouped(name: str, build: Callable[..., object], options: Sequence[tuple[str, dict[str, Any]]]) -> Decorator:
    """Add options to a command, and pass it what `build` makes of them as `name`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**values: Any) -> None:
            own = {(field := flag[2:].replace("-", "_")): values.pop(field) for flag, _ in options}
            command(**values, **{name: build(**own)})

        for flag, settings in reversed(options):
            click.option(flag, **settings)(wrapper)
        return wrapper

    return decorate


def with_project(command: Command) -> Command:
    """The PROJECT argument, opened for the length of the command."""

    @functools.wraps(command)
    def wrapper(project: Path, **values: Any) -> None:
        from reviewer.store.project import Project

        with Project(project) as opened:
            command(project=opened, **values)

    return click.argument("project", type=PATH)(wrapper)


def _selection(
    scene: tuple[str, ...],
    source: tuple[str, ...],
    status: tuple[str, ...],
    cause: tuple[str, ...],
    key: tuple[str, ...],
    shard: str | None,
    search: str,
    **rest: Any,
) -> Selection:
    part = None
    if shard:
        index, _, count = shard.partition("/")
        if not (index.isdecimal() and count.isdecimal() and 1 <= int(index) <= int(count) < 10**9):
            raise click.BadParameter("write I/N, with I from 1 to N.", param_hint="--shard")
        part = int(index), int(count)
    return Selection(
        key, scene, source, statuses=status, causes=tuple(map(coded, cause)), shard=part, search=search, **rest
    )


_STATUSES = ("pending", "accepted", "edited", "discarded", "unsure", "conflict")
_filters = grouped(
    "selection",
    _selection,
    [
        ("--scene", {"multiple": True, "metavar": "ID", "help": "Only this scene. Filters may be repeated."}),
        (
            "--source",
            {"multiple": True, "metavar": "NAME", "help": "Only samples from the file of this name."},
        ),
        ("--key", {"multiple": True, "metavar": "KEY", "help": "Only this sample."}),
        (
            "--status",
            {"multiple": True, "type": click.Choice(_STATUSES), "help": "Only samples with this status."},
        ),
        (
            "--cause",
            {
                "multiple": True,
                "metavar": "CAUSE",
                "help": "Only samples flagged for this, such as several_fit.",
            },
        ),
        ("--min-score", {"type": SCORE, "help": "Only samples that score this or more."}),
        ("--max-score", {"type": SCORE, "help": "Only samples that score this or less."}),
        ("--search", {"default": "", "metavar": "WORDS", "help": "Only descriptions with these words."}),
        ("--sample", {"type": COUNT, "metavar": "N", "help": "Only N samples, drawn at random."}),
        ("--seed", {"type": COUNT, "default": 0, "help": "The seed of random draws."}),
        ("--shard", {"metavar": "I/N", "help": "Only part I of N, counted from 1."}),
        ("--limit", {"type": COUNT, "metavar": "N", "help": "Only the first N that match, done before or not."}),
    ],
)


def filters(command: Command) -> Command:
    @functools.wraps(command)
    def checked(**values: Any) -> None:
        values["project"].states.require_known(values["selection"])
        command(**values)

    return _filters(checked)


def _endpoint(endpoint: str | None, price: tuple[float, float] | None, **rest: Any) -> object:
    if endpoint is None and rest["model"] is None and rest["base_url"] is None:
        return None
    from reviewer.llm.endpoint import resolve_endpoint

    return resolve_endpoint(endpoint, **rest, **dict(zip(("input_price", "output_price"), price or (), strict=False)))


model = grouped(
    "endpoint",
    _endpoint,
    [
        ("--model", {"metavar": "NAME", "help": "A model to use in place of the geometry engine."}),
        (
            "--base-url",
            {"metavar": "URL", "help": "Its OpenAI-compatible endpoint. The key comes from OPENAI_API_KEY."},
        ),
        ("--endpoint", {"metavar": "NAME", "help": "A named endpoint from the configuration file."}),
        (
            "--price",
            {
                "type": Number(0),
                "nargs": 2,
                "metavar": "IN OUT",
                "help": "Dollars for a million input and output tokens.",
            },
        ),
        ("--concurrency", {"type": int, "metavar": "N", "help": "Calls at once (8)."}),
        ("--max-tokens", {"type": int, "metavar": "N", "help": "The longest reply (1500)."}),
        ("--temperature", {"type": float, "help": "By default the server's own."}),
    ],
)


def _finder(
    finder: str, proposals: Path | None, features: Path | None, encoder: str | None, classes: str | None
) -> object:
    from reviewer.grounder.finders.base import FinderSettings

    if finder == "objects" and (proposals or features):
        raise click.UsageError("--proposals and --features need the --finder that reads them.")
    folder = proposals if finder == "proposals" else features
    return FinderSettings(finder, str(folder.resolve()) if folder else None, encoder, classes)


finder = grouped(
    "finder",
    _finder,
    [
        (
            "--finder",
            {
                "type": click.Choice(("objects", "proposals", "openscene", "lerf", "fused")),
                "default": "objects",
                "show_default": True,
            },
        ),
        (
            "--proposals",
            {"type": PATH, "metavar": "DIR", "help": "Object tables or mask folders from a detector."},
        ),
        (
            "--classes",
            {
                "metavar": "nyu40|TSV",
                "help": "How mask folders number classes: nyu40, or ScanNet's label map for ScanNet200.",
            },
        ),
        ("--features", {"type": PATH, "metavar": "DIR", "help": "OpenScene or LERF files."}),
        ("--encoder", {"metavar": "NAME", "help": "The image-text model that the features belong to."}),
    ],
)
