"""Instance predictions in the ScanNet benchmark's layout, as Mask3D writes them.

An index file has a line for each proposal: the path of its mask, its class and its confidence. A mask has a 0 or a 1
for each vertex of the mesh.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reviewer.core.box import Array, Box
from reviewer.core.errors import ReviewerError
from reviewer.core.scenes.scene import Geometry, Rgb, SceneObject
from reviewer.formats.scenes.object_table import MAX_OBJECTS
from reviewer.formats.tables import cells
from reviewer.formats.text import read_text


class _Entry(NamedTuple):
    """One line of an index."""

    mask: Path
    label: str
    confidence: float


def _mask_path(folder: Path, name: str) -> Path:
    return (folder / name.strip().replace("\\", "/")).resolve()


def _entry(line: str, folder: Path, names: Mapping[int, str]) -> _Entry:
    parts = line.rsplit(maxsplit=2)
    if len(parts) != 3:
        raise ValueError("expected a mask's path, a class and a confidence")
    mask = _mask_path(folder, parts[0])
    if not mask.is_relative_to(folder.resolve()):
        raise ValueError("the mask's path leaves the folder")
    class_number = cells.whole_number(parts[1], "the class")
    confidence = cells.number(parts[2], "the confidence")
    if class_number not in names:
        raise ValueError(f"class {class_number} is not among the classes chosen with --classes")
    return _Entry(mask, names[class_number], confidence)


def _read_mask(path: Path, vertices: int) -> Array:
    try:
        inside: Array = np.array(read_text(path).split(), float) != 0
    except ValueError:
        raise ValueError("the mask holds something other than numbers") from None
    if len(inside) != vertices:
        raise ValueError(f"the mask has {len(inside):,} values for a mesh of {vertices:,} vertices")
    return inside


def _mean_colour(geometry: Geometry, inside: Array) -> Rgb | None:
    if geometry.colours is None:
        return None
    red, green, blue = geometry.colours[inside].mean(axis=0).round().astype(int).tolist()
    return red, green, blue


def read_masks(index: Path, geometry: Geometry, names: Mapping[int, str]) -> list[SceneObject]:
    """Return the proposals whose masks are not empty. Each one's id is its line in the index, counted from 0."""
    lines = read_text(index).splitlines()
    if len(lines) > MAX_OBJECTS:
        raise ReviewerError(f"{index}: {len(lines):,} masks are past the limit of {MAX_OBJECTS:,}.")
    proposals = []
    for rank, line in enumerate(lines):
        if not line.strip():
            continue
        try:
            entry = _entry(line, index.parent, names)
            inside = _read_mask(entry.mask, len(geometry.points))
        except ValueError as error:
            raise ReviewerError(f"{index}, line {rank + 1}: {error}.") from None
        if inside.any():
            box = Box.around(geometry.points[inside])
            proposals.append(
                SceneObject(rank, entry.label, box, rgb=_mean_colour(geometry, inside), score=entry.confidence)
            )
    return proposals


def mask_files(index: Path) -> list[Path]:
    """Return the mask files that an index names, leaving out any that is missing or outside its folder."""
    folder = index.parent.resolve()
    lines = read_text(index).splitlines()[:MAX_OBJECTS]
    paths = [_mask_path(folder, line.rsplit(maxsplit=2)[0]) for line in lines if line.strip()]
    return [path for path in paths if path.is_relative_to(folder) and path.is_file()]
