"""The report's tables on how far each run can be trusted, for one source file."""

from collections.abc import Callable

from reviewer.core.decisions.estimates import FEWEST
from reviewer.core.errors import ReviewerError
from reviewer.core.selection import Selection
from reviewer.export.plan import PlannedFile
from reviewer.reports.grounding import Accuracy, Evaluation, approximation_note, evaluate_all, gather_picks, qualified
from reviewer.reports.jury_quality import as_percent, jury_quality
from reviewer.reports.reference import Reference
from reviewer.reports.table import Table, decimal, percent
from reviewer.store.project import Project

_NEARLY_ALL = 0.9  # of a file, that a grounder must have tried for its accuracy to be given


def juries_table(
    project: Project, file: PlannedFile, reference: Reference, threshold: float, *, leave_out: Callable[[str], None]
) -> Table:
    name = file.source.name
    rows: list[tuple[str, ...]] = []
    notes = [f"Toxic is the positive class, and a score of {threshold:g} or less a flag."]
    for run in project.runs.present("jury"):
        try:
            quality = jury_quality(project, run, reference, threshold, source=name)
        except ReviewerError:
            leave_out(f"The accuracy of {run.name} on {name}: none of the samples that it scored is decided.")
            continue
        toxic = quality["toxic"]
        if quality["n"] < FEWEST or toxic["precision"]["value"] is toxic["recall"]["value"] is None:
            why = " ".join(quality["to_do"]) or f"It takes {FEWEST} labels, and there are {quality['n']}."
            leave_out(f"The accuracy of {run.name} on {name}. {why}")
            continue
        figures = [as_percent(figure) for figure in (toxic["precision"], toxic["recall"], toxic["f1"])]
        area = decimal(quality["auc"]["value"], quality["auc"]["interval"])
        rows.append((run.name, f"{quality['scored']:,}", f"{quality['n']:,}", *figures, area))
        notes += [f"{run.name}: {advice}" for advice in quality["to_do"]]
    notes.append(
        "A decision stands for its own sample, and was mostly made with a score in view, which flatters that jury. "
        "An audit's blind answers are weighted to stand for the rest."
    )
    columns = ("Jury", "Scored", "Labelled", "Precision", "Recall", "F1", "AUC")
    return Table(f"Juries against the curators, on {name}", columns, rows, " ".join(notes))


def grounders_on(project: Project, file: PlannedFile, *, leave_out: Callable[[str], None]) -> Evaluation | None:
    name = file.source.name
    complete = []
    for run in project.runs.present("ground"):
        picks = project.runs.picks(run)
        tried = sum(row.key in picks for row in file.rows)
        if project.runs.only_as_edited(run):
            leave_out(
                f"The accuracy of {run.name} on {name}: it has seen some rows only as edited (see --as-imported)."
            )
        elif tried < max(FEWEST, _NEARLY_ALL * len(file.rows)):
            leave_out(f"The accuracy of {run.name} on {name}: it has tried {tried:,} of {len(file.rows):,} rows.")
        else:
            complete.append(run.id)
    if not complete:
        return None
    return evaluate_all(project, gather_picks(project, files=(), runs=complete), Selection(sources=(name,)))


def _loose_cell(part: Accuracy) -> str:
    return qualified(percent(part["acc@0.25"] if part["n"] >= FEWEST else None, part["interval@0.25"]), part)


def grounders_table(result: Evaluation, name: str) -> Table:
    rows: list[tuple[str, ...]] = []
    for model in (result, *result["others"]):
        overall = model["overall"]
        loose = map(_loose_cell, (model["unique"], model["multiple"], overall))
        tight = qualified(percent(overall["acc@0.5"], overall["interval@0.5"]), overall)
        rows.append((model["name"], *loose, tight))
    columns = ("Grounder", "Unique @0.25", "Multiple @0.25", "Overall @0.25", "Overall @0.5")
    note = (
        f"On the rows as imported: {result['unique']['n']:,} unique and {result['multiple']['n']:,} multiple, "
        f"by {result['unique_rule']}. {approximation_note(result['overall']['approximate'])}"
    ).rstrip()
    return Table(f"Grounding accuracy on {name}", columns, rows, note)
