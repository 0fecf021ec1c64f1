"""Bringing in results that were made elsewhere, of whichever kind."""

from pathlib import Path

from reviewer.core.errors import ReviewerError
from reviewer.core.words import counted, listed
from reviewer.formats.predictions import Scale, holds_boxes, holds_lists
from reviewer.grounder.imported import import_logs, import_predictions
from reviewer.jury.imported import import_scores
from reviewer.running.imported import ImportedRun
from reviewer.store.project import Project

_NAMED = 10  # of the keys that match no sample


def import_run(project: Project, path: Path, *, name: str | None, scale: Scale | None) -> ImportedRun:
    if not (path.is_dir() or holds_boxes(path)):
        return import_scores(project, path, name, scale)
    if scale:
        raise ReviewerError(f"{path} holds predictions, and a scale is for scores.")
    if path.is_dir() and not holds_lists(path):
        return import_logs(project, path, name)
    return import_predictions(project, path, name)


def summary_of(imported: ImportedRun) -> str:
    run = imported.run
    return f"{run.kind} run {run.name} ({run.id}): {counted(imported.samples, 'sample')}"


def warnings_about(imported: ImportedRun) -> list[str]:
    warnings = [imported.hint] if imported.hint else []
    if imported.unmatched:
        warnings.append(f"{len(imported.unmatched):,} match no sample: {listed(imported.unmatched, _NAMED)}")
    return warnings
