"""Per-point features as OpenScene and LERF write them. Loading these files never runs code from them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from reviewer.core.box import Array
from reviewer.core.errors import ReviewerError
from reviewer.formats.scenes.ply import MAX_VERTICES
from reviewer.formats.scenes.preprocessed import read_array
from reviewer.formats.torch_files import from_vision_extra, read_torch

_MAX_VALUES_PER_SCALE = 4 << 30


class _Features(NamedTuple):
    """Features for some of a mesh's vertices."""

    vertices: Array  # the index of each row's vertex
    rows: Array
    mesh_size: int  # the number of vertices in the mesh that they were made for


def _from_torch(path: Path) -> _Features:
    saved = read_torch(path)
    try:
        rows = np.asarray(saved["feat"])
        rows = rows.reshape(len(rows), -1)
        has_feature = np.asarray(saved["mask_full"]).astype(bool)
        vertices = np.flatnonzero(has_feature)
        if "mask" in saved:  # older files: only these rows were seen by a camera
            seen = np.asarray(saved["mask"]).ravel()
            vertices = vertices[seen]
            rows = rows[seen]
        if len(vertices) != len(rows):
            raise ValueError("mask_full and feat disagree")
    except (KeyError, IndexError, TypeError, ValueError):
        raise ReviewerError(
            f"{path}: not an OpenScene file with a row of feat for each true value of mask_full."
        ) from None
    return _Features(vertices, rows, len(has_feature))


def _from_npy(path: Path) -> _Features:
    rows = read_array(path)
    return _Features(np.arange(len(rows)), rows, len(rows))


def _checked(path: Path, vertices: int) -> _Features:
    features = _from_npy(path) if path.suffix == ".npy" else _from_torch(path)
    if features.rows.ndim != 2 or features.mesh_size != vertices:
        raise ReviewerError(
            f"{path}: features for {features.mesh_size:,} points, but the scene's mesh has {vertices:,}."
        )
    return features


def read_openscene(paths: Sequence[Path], vertices: int) -> tuple[Array, Array]:
    """Return the indices of the vertices that have a feature, and their features. The mesh has `vertices` in all.

    A training scene has five files, each for a random part of it.
    """
    parts = [_checked(path, vertices) for path in paths]
    if len(parts) == 1:
        return parts[0].vertices, parts[0].rows
    if len({part.rows.shape[1] for part in parts}) > 1:
        raise ReviewerError(f"{paths[0]}: the scene's files hold features of different lengths.")
    covered, first_rows = np.unique(np.concatenate([part.vertices for part in parts]), return_index=True)
    return covered, np.concatenate([part.rows for part in parts])[first_rows]


class LerfFile:
    """LERF's points and their CLIP features, read a scale at a time: all thirty together take 61 KB a point."""

    def __init__(self, path: Path) -> None:
        self._h5py = from_vision_extra("h5py")
        self._path = path
        try:
            with self._h5py.File(path, "r") as file:
                self._read_points(file)
        except (OSError, KeyError, ValueError, AttributeError):
            raise ReviewerError(
                f"{path}: not a LERF file with up to {MAX_VERTICES:,} points, and a row for each in every clip/scale_N."
            ) from None

    def _read_points(self, file: Any) -> None:
        name = "points_scannet" if "points_scannet" in file else "points"
        points = file[f"{name}/{name}"]
        self._scales = sorted(file["clip"], key=lambda scale: int(scale.rpartition("_")[2]))
        first_shape, *other_shapes = {file["clip"][scale].shape for scale in self._scales}
        count, self.dimension = first_shape
        is_too_large = count > MAX_VERTICES or count * self.dimension > _MAX_VALUES_PER_SCALE
        if other_shapes or points.shape != (count, 3) or is_too_large:
            raise ValueError("the shapes of its points and scales disagree, or pass the limit")
        self.points: Array = np.array(points, float)

    def scales(self) -> Iterator[Array]:
        with self._h5py.File(self._path, "r") as file:
            for scale in self._scales:
                yield np.array(file["clip"][scale], np.float32)
