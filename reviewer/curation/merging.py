"""Bringing colleagues' work into a project."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from reviewer.core.run import Progress
from reviewer.engines.renewing import renew_rooms
from reviewer.store import transfer
from reviewer.store.project import Project
from reviewer.store.transfer import Merged


def merge_all(project: Project, paths: Sequence[Path], progress: Progress) -> Iterator[tuple[Path, Merged]]:
    """Merge project files and folders of bundles, one at a time. Rooms with new corrections are judged again."""
    for path in transfer.mergeable(project, paths):
        progress.raise_if_cancelled()
        merged = transfer.merge(project, path)
        renew_rooms(project, merged.corrected_scenes)
        yield path, merged
