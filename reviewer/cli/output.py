"""Results go to standard output; progress, warnings and errors to standard error."""

import io
import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click
import cloup

from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import Progress
from reviewer.reports.table import Table

if TYPE_CHECKING:
    from reviewer.core.scenes.scene import Finding

Kind = TypeVar("Kind", bound=str)

_CONTROLS = dict.fromkeys([*range(32), *range(127, 160)], " ")
_LISTED = 10  # findings of each kind that a warning lists


def plain(text: object) -> str:
    """Return the text on one line, without control characters, by which a description could drive a terminal."""
    return str(text).translate(_CONTROLS)


def warn(text: str) -> None:
    click.echo(plain(text), err=True)


def examples(*commands: str) -> str:
    """Return an epilog that ends a command's help with these examples. The `\\b` stops click from rewrapping them."""
    return "\n".join(["\b", "Examples:", *(f"  reviewer {command}" for command in commands)])


class Commands(cloup.Group):
    """The group of all commands. It reports a user's mistake in one line, with no traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="replace")  # a console's code page may lack a description's letters
        try:
            return super().invoke(ctx)
        except ReviewerError as error:
            raise click.ClickException(plain(error)) from error
        except click.UsageError as error:
            hint = f" See `{error.ctx.command_path} --help`." if error.ctx else ""
            raise click.UsageError(plain(error.format_message()) + hint) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            raise click.ClickException(plain(f"{error.filename or 'A file'}: {error.strerror or error}.")) from error
        except KeyboardInterrupt:
            warn("Stopped. What was finished is kept; the same command goes on from there.")
            raise click.exceptions.Exit(130) from None


def print_json(value: object) -> None:
    sys.stdout.write(json.dumps(value) + "\n")


def print_tables(tables: Iterable[Table]) -> None:
    from rich import box
    from rich import table as rich_table
    from rich.console import Console

    console = Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 140)
    for table in tables:
        drawn = rich_table.Table(*table.columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for row in table.rows:
            drawn.add_row(*map(plain, row))
        console.print(plain(table.title), style="bold")
        console.print(drawn)
        if table.note:
            console.print(plain(table.note), style="dim")
        console.print()


def print_findings(groups: "Mapping[Kind, list[Finding]]", *, whole: bool) -> None:
    """Print every finding as a result if `whole` is set, or else the first few of each kind as a warning."""
    from reviewer.curation.imports.checks import LEFT_OUT_KINDS

    for kind, findings in groups.items():
        shown = findings if whole or kind in LEFT_OUT_KINDS else findings[:_LISTED]
        lines = [f"{kind}: {len(findings):,} in all"]
        for finding in shown:
            lines.append(f"  {finding.subject}: {finding.detail}" if finding.detail else f"  {finding.subject}")
        if len(shown) < len(findings):
            lines.append(f"  and {len(findings) - len(shown):,} more; `reviewer check` lists them all")
        for line in lines:
            click.echo(plain(line), err=not whole)


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield Progress(on_note=warn)
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        title,
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        "{task.fields[detail]}",
        bars.TimeRemainingColumn(),
    )
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=None, detail="")

        def show(progress: Progress) -> None:
            bar.update(task, completed=progress.done, total=progress.total, detail=progress.detail)

        def print_note(note: str) -> None:
            bar.console.print(plain(note), markup=False, highlight=False, emoji=False)

        yield Progress(on_change=show, on_note=print_note)
