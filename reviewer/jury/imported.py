"""Scores computed elsewhere, brought in as a run."""

from collections.abc import Iterable
from pathlib import Path

from reviewer.core.errors import ReviewerError
from reviewer.core.faults import cause_named
from reviewer.core.run import Run
from reviewer.core.verdict import Verdict
from reviewer.formats.predictions import OWN_SCALE, Scale, Scored, read_scores
from reviewer.running.imported import ImportedRun
from reviewer.running.matching import WordingMatcher
from reviewer.store.project import Project
from reviewer.store.runs import NewResult


def _verdict(scored: Scored, path: Path) -> Verdict:
    rationale = scored.rationale
    if not rationale and scored.score is None:
        rationale = f"{path.name} gives no score."
    cause = cause_named(scored.cause.replace(" ", "_"))
    return Verdict(scored.score, cause, rationale, evidence=f"imported from {path.name}")


def _require_own_scale(scores: Iterable[Scored], path: Path) -> None:
    given = [scored.score for scored in scores if scored.score is not None]
    if given and max(given) <= 1:
        raise ReviewerError(
            f"{path}: no score is above 1, and Reviewer's run from 0 (toxic) to 10 (sound). Name their scale: "
            "--scale 0 1, or --scale 1 0 if 1 is toxic, or --scale 0 10 if they really are that low."
        )


def import_scores(project: Project, path: Path, name: str | None, scale: Scale | None = None) -> ImportedRun:
    sha256, scores = read_scores(path, WordingMatcher(project), scale or OWN_SCALE)
    if scale is None:
        _require_own_scale(scores.values(), path)
    settings = {"imported": sha256}
    if scale and scale != OWN_SCALE:
        settings["scale"] = f"{scale.toxic:g} to {scale.sound:g}"
    run = Run("jury", name or path.stem, settings)
    states = list(project.states.read(project.samples.ids(list(scores))))
    if not states:
        raise ReviewerError(f"{path}: none of its keys is a sample of this project.")
    results = [NewResult(state.as_imported(), _verdict(scores[state.source.key], path)) for state in states]
    project.runs.add_imported(run, results)
    unmatched = scores.keys() - {state.source.key for state in states}
    return ImportedRun(run, len(states), sorted(unmatched))
