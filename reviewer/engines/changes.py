"""Noticing what has changed outside the project file, so that the results that read it show as stale."""

from collections.abc import Iterable
from pathlib import Path

from reviewer.core.run import GEOMETRY, Run
from reviewer.engines.renewing import renew
from reviewer.engines.stimuli import read_unread_stimuli
from reviewer.engines.table import ENGINES
from reviewer.grounder.finders.files import FinderFiles
from reviewer.running.choice import FinderSettings
from reviewer.running.job import with_present_photos
from reviewer.spatial.standard import name_of_standard
from reviewer.store import meta
from reviewer.store.database import WAIT_SECONDS
from reviewer.store.project import Project


def _has_another_standard(project: Project, run: Run) -> bool:
    """Whether the geometry jury made a run with another fit than the project now has."""
    if (run.kind, run.engine) != ("jury", GEOMETRY):
        return False
    return run.settings.get("standard") != name_of_standard(project.meta.get(meta.STANDARD))


def _notice_version(project: Project, run: Run) -> None:
    entry = ENGINES[run.kind].get(run.engine)
    if entry and entry.version and "version" in run.settings:
        is_outdated = run.settings["version"] != entry.version() or _has_another_standard(project, run)
        project.inputs.set_outdated(run, outdated=is_outdated)


def _notice_finder_files(project: Project, run: Run) -> None:
    """A folder that is missing, as on a colleague's machine, does not count as a change."""
    files = FinderFiles(FinderSettings.of_run(run.settings))
    if files.are_there:
        present = {scene_id: files.fingerprint(scene_id) or "" for scene_id in project.inputs.finder_fingerprints(run)}
        project.inputs.set_finder_fingerprints(run, present)


def notice_changes(project: Project) -> None:
    """Look for changes to the engines, and to their proposals and features. It is quick, and seldom writes."""
    read_unread_stimuli(project)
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
