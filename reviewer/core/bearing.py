"""Which corrections of a room's objects can bear on a sample. Only those outdate a model's result for it."""

from functools import lru_cache

from reviewer.core.nouns import Words, noun_groups, noun_words
from reviewer.core.sample import Sample
from reviewer.core.scene import Scene, SceneObject
from reviewer.core.words import digest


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
    """An object counts if it is a target or a given candidate, is of a target's kind, or is named in the text."""
    if scene.original(item.id) in map(scene.original, (*sample.targets, *sample.candidates)):
        return True
    targets = [scene.by_id[target] for target in sample.targets if target in scene.by_id]
    texts = [sample.description, *(name for target in targets for name in target.names)]
    return any(_is_named_in(text, item) for text in texts)


def corrections_bearing_on(sample: Sample, scene: Scene) -> str:
    """Return a fingerprint of the corrected objects that bear on a sample, as they were or as they are.

    It is empty where there are none.
    """
    bearing = []
    for imported in scene.uncorrected:
        corrected = scene.by_id[imported.id]
        if _bears_on(sample, scene, imported) or _bears_on(sample, scene, corrected):
            bearing.append((corrected.id, corrected.names, corrected.box.numbers))
    return digest(bearing) if bearing else ""
