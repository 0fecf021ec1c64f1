"""The command that draws an audit, has a model read it, and prints what it shows."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING

import click
import cloup

from reviewer.cli import engine_options, options, output
from reviewer.cli.runs import carry_out

if TYPE_CHECKING:
    from reviewer.cli.engine_options import RunMode
    from reviewer.core.decisions.audit import Audit
    from reviewer.llm.endpoint import Endpoint
    from reviewer.store.project import Project

_HOW_TO_ANSWER = (
    "Answer it in the window's Audit queue, or deal it out with `reviewer assign --audit`. Nobody is asked about a row "
    "whose target they have seen, so if you work alone, have a model read the rest: `reviewer audit --model NAME`."
)


def _print_result(project: Project, chosen: Audit, threshold: float | None, *, as_json: bool) -> None:
    from reviewer.reports.release import audit_result
    from reviewer.reports.team_tables import audits_table

    result = audit_result(project, chosen, threshold)
    if as_json:
        drawn = asdict(chosen)
        for stratum in drawn["strata"]:
            del stratum["members"]
        output.print_json(drawn | result.as_json())
        return
    output.print_tables([audits_table({chosen.title: result.found})])
    for sentence in (sentence for file in result.files for sentence in file.sentences):
        click.echo(output.plain(sentence))


@cloup.command(
    epilog=output.examples("audit clean.reviewer --draw 200 --threshold 1", "audit clean.reviewer --model M")
)
@options.with_project
@cloup.option_group(
    "Drawing",
    click.option("--draw", type=click.IntRange(1), metavar="N", help="Draw N of the rows that an export would hold."),
    click.option("--everything", is_flag=True, help="Draw from the source instead: every row, as it was imported."),
    click.option(
        "--stratified/--no-stratified", default=True, help="Use the scores to need fewer answers, as by default."
    ),
    click.option("--seed", type=options.count, default=0, metavar="N", help="The draw's seed."),
)
@click.option(
    "--threshold",
    type=options.SCORE,
    metavar="T",
    help="The export's threshold. Without --draw, it is by default that of the newest audit.",
)
@options.as_json
@engine_options.model
@engine_options.run_mode
def audit(
    *,
    project: Project,
    draw: int | None,
    stratified: bool,
    everything: bool,
    seed: int,
    threshold: float | None,
    as_json: bool,
    endpoint: Endpoint | None,
    mode: RunMode,
) -> None:
    """Draw a blind audit, or say how toxic the release is.

    With a model, have it answer the rows of the newest audit that nobody has.
    """
    from reviewer.curation.audits.audit import Draw, draw_audit
    from reviewer.curation.audits.model_audit import read_blind, reading_request
    from reviewer.curation.queues import newest_audit

    if draw:
        chosen = draw_audit(project, Draw(draw, threshold, seed, of_the_source=everything, stratified=stratified))
        project.audits.add(chosen)
    else:
        chosen = newest_audit(project)
    if endpoint:
        carry_out(project, reading_request(project, chosen, endpoint, mode.options), mode, read_blind, is_quiet=True)
    elif draw:
        output.warn(_HOW_TO_ANSWER)
    _print_result(project, chosen, chosen.drops_at if threshold is None else threshold, as_json=as_json)
