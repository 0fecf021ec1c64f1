"""Bringing colleagues' work into a project."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from reviewer.core.renumbering import renumbered
from reviewer.core.run import Progress
from reviewer.core.words import counted
from reviewer.curation.following import NewIds, follow_objects
from reviewer.engines.changes import catch_up
from reviewer.engines.standing import telling_of_takeovers
from reviewer.store import transfer
from reviewer.store.project import Project
from reviewer.store.transfer import Merged


def _renumbered_scenes(project: Project, other: Project) -> dict[str, NewIds]:
    """Return, by scene, the ids that the other file's objects have in this project, where they differ."""
    ours = project.scenes.fingerprints()
    found: dict[str, NewIds] = {}
    for scene_id, fingerprint in other.scenes.fingerprints().items():
        if ours.get(scene_id, fingerprint) != fingerprint:
            before = other.scenes.as_imported(scene_id)
            after = project.scenes.as_imported(scene_id)
            if before and after and after.objects:
                found[scene_id] = renumbered(before, after)
    return found


def _merge(project: Project, path: Path, progress: Progress) -> Merged:
    """A colleague may have worked on a scan whose objects have other ids here."""
    with Project(path, read_only=True) as other:
        new_ids = _renumbered_scenes(project, other)
    known = transfer.record_ids(project) if new_ids else set()

    def follow() -> None:
        if opened := sum(follow_objects(project, scene_id, ids, known) for scene_id, ids in new_ids.items()):
            progress.note(f"{path.name} numbers some objects otherwise: {counted(opened, 'sample')} to look at again.")

    return transfer.merge(project, path, then=follow)


def merge_all(project: Project, paths: Sequence[Path], progress: Progress) -> Iterator[tuple[Path, Merged]]:
    """Merge project files and folders of bundles, one at a time. What goes stale by that is judged again."""
    with telling_of_takeovers(project, progress.note):
        for path in transfer.mergeable(project, paths):
            progress.raise_if_cancelled()
            merged = _merge(project, path, progress)
            catch_up(project)
            yield path, merged
