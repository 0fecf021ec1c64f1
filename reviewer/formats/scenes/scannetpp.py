"""ScanNet++'s folders. Its files have ScanNet's formats, need no alignment, and have the same names in every scene."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from reviewer.formats.scenes import scannet
from reviewer.formats.scenes.scene_source import Examination, FoundScene, GeometryReader, SceneSource

_MESH = "mesh_aligned_0.05.ply"
_KINDS = {_MESH: "++ mesh", "segments.json": "++ segments", "segments_anno.json": "++ aggregation"}
_NOT_OBJECTS = ("split", "remove")  # the annotators' marks for a region that holds several things, and for noise


def _locate(folder: Path, name: str) -> tuple[str, str] | None:
    scene_folder = folder.parent if folder.name == "scans" else folder
    return (scene_folder.name, _KINDS[name]) if name in _KINDS else None


def _examine(path: Path, data: bytes, found: FoundScene) -> Examination:
    parts = {kind.removeprefix("++ "): files for kind, files in found.parts.items() if kind in _KINDS.values()}
    files = replace(found.files, geometry_is_aligned=True)
    return scannet.examine_mesh(path, data, replace(found, parts=parts, files=files), _NOT_OBJECTS)


SOURCE = SceneSource(
    name="scannet++",
    rank=29,
    endings={},
    ignored_endings=("mesh_aligned_0.05_semantic.ply", "pc_aligned.ply"),
    locate=_locate,
    needs={name: (kind,) for name, kind in _KINDS.items()},
    geometry=GeometryReader(
        kinds=(_KINDS[_MESH],), examine=_examine, load=partial(scannet.load_mesh, ignored=_NOT_OBJECTS)
    ),
)
