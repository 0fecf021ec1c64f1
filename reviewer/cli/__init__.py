"""The command line. Commands are thin, and import what they need only when they run."""

import click
import cloup

from reviewer.cli import audit, choosing, figures, objects, project, release, review, runs, team
from reviewer.cli.output import Commands
from reviewer.core.version import __version__


@cloup.group(
    cls=Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="`reviewer COMMAND --help` lists a command's options.",
)
@click.version_option(__version__, prog_name="reviewer")
@click.pass_context
def main(context: click.Context) -> None:
    """Find, review and repair toxic samples in 3D visual grounding datasets.

    Without a command it opens the window. To try it: reviewer demo
    """
    if context.invoked_subcommand is None:
        context.invoke(review.review)


main.section("Clean a split", review.demo, project.import_, runs.judge, runs.ground, review.review, release.export)
main.section(
    "Review without the window", review.list_samples, review.show, review.decide, objects.correct, objects.corrections
)
main.section("Work in a team", team.assign, team.merge, figures.stats, team.calibrate)
main.section(
    "Measure and publish",
    audit.audit,
    figures.evaluate,
    figures.evaluate_jury,
    release.report,
    release.apply,
    release.verify,
)
main.section(
    "Manage runs", choosing.list_runs, choosing.compare, choosing.choose, choosing.change_run, choosing.import_run
)
main.section("Try and tune the engines", runs.query, runs.features, figures.fit)
main.section("Maintain a project", project.check, project.relocate, project.backup, project.restore, review.doctor)
