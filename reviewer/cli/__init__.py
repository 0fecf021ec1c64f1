"""The command line. Commands are thin, and import what they need only when they run."""

import click

from reviewer.cli import choosing, figures, objects, project, release, review, runs, team
from reviewer.cli.output import Commands
from reviewer.core.version import __version__


@click.group(cls=Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="reviewer")
@click.pass_context
def main(context: click.Context) -> None:
    """Find, review and repair toxic samples in 3D visual grounding datasets.

    Without a command it opens the window. To try it: reviewer demo
    """
    if context.invoked_subcommand is None:
        context.invoke(review.review)


for _module in (project, runs, choosing, review, objects, team, release, figures):
    for _command in vars(_module).values():
        if isinstance(_command, click.Command):
            main.add_command(_command)
