"""An object while a curator corrects it."""

from dataclasses import dataclass, replace

from reviewer.core.box import Box
from reviewer.core.correction import Correction
from reviewer.core.scene import Scene, SceneObject
from reviewer.curation.correcting import ObjectChanges, last_words_on
from reviewer.store.project import Project

_BOX_DECIMALS = 4  # of a metre


@dataclass(frozen=True)
class ObjectDraft:
    """An object as it stands, and as the fields of its editor have it."""

    scene_id: str
    standing: SceneObject
    wanted: SceneObject
    by_others: tuple[Correction, ...]  # their last words on it, which the editor shows

    @staticmethod
    def of(project: Project, scene: Scene, object_id: int, curator: str) -> "ObjectDraft":
        item = scene.by_id[scene.original(object_id)]
        last_words = last_words_on(project, scene.id, item.id)
        return ObjectDraft(scene.id, item, item, tuple(word for word in last_words if word.curator != curator))

    def with_box(self, box: Box) -> "ObjectDraft":
        rounded = Box.of([round(value, _BOX_DECIMALS) for value in box.numbers])
        return replace(self, wanted=replace(self.wanted, box=rounded))

    def with_names(self, label: str, other_names: str) -> "ObjectDraft":
        """The other names are separated by commas."""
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
        """To change what colleagues have said, with their words in view, is to overrule them."""
        return any(word.aspect in self.changes.aspects for word in self.by_others)
