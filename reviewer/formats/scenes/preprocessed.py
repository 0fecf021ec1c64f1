"""The .npy folders that ScanRefer's, VoteNet's and mmdetection3d's scripts write."""

import io
import tokenize
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from reviewer.core.box import Array, transformed
from reviewer.core.errors import LimitError, ReviewerError, os_errors_about
from reviewer.core.scenes.scene import Finding, Geometry, SceneFiles, SceneObject
from reviewer.core.words import numbered
from reviewer.formats.scenes.ply import MAX_VERTICES
from reviewer.formats.scenes.points import colour_bytes, measure_objects
from reviewer.formats.scenes.scene_source import (
    Examination,
    FoundScene,
    GeometryReader,
    SceneSource,
    aligned,
    first_file,
    measured_only,
)

# The names of the NYU40 classes, by number.
NYU40 = [
    "object",
    "wall",
    "floor",
    "cabinet",
    "bed",
    "chair",
    "sofa",
    "table",
    "door",
    "window",
    "bookshelf",
    "picture",
    "counter",
    "blinds",
    "desk",
    "shelves",
    "curtain",
    "dresser",
    "pillow",
    "mirror",
    "floor mat",
    "clothes",
    "ceiling",
    "books",
    "refrigerator",
    "television",
    "paper",
    "towel",
    "shower curtain",
    "box",
    "whiteboard",
    "person",
    "night stand",
    "toilet",
    "sink",
    "lamp",
    "bathtub",
    "bag",
    "structure",
    "furniture",
    "object",
]
_ALIGNED_ENDING = "_aligned_vert.npy"
_NUMERIC_KINDS = "fiub"  # numpy's letters for floats, integers, unsigned integers and booleans
_SAME_PLACE = 0.15  # metres between box centres; subsampling alone moves them by about a centimetre
_MOST_OFF_CENTRE = 0.25  # of a room's width, between its middle and the origin of the aligned frame


@dataclass(frozen=True)
class _Frame:
    """Which frame a file's points are in, and how that is known."""

    reason: str
    is_aligned: bool = False
    can_be_shown: bool = True


def read_array(path: Path) -> Array:
    """Memory-map a numeric .npy file, so that a header that overstates its size costs nothing. Refuse pickles."""
    with os_errors_about(path):
        try:
            array: Array = np.lib.format.open_memmap(path, mode="r")
        except (ValueError, EOFError, OverflowError, SyntaxError, tokenize.TokenError):
            raise ReviewerError(f"{path}: not a readable numeric .npy file. Copy or export it again.") from None
    if array.dtype.kind not in _NUMERIC_KINDS:
        raise ReviewerError(f"{path}: it holds {array.dtype}, not numbers.")
    return array


def array_bytes(array: Array) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def read_alignment(path: Path) -> tuple[float, ...]:
    """Read an axisAlignment that was saved as an array."""
    matrix = read_array(path)
    if matrix.size != 16:
        raise ReviewerError(f"{path}: expected a 4 x 4 matrix; found {matrix.shape}.")
    return tuple(matrix.ravel().tolist())


def _colours(rgb: Array) -> Array:
    """Convert colours to uint8. Values up to 255 are floored, not rounded, since stored fingerprints depend on it."""
    return colour_bytes(rgb if np.nanmax(np.abs(rgb)) < 2 else np.floor(rgb))


def _read_points(path: Path) -> Geometry:
    table = read_array(path)
    if table.ndim != 2 or table.shape[1] < 3 or not len(table):
        raise ReviewerError(f"{path}: expected rows of x, y, z, r, g, b; found {table.shape}.")
    if len(table) > MAX_VERTICES:
        raise LimitError(f"{path}: {len(table):,} points are past the limit of {MAX_VERTICES:,}. Thin the scan out.")
    points = np.array(table[:, :3], np.float64)
    if not np.isfinite(points).all(axis=1).any():
        raise ReviewerError(f"{path}: no point has finite numbers.")
    if table.shape[1] < 6:
        return Geometry(points)
    return Geometry(points, colours=_colours(np.array(table[:, 3:6])))


def _read_point_labels(path: Path, point_count: int) -> Array:
    values = read_array(path)
    if values.shape != (point_count,):
        raise ReviewerError(f"{path}: {values.size:,} labels for {point_count:,} points. Use the files of one export.")
    return np.array(values, np.int64)


def _read_instance_ids(path: Path, point_count: int) -> Array:
    """Read instance ids, which these files count from 1 with 0 for "unannotated". Only here are they shifted to 0."""
    return np.maximum(_read_point_labels(path, point_count), 0) - 1


def _read_class_names(path: Path, ids: Array) -> tuple[dict[int, str], list[int]]:
    """Return each instance's NYU40 class name, and the instances whose class is outside NYU40."""
    object_ids, first_points = np.unique(ids, return_index=True)
    class_numbers = _read_point_labels(path, len(ids))[first_points]
    names = {}
    unknown = []
    for object_id, number in zip(object_ids.tolist(), class_numbers.tolist(), strict=True):
        if 0 <= number < len(NYU40):
            names[object_id] = NYU40[number]
        else:
            unknown.append(object_id)
    return names, unknown


def _lie_in_their_boxes(points: Array, ids: Array, listed: Sequence[SceneObject]) -> bool:
    by_id = {item.id: item for item in listed}
    offsets = []
    for item in measure_objects(Geometry(points), ids, {}):
        if known := by_id.get(item.id):
            centre = points[ids == item.id].mean(axis=0) if known.is_approximate else item.box.center
            offsets.append(np.linalg.norm(np.subtract(centre, known.box.center)))
    return bool(offsets) and float(np.median(offsets)) < _SAME_PLACE


def _is_centred(points: Array) -> bool:
    """Return whether the origin is mid-room, as in ScanNet's aligned frame. Its raw frame starts at a corner."""
    low = points[:, :2].min(axis=0)
    high = points[:, :2].max(axis=0)
    middle = (low + high) / 2
    return bool((np.abs(middle) < _MOST_OFF_CENTRE * (high - low)).all())


def _frame_by_boxes(points: Array, ids: Array, listed: Sequence[SceneObject], files: SceneFiles) -> _Frame:
    if _lie_in_their_boxes(transformed(points, files.frame.matrix), ids, listed):
        return _Frame("already aligned: the instances lie in their known boxes", is_aligned=True)
    if files.alignment is not None and _lie_in_their_boxes(transformed(points, files.to_aligned), ids, listed):
        return _Frame("raw: the instances lie in their known boxes once axisAlignment is applied")
    return _Frame(
        "not shown: the instances miss their known boxes. Add the scan's .txt with axisAlignment", can_be_shown=False
    )


def _frame_of(path: Path, points: Array, ids: Array | None, found: FoundScene) -> _Frame:
    """Work out whether the points are already aligned, which these files do not record."""
    if ids is not None and found.listed_objects:
        return _frame_by_boxes(points, ids, found.listed_objects, found.files)
    if path.name.endswith(_ALIGNED_ENDING):
        return _Frame("already aligned, as the file's name says", is_aligned=True)
    if _is_centred(transformed(points, found.files.frame.matrix)):
        return _Frame(
            "taken as already aligned: the points are centred on the origin, as VoteNet writes them", is_aligned=True
        )
    if found.files.alignment is not None:
        return _Frame("taken as raw: the points start at the origin, so axisAlignment is applied")
    if found.listed_objects:
        return _Frame("not shown: the points look raw. Add the scan's .txt with axisAlignment", can_be_shown=False)
    return _Frame("raw, and left so: no axisAlignment was found. Add the scan's .txt")


def _examine(path: Path, data: bytes, found: FoundScene) -> Examination:
    geometry = _read_points(path)
    instances = first_file(found.parts, "instances")
    all_ids = _read_instance_ids(instances, len(geometry.points)) if instances else None
    geometry = measured_only(replace(geometry, instances=all_ids))
    ids = geometry.instances
    frame = _frame_of(path, geometry.points, ids, found)
    findings = [Finding("frame of .npy points", found.id, frame.reason)]
    if not frame.can_be_shown:
        return Examination(files=None, findings=findings)

    files = replace(found.files, instances=str(instances) if instances else None, geometry_is_aligned=frame.is_aligned)
    geometry = aligned(geometry, files)
    if ids is None or all_ids is None or found.listed_objects is not None:
        return Examination(files, findings=findings, geometry=geometry)

    names: dict[int, str] = {}
    if classes := first_file(found.parts, "classes"):
        names, unknown = _read_class_names(classes, all_ids)
        if unknown:
            findings.append(Finding("unknown label", found.id, f"the class of {numbered(unknown)} is outside NYU40"))
    return Examination(files, measure_objects(geometry, ids, names), findings, geometry)


def _load(path: Path, data: bytes, files: SceneFiles) -> Geometry:
    geometry = _read_points(path)
    if files.instances is None:
        return geometry
    return replace(geometry, instances=_read_instance_ids(Path(files.instances), len(geometry.points)))


SOURCE = SceneSource(
    name="points",
    rank=10,
    endings={
        "aligned points": _ALIGNED_ENDING,
        "points": "_vert.npy",
        "instances": "_ins_label.npy",
        "classes": "_sem_label.npy",
    },
    needs={"{}_vert.npy": ("aligned points", "points"), "{}_ins_label.npy": ("instances",)},
    geometry=GeometryReader(kinds=("aligned points", "points"), examine=_examine, load=_load),
    has_coarse_labels=True,
)
