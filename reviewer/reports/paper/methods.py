"""A paragraph for a paper's methods, in which every statement is one of the project's own facts."""

from collections.abc import Iterator, Sequence

from reviewer.core.decisions.decision import Decision, last_words
from reviewer.core.version import __version__
from reviewer.core.words import counted, listed
from reviewer.export.manifest import scoring_entry
from reviewer.export.plan import ExportPlan
from reviewer.reports.paper.summary import FileSummary
from reviewer.store.project import Project
from reviewer.store.tables import meta


def _scoring(project: Project, plan: ExportPlan, decisions: Sequence[Decision]) -> str:
    """Write the sentence on scoring. It also names the runs that curators used, if later ones replaced them."""
    now = scoring_entry(project, plan.policy)["in_words"]
    went_by = {decision.scored_by for decision in decisions}
    earlier = dict.fromkeys(run.name for run in project.runs.all("jury") if run.id in went_by and run.name not in now)
    by_whom = f"{now} (during the review also by {listed(earlier)})" if earlier else now
    return (
        f"Descriptions were scored from 0 (toxic) to 10 (sound) by {by_whom}, "
        f"and flagged at {plan.policy.flagged_at:g} or less."
    )


def _review(decisions: Sequence[Decision]) -> str:
    curators = counted(len({decision.curator for decision in decisions}), "curator")
    ways = {
        "with the scores in view": sum("scores" in decision.visible for decision in decisions),
        "blind to the target": sum(decision.blind for decision in decisions),
        "through a script": sum(not decision.visible for decision in decisions),
    }
    how = listed(f"{count:,} {way}" for way, count in ways.items() if count)
    sentence = f"In all, {curators} made {counted(len(decisions), 'decision')}{f', {how}' if how else ''}."
    if in_bulk := sum(decision.is_one_of_many for decision in decisions):
        sentence += f" Keys that decide several rows at once made {in_bulk:,} of them."
    if engines := {decision.proposal for decision in decisions if decision.proposal}:
        sentence += f" Repairs were proposed by {listed(sorted(engines))}."
    return sentence


def _of_edits(file: FileSummary) -> Iterator[str]:
    names = {"typed": "typed", "repair": "taken from an engine", "changed repair": "taken from an engine and changed"}
    if counts := [f"{file.origins[origin]:,} {name}" for origin, name in names.items() if origin in file.origins]:
        yield f"Of the edits, there are {listed(counts)}."


def _of_file(file: FileSummary, threshold: float | None) -> Iterator[str]:
    scored = "" if file.scored == file.rows else f"{file.scored:,} were scored, "
    yield (
        f"Of the {counted(file.rows, 'description')} in {file.source.name}, {scored}{file.flagged:,} were flagged and "
        f"{file.decided:,} settled in review: {file.count('accepted'):,} were accepted, "
        f"{file.count('edited', 'not one target'):,} edited and {file.count('discarded'):,} discarded."
    )
    yield from _of_edits(file)
    if dropped := file.count("below threshold"):
        yield f"Another {dropped:,} were dropped for a score of {threshold:g} or less."
    if unscored := file.count("unscored"):
        yield f"Another {unscored:,} were dropped for want of a score."
    flagged = f", of which {file.flagged_unsettled:,} are flagged and not settled" if file.flagged_unsettled else ""
    yield f"That leaves {file.kept:,}{flagged}."
    if file.check.release.rate is None:
        yield "We have no estimate of the toxic descriptions that remain."
    else:
        yield from file.check.sentences


def methods_paragraph(project: Project, plan: ExportPlan, files: Sequence[FileSummary]) -> str:
    decisions = [decision for history in project.decisions.by_key().values() for decision in last_words(history)]
    what = "synthetic demonstration data" if project.meta.get(meta.SYNTHETIC) else "the data"
    sentences = [f"We cleaned {what} with Reviewer {__version__}."]
    if any(file.scored for file in files):
        sentences.append(_scoring(project, plan, decisions))
    if decisions:
        sentences.append(_review(decisions))
    for file in files:
        sentences += _of_file(file, plan.policy.threshold)
    if plan.objects:
        sentences.append(f"The boxes or names of {counted(len(plan.objects), 'object')} were corrected.")
    return " ".join(sentences)
