"""Bringing colleagues' work into a project."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from reviewer.core.run import Progress
from reviewer.engines.changes import catch_up
from reviewer.engines.standing import telling_of_takeovers
from reviewer.store import transfer
from reviewer.store.project import Project
from reviewer.store.transfer import Merged


def merge_all(project: Project, paths: Sequence[Path], progress: Progress) -> Iterator[tuple[Path, Merged]]:
    """Merge project files and folders of bundles, one at a time. What goes stale by that is judged again."""
    with telling_of_takeovers(project, progress.note):
        for path in transfer.mergeable(project, paths):
            progress.raise_if_cancelled()
            merged = transfer.merge(project, path)
            catch_up(project)
            yield path, merged
