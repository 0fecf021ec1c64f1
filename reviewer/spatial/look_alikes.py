"""The objects that a noun could mean."""

from reviewer.core.nouns import Words
from reviewer.core.scene import Scene, SceneObject
from reviewer.spatial.name_match import NameMatch, object_match


def could_be_called(scene: Scene, noun: Words) -> list[SceneObject]:
    """Those of its kind, and those whose label ends in it, as "toolbox" does in "box".

    Where the room has none of its kind, a related kind stands in: a writer's desk may be the labeller's table.
    """
    if not noun:
        return []
    matches = [object_match(noun, item) for item in scene.distinct]
    has_its_kind = any(match >= NameMatch.SIBLING for match in matches)
    weakest = NameMatch.SIBLING if has_its_kind else NameMatch.RELATED
    return [
        item
        for item, match in zip(scene.distinct, matches, strict=True)
        if match >= weakest or item.label.removesuffix("s").endswith(noun[-1])
    ]
