"""Noticing what has made results stale, and having the geometry engine make its own again."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import GEOMETRY, FinderSettings, Progress, Run, RunKind
from reviewer.core.selection import Selection
from reviewer.engines.geometry.score.standard import name_of_standard
from reviewer.engines.runs.choice import EngineChoice, RunOptions, RunRequest
from reviewer.engines.runs.job import Job, with_present_photos
from reviewer.engines.table import ENGINES, make_engine
from reviewer.formats.results.finder_files import FinderFiles
from reviewer.formats.scenes.reading import with_boxes_measured
from reviewer.store.database import WAIT_SECONDS
from reviewer.store.project import Project
from reviewer.store.tables import meta

_KINDS: tuple[RunKind, ...] = ("jury", "ground")


def _stale_keys(project: Project, kind: RunKind, scene_ids: Collection[str] | None) -> dict[str, bool]:
    runs = [run for run in project.runs.all(kind) if run.is_built_in and run.own_name == GEOMETRY]
    return project.runs.to_renew(runs, scene_ids) if runs else {}


def needs_renewing(project: Project) -> bool:
    """Return whether an upgrade has made results stale. Any other cause renews them itself."""
    return bool(project.meta.get(meta.RENEWAL_DUE))


def _redo(project: Project, kind: RunKind, keys: Sequence[str], *, options: RunOptions, progress: Progress) -> None:
    """Judge or ground the samples, both as edited and as imported, so that the engine can still be measured."""
    choice = EngineChoice(standard=project.meta.get(meta.STANDARD))
    engine = make_engine(kind, choice)
    for as_imported in (False, True):
        request = RunRequest(kind, choice, Selection(keys=tuple(keys)), replace(options, as_imported=as_imported))
        progress.done = 0
        engine.carry_out(Job(project, engine.run, request, progress))


def _measure_approximate_boxes(project: Project, progress: Progress) -> None:
    """Give true boxes to the scenes that an earlier release imported with approximate ones, where it had the points."""
    for scene in project.scenes.approximate():
        if progress.cancelled:
            return
        with suppress(ReviewerError):  # the scan is out of reach, so its boxes stay marked, and `check` says so
            measured = with_boxes_measured(scene)
            with project.db.updating():
                project.scenes.put([measured])


def renew(project: Project, scene_ids: Collection[str] | None = None, *, progress: Progress | None = None) -> None:
    """Judge and ground again, in some scenes or in all, what the geometry engine has done before and is now stale.

    Other versions of the engine pass on their standing: what was a trial stays one, and what was hidden stays hidden.
    """
    progress = progress or Progress()
    if scene_ids is None and needs_renewing(project):
        _measure_approximate_boxes(project, progress)
    for kind in _KINDS:
        stale = _stale_keys(project, kind, scene_ids)
        for is_trial in set(stale.values()):
            keys = [key for key, was_trial in stale.items() if was_trial == is_trial]
            with nullcontext() if project.db.is_writable else project.db.updating():
                options = RunOptions(is_trial=is_trial)
                _redo(project, kind, keys, options=options, progress=progress)
    if scene_ids is None and needs_renewing(project) and not progress.cancelled:
        with project.db.updating():
            project.meta.set(meta.RENEWAL_DUE, value=False)


def _has_another_standard(project: Project, run: Run) -> bool:
    """Return whether the geometry jury made a run with other weights than the project now has."""
    if (run.kind, run.engine) != ("jury", GEOMETRY):
        return False
    return run.settings.get("standard") != name_of_standard(project.meta.get(meta.STANDARD))


def _notice_version(project: Project, run: Run) -> None:
    entry = ENGINES[run.kind].get(run.engine)
    if entry and entry.version and "version" in run.settings:
        is_outdated = run.settings["version"] != entry.version(run.kind) or _has_another_standard(project, run)
        project.inputs.set_outdated(run, outdated=is_outdated)


def _notice_finder_files(project: Project, run: Run) -> None:
    """Record the hashes of a run's proposals and features. A missing folder does not count as a change."""
    files = FinderFiles(FinderSettings.of_run(run.settings))
    if files.are_there:
        present = {scene_id: files.fingerprint(scene_id) or "" for scene_id in project.inputs.finder_fingerprints(run)}
        project.inputs.set_finder_fingerprints(run, present)


def notice_changes(project: Project) -> None:
    """Look for changes to the engines, and to their proposals and features. It is quick, and seldom writes."""
    for run in project.runs.all():
        _notice_version(project, run)
        _notice_finder_files(project, run)


def catch_up(project: Project) -> None:
    """Notice what has changed, and have the geometry engine redo what that has made stale, as after an upgrade."""
    notice_changes(project)
    renew(project)


def notice_photos(project: Project, scene_ids: Iterable[str] | None = None) -> None:
    """Look for changed photos in some scenes, or in all whose pictures a result was made from.

    It looks at every frame, which is too slow to do whenever a project is opened.
    """
    if scene_ids is None:
        scene_ids = project.inputs.scenes_seen_in_pictures()
    for scene in map(project.scenes.get, scene_ids):
        if scene and scene.files.photos:
            with_present_photos(project, scene)


def open_project(path: Path, *, create: bool = False, wait: float = WAIT_SECONDS) -> Project:
    """Open a project and notice what has changed, as anything that reads scores or picks must."""
    project = Project(path, create=create, wait=wait)
    try:
        notice_changes(project)
    except BaseException:
        project.close()
        raise
    return project
