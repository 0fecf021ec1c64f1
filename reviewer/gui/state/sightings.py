"""The rows whose target a curator has had on screen, and so can no longer answer blind."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from reviewer.core.errors import ReviewerError
from reviewer.core.sample import Sample
from reviewer.curation.cases.case import about
from reviewer.store.project import Project


class Sightings:
    """Collects what one curator sees, and stores it only on `keep`, so that moving never waits for the disk."""

    def __init__(self, project: Project, curator: str) -> None:
        self._project = project
        self._curator = curator
        self._stored: set[str] = set()
        self._new: set[str] = set()
        self._objects: dict[str, set[int]] = defaultdict(set)  # by scene; all their descriptions count as seen

    def note_rows(self, keys: Iterable[str]) -> None:
        self._new |= set(keys) - self._stored

    def note_object(self, sample: Sample) -> None:
        """Note a sample, and every other description of its target."""
        self.note_rows([sample.key])
        self._objects[sample.scene_id].update(sample.targets)

    def keep(self) -> None:
        """Store what is new. If the project is busy or read-only, a later call does."""
        if not self._project.db.is_writable:
            return
        with suppress(ReviewerError):
            for scene_id, targets in self._objects.items():
                self.note_rows(state.source.key for state in about(self._project, scene_id, targets))
            self._objects.clear()
            if self._new:
                self._project.decisions.note_seen(self._new, self._curator)
                self._stored |= self._new
                self._new = set()
