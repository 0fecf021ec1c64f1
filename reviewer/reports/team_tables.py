"""The team's figures as tables."""

from collections.abc import Mapping
from dataclasses import replace

from reviewer.core.decisions.estimates import wilson
from reviewer.reports.agreement import COMPARED_ACTIONS
from reviewer.reports.audits import Rate
from reviewer.reports.table import Table, decimal, percent
from reviewer.reports.team import Team


def audits_table(audits: Mapping[str, Rate]) -> Table:
    rows: list[tuple[str, ...]] = []
    for title, found in audits.items():
        answered = f"{found.answered:,} of {found.drawn:,}"
        rows.append((title, answered, f"{found.toxic:,}", f"{found.overturned:,}", f"{found.waiting:,}"))
    return Table("Audits", ("Audit", "Answered", "Missed", "Overturned", "No second look yet"), rows)


def _agreement_table(team: Team) -> Table:
    rows: list[tuple[str, ...]] = []
    for each in team.agreement:
        alpha = decimal(each.alpha, each.alpha_interval)
        rows.append((each.raters, f"{each.samples:,}", percent(each.raw), alpha, decimal(each.ac1)))
    columns = ("Raters", "Samples", "Raw", "Krippendorff's alpha", "Gwet's AC1")
    note = "On independent first decisions, and so on the samples that were reviewed."
    return Table("Agreement", columns, rows, note, [each.samples for each in team.agreement])


def _pairs_table(team: Team) -> Table:
    rows: list[tuple[str, ...]] = []
    if any(any(counts.values()) for counts in team.confusion.values()):
        rows = [(action, *map(str, counts.values())) for action, counts in team.confusion.items()]
    pairs = sum(count for one, counts in team.confusion.items() for other, count in counts.items() if one <= other)
    return Table("Pairs of first decisions", ("", *COMPARED_ACTIONS), rows, sizes=[pairs] * len(rows))


def _fault_rate_table(team: Team) -> Table:
    rows: list[tuple[str, ...]] = []
    for kind, counts in team.fault_rates.items():
        rate = counts.toxic / counts.of
        rows.append((kind, f"{counts.of:,}", percent(rate, wilson(rate, counts.of))))
    columns = ("Samples", "Decisions", "Called toxic")
    sizes = [counts.of for counts in team.fault_rates.values()]
    return Table("Blind against assisted", columns, rows, "Flagged when it was decided.", sizes)


def agreement_tables(team: Team) -> list[Table]:
    """Return the report's tables on agreement. Models are left out, since they chose the samples reviewed."""
    people = replace(team, agreement=[each for each in team.agreement if not each.has_model])
    return [_agreement_table(people), _pairs_table(team), _fault_rate_table(team)]


def team_tables(team: Team) -> list[Table]:
    """Return all of the team's tables that have rows."""
    tables = [audits_table(team.audits), _agreement_table(team), _pairs_table(team), _fault_rate_table(team)]
    return [table for table in tables if table.rows]
