"""The state of the object editor."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from reviewer.core.box import Box
from reviewer.core.decisions.correction import Correction
from reviewer.core.scenes.scene import Scene, SceneObject
from reviewer.curation.decisions.correcting import ObjectChanges, last_words_on
from reviewer.gui.state.review import Review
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


class ObjectEditing:
    """What keys and clicks do in the object editor, which is open while there is a `draft`."""

    def __init__(self, review: Review, on_change: Callable[[], None]) -> None:
        self._review = review
        self._on_change = on_change
        self.draft: ObjectDraft | None = None

    def begin(self, object_id: int | None = None) -> None:
        """Open the editor on an object, by default the current sample's target."""
        review = self._review
        assert review.shown is not None
        scene = review.shown.case.scene
        known = [target for target in review.shown.sample.targets if scene and target in scene.by_id]
        if scene is None or (object_id is None and not known):
            review.news.emit("This sample has no target to correct.")
            self._on_change()
            return
        object_id = known[0] if object_id is None else object_id
        self.revise(ObjectDraft.of(review.project, scene, object_id, review.curator))

    def revise(self, draft: ObjectDraft) -> None:
        self.draft = draft
        self._on_change()

    def turn_to(self, object_id: int) -> None:
        """Edit another object, unless this one has unsaved changes."""
        assert self.draft is not None
        if not self.draft.changes.aspects:
            self.begin(object_id)
        elif object_id != self.draft.wanted.id:
            self._review.news.emit("Save or cancel this correction before you turn to another object.")

    def save(self) -> None:
        draft = self.draft
        assert draft is not None
        if draft.changes.aspects:
            self._review.correct(draft.scene_id, draft.wanted.id, draft.changes, ruling=draft.is_ruling)
        else:
            self._review.complain("Nothing has changed. Esc leaves the object as it is.")

    def take_agreed_name(self) -> None:
        """Add the name that the target's writers agree on to its other names."""
        case = self._review.case
        assert case is not None
        if case.scene is None or case.agreed_name is None:
            self._review.news.emit("The writers suggest no other name for this object.")
            return
        item = case.scene.by_id[case.scene.original(case.sample.targets[0])]
        self._review.correct(case.scene.id, item.id, ObjectChanges(names=[*item.other_names, case.agreed_name.name]))
