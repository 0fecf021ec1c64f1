"""A project's samples as examples for fitting the geometry engine."""

from functools import cache

from reviewer.core.selection import Selection
from reviewer.spatial.fit import Example
from reviewer.spatial.room import Room
from reviewer.store.project import Project

_TEMPLATED = 0.3  # the weight of an Sr3D sample: there are many, all alike


def examples_of(project: Project, selection: Selection) -> dict[str, Example]:
    """By key: the samples with one known target, as edited, and without those that were discarded."""
    scene_of = cache(project.scenes.get)
    rooms: dict[str, Room] = {}
    names = tuple(source.name for source in project.samples.sources() if source.dataset == "sr3d")
    templated = set(project.states.select(Selection(sources=names))) if names else set()
    examples = {}
    for state in project.states.each(selection):
        sample, scene = state.sample, scene_of(state.source.scene_id)
        if scene and state.status != "discarded" and len(sample.targets) == 1 and sample.targets[0] in scene.by_id:
            if scene.id not in rooms:
                rooms[scene.id] = Room(scene.distinct)
            weight = _TEMPLATED if state.id in templated else 1.0
            examples[sample.key] = Example(
                rooms[scene.id], sample.description, scene.original(sample.targets[0]), weight
            )
    return examples
