"""The `scan_data` folder of 3D-VisTA and SceneVerse. Its scenes are aligned already, and its ids count from 0."""

import importlib.util
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from reviewer.core.box import Box
from reviewer.core.errors import ReviewerError
from reviewer.core.scenes.scene import UNLABELLED, UNNAMED, Finding, Geometry, SceneFiles, SceneObject
from reviewer.core.words import counted
from reviewer.formats.scenes.object_table import require_few_objects, with_copies_marked
from reviewer.formats.scenes.points import colour_bytes, measure_objects
from reviewer.formats.scenes.preprocessed import read_array
from reviewer.formats.scenes.scene_source import (
    Examination,
    FoundScene,
    GeometryReader,
    ObjectReader,
    SceneSource,
    aligned,
    first_file,
)
from reviewer.formats.tables import cells
from reviewer.formats.text import read_json
from reviewer.formats.torch_files import read_torch

_NAMES = "instance_id_to_name"
_KINDS = {  # by folder and suffix
    ("pcd_with_global_alignment", ".pth"): "torch points",
    (_NAMES, ".json"): "names",
    ("instance_id_to_loc", ".npy"): "locations",
    ("instance_id_to_label", ".pth"): "torch labels",
}


def _locate(folder: Path, name: str) -> tuple[str, str] | None:
    scene_id, dot, suffix = name.rpartition(".")
    kind = _KINDS.get((folder.name, dot + suffix))
    return (scene_id, kind) if kind else None


def _label(name: object) -> str:
    return cells.label({"label": name}, "label") or UNNAMED


def _read_names(path: Path) -> dict[int, str]:
    names = read_json(path)
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise ReviewerError(f"{path}: expected a list of labels.")
    return dict(enumerate(map(_label, names)))


def _with_repeats(objects: Sequence[SceneObject], names: Mapping[int, str]) -> list[SceneObject]:
    """Add the copies where a scan lists all its objects twice, as scene0217_00 does. Only the first have points."""
    labels = list(names.values())
    half = len(labels) // 2
    if labels[:half] != labels[half:] or any(item.id >= half for item in objects):
        return list(objects)
    return [*objects, *(replace(item, id=item.id + half, copy_of=item.id) for item in objects)]


def _read_objects(path: Path) -> list[SceneObject]:
    """Read objects from a file of locations and the names in the sibling folder, skipping those without points.

    A row is the mean of an object's points and their extent. The rows end at the last object that has points.
    """
    names = _read_names(path.parent.with_name(_NAMES) / f"{path.stem}.json")
    require_few_objects(path, len(names))
    table = read_array(path)
    if table.ndim != 2 or table.shape[1] != 6 or len(table) > len(names):
        raise ReviewerError(
            f"{path}: expected a centre and a size for up to {counted(len(names), 'name')}; found {table.shape}. "
            "Use the files of one export."
        )
    objects = [
        SceneObject(object_id, names[object_id], box, is_approximate=True)
        for object_id, box in enumerate(map(Box.of, table.tolist()))
        if box.is_valid and any(box.size)
    ]
    return with_copies_marked(_with_repeats(objects, names))


def _load(path: Path, data: bytes, files: SceneFiles) -> Geometry:
    saved = read_torch(path)
    try:
        points, rgb, *_, ids = map(np.asarray, saved)
        if points.shape != rgb.shape or points.shape != (len(ids), 3) or ids.ndim != 1 or not len(ids):
            raise ValueError
        instances = np.maximum(np.nan_to_num(ids, nan=UNLABELLED).astype(np.int64), UNLABELLED)
        return Geometry(points.astype(np.float64), colour_bytes(rgb), instances=instances)
    except (TypeError, ValueError):
        raise ReviewerError(f"{path}: expected points, their colours and, last, their instance ids.") from None


def _read_labels(found: FoundScene) -> dict[int, str] | None:
    if names := first_file(found.parts, "names"):
        return _read_names(names)
    path = first_file(found.parts, "torch labels")
    if path is None:
        return None
    try:
        return {int(object_id): _label(name) for object_id, name in read_torch(path).items()}
    except (AttributeError, TypeError, ValueError):
        raise ReviewerError(f"{path}: expected a mapping from instance ids to labels.") from None


def _examine(path: Path, data: bytes, found: FoundScene) -> Examination:
    if importlib.util.find_spec("torch") is None:
        detail = f'{path.name} needs torch; run pip install ".[vision]" in Reviewer\'s folder, and import again'
        return Examination(files=None, findings=[Finding("points not read", found.id, detail)])
    files = replace(found.files, geometry_is_aligned=True)
    geometry = aligned(_load(path, data, files), files)
    labels = _read_labels(found)
    if found.listed_objects is not None or labels is None:
        return Examination(files, geometry=geometry)
    assert geometry.instances is not None
    objects = [item for item in measure_objects(geometry, geometry.instances, labels) if item.id in labels]
    return Examination(files, _with_repeats(objects, labels), geometry=geometry)


SOURCE = SceneSource(
    name="scan data",
    rank=15,
    endings={},
    locate=_locate,
    needs={
        "instance_id_to_name/{0}.json or instance_id_to_label/{0}.pth": ("names", "torch labels"),
        "instance_id_to_loc/{0}.npy or pcd_with_global_alignment/{0}.pth": ("locations", "torch points"),
    },
    objects=ObjectReader(kind="locations", read=_read_objects),
    geometry=GeometryReader(kinds=("torch points",), examine=_examine, load=_load, suffix=".pth"),
)
