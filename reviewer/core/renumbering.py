"""Telling which object is which, when a scan comes back with other ids."""

from reviewer.core.scene import Scene, SceneObject

_SAME_OBJECT = 0.7  # the least IoU between an object's box in one import and in another
_BETTER = 0.1  # IoU by which another id must fit better, for an object to have left its own


def _successor(item: SceneObject, after: Scene) -> int | None:
    """Return the id of the object that now stands where this one stood, if any does."""
    own = after.by_id.get(item.id)
    if own and own.box == item.box:
        return item.id
    overlaps = {other.id: item.box.iou(other.box) for other in after.distinct}
    best = max(overlaps, key=overlaps.__getitem__, default=None)
    if best is None or overlaps[best] < _SAME_OBJECT:
        return None
    return item.id if own and item.box.iou(own.box) > overlaps[best] - _BETTER else best


def renumbered(before: Scene, after: Scene) -> dict[int, int | None]:
    """Return the new id of each object whose old id no longer names it, or None for one that is gone.

    Objects are followed by their boxes. One whose box has changed, as when a scan is aligned, keeps its id if that
    still has its label and no other object has moved there.
    """
    successors = {item.id: _successor(item, after) for item in before.objects}
    taken = set(successors.values())
    changes = {}
    for item in before.objects:
        own = after.by_id.get(item.id)
        has_only_changed = own is not None and own.label == item.label and item.id not in taken
        successor = successors[item.id]
        if successor != item.id and not (successor is None and has_only_changed):
            changes[item.id] = successor
    return changes
