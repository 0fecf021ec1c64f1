"""ScanNet's own scan folder: the mesh, its alignment, its segments, and the objects that they make up."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from reviewer.core.box import Array
from reviewer.core.errors import ReviewerError
from reviewer.core.scene import UNLABELLED, UNNAMED, Finding, Geometry, SceneFiles, SceneObject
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

    ids: Array  # the object of each vertex
    labels: dict[int, str]
    copies: dict[int, int]  # for an object that is listed again, the id under which it came first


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


def _read_aggregation(path: Path) -> tuple[dict[int, str], dict[int, frozenset[int]]]:
    """Return each object's label, and each object's segments."""
    labels: dict[int, str] = {}
    members: dict[int, frozenset[int]] = {}
    try:
        for group in map(cells.named, read_json(path)["segGroups"]):
            object_id = cells.integer(group, "object_id")
            labels[object_id] = cells.label(group, "label") or UNNAMED
            earlier = members.get(object_id, frozenset())
            members[object_id] = earlier.union(map(int, group["segments"]))
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise ReviewerError(f"{path}: expected segGroups with objectId and segments ({error}).") from None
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


def read_instances(segments_path: Path, aggregation_path: Path, vertices: int) -> Instances:
    segments = _read_segments(segments_path, vertices)
    labels, members = _read_aggregation(aggregation_path)
    first_ids: dict[frozenset[int], int] = {}
    copies = {}
    owners = {}
    for object_id, own_segments in members.items():
        first_id = first_ids.setdefault(own_segments, object_id)
        if own_segments and first_id != object_id:
            copies[object_id] = first_id
        else:
            owners.update(dict.fromkeys(own_segments, object_id))
    return Instances(_owner_of_each(segments, owners), labels, copies)


def _measured(geometry: Geometry, instances: Instances) -> dict[int, SceneObject]:
    """Return, by id, the objects that have vertices, and their copies."""
    assert geometry.instances is not None
    objects = {item.id: item for item in measure_objects(geometry, geometry.instances, instances.labels)}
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


def examine_mesh(path: Path, data: bytes, found: FoundScene) -> Examination:
    geometry = parse_ply(data, path, with_faces=False)
    segments = first_file(found.parts, "segments")
    aggregation = first_file(found.parts, *_AGGREGATIONS)
    if segments is None or aggregation is None:
        return examine_beside_boxes(path, aligned(geometry, found.files), found)

    instances = read_instances(segments, aggregation, len(geometry.points))
    geometry = aligned(replace(geometry, instances=instances.ids), found.files)
    objects = _measured(geometry, instances)
    findings = []
    if empty := sorted(instances.labels.keys() - objects.keys()):
        findings.append(Finding("empty instance", found.id, f"no vertex belongs to {numbered(empty)}"))
    # Listed objects fill the gaps. Without an alignment they cannot, since they are in another frame.
    if found.files.alignment is not None and found.listed_objects:
        objects = {item.id: item for item in found.listed_objects} | objects
    files = replace(found.files, segments=str(segments), aggregation=str(aggregation))
    return Examination(files, list(objects.values()), findings, geometry)


def load_mesh(path: Path, data: bytes, files: SceneFiles) -> Geometry:
    geometry = parse_ply(data, path)
    if files.segments is None or files.aggregation is None:
        return geometry
    instances = read_instances(Path(files.segments), Path(files.aggregation), len(geometry.points))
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
