"""Compares two runs on the samples as imported."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from reviewer.core.decisions.estimates import FEWEST
from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import Run
from reviewer.core.results.verdict import SOUND_FROM, TOP_SCORE
from reviewer.reports import statistics
from reviewer.reports.grounding import approximation_note
from reviewer.reports.jury_quality import as_percent, in_points, jury_quality, lead_in_f1
from reviewer.reports.reference import reference_of
from reviewer.reports.runs import cost_in_words, figures_of_run
from reviewer.reports.table import Table, decimal, percent
from reviewer.reports.weighting import Estimate
from reviewer.store.project import Project

NO_ANSWER = "none"
_SURELY_TOXIC = 1  # the scores at which the grid is cut, besides the threshold
_SURELY_SOUND = 8


@dataclass(frozen=True)
class Side:
    """One run's answers, sorted into the groups that are the grid's rows or columns."""

    run: Run
    groups: Mapping[str, bool | None]  # whether each counts against a sample: it was flagged, or missed
    group_of: Mapping[str, str]  # by key

    def is_against(self, key: str) -> bool:
        return bool(self.groups[self.group_of[key]])


@dataclass(frozen=True)
class RunComparison:
    """A cross-tabulation of two runs, with the first's groups as rows and the second's as columns."""

    first: Side
    second: Side
    cells: Mapping[tuple[str, str], tuple[str, ...]]  # the keys in each; those that neither answered are left out
    tables: list[Table]

    def keys_in(self, row: str, column: str) -> tuple[str, ...]:
        return self.cells.get((row, column), ())

    @property
    def grid(self) -> Table:
        columns = list(self.second.groups)
        rows: list[tuple[str, ...]] = [
            (row, *(f"{len(self.keys_in(row, column)):,}" for column in columns)) for row in self.first.groups
        ]
        return Table(f"{self.first.run.name} (rows) against {self.second.run.name} (columns)", ("", *columns), rows)


def _side(project: Project, run: Run, threshold: float) -> Side:
    if run.kind == "ground":
        hits = project.runs.agreements(run)
        group_of = {key: "hit" if is_hit else "miss" for key, is_hit in hits.items()}
        return Side(run, {"miss": True, "hit": False, NO_ANSWER: None}, group_of)
    tops = sorted({_SURELY_TOXIC, threshold, SOUND_FROM, _SURELY_SOUND, TOP_SCORE})
    names = {top: f"{bottom:g}–{top:g}" for bottom, top in pairwise([0, *tops])}
    scores = project.runs.scores(run)
    group_of = {key: names[next(top for top in tops if score <= top)] for key, score in scores.items()}
    return Side(run, {**{name: top <= threshold for top, name in names.items()}, NO_ANSWER: None}, group_of)


def _share(hits: Sequence[bool], rooms: Sequence[str]) -> str:
    if len(hits) < FEWEST:
        return f"{sum(hits):,} of {len(hits):,}"
    return percent(sum(hits) / len(hits), statistics.share_interval(hits, rooms))


def _agreement_table(first: Side, second: Side, both: Mapping[str, str]) -> Table:
    """`both` has the scene of each sample that both runs answered."""
    pairs = [(first.is_against(key), second.is_against(key)) for key in both]
    alpha = statistics.krippendorff_alpha(statistics.rating_counts(pairs)) if len(both) >= FEWEST else None
    row = (f"{len(both):,}", _share([one == other for one, other in pairs], list(both.values())), decimal(alpha))
    note = "On whether to count against a sample: a jury by flagging it, a grounder by missing its target."
    return Table("Agreement", ("Answered by both", "Agree", "Krippendorff's alpha"), [row], note)


def _difference(project: Project, sides: tuple[Side, Side], both: Mapping[str, str], threshold: float) -> list[str]:
    """Say by how much the second run is better than the first, if they are of one kind and that is known."""
    first, second = sides
    if first.run.kind != second.run.kind or len(both) < FEWEST:
        return []
    if first.run.kind == "jury":
        measure = "F1"
        found = lead_in_f1(project, second.run, first.run, threshold)
    else:
        measure = "Targets found"
        baseline, hits = ([not side.is_against(key) for key in both] for side in (first, second))
        interval = statistics.difference_interval(hits, baseline, list(both.values()))
        found = Estimate(value=(sum(hits) - sum(baseline)) / len(both), interval=interval)
    if found["value"] is None:
        return []
    return [f"{measure}, {second.run.name} less {first.run.name}: {in_points(found)} points, with rooms paired."]


def _against_the_curators(project: Project, run: Run, threshold: float) -> tuple[dict[str, str], list[str]]:
    """Return a jury's precision and recall against the curators, and advice on any that are missing."""
    try:
        quality = jury_quality(project, run, reference_of(project), threshold)
    except ReviewerError:
        return {"Precision": "–", "Recall": "–"}, ["None of its samples is decided yet."]
    toxic = quality["toxic"]
    return {"Precision": as_percent(toxic["precision"]), "Recall": as_percent(toxic["recall"])}, quality["to_do"]


def _count_approximate(project: Project, keys: Container[str]) -> int:
    """Count the samples among these whose target has only an approximate box."""
    return sum(
        state.source.key in keys and scene.has_approximate_box(state.source.targets)
        for scene in project.scenes.approximate()
        for state in project.states.of_scene(scene.id)
    )


def _runs_table(project: Project, sides: tuple[Side, Side], both: Mapping[str, str], threshold: float) -> Table:
    rooms = list(both.values())
    columns = []
    notes = _difference(project, sides, both, threshold)
    has_a_grounder = any(side.run.kind == "ground" for side in sides)
    if has_a_grounder and (caution := approximation_note(_count_approximate(project, both))):
        notes.append(caution)
    for side in sides:
        figures = figures_of_run(project, side.run)
        column = {"Samples answered": f"{len(side.group_of):,}", "Cost": cost_in_words(figures)}
        if figures["cost"]:
            column["Cost of 1,000 samples"] = f"${1000 * figures['cost'] / max(figures['samples'], 1):,.2f}"
        against = list(map(side.is_against, both))
        if side.run.kind == "ground":
            column["Finds the target, where both answered"] = _share([not each for each in against], rooms)
        else:
            column["Flags, where both answered"] = _share(against, rooms)
            accuracy, to_do = _against_the_curators(project, side.run, threshold)
            column |= accuracy
            notes += [f"{side.run.name}: {advice}" for advice in to_do]
        columns.append(column)
    first, second = columns
    rows: list[tuple[str, ...]] = [(name, first.get(name, ""), second.get(name, "")) for name in first | second]
    return Table("Cost and accuracy", ("", *(side.run.name for side in sides)), rows, " ".join(notes))


def compare_runs(project: Project, first_run: Run, second_run: Run, threshold: float) -> RunComparison:
    first = _side(project, first_run, threshold)
    second = _side(project, second_run, threshold)
    cells = defaultdict(list)
    for key in {**first.group_of, **second.group_of}:
        cells[first.group_of.get(key, NO_ANSWER), second.group_of.get(key, NO_ANSWER)].append(key)
    scenes = project.states.scenes_by_key()
    both = {key: scenes[key] for key in first.group_of if key in second.group_of}
    tables = [_agreement_table(first, second, both), _runs_table(project, (first, second), both, threshold)]
    return RunComparison(first, second, {cell: tuple(keys) for cell, keys in cells.items()}, tables)
