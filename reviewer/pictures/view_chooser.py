"""Choosing the views that show some objects best: photos where they will do, rendered views otherwise."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from pydantic import TypeAdapter, ValidationError

from reviewer.core.box import Array, Box
from reviewer.core.scenes.scene import Geometry, Scene, SceneObject
from reviewer.core.scenes.view import Camera, Tag, View
from reviewer.core.words import digest
from reviewer.pictures import framing
from reviewer.pictures.scene_pictures import ScenePictures, write_to_cache

_EDITION = 2  # of the way that views are chosen; it is part of their names in the cache

# An object's visibility is tested on a few of its points.
_TEST_POINTS = 80
_FEWEST_OWN_POINTS = 5  # with fewer in the scan, random points in its box are used
_SCAN_POINTS = 60_000  # among which they are drawn

# The share of those points that a view must show, for the object to be...
_TAGGED = 0.12
_SHOWN = 0.25
_WELL_SHOWN = 0.5

# A view's quality runs from 0 to 1.
_FILLS = (0, 0.2, 0.55, 1)  # how much of the picture's side an object takes up,
_FILL_QUALITIES = (0.1, 1, 1, 0.6)  # and how good that is
_THINNEST = 0.01  # metres, so that a perfectly flat thing has some spread
_VISIBILITY_EXPONENT = 1.5
_RENDER_QUALITY = 0.4  # times that of a photo from the same place
_FROM_THE_ROOM = 0.4  # the most that it gains by looking from the room's middle
_CENTRAL = 0.5  # metres from that middle, within which the side matters little
_GOOD_PHOTO = 0.3
_WORTH_TESTING = 0.02
_WORTH_KEEPING = 0.015
_OTHER_SIDE = 45  # degrees from a view that is chosen already; closer views lose quality

_PHOTOS_TESTED = 24  # the best framed, whose depth images are read
_RENDERS_TESTED = 36
_VIEWS_KEPT = 6

# Where rendered views are taken from: two rings of places round the object.
_HEADINGS = 12
_REACH = 2.6  # times the object's radius
_LEAST_REACH = 1.7  # metres
_OUTER_ELEVATIONS = (12, 32)  # degrees
_INNER_ELEVATIONS = (25,)
_INNER_REACH = 0.65  # of the outer ring's
_WALL_CLEARANCE = 0.25  # metres
_SCAN_CLEARANCE = 0.2
_CLEARANCE_POINTS = 8_000
_LOWEST_CAMERA = 0.7  # metres above the floor
_ABOVE_CUT = 0.1  # metres above where a top view cuts the room, for the highest camera
_LEAST_DISTANCE = 0.6  # metres from the object's centre
_BEHIND = 0.1  # the product of a camera's direction and an object's front, from which it sees the back
_FLAT = 0.4  # a box's thickness, as a share of its next shortest side
_SURROUNDINGS = 1.9  # the field of view spans this many times the object
_DEGREES_RANGE = (55, 95)


@dataclass(frozen=True)
class ChosenView:
    """A view, and how much of each object shows in it."""

    view: View
    shares: dict[int, float]

    def share_of(self, object_id: int) -> float:
        return self.shares.get(object_id, 0)

    def shows(self, object_id: int) -> bool:
        return self.share_of(object_id) >= _SHOWN

    def tagged(self, tags: Iterable[Tag]) -> View:
        """Return the view with the tags of visible objects only, so that no box is drawn through a wall."""
        return replace(self.view, tags=tuple(tag for tag in tags if self.share_of(tag.object_id) >= _TAGGED))


_CACHE_FORMAT = TypeAdapter(list[ChosenView])


@dataclass(frozen=True)
class _RatedView:
    """A view, and how well it shows the objects that were asked for."""

    view: View
    quality: float


def _broadside(camera: Camera, points: Array) -> float:
    """Return how much of their broadest side some points turn to a camera. It is 0 for a picture seen edge-on."""
    spreads, axes = np.linalg.eigh(np.cov(points.T) + _THINNEST**2 * np.eye(3))
    sight = points.mean(axis=0) - camera.position
    cosines = sight @ axes / (np.linalg.norm(sight) + 1e-9)
    return float(np.sqrt((cosines**2 * spreads[0] / spreads).sum()))


def _framing_quality(camera: Camera, points: Array) -> float:
    """Rate a view from 0 to 1. It is best with the object whole, central, large, broadside and in its surroundings."""
    pixels, depth = camera.project(points)
    inside = camera.frames(pixels, depth)
    if not inside.any():
        return 0.0
    picture_size = (camera.width, camera.height)
    fill = float(np.sqrt((np.ptp(pixels[inside], axis=0) / picture_size).prod()))
    off_centre = float(np.abs(pixels[inside].mean(axis=0) / picture_size - 0.5).max())
    whole_and_large = inside.mean() ** 2 * np.interp(fill, _FILLS, _FILL_QUALITIES)
    return float(whole_and_large * (1 - off_centre) * _broadside(camera, points))


def _camera_places(scene: Scene, box: Box) -> Array:
    """Return camera positions round a box, moving into the room any that would be outside it."""
    reach = max(_REACH * box.radius, _LEAST_REACH)
    outer = framing.ring(box, reach, _OUTER_ELEVATIONS, _HEADINGS)
    inner = framing.ring(box, _INNER_REACH * reach, _INNER_ELEVATIONS, _HEADINGS)
    low = scene.bounds.low + np.array([_WALL_CLEARANCE, _WALL_CLEARANCE, _LOWEST_CAMERA])
    high = scene.bounds.high - _WALL_CLEARANCE
    high[2] = framing.ceiling_height(scene) + _ABOVE_CUT
    return np.asarray(np.concatenate([outer, inner]).clip(low, high))


def _rendered_views(scene: Scene, box: Box, scan: Array) -> Iterator[View]:
    """Yield views from clear of the scan's points. Boxes would rule out too much, such as the air above a bed."""
    for place in _camera_places(scene, box):
        distance = float(np.linalg.norm(place - box.center))
        if distance <= _LEAST_DISTANCE or (np.abs(scan - place).max(axis=1) < _SCAN_CLEARANCE).any():
            continue
        degrees = np.degrees(2 * np.arctan(_SURROUNDINGS * box.radius / distance))
        yield View("render", Camera.looking(place, np.array(box.center), round(np.clip(degrees, *_DEGREES_RANGE))))


def _front_of(scene: Scene, geometry: Geometry, box: Box) -> Array:
    """Return the mean direction that the scan faces in a box. From behind, a one-sided thing would show mirrored.

    Bare points face no way, so a flat and upright thing among them is taken to face the middle of the room.
    """
    if geometry.faces is not None and len(geometry.faces):
        corners = geometry.points[geometry.faces[box.contains(geometry.points)[geometry.faces[:, 0]]]]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        return np.asarray(normals.sum(axis=0) / (np.linalg.norm(normals, axis=1).sum() + 1e-9))
    thin = int(box.size[1] < box.size[0])
    is_flat = box.size[thin] < _FLAT * min(box.size[1 - thin], box.size[2])
    return np.asarray(np.eye(3)[thin] * np.sign(scene.bounds.center[thin] - box.center[thin]) * is_flat)


def _render_quality(scene: Scene, box: Box, rated: _RatedView) -> float:
    """Rate a rendered view against photos. People look at a thing from the room's side, so that side gains."""
    outward = np.subtract(box.center, scene.bounds.center)[:2]
    from_the_room = outward @ rated.view.camera.forward[:2] / (np.linalg.norm(outward) + _CENTRAL)
    return float(_RENDER_QUALITY * rated.quality * (1 + _FROM_THE_ROOM * from_the_room))


def _best_from_varied_sides(rated: Sequence[_RatedView], box: Box) -> list[View]:
    qualities = np.array([one.quality for one in rated])
    sides = np.array([np.subtract(one.view.camera.position, box.center) for one in rated]).reshape(-1, 3)
    sides /= np.linalg.norm(sides, axis=1, keepdims=True) + 1e-9
    views: list[View] = []
    while len(views) < _VIEWS_KEPT and qualities.max(initial=0) > _WORTH_KEEPING:
        best = int(qualities.argmax())
        views.append(rated[best].view)
        degrees_apart = np.degrees(np.arccos((sides @ sides[best]).clip(-1, 1)))
        qualities = qualities * np.minimum(degrees_apart / _OTHER_SIDE, 1)
        qualities[best] = 0
    return views


class ViewChooser:
    """Chooses views of the objects of one scene: its true ones, or any boxes that a finder proposes."""

    def __init__(self, pictures: ScenePictures, objects: Sequence[SceneObject] | None = None) -> None:
        self.scene_pictures = pictures
        self._has_true_objects = objects is None
        self._objects = {item.id: item for item in (pictures.scene.distinct if objects is None else objects)}
        self._name = digest(_EDITION, list(self._objects.values()))
        self._chosen: dict[tuple[int, ...], list[ChosenView]] = {}

    def views_of(self, *ids: int) -> list[ChosenView]:
        """Return views that show these objects together, best first, from varied directions."""
        ids = tuple(sorted(set(ids)))
        with self.scene_pictures.lock:
            if ids not in self._chosen:
                self._chosen[ids] = self._read_or_choose(ids)
            return self._chosen[ids]

    def covering(self, ids: Sequence[int], most: int, *, besides: Sequence[ChosenView] = ()) -> list[ChosenView]:
        """Return up to `most` views that between them show each object, the earlier objects first."""
        chosen: list[ChosenView] = []
        for object_id in ids:
            if len(chosen) >= most:
                break
            if any(one.share_of(object_id) >= _WELL_SHOWN for one in chosen):
                continue
            used = [one.view for one in (*besides, *chosen)]
            unused = [one for one in self.views_of(object_id) if one.view not in used]
            if unused:
                chosen.append(unused[0])
        return chosen

    def _read_or_choose(self, ids: tuple[int, ...]) -> list[ChosenView]:
        file = self.scene_pictures.folder / f"{digest(self._name, ids)}.json"
        with suppress(OSError, ValidationError):
            return _CACHE_FORMAT.validate_json(file.read_bytes())
        chosen = self._choose(ids)
        write_to_cache(file, _CACHE_FORMAT.dump_json(chosen))
        return chosen

    def _choose(self, ids: Sequence[int]) -> list[ChosenView]:
        views = self._best_views(ids)
        while not all(map(self.scene_pictures.can_show, views)):  # a damaged photo is not offered a second time
            views = self._best_views(ids)
        return [self.with_shares(view) for view in views]

    def _best_views(self, ids: Sequence[int]) -> list[View]:
        pictures = self.scene_pictures
        box = Box.enclosing(self._objects[object_id].box for object_id in ids)
        rated = self._rated(pictures.photo_views(), ids, _PHOTOS_TESTED)
        good_photos = sum(one.quality > _GOOD_PHOTO for one in rated)
        if pictures.geometry and good_photos < _VIEWS_KEPT:
            scan = pictures.geometry.points[:: len(pictures.geometry.points) // _CLEARANCE_POINTS + 1]
            front = _front_of(pictures.scene, pictures.geometry, box)
            views = [
                view for view in _rendered_views(pictures.scene, box, scan) if front @ view.camera.forward < _BEHIND
            ]
            renders = self._rated(views, ids, _RENDERS_TESTED)
            rated += [_RatedView(one.view, _render_quality(pictures.scene, box, one)) for one in renders]
        return _best_from_varied_sides(rated, box)

    def _rated(self, views: Iterable[View], ids: Sequence[int], most: int) -> list[_RatedView]:
        """Rate the `most` best framed views, each by the object that it shows least of."""
        points = np.concatenate([self._test_points[object_id] for object_id in ids])
        framed = [_RatedView(view, _framing_quality(view.camera, points)) for view in views]
        framed.sort(key=lambda one: -one.quality)
        rated = []
        for one in framed[:most]:
            if one.quality > _WORTH_TESTING:
                least_share = float(self._shares_seen(one.view, points).min())
                rated.append(_RatedView(one.view, one.quality * least_share**_VISIBILITY_EXPONENT))
        return rated

    def _shares_seen(self, view: View, points: Array) -> Array:
        """Return each object's visible share. `points` holds their test points, one object after another."""
        return np.asarray(self.scene_pictures.sees(view, points).reshape(-1, _TEST_POINTS).mean(axis=1))

    def with_shares(self, view: View) -> ChosenView:
        shares = self._shares_seen(view, np.concatenate(list(self._test_points.values())))
        by_object = zip(self._test_points, shares.tolist(), strict=True)
        return ChosenView(view, {object_id: round(share, 2) for object_id, share in by_object if share})

    def _thinned_scan(self) -> Geometry | None:
        """Return a subsample of the scan. Masks are dropped for a finder's objects, whose ids do not match them."""
        geometry = self.scene_pictures.geometry
        if geometry is None:
            return None
        step = max(1, len(geometry.points) // _SCAN_POINTS)
        if self._has_true_objects and geometry.instances is not None:
            return Geometry(geometry.points[::step], instances=geometry.instances[::step])
        return Geometry(geometry.points[::step])

    @cached_property
    def _test_points(self) -> dict[int, Array]:
        """Each object's points for testing visibility, drawn at random with a fixed seed."""
        scan = self._thinned_scan()
        random = np.random.default_rng(0)
        points = {}
        for item in self._objects.values():
            own = scan.points[scan.members(item)] if scan else np.zeros((0, 3))
            if len(own) < _FEWEST_OWN_POINTS:
                own = item.box.center + random.uniform(-0.5, 0.5, (_TEST_POINTS, 3)) * item.box.size
            points[item.id] = own[random.integers(len(own), size=_TEST_POINTS)]
        return points
