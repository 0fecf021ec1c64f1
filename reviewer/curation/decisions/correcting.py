"""Recording corrections to objects. The window, the command line and the Python API all come through here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from reviewer.core.box import Box
from reviewer.core.decisions.correction import ASPECTS, Aspect, Correction
from reviewer.core.decisions.records import in_force, replaced_by, standing
from reviewer.core.errors import ReviewerError
from reviewer.core.scenes.scene import Scene, SceneObject
from reviewer.core.words import WORD, listed, shortened
from reviewer.curation.decisions.signing import new_signature, require_unicode
from reviewer.engines.changes import renew
from reviewer.store.project import Project

MAX_NAME = 60  # characters
MAX_NAMES = 10
_LARGEST = 1e5  # metres


@dataclass(frozen=True)
class ObjectChanges:
    """New values for an object's box, label and other names. None leaves a part unchanged."""

    box: Box | None = None
    label: str | None = None
    names: Sequence[str] | None = None  # all of its other names

    @property
    def aspects(self) -> list[Aspect]:
        return [aspect for aspect in ASPECTS if getattr(self, aspect) is not None]


def scene_with(project: Project, scene_id: str, object_id: int) -> Scene:
    scene = project.scenes.get(scene_id)
    if scene is None:
        raise ReviewerError(f"This project has no scene {scene_id!r}. Import its scans.")
    if object_id not in scene.by_id:
        raise ReviewerError(f"Scene {scene_id} has no object #{object_id}.")
    return scene


def _tidied(name: str) -> str:
    """Validate a name, and return it in lower case with single spaces, like the imported labels."""
    require_unicode(name)
    tidy = " ".join(name.lower().replace("_", " ").split())
    if not WORD.search(tidy) or len(tidy) > MAX_NAME:
        raise ReviewerError(f"{shortened(name)} is no name for an object. Give a word, or up to {MAX_NAME} characters.")
    return tidy


def _checked(changes: ObjectChanges, item: SceneObject) -> ObjectChanges:
    box = changes.box
    if box and not (box.is_valid and box.volume > 0 and max(map(abs, box.numbers)) <= _LARGEST):
        raise ReviewerError(f"A box needs a size above 0 along every axis, and no number past {_LARGEST:,.0f} metres.")
    label = None if changes.label is None else _tidied(changes.label)
    names = None
    if changes.names is not None:
        names = tuple(sorted(set(map(_tidied, changes.names)) - {label or item.label}))
        if len(names) > MAX_NAMES:
            raise ReviewerError(f"An object may have at most {MAX_NAMES} other names.")
    return ObjectChanges(box, label, names)


def _blank(scene_id: str, object_id: int, aspect: Aspect, curator: str) -> Correction:
    signature = new_signature(curator)
    return Correction(
        id=signature.id,
        scene_id=scene_id,
        object_id=object_id,
        aspect=aspect,
        curator=signature.curator,
        time=signature.time,
    )


def _with_value(blank: Correction, changes: ObjectChanges, imported: SceneObject) -> Correction:
    if blank.aspect == "box":
        return replace(blank, box=None if changes.box == imported.box else changes.box)
    if blank.aspect == "label":
        return replace(blank, label=None if changes.label == imported.label else changes.label)
    return replace(blank, names=tuple(changes.names or ()))


def correct(
    project: Project, scene_id: str, object_id: int, changes: ObjectChanges, *, curator: str, ruling: bool = False
) -> list[Correction]:
    """Store a correction for each given aspect in one transaction, and judge the room again."""
    if not changes.aspects:
        raise ReviewerError("A correction needs a box (--box), a label (--label) or another name (--name).")
    with project.db.writing():
        scene = scene_with(project, scene_id, object_id)
        object_id = scene.original(object_id)
        changes = _checked(changes, scene.by_id[object_id])
        imported = scene.as_imported().by_id[object_id]
        history = project.corrections.of_object(scene_id, object_id)
        corrections = []
        for aspect in changes.aspects:
            new = _with_value(_blank(scene_id, object_id, aspect, curator), changes, imported)
            earlier = [correction for correction in history if correction.aspect == aspect]
            corrections.append(replace(new, replaces=replaced_by(earlier, new.curator, ruling=ruling), ruling=ruling))
        project.corrections.append(corrections)
        renew(project, [scene_id])
    return corrections


def as_changes(project: Project, side: Correction) -> ObjectChanges:
    """Return the changes that repeat one side's correction, in a conflict over a box or a label."""
    imported = scene_with(project, side.scene_id, side.object_id).as_imported().by_id[side.object_id]
    if side.aspect == "box":
        return ObjectChanges(box=side.box or imported.box)
    return ObjectChanges(label=side.label or imported.label)


def with_names_added(project: Project, scene_id: str, object_id: int, names: Sequence[str]) -> list[str] | None:
    """Return an object's other names plus `names`, for a script that gives only new ones. None if it gave none."""
    if not names:
        return None
    return [*scene_with(project, scene_id, object_id).by_id[object_id].other_names, *names]


def undo(project: Project, corrections: Sequence[Correction], curator: str) -> list[Correction]:
    """Withdraw corrections by appending undo records. Undoing the returned records is a redo."""
    records = [
        replace(_blank(each.scene_id, each.object_id, each.aspect, curator), undoes=each.id) for each in corrections
    ]
    with project.db.writing():
        project.corrections.append(records)
        renew(project, {record.scene_id for record in records})
    return records


def undo_all(project: Project, scene_id: str, object_id: int, curator: str) -> None:
    """Withdraw all of one curator's corrections to one object."""
    with project.db.writing():
        scene = scene_with(project, scene_id, object_id)
        history = project.corrections.of_object(scene_id, scene.original(object_id))
        own = [correction for correction in in_force(history) if correction.curator == curator.strip()]
        if not own:
            raise ReviewerError(f"{curator} has no correction of {scene.name(object_id)} in {scene_id} to undo.")
        undo(project, own, curator)


def last_words_on(project: Project, scene_id: str, object_id: int) -> list[Correction]:
    return standing(project.corrections.of_object(scene_id, object_id))


def conflicts_in_words(project: Project) -> str:
    """List the objects on which curators contradict each other, or return "" if there are none."""
    return listed((f"{item.scene_id} #{item.object_id}" for item in project.corrections.settled() if item.conflicts), 3)
