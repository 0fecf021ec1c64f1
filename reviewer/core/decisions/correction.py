"""Curators' corrections of objects: how they are combined and applied, and which samples they affect."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, TypeAlias, get_args

from reviewer.core.box import Box
from reviewer.core.decisions.records import standing
from reviewer.core.nouns import Words, noun_groups, noun_words
from reviewer.core.sample import Sample
from reviewer.core.scenes.scene import Scene, SceneObject
from reviewer.core.words import digest

Aspect: TypeAlias = Literal["box", "label", "names"]
ASPECTS: tuple[Aspect, ...] = get_args(Aspect)


@dataclass(frozen=True, slots=True)
class Correction:
    """A record in the append-only log: a curator's correction of one aspect of an object, or an undo.

    Only the field that `aspect` names is set. If that is empty too, the imported value was right.
    """

    id: str
    scene_id: str
    object_id: int
    aspect: Aspect
    curator: str
    time: str
    box: Box | None = None
    label: str | None = None
    names: tuple[str, ...] = ()  # what writers call the object, besides its label
    replaces: tuple[str, ...] = ()
    undoes: str | None = None
    ruling: bool = False


@dataclass(frozen=True, slots=True)
class CorrectedObject:
    """The net effect of one object's corrections. An aspect that is in conflict keeps its imported value."""

    scene_id: str
    object_id: int
    box: Box | None = None
    label: str | None = None
    names: tuple[str, ...] = ()
    conflicts: tuple[Correction, ...] = ()  # the standing corrections that contradict each other

    @property
    def is_changed(self) -> bool:
        return bool(self.box or self.label or self.names)

    def applied(self, item: SceneObject) -> SceneObject:
        if self.box:
            item = replace(item, box=self.box, is_approximate=False)
        return replace(item, label=self.label or item.label, other_names=self.names)


def _settle_object(corrections: Sequence[Correction]) -> CorrectedObject:
    """Combine one object's corrections. Boxes and labels can conflict; names cannot, so all curators' names count."""
    latest = standing(corrections)
    of_box = [record for record in latest if record.aspect == "box"]
    of_label = [record for record in latest if record.aspect == "label"]
    boxes = {record.box for record in of_box}
    labels = {record.label for record in of_label}
    conflicts = []
    if len(boxes) > 1:
        conflicts += of_box
    if len(labels) > 1:
        conflicts += of_label
    return CorrectedObject(
        scene_id=corrections[0].scene_id,
        object_id=corrections[0].object_id,
        box=boxes.pop() if len(boxes) == 1 else None,
        label=labels.pop() if len(labels) == 1 else None,
        names=tuple(sorted({name for record in latest for name in record.names})),
        conflicts=tuple(conflicts),
    )


def settle_objects(corrections: Iterable[Correction]) -> list[CorrectedObject]:
    """Return the objects that are changed or in conflict, sorted by scene and id."""
    by_object: dict[tuple[str, int], list[Correction]] = {}
    for correction in corrections:
        by_object.setdefault((correction.scene_id, correction.object_id), []).append(correction)
    settled = (_settle_object(history) for _, history in sorted(by_object.items()))
    return [item for item in settled if item.is_changed or item.conflicts]


def corrected_scene(scene: Scene, corrections: Iterable[Correction]) -> Scene:
    """Return the scene with corrections applied. An object that the scan lists twice is corrected in both places."""
    changed = {item.object_id: item for item in settle_objects(corrections) if item.is_changed}
    objects = []
    originals = []
    for item in scene.objects:
        if change := changed.get(scene.original(item.id)):
            objects.append(change.applied(item))
            originals.append(item)
        else:
            objects.append(item)
    return replace(scene, objects=tuple(objects), uncorrected=tuple(originals)) if originals else scene


@lru_cache(maxsize=1 << 12)
def _names_for(label: str) -> frozenset[Words]:
    """Return what writers may call an object: its label's last word, synonyms, general words and related kinds."""
    words = noun_words(label)
    names = {words[start:] for start in range(len(words))}
    own = names | {name for group in noun_groups("synonyms") if names.intersection(group) for name in group}
    akin = set()
    for first, *others in noun_groups("related"):
        if first in own:
            akin.update(others)
    for first, *others in noun_groups("related") + noun_groups("general"):
        if own.intersection(others):
            akin.add(first)
    return frozenset(own | akin)


def _is_named_in(text: str, item: SceneObject) -> bool:
    words = f" {' '.join(noun_words(text))} "
    return any(f" {' '.join(name)} " in words for label in item.names for name in _names_for(label))


def _bears_on(sample: Sample, scene: Scene, item: SceneObject) -> bool:
    """Return whether the object is a target or a given candidate, is of a target's kind, or is named in the text."""
    if scene.original(item.id) in map(scene.original, (*sample.targets, *sample.candidates)):
        return True
    targets = [scene.by_id[target] for target in sample.targets if target in scene.by_id]
    texts = [sample.description, *(name for target in targets for name in target.names)]
    return any(_is_named_in(text, item) for text in texts)


def corrections_bearing_on(sample: Sample, scene: Scene) -> str:
    """Return a hash of the corrected objects that bear on a sample, before or after correction, or "" if none does."""
    bearing = []
    for imported in scene.uncorrected:
        corrected = scene.by_id[imported.id]
        if _bears_on(sample, scene, imported) or _bears_on(sample, scene, corrected):
            bearing.append((corrected.id, corrected.names, corrected.box.numbers))
    return digest(bearing) if bearing else ""
