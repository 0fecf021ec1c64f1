"""The state of the object editor."""

from dataclasses import dataclass, replace

from reviewer.core.box import Box
from reviewer.core.correction import Correction
from reviewer.core.scene import Scene, SceneObject
from reviewer.curation.correcting import ObjectChanges, last_words_on
from reviewer.store.project import Project

_BOX_DECIMALS = 4  # of a metre


@dataclass(frozen=True)
class ObjectDraft:
    """An object as it is stored (`standing`), and with the editor's unsaved changes (`wanted`)."""

    scene_id: str
    standing: SceneObject
    wanted: SceneObject
    by_others: tuple[Correction, ...]  # other curators' standing corrections, which the editor shows

    @staticmethod
    def of(project: Project, scene: Scene, object_id: int, curator: str) -> "ObjectDraft":
        item = scene.by_id[scene.original(object_id)]
        last_words = last_words_on(project, scene.id, item.id)
        return ObjectDraft(scene.id, item, item, tuple(each for each in last_words if each.curator != curator))

    def with_box(self, box: Box) -> "ObjectDraft":
        rounded = Box.of([round(value, _BOX_DECIMALS) for value in box.numbers])
        return replace(self, wanted=replace(self.wanted, box=rounded))

    def with_names(self, label: str, other_names: str) -> "ObjectDraft":
        """Set the label, and the other names from a comma-separated list."""
        names = tuple(filter(None, map(str.strip, other_names.split(","))))
        return replace(self, wanted=replace(self.wanted, label=label.strip(), other_names=names))

    @property
    def changes(self) -> ObjectChanges:
        wanted = self.wanted
        standing = self.standing
        return ObjectChanges(
            box=None if wanted.box == standing.box else wanted.box,
            label=None if wanted.label == standing.label else wanted.label,
            names=None if set(wanted.other_names) == set(standing.other_names) else wanted.other_names,
        )

    @property
    def is_ruling(self) -> bool:
        """Whether this changes something that a colleague corrected. The editor shows that, so it overrules them."""
        return any(each.aspect in self.changes.aspects for each in self.by_others)
