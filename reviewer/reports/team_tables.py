"""The team's figures as tables."""

from dataclasses import replace

from reviewer.core.words import counted
from reviewer.reports.agreement import COMPARED_ACTIONS
from reviewer.reports.audits import AuditEstimate
from reviewer.reports.statistics import FEWEST, wilson
from reviewer.reports.table import Table, decimal, percent
from reviewer.reports.team import ENOUGH, Team


def _audit_note(found: AuditEstimate) -> str:
    sentences = []
    unanswered = found.drawn - found.answered
    if not found.has_enough and not unanswered:
        sentences.append(f"An estimate takes {FEWEST} answers. Draw a larger audit.")
    elif not found.has_enough:
        sentences.append(f"An estimate takes {FEWEST} answers, with some in every band of scores.")
    elif unanswered:
        sentences.append(
            f"{unanswered:,} have no clear blind answer yet; if they are the hard ones, the rate is too low."
        )
    if found.unscored_outside:
        sentences.append(
            f"It says nothing of {counted(found.unscored_outside, 'undecided sample')} without a score: "
            "judge them and draw again, or draw from everything."
        )
    if found.others_outside:
        sentences.append(
            f"It says nothing of {counted(found.others_outside, 'undecided sample')} that were flagged, or came later."
        )
    return " ".join(sentences)


def audit_table(name: str, found: AuditEstimate) -> Table:
    rows: list[tuple[str, ...]] = [
        ("Answered blind", f"{found.answered:,} of {found.drawn:,} drawn from {found.population:,}"),
        ("Found toxic", f"{found.toxic:,}"),
    ]
    if found.waiting:
        rows.append(("Of those, waiting for a second look", f"{found.waiting:,}"))
    if found.overturned:
        rows.append(("Of those, sound at a second look", f"{found.overturned:,}"))
    rows.append(("Toxic rate", found.rate_in_words))
    if found.left_interval:
        fewest, most = found.left_interval
        rows.append(
            (f"Toxic samples left among the {found.population:,}", f"about {found.left:,} ({fewest:,} to {most:,})")
        )
        rows.append(("Reviews to halve the interval", f"{found.more_to_halve:,} more"))
    return Table(f"Audit {name}", ("Measure", "Value (95% interval)"), rows, _audit_note(found))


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


def _outlook_table(team: Team) -> Table:
    rows: list[tuple[str, ...]] = []
    for each in team.outlook:
        catch = "–" if each.catch is None else f"{each.catch:,}"
        hours = "–" if each.hours is None else f"{each.hours:.1f}"
        rows.append((str(each.threshold), f"{each.flagged:,}", f"{each.pending:,}", catch, hours))
    note = f"The expected catch of toxic rows is shown once each whole score has {ENOUGH} decisions."
    if team.seconds_per_sample:
        note = f"At the team's pace of {team.seconds_per_sample:.0f} s a sample. {note}"
    columns = ("Threshold", "Flagged", "Pending", "Expected catch", "Hours")
    return Table("What each threshold would bring", columns, rows, note)


def agreement_tables(team: Team) -> list[Table]:
    """Return the report's tables on agreement. Models are left out, since they chose the samples reviewed."""
    people = replace(team, agreement=[each for each in team.agreement if not each.has_model])
    return [_agreement_table(people), _pairs_table(team), _fault_rate_table(team)]


def team_tables(team: Team) -> list[Table]:
    """Return all of the team's tables that have rows."""
    tables = [audit_table(name, found) for name, found in team.audits.items()]
    tables += [_agreement_table(team), _pairs_table(team), _fault_rate_table(team), _outlook_table(team)]
    return [table for table in tables if table.rows]
