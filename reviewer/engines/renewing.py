"""Making again, on the spot, the geometry engine's results that have gone stale. That costs nothing."""

from collections.abc import Collection, Sequence
from contextlib import nullcontext
from dataclasses import replace

from reviewer.core.run import GEOMETRY, Progress, RunKind
from reviewer.core.selection import Selection
from reviewer.engines.table import make_engine
from reviewer.running.choice import EngineChoice, RunOptions, RunRequest
from reviewer.running.job import Job
from reviewer.store import meta
from reviewer.store.project import Project

_KINDS: tuple[RunKind, ...] = ("jury", "ground")


def _stale_keys(project: Project, kind: RunKind, scene_ids: Collection[str] | None) -> dict[str, bool]:
    runs = [run for run in project.runs.all(kind) if run.is_built_in and run.own_name == GEOMETRY]
    return project.runs.to_renew(runs, scene_ids) if runs else {}


def needs_renewing(project: Project) -> bool:
    """Whether an upgrade has outdated results. Whatever else does so renews them itself."""
    return bool(project.meta.get(meta.RENEWAL_DUE))


def _redo(project: Project, kind: RunKind, keys: Sequence[str], *, options: RunOptions, progress: Progress) -> None:
    """The samples are done as imported too, which keeps the engine measurable on those that were edited."""
    choice = EngineChoice(standard=project.meta.get(meta.STANDARD))
    engine = make_engine(kind, choice)
    for as_imported in (False, True):
        request = RunRequest(kind, choice, Selection(keys=tuple(keys)), replace(options, as_imported=as_imported))
        progress.done = 0
        engine.carry_out(Job(project, engine.run, request, progress))


def renew(
    project: Project, scene_ids: Collection[str] | None = None, *, progress: Progress | None = None, workers: int = 1
) -> None:
    """Judge and ground again, in some scenes or in all, what the geometry engine has done before and is now stale.

    Other versions of the engine pass on their standing: what was a trial stays one, and what was hidden stays hidden.
    """
    progress = progress or Progress()
    for kind in _KINDS:
        stale = _stale_keys(project, kind, scene_ids)
        for is_trial in set(stale.values()):
            keys = [key for key, was_trial in stale.items() if was_trial == is_trial]
            with nullcontext() if project.db.is_writable else project.db.updating():
                options = RunOptions(is_trial=is_trial, workers=workers)
                _redo(project, kind, keys, options=options, progress=progress)
    if scene_ids is None and needs_renewing(project) and not progress.cancelled:
        with project.db.updating():
            project.meta.set(meta.RENEWAL_DUE, value=False)
