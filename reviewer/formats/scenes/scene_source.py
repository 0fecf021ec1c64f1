"""What a scene source's module provides: which files are its own, how to read objects, and how to load geometry.

An import reads a scene in two steps. First, every source reads the files that list objects. Then the richest source
that has a geometry file examines it, and may measure objects on it. The objects of the richest source are kept.
Where their boxes are approximate, any source that tells objects apart in its points gives the true ones.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np

from reviewer.core.box import transformed
from reviewer.core.scenes.scene import Finding, Geometry, SceneFiles, SceneObject

SceneParts: TypeAlias = dict[str, list[Path]]  # the files found for one scene, by their kind

# A test of whether listed boxes and a scan are in the same frame.
_BOXES_TESTED = 30
_POINTS_TESTED = 20_000
_BOX_MARGIN = 0.03  # metres
_LEAST_SHARE_WITH_POINTS = 0.75  # of the boxes tested


def first_file(parts: SceneParts, *kinds: str) -> Path | None:
    """Return the scene's first file of the first of these kinds that it has."""
    return next((parts[kind][0] for kind in kinds if kind in parts), None)


@dataclass(frozen=True)
class FoundScene:
    """What an import knows of a scene before it examines the geometry file."""

    id: str
    parts: SceneParts
    files: SceneFiles  # with the geometry file, the alignment, the frame and the photos filled in
    listed_objects: list[SceneObject] | None  # from the richest list of true objects, if there is one


@dataclass(frozen=True)
class Examination:
    """The result of examining a geometry file."""

    files: SceneFiles | None  # with all that `load` will need, which bundles carry; None if the file cannot be used
    objects: list[SceneObject] | None = None  # where the geometry tells objects apart
    findings: Sequence[Finding] = ()
    geometry: Geometry | None = None  # aligned; only where it is known to be in the frame of the scene's objects


@dataclass(frozen=True, kw_only=True)
class ObjectReader:
    """How a source reads a file that lists objects, aligned but with the user's up axis and unit."""

    kind: str
    read: Callable[[Path], list[SceneObject]]


@dataclass(frozen=True, kw_only=True)
class GeometryReader:
    """How a source reads its points or mesh. Both functions are given the file's path and its bytes."""

    kinds: tuple[str, ...]  # the preferred first
    examine: Callable[[Path, bytes, FoundScene], Examination]  # once, on import
    load: Callable[[Path, bytes, SceneFiles], Geometry]  # whenever it is needed; in the frame it was saved in
    suffix: str | None = None  # identifies the file in a bundle, if its folder normally does


@dataclass(frozen=True, kw_only=True)
class SceneSource:
    """One on-disk layout of scenes. Each is registered in `scene_sources.SCENE_SOURCES`."""

    name: str  # stored as the origin of the scenes whose objects it gave
    rank: int  # above 0; where a scene has several sources, the highest wins
    endings: Mapping[str, str]  # for each kind of file, how its name ends after the scene's id
    ignored_endings: tuple[str, ...] = ()  # of files that would be taken for another kind
    # Identifies files by their folder: given a folder and a name in it, it returns the scene's id and the kind.
    locate: Callable[[Path, str], tuple[str, str] | None] = lambda folder, name: None
    # The files needed to tell objects apart: each one's name, with {} for the scene, and the kinds that satisfy it.
    needs: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    objects: ObjectReader | None = None
    geometry: GeometryReader | None = None
    has_coarse_labels: bool = False  # broad classes, which a description's own name for its target need not match

    def lacking(self, scene_id: str, parts: SceneParts) -> list[str]:
        """Return the names of the needed files that are missing, or [] if the scene has none of them at all."""
        names = [name.format(scene_id) for name, kinds in self.needs.items() if first_file(parts, *kinds) is None]
        return names if len(names) < len(self.needs) else []

    def makes_a_scene(self, parts: SceneParts) -> bool:
        """Return whether the files include objects or geometry that this source reads."""
        if self.objects and self.objects.kind in parts:
            return True
        return self.geometry is not None and any(kind in parts for kind in self.geometry.kinds)


def measured_only(geometry: Geometry) -> Geometry:
    """Drop the points for which a depth camera wrote NaN, the faces that use them, and colours that are all 0."""
    if geometry.colours is not None and not geometry.colours.any():
        geometry = replace(geometry, colours=None)
    if np.isfinite(geometry.points).all():
        return geometry
    kept = np.asarray(np.isfinite(geometry.points).all(axis=1))
    faces = geometry.faces
    return Geometry(
        points=geometry.points[kept],
        colours=None if geometry.colours is None else geometry.colours[kept],
        faces=None if faces is None else (np.cumsum(kept) - 1)[faces[kept[faces].all(axis=1)]],
        instances=None if geometry.instances is None else geometry.instances[kept],
    )


def aligned(geometry: Geometry, files: SceneFiles) -> Geometry:
    """Return the finite points in the scene's frame. Nothing else aligns, turns or scales a scene's points."""
    geometry = measured_only(geometry)
    is_aligned = files.geometry_is_aligned or files.alignment is None
    if is_aligned and files.frame.is_standard:
        return geometry
    matrix = files.frame.matrix if is_aligned else files.to_aligned
    return replace(geometry, points=transformed(geometry.points, matrix))


def _check_listed_boxes(path: Path, geometry: Geometry, found: FoundScene) -> list[Finding]:
    if not found.listed_objects:
        return []
    step = max(1, len(geometry.points) // _POINTS_TESTED)
    points = geometry.points[::step]
    have_points = [item.box.contains(points, _BOX_MARGIN).any() for item in found.listed_objects[:_BOXES_TESTED]]
    if np.mean(have_points) >= _LEAST_SHARE_WITH_POINTS:
        return []
    return [Finding("boxes miss the points", found.id, f"check the frame of {path.name} and its axisAlignment")]


def examine_beside_boxes(path: Path, geometry: Geometry, found: FoundScene) -> Examination:
    """Examine aligned geometry that has no masks, and report if the listed boxes are in another frame."""
    findings = _check_listed_boxes(path, geometry, found)
    return Examination(found.files, findings=findings, geometry=None if findings else geometry)
