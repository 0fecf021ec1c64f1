"""Testing boxes and points from other programs against their rooms, since nothing in a file names its frame."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import permutations, product
from typing import NamedTuple, TypeAlias

import numpy as np

from reviewer.core.box import Array, Box, transformed
from reviewer.core.errors import ReviewerError
from reviewer.core.scenes.scene import STRUCTURE, Scene
from reviewer.core.words import listed

_ON_AN_OBJECT = 0.3  # metres between the centres
_OUTSIDE = 0.5  # metres past the room's bounds
_CLEARLY = 2  # times as many boxes on objects, for the raw frame to be the right one
_ENOUGH = 0.3  # the share of boxes on objects that shows a frame to be right
_HARDLY_ANY = 0.15  # likewise, below which the frame is doubted
_FEWEST = 5  # different boxes, from which a share means something
_SAME_OBJECT = 0.6  # IoU, which a box seldom reaches by chance
_SQUARE = 0.02  # metres by which a corner may miss its box, for the box to count as parallel to the axes
_IN_THE_ROOMS_FRAME = "in the frame of the rooms' own boxes"
_NAMED = 3  # scenes in a remark
_STRAYS = 1  # percent of points at each end of an axis
_SAME_ROOM = 0.4  # IoU of the points' bounds with the room's


class Placed(NamedTuple):
    """Boxes in their rooms' aligned frames, with what the user should know of that."""

    boxes: list[Box]
    remark: str = ""


def _share_on_objects(boxes: Sequence[Box], scenes: Sequence[Scene]) -> float:
    centres = {
        scene.id: np.array([item.box.center for item in scene.objects if item.label not in STRUCTURE]).reshape(-1, 3)
        for scene in {scene.id: scene for scene in scenes}.values()
    }
    gaps = (np.linalg.norm(centres[scene.id] - box.center, axis=1) for box, scene in zip(boxes, scenes, strict=True))
    return float(np.mean([(each < _ON_AN_OBJECT).any() for each in gaps]))


def box_around(corners: Array) -> Box:
    """Return the box round some corners, without the rounding error of going from a box to its corners and back."""
    return Box.of(np.round(Box.around(corners).numbers, 9).tolist())


def _is_square(corners: Array) -> bool:
    box = Box.around(corners)
    return bool((np.minimum(corners - box.low, box.high - corners) < _SQUARE).all())


class _Boxes(NamedTuple):
    """Some boxes as arrays, with a row for each."""

    centres: Array
    sizes: Array

    @staticmethod
    def of(boxes: Iterable[Box]) -> "_Boxes":
        different = np.unique([box.numbers for box in boxes], axis=0)
        return _Boxes(centres=different[:, :3], sizes=different[:, 3:])

    def count_matching(self, objects: "_Boxes") -> int:
        """Count the boxes that are nearly the same as some object's."""
        centres = self.centres[:, None]
        sizes = self.sizes[:, None].clip(0)
        high = np.minimum(centres + sizes / 2, objects.centres + objects.sizes / 2)
        low = np.maximum(centres - sizes / 2, objects.centres - objects.sizes / 2)
        shared = (high - low).clip(0).prod(axis=-1)
        united = sizes.prod(axis=-1) + objects.sizes.prod(axis=-1) - shared
        return int((shared > _SAME_OBJECT * united).any(axis=1).sum())


# Given what was read as centres and sizes, returns the boxes that the file's writer would have meant.
_Rereading: TypeAlias = Callable[[Array, Array], _Boxes]


class _Room(NamedTuple):
    """The different boxes that a source has in one scene, and that scene's objects."""

    scene: Scene
    boxes: _Boxes
    objects: _Boxes

    @property
    def size(self) -> int:
        return len(self.boxes.centres)

    def count_matches(self, reread: _Rereading = _Boxes) -> int:
        return reread(*self.boxes).count_matching(self.objects)

    def count_outside(self) -> int:
        bounds = self.scene.bounds
        return sum(not bounds.contains(centre, _OUTSIDE) for centre in self.boxes.centres)


def _rooms(boxes: Sequence[Box], scenes: Sequence[Scene]) -> list[_Room]:
    by_scene = defaultdict(list)
    for box, scene in zip(boxes, scenes, strict=True):
        by_scene[scene.id].append(box)
    return [
        _Room(scene, _Boxes.of(by_scene[scene.id]), _Boxes.of(item.box for item in scene.objects))
        for scene in {scene.id: scene for scene in scenes}.values()
        if scene.objects
    ]


def _turned(turn: Array, centres: Array, sizes: Array) -> _Boxes:
    return _Boxes(centres @ turn, sizes @ abs(turn))


def _rereadings() -> Iterator[tuple[str, _Rereading]]:
    """Yield the usual other ways to write a box, each in words and as the function that reads it so."""
    yield "give their lowest and highest corners", lambda low, high: _Boxes((low + high) / 2, high - low)
    yield "give half their sizes", lambda centres, halves: _Boxes(centres, 2 * halves)
    yield "give their lowest corner and their size", lambda low, sizes: _Boxes(low + sizes / 2, sizes)
    yield "give the middle of their underside", lambda feet, sizes: _Boxes(feet + sizes * (0, 0, 0.5), sizes)
    for order, signs in product(permutations(range(3)), product((1, -1), repeat=3)):
        yield "be in a frame that is turned or mirrored", partial(_turned, np.eye(3)[list(order)] * signs)


def _doubt(rooms: Sequence[_Room], source: object) -> str:
    """Return what speaks against boxes being in their rooms' frames. Raise if they plainly are not."""
    total = sum(room.size for room in rooms)
    matches = [room.count_matches() for room in rooms]
    needed = max(_FEWEST, _ENOUGH * total, _CLEARLY * sum(matches) + 1)
    if needed <= total:
        tried = [(sum(room.count_matches(reread) for room in rooms), words) for words, reread in _rereadings()]
        most, words = max(tried)
        if most >= needed:
            raise ReviewerError(
                f"{source}: its boxes seem to {words}, since {most / total:.0%} would then match an object, "
                f"against {sum(matches) / total:.0%}. Give centres and whole sizes, {_IN_THE_ROOMS_FRAME}."
            )
    outside = sum(room.count_outside() for room in rooms)
    if outside > _ENOUGH * total and sum(matches) < _HARDLY_ANY * total:
        seen = f"{source}: {outside / total:.0%} of its boxes lie outside their rooms"
        if total < _FEWEST:
            return f"{seen}. Are they in another frame or unit?"
        raise ReviewerError(f"{seen}, so they are in another frame or unit. Give them {_IN_THE_ROOMS_FRAME}.")
    if total >= _FEWEST and sum(matches) < _HARDLY_ANY * total:
        return f"{source}: only {sum(matches) / total:.0%} of its boxes match any object. Are they in another frame?"
    unmatched = [
        room.scene.id for room, count in zip(rooms, matches, strict=True) if room.size >= _FEWEST and not count
    ]
    if unmatched:
        return f"{source}: no box matches any object in {listed(unmatched, _NAMED)}. Are those in another frame?"
    return ""


def placed(corners: Sequence[Array], scenes: Sequence[Scene], source: object) -> Placed:
    """Return a box for each eight corners, which are in their scene's own axes and unit, aligned or raw.

    Any box may be a mistake, so all of one `source` are tested together. Raise if they fit neither frame.
    """
    given = [
        box_around(transformed(each, scene.files.frame.matrix)) for each, scene in zip(corners, scenes, strict=True)
    ]
    if not given:
        return Placed([])
    turned = [transformed(each, scene.files.to_aligned) for each, scene in zip(corners, scenes, strict=True)]
    aligned = [box_around(each) for each in turned]
    as_given = _share_on_objects(given, scenes)
    as_aligned = _share_on_objects(aligned, scenes)
    if as_aligned >= _ENOUGH and as_aligned > _CLEARLY * as_given:
        if not all(map(_is_square, turned)):
            raise ReviewerError(
                f"{source}: its boxes are in the scans' raw frame, and turning them would enlarge them. "
                "Make them from points that axisAlignment has been applied to."
            )
        return Placed(aligned, f"{source}: its boxes were in the scans' own frame, and have been aligned.")
    return Placed(given, _doubt(_rooms(given, scenes), source))


def fitted_to_room(points: Array, scene: Scene) -> Array | None:
    """Return a room's points in its aligned frame, if they fill the room as they are or once they are aligned."""

    def fit(candidate: Array) -> float:
        return Box.between(*np.nanpercentile(candidate, [_STRAYS, 100 - _STRAYS], axis=0)).iou(scene.bounds)

    best = max((transformed(points, matrix) for matrix in (scene.files.frame.matrix, scene.files.to_aligned)), key=fit)
    return best if fit(best) >= _SAME_ROOM else None
