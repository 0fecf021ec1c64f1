"""ScanNet's own scan folder: the mesh, its alignment, its segments, and the objects that they make up."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from reviewer.core.box import Array
from reviewer.core.errors import ReviewerError
from reviewer.core.scenes.scene import UNLABELLED, UNNAMED, Finding, Geometry, SceneFiles, SceneObject
from reviewer.core.words import numbered
from reviewer.formats.scenes.ply import parse_ply
from reviewer.formats.scenes.points import measure_objects
from reviewer.formats.scenes.scene_source import (
    Examination,
    FoundScene,
    GeometryReader,
    SceneSource,
    aligned,
    examine_beside_boxes,
    first_file,
)
from reviewer.formats.tables import cells
from reviewer.formats.text import read_json, read_text

_ALIGNMENT_LINE = re.compile(r"^\s*axisAlignment\s*[=:](.*)$", re.MULTILINE | re.IGNORECASE)
_AGGREGATIONS = ("aggregation", "fine aggregation")  # that of the finer mesh lists the same segments
_LEAST_DETERMINANT = 1e-6  # of a matrix that can be inverted
_MOST_TABLE_ROWS_PER_VERTEX = 4  # past this, segment ids are too sparse to be used as indices


@dataclass(frozen=True)
class Instances:
    """The objects of a mesh, as its aggregation file lists them."""

    segments: Array  # the segment of each vertex
    ids: Array  # the object of each vertex: the smallest, where several share it
    labels: dict[int, str]
    copies: dict[int, int]  # for an object that is listed again, the id under which it came first
    overlaid: dict[int, frozenset[int]]  # all the segments of each object that has lost some to a smaller one


def read_alignment(path: Path) -> tuple[float, ...] | None:
    """Return the axisAlignment in `<scene>.txt`, if it has one."""
    match = _ALIGNMENT_LINE.search(read_text(path))
    if not match:
        return None
    try:
        matrix = tuple(cells.number(part, "a value") for part in match[1].split())
        if len(matrix) != 16 or abs(np.linalg.det(np.reshape(matrix, (4, 4)))) < _LEAST_DETERMINANT:
            raise ValueError("it is not an invertible matrix of 16 numbers")
    except ValueError as error:
        raise ReviewerError(f"{path}: axisAlignment cannot be used: {error}.") from None
    return matrix


def _read_segments(path: Path, vertices: int) -> Array:
    """Return the segment id of each vertex."""
    try:
        segments = np.array(read_json(path)["segIndices"], np.int64)
    except (KeyError, TypeError, ValueError, OverflowError):
        raise ReviewerError(f"{path}: expected segIndices, a list of whole numbers.") from None
    if segments.shape != (vertices,):
        raise ReviewerError(
            f"{path}: {segments.size:,} segment ids for a mesh of {vertices:,} vertices. Use the files of one download."
        )
    return segments


def _read_aggregation(path: Path, ignored: Collection[str]) -> tuple[dict[int, str], dict[int, frozenset[int]]]:
    """Return each object's label, and each object's segments. Groups with an `ignored` label are not objects."""
    labels: dict[int, str] = {}
    members: dict[int, frozenset[int]] = {}
    try:
        for group in map(cells.named, read_json(path)["segGroups"]):
            label = cells.label(group, "label") or UNNAMED
            if label in ignored:
                continue
            object_id = cells.integer(group, "object_id")
            labels[object_id] = label
            earlier = members.get(object_id, frozenset())
            members[object_id] = earlier.union(map(int, group["segments"]))
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        raise ReviewerError(
            f"{path}: expected segGroups, each with a whole number as its objectId and a list of them as its segments."
        ) from None
    return labels, members


def _owner_of_each(segments: Array, owners: Mapping[int, int]) -> Array:
    """Return each vertex's object id, through a lookup table that is indexed by segment id."""
    if segments.min() < 0 or segments.max() > _MOST_TABLE_ROWS_PER_VERTEX * len(segments):
        distinct, segments = np.unique(segments, return_inverse=True)  # renumbered from 0
        owners = {index: owners.get(segment, UNLABELLED) for index, segment in enumerate(distinct.tolist())}
    table = np.full(segments.max() + 1, UNLABELLED, np.int64)
    in_table = [segment for segment in owners if 0 <= segment < len(table)]
    table[in_table] = [owners[segment] for segment in in_table]
    return table[segments]


def read_instances(segments_path: Path, aggregation_path: Path, vertices: int, ignored: Collection[str]) -> Instances:
    segments = _read_segments(segments_path, vertices)
    labels, members = _read_aggregation(aggregation_path, ignored)
    first_ids: dict[tuple[str, frozenset[int]], int] = {}
    copies = {}
    for object_id, own_segments in members.items():
        first_id = first_ids.setdefault((labels[object_id], own_segments), object_id)
        if own_segments and first_id != object_id:
            copies[object_id] = first_id

    owners: dict[int, int] = {}
    overlaid = {}
    for object_id in sorted(members.keys() - copies.keys(), key=lambda each: (len(members[each]), each)):
        free = members[object_id].difference(owners)
        if len(free) < len(members[object_id]):
            overlaid[object_id] = members[object_id]
        owners.update(dict.fromkeys(free, object_id))
    return Instances(segments, _owner_of_each(segments, owners), labels, copies, overlaid)


def _overlaid_objects(raw: Geometry, instances: Instances, files: SceneFiles) -> Iterator[SceneObject]:
    """Measure, from all their vertices, the objects that share some with smaller ones, as a bed with its pillows."""
    is_finite = np.isfinite(raw.points).all(axis=1) if instances.overlaid else True
    for object_id, segments in instances.overlaid.items():
        own = np.isin(instances.segments, list(segments)) & is_finite
        if own.any():
            part = aligned(Geometry(raw.points[own], None if raw.colours is None else raw.colours[own]), files)
            yield from measure_objects(part, np.full(len(part.points), object_id), instances.labels)


def _measured(geometry: Geometry, instances: Instances, overlaid: Iterable[SceneObject]) -> dict[int, SceneObject]:
    """Return, by id, the objects that have vertices, and their copies."""
    assert geometry.instances is not None
    objects = {item.id: item for item in measure_objects(geometry, geometry.instances, instances.labels)}
    for whole in overlaid:
        uncovered = objects.get(whole.id, whole)
        objects[whole.id] = replace(whole, rgb=uncovered.rgb)
    for copy_id, first_id in instances.copies.items():
        if first_id in objects:
            objects[copy_id] = replace(objects[first_id], id=copy_id, copy_of=first_id)
    return objects


def _examine(path: Path, data: bytes, found: FoundScene) -> Examination:
    examination = examine_mesh(path, data, found)
    if found.files.alignment is not None:
        return examination
    finding = Finding("no axisAlignment", found.id, "the scan is used in the frame it was saved in")
    return replace(examination, findings=[finding, *examination.findings])


def examine_mesh(path: Path, data: bytes, found: FoundScene, ignored: Collection[str] = ()) -> Examination:
    geometry = parse_ply(data, path, with_faces=False)
    segments = first_file(found.parts, "segments")
    aggregation = first_file(found.parts, *_AGGREGATIONS)
    if segments is None or aggregation is None:
        return examine_beside_boxes(path, aligned(geometry, found.files), found)

    instances = read_instances(segments, aggregation, len(geometry.points), ignored)
    overlaid = list(_overlaid_objects(geometry, instances, found.files))
    geometry = aligned(replace(geometry, instances=instances.ids), found.files)
    objects = _measured(geometry, instances, overlaid)
    findings = []
    if empty := sorted(instances.labels.keys() - objects.keys()):
        findings.append(Finding("empty instance", found.id, f"no vertex belongs to {numbered(empty)}"))
    # Listed objects fill the gaps. Without an alignment they cannot, since they are in another frame.
    if found.files.alignment is not None and found.listed_objects:
        objects = {item.id: item for item in found.listed_objects} | objects
    files = replace(found.files, segments=str(segments), aggregation=str(aggregation))
    return Examination(files, list(objects.values()), findings, geometry)


def load_mesh(path: Path, data: bytes, files: SceneFiles, ignored: Collection[str] = ()) -> Geometry:
    geometry = parse_ply(data, path)
    if files.segments is None or files.aggregation is None:
        return geometry
    instances = read_instances(Path(files.segments), Path(files.aggregation), len(geometry.points), ignored)
    return replace(geometry, instances=instances.ids)


SOURCE = SceneSource(
    name="scan",
    rank=30,
    endings={
        "mesh": "_vh_clean_2.ply",
        "segments": "_vh_clean_2.0.010000.segs.json",
        "aggregation": ".aggregation.json",
        "fine aggregation": "_vh_clean.aggregation.json",
    },
    ignored_endings=("_vh_clean_2.labels.ply", "_vh_clean.ply"),
    needs={
        "{}_vh_clean_2.ply": ("mesh",),
        "{}_vh_clean_2.0.010000.segs.json": ("segments",),
        "{}.aggregation.json": _AGGREGATIONS,
    },
    geometry=GeometryReader(kinds=("mesh",), examine=_examine, load=load_mesh),
)
