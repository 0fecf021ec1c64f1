"""A room: its objects and, where they exist, its points, mesh and photos."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np

from reviewer.core.box import Array, Box
from reviewer.core.sample import Sample
from reviewer.core.scenes.frame import STANDARD_FRAME, Frame
from reviewer.core.words import digest

Rgb: TypeAlias = tuple[int, int, int]
FindingKind: TypeAlias = Literal[
    # About a file of descriptions, or one of its samples
    "code page",
    "duplicate key",
    "empty description",
    "name mismatch",
    "repeated description",
    "same text on two objects",
    "unknown object id",
    # About a scene. Projects store most of these, so they keep their spelling.
    "another up axis",
    "approximate boxes",
    "boxes miss the points",
    "damaged scan",
    "empty instance",
    "frame kept",
    "frame of .npy points",
    "incomplete scan",
    "missing scene",
    "no axisAlignment",
    "no colours",
    "no objects",
    "not in metres",
    "objects listed twice",
    "objects renumbered",
    "past a limit",
    "photos not used",
    "points not read",
    "scan is gone",
    "scene changed",
    "scored objects",
    "unknown label",
]

STRUCTURE = frozenset({"wall", "floor", "ceiling"})
MOST_TONES = 3  # of one object
UNLABELLED = -1  # the object id of a point that belongs to no object
UNNAMED = "object"  # the label of an object that has none

# A scene's origin is the name of the scene source that gave its objects, or one of these.
NO_ORIGIN = "none"
PROPOSALS_ORIGIN = "proposals"

_PATH_FIELDS = ("geometry", "segments", "aggregation", "instances", "photos", "viewpoints")
_FINGERPRINT_STEPS_PER_METRE = 10_000
_MEMBER_MARGIN = 0.005  # metres around a box within which a point still belongs to it

_SAME_OBJECT = 0.7  # the least IoU between an object's box in one import and in another
_IOU_MARGIN = 0.1  # how much higher another id's IoU must be for an object to count as renumbered
_MEAN_MARGIN = 0.05  # metres by which the mean of all of an object's points may lie outside the box of some of them


class Tone(NamedTuple):
    """One of an object's main colours."""

    rgb: Rgb
    share: float  # of its points


@dataclass(frozen=True, slots=True)
class SceneObject:
    """One thing in a room."""

    id: int
    label: str
    box: Box
    rgb: Rgb | None = None
    score: float | None = None  # a detector's confidence; true objects have none
    copy_of: int | None = None  # set where the scan lists one object twice
    is_approximate: bool = False  # its box has the right size, but is centred on the mean of its points
    # These five are set only if the scene has points.
    tones: tuple[Tone, ...] = ()  # the commonest first
    facing: tuple[float, float] | None = None  # the direction away from its back, if a back rises above the rest
    lit: Rgb | None = None  # the mean colour of the brighter half of its points
    roundness: float | None = None  # its least width over its greatest: 1 for a circle, 0.71 for a square
    course: tuple[tuple[float, float], ...] = ()  # of a wall: the corners of its line, seen from above
    other_names: tuple[str, ...] = ()  # what writers call it, as added by curators

    @property
    def names(self) -> tuple[str, ...]:
        return (self.label, *self.other_names)

    def could_have(self, box: Box) -> bool:
        """Return whether this object's box is approximate, and `box` could be the true one."""
        return self.is_approximate and bool(box.contains(np.array(self.box.center), _MEAN_MARGIN))

    def in_words(self) -> dict[str, object]:
        """Describe the object for a prompt, rounded to centimetres and without its id."""
        centre = [round(value, 2) for value in self.box.center]
        size = [round(value, 2) for value in self.box.size]
        return {"label": " or ".join(self.names), "centre": centre, "size": size}


@dataclass(frozen=True, slots=True)
class SceneFiles:
    """The paths and checksums of the parts of a scene that are too large to store in the project."""

    geometry: str | None = None  # the mesh or the points
    segments: str | None = None  # the segment of each vertex
    aggregation: str | None = None  # the segments of each object
    instances: str | None = None  # the object of each point
    photos: str | None = None
    viewpoints: str | None = None  # the annotation cameras
    checksum: str | None = None  # of the geometry file, to notice a scan that changed
    alignment: tuple[float, ...] | None = None  # axisAlignment, 4x4, row-major
    frame: Frame = STANDARD_FRAME  # of the user's boxes, and of their points once those are aligned
    geometry_is_aligned: bool = False
    photos_checksum: str | None = None  # of the photos when they were last checked
    first_photos_checksum: str | None = None  # of the project's first photos of the scene
    first_photos_edition: str = ""  # in a bundle, the edition of the photos that its own were thinned from

    @property
    def photos_edition(self) -> str | bool:
        """A value that identifies the set of photos, for use in pictures' names and in fingerprints.

        It is False without photos, True for a project's first photos, and a checksum for later ones. Stored results
        depend on these values.
        """
        if self.photos is None:
            return False
        if self.photos_checksum == self.first_photos_checksum:
            return self.first_photos_edition or True
        return self.photos_checksum or True

    def with_photos_checksum(self, checksum: str | None) -> Self:
        """Return a copy with the photos' checksum updated. None, for photos that cannot be read, changes nothing."""
        if checksum is None:
            return self
        return replace(self, photos_checksum=checksum, first_photos_checksum=self.first_photos_checksum or checksum)

    @property
    def to_aligned(self) -> Array:
        """The matrix from the scan's raw frame to the scene's: axisAlignment, then the up axis and the unit."""
        alignment = np.eye(4) if self.alignment is None else np.array(self.alignment).reshape(4, 4)
        return self.frame.matrix @ alignment

    @property
    def placement(self) -> object:
        """A value that identifies where the points end up, for use in pictures' names and in fingerprints."""
        return self.alignment if self.frame.is_standard else self.to_aligned.tolist()

    def with_paths(self, change: Callable[[str], str]) -> Self:
        """Return a copy with `change` applied to every path that is set."""
        paths = {name: getattr(self, name) for name in _PATH_FIELDS}
        changed = {name: change(path) for name, path in paths.items() if path}
        return replace(self, **changed)  # type: ignore[arg-type]


@dataclass(frozen=True, slots=True)
class Finding:
    """Something that an import noticed and that the user should know."""

    kind: FindingKind
    subject: str  # a file name, a scene id or a sample key
    detail: str = ""


@dataclass(frozen=True)
class Scene:
    """A room. A project stores it as imported, and applies the curators' corrections when it is read."""

    id: str
    objects: tuple[SceneObject, ...]
    files: SceneFiles = SceneFiles()
    origin: str = "table"  # where the objects came from
    findings: tuple[Finding, ...] = ()
    uncorrected: tuple[SceneObject, ...] = ()  # the corrected objects, as they were imported

    def __hash__(self) -> int:
        return hash((self.id, self.files.checksum))  # scenes are cache keys, and hashing every object is slow

    @cached_property
    def by_id(self) -> dict[int, SceneObject]:
        return {item.id: item for item in self.objects}

    @cached_property
    def distinct(self) -> tuple[SceneObject, ...]:
        """The objects, without the copies of those that the scan lists twice."""
        return tuple(item for item in self.objects if item.copy_of is None)

    @cached_property
    def bounds(self) -> Box:
        if not self.objects:
            return Box(center=(0.0, 0.0, 0.0), size=(1.0, 1.0, 1.0))
        return Box.enclosing(item.box for item in self.objects)

    @cached_property
    def objects_fingerprint(self) -> str:
        """A hash of the objects, which results store. Boxes are rounded to 0.1 mm, as machines differ in rounding.

        It leaves out `lit`, `roundness` and `course`, so that measuring those costs no model's results.
        """
        boxes = np.array([item.box.numbers for item in self.objects], float)
        rounded = (boxes * _FINGERPRINT_STEPS_PER_METRE).round().astype(np.int64).tolist()
        rest = [(item.id, item.label, item.rgb, item.score, item.copy_of) for item in self.objects]
        looks = [(item.id, item.tones, item.facing) for item in self.objects if item.tones or item.facing]
        names = [(item.id, item.other_names) for item in self.objects if item.other_names]
        return digest(rounded, [*rest, *looks, *names])

    @cached_property
    def imported_fingerprint(self) -> str:
        """The fingerprint that the objects had before any correction."""
        return self.as_imported().objects_fingerprint

    @property
    def pictures_fingerprint(self) -> str:
        """A hash of the scan and its photos, which results store."""
        return digest(self.files.checksum, self.files.placement, self.files.photos_edition)

    def as_imported(self) -> "Scene":
        if not self.uncorrected:
            return self
        imported = {item.id: item for item in self.uncorrected}
        return replace(self, objects=tuple(imported.get(item.id, item) for item in self.objects), uncorrected=())

    def in_frame(self, frame: Frame) -> "Scene":
        """Return the scene as if its files had been read in another frame, without what was measured in this one."""
        before = self.files.frame
        files = replace(self.files, frame=frame)
        if frame.converts_like(before):
            return replace(self, files=files)
        objects = []
        for item in self.as_imported().objects:
            box = frame.to_standard(before.from_standard(item.box))
            objects.append(replace(item, box=box, facing=None, roundness=None, course=()))
        return replace(self, objects=tuple(objects), files=files, uncorrected=())

    def has_approximate_box(self, object_ids: Iterable[int]) -> bool:
        return any(self.by_id[object_id].is_approximate for object_id in object_ids if object_id in self.by_id)

    def original(self, object_id: int) -> int:
        """Return the id under which an object is first listed. It differs only for a copy."""
        item = self.by_id.get(object_id)
        return object_id if item is None or item.copy_of is None else item.copy_of

    def shown_to_writer(self, sample: Sample) -> list[int]:
        """Return the ids of a sample's given candidates, or [] if it has none or they no longer include its targets."""
        shown = {self.original(object_id) for object_id in sample.candidates if object_id in self.by_id}
        holds_targets = bool(sample.targets) and shown.issuperset(map(self.original, sample.targets))
        return sorted(shown) if holds_targets and len(shown) > 1 else []

    def classmates(self, object_id: int) -> list[SceneObject]:
        """Return the other objects with the same label."""
        item = self.by_id[self.original(object_id)]
        return [other for other in self.distinct if other.label == item.label and other is not item]

    def name(self, object_id: int) -> str:
        item = self.by_id.get(object_id)
        label = item.label if item else UNNAMED
        return f"{label} #{object_id}"


@dataclass(frozen=True, eq=False)
class Geometry:
    """A scene's points in the aligned frame."""

    points: Array  # n x 3
    colours: Array | None = None  # n x 3, uint8
    faces: Array | None = None  # m x 3
    instances: Array | None = None  # n object ids, or UNLABELLED

    def members(self, item: SceneObject) -> Array:
        """Return a boolean mask of an object's points: its instance mask if the scan has one, else its box."""
        if self.instances is not None:
            original_id = item.id if item.copy_of is None else item.copy_of
            mask: Array = self.instances == original_id
            if mask.any():
                return mask
        return item.box.contains(self.points, _MEMBER_MARGIN)


def with_true_boxes(objects: Sequence[SceneObject], measured: Iterable[SceneObject]) -> list[SceneObject]:
    """Replace approximate boxes by those measured under the same id. An object and its copies share one box."""
    original_ids = {item.id: item.id if item.copy_of is None else item.copy_of for item in objects}
    exact = {original_ids.get(item.id): item for item in measured if not item.is_approximate}
    mended = []
    for item in objects:
        true = exact.get(original_ids[item.id])
        if true and item.could_have(true.box):
            item = replace(item, box=true.box, rgb=true.rgb, is_approximate=False)
        mended.append(item)
    return mended


def _successor(item: SceneObject, after: Scene) -> int | None:
    """Return the id of the object in `after` whose box matches this one's, or None."""
    own = after.by_id.get(item.id)
    if own and own.box == item.box:
        return item.id
    if own and own.label == item.label and (item.could_have(own.box) or own.could_have(item.box)):
        return item.id
    overlaps = {other.id: item.box.iou(other.box) for other in after.distinct}
    best = max(overlaps, key=overlaps.__getitem__, default=None)
    if best is None or overlaps[best] < _SAME_OBJECT:
        return None
    return item.id if own and item.box.iou(own.box) > overlaps[best] - _IOU_MARGIN else best


def renumbered(before: Scene, after: Scene) -> dict[int, int | None]:
    """Return the new id of each object whose old id no longer names it, or None for one that is gone.

    Objects are followed by their boxes. One whose box has changed, as when a scan is aligned, keeps its id if that
    still has its label and no other object has moved there.
    """
    before = before.in_frame(after.files.frame)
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
