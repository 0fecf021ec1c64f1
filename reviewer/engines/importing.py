"""Bringing in results that were made elsewhere, of whichever kind."""

from pathlib import Path

from reviewer.core.errors import ReviewerError
from reviewer.core.words import counted, listed
from reviewer.engines.standing import remark_if_unused, telling_of_takeovers
from reviewer.formats.predictions import Scale, holds_boxes, holds_lists
from reviewer.grounder.imported import import_logs, import_predictions
from reviewer.jury.imported import import_scores
from reviewer.running.imported import ImportedRun
from reviewer.store.project import Project

_NAMED = 10  # of the keys that match no sample


def _read_and_store(project: Project, path: Path, name: str | None, scale: Scale | None) -> ImportedRun:
    if not (path.is_dir() or holds_boxes(path)):
        return import_scores(project, path, name, scale)
    if scale:
        raise ReviewerError(f"{path} holds predictions, and a scale is for scores.")
    if path.is_dir() and not holds_lists(path):
        return import_logs(project, path, name)
    return import_predictions(project, path, name)


def import_run(project: Project, path: Path, *, name: str | None, scale: Scale | None) -> ImportedRun:
    notes: list[str] = []
    with telling_of_takeovers(project, notes.append):
        imported = _read_and_store(project, path, name, scale)
    if imported.unmatched:
        notes.append(f"{len(imported.unmatched):,} match no sample: {listed(imported.unmatched, _NAMED)}")
    if remark := remark_if_unused(project, imported.run):
        notes.append(remark)
    return imported._replace(notes=tuple(notes))


def summary_of(imported: ImportedRun) -> str:
    run = imported.run
    return f"{run.kind} run {run.name} ({run.id}): {counted(imported.samples, 'sample')}"
