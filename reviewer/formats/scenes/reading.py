"""Putting one scene together from the files found for it. The richest source wins; others fill gaps."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from reviewer.core.errors import LimitError, ReviewerError
from reviewer.core.scenes.frame import STANDARD_FRAME, Frame
from reviewer.core.scenes.scene import (
    NO_ORIGIN,
    PROPOSALS_ORIGIN,
    Finding,
    FindingKind,
    Geometry,
    Scene,
    SceneFiles,
    SceneObject,
    with_true_boxes,
)
from reviewer.core.words import listed, numbered
from reviewer.formats.scenes import preprocessed, scannet
from reviewer.formats.scenes.discovery import FileNames
from reviewer.formats.scenes.object_table import in_standard_frame, require_few_objects
from reviewer.formats.scenes.photos import photos_checksum, problem_with
from reviewer.formats.scenes.ply import MAX_PLY_BYTES
from reviewer.formats.scenes.points import measure_objects, with_looks
from reviewer.formats.scenes.scene_source import (
    Examination,
    FoundScene,
    GeometryReader,
    SceneParts,
    aligned,
    first_file,
)
from reviewer.formats.scenes.scene_sources import rank_of, richest_first
from reviewer.formats.text import read_bytes

UNREAD_KINDS: tuple[FindingKind, ...] = ("damaged scan", "past a limit")


def _checksum(data: bytes) -> str:
    return f"{len(data)}:{zlib.crc32(data):08x}"


def _alignment(parts: SceneParts) -> tuple[float, ...] | None:
    for path in parts.get("info", []):
        if alignment := scannet.read_alignment(path):
            return alignment
    matrix = first_file(parts, "matrix")
    return preprocessed.read_alignment(matrix) if matrix else None


def _common_files(scene_id: str, parts: SceneParts, findings: list[Finding]) -> SceneFiles:
    """Find the parts that depend on no source: the alignment, the first usable photos and the annotation cameras."""
    photos = None
    for path in [*parts.get("photos", []), *parts.get("sens", [])]:
        problem = problem_with(path)
        if problem is None:
            photos = str(path)
            break
        findings.append(Finding("photos not used", scene_id, problem))
    viewpoints = first_file(parts, "viewpoints")
    files = SceneFiles(photos=photos, viewpoints=str(viewpoints) if viewpoints else None, alignment=_alignment(parts))
    return files.with_photos_checksum(photos_checksum(files.photos))


def finding_for(scene_id: str, error: ReviewerError) -> Finding:
    """Return the finding for a scene's file that could not be read."""
    return Finding("past a limit" if isinstance(error, LimitError) else "damaged scan", scene_id, str(error))


@contextmanager
def _noting_damage(scene_id: str, findings: list[Finding]) -> Iterator[None]:
    """Turn a ReviewerError into a finding, so that a lower-ranked source can be tried."""
    try:
        yield
    except ReviewerError as error:
        findings.append(finding_for(scene_id, error))


def _read_object_lists(
    scene_id: str, parts: SceneParts, frame: Frame, findings: list[Finding]
) -> dict[str, list[SceneObject]]:
    """Return the first object list of each origin. A list in which every object has a score counts as proposals."""
    by_origin: dict[str, list[SceneObject]] = {}
    for source in richest_first():
        if source.objects is None:
            continue
        for path in parts.get(source.objects.kind, []):
            with _noting_damage(scene_id, findings):
                objects = in_standard_frame(path, source.objects.read(path), frame)
                are_proposals = bool(objects) and all(item.score is not None for item in objects)
                by_origin.setdefault(PROPOSALS_ORIGIN if are_proposals else source.name, objects)
    return by_origin


def _richest_true_objects(by_origin: Mapping[str, list[SceneObject]]) -> list[SceneObject] | None:
    origin = max(by_origin, key=rank_of, default=NO_ORIGIN)
    return None if origin == PROPOSALS_ORIGIN else by_origin.get(origin)


def _examine_geometry(found: FoundScene, findings: list[Finding]) -> Iterator[tuple[str, Examination]]:
    """Yield the name of each source with a usable geometry file, and its examination, the richest first."""
    for source in richest_first():
        if source.geometry and (path := first_file(found.parts, *source.geometry.kinds)):
            examination = Examination(files=None)
            with _noting_damage(found.id, findings):
                data = read_bytes(path, MAX_PLY_BYTES)
                files = replace(found.files, geometry=str(path), checksum=_checksum(data))
                examination = source.geometry.examine(path, data, replace(found, files=files))
            if examination.files:
                yield source.name, examination
            else:
                findings += examination.findings


def _measured_on(objects: Sequence[SceneObject], geometry: Geometry | None) -> list[SceneObject]:
    """Replace approximate boxes by those of the objects' points, if the geometry tells which those are."""
    if geometry is None or geometry.instances is None or not any(item.is_approximate for item in objects):
        return list(objects)
    return with_true_boxes(objects, measure_objects(geometry, geometry.instances, {}))


def incomplete(scene_id: str, parts: SceneParts) -> list[Finding]:
    """Return a finding that names the missing files which would give a scene its objects, if that is known."""
    lacking = filter(None, (source.lacking(scene_id, parts) for source in richest_first()))
    return [Finding("incomplete scan", scene_id, f"it lacks {listed(names)}") for names in lacking][:1]


def _check_objects(scene_id: str, objects: Sequence[SceneObject], origin: str) -> list[Finding]:
    require_few_objects(scene_id, len(objects))
    findings = []
    if origin == PROPOSALS_ORIGIN:
        detail = "these look like a detector's proposals, whose ids are not object ids"
        findings.append(Finding("scored objects", scene_id, detail))
    if copies := [item.id for item in objects if item.copy_of is not None]:
        detail = f"{numbered(copies)} repeat earlier objects and are not rivals"
        findings.append(Finding("objects listed twice", scene_id, detail))
    return findings


def _check_appearance(scene_id: str, files: SceneFiles, examination: Examination) -> Iterator[Finding]:
    if examination.geometry is not None and examination.geometry.colours is None:
        yield Finding("no colours", scene_id, "its points have none that can be read, and are drawn grey")
    is_said = any(finding.kind == "no axisAlignment" for finding in examination.findings)
    if files.photos and files.alignment is None and not is_said:
        detail = f"its photos' poses are taken to be in the frame of its boxes; ScanNet's need {scene_id}.txt"
        yield Finding("no axisAlignment", scene_id, detail)


def _why_no_objects(scene_id: str, parts: SceneParts, findings: Sequence[Finding]) -> list[Finding]:
    if any(finding.kind in (*UNREAD_KINDS, "points not read") for finding in findings):
        return []
    lacking = incomplete(scene_id, parts)
    if lacking and parts.keys() - {"mesh", "info", "photos", "sens"}:
        return lacking
    detail = "no aggregation or object table was found, as for ScanNet's test scans"
    return [Finding("no objects", scene_id, "; ".join([detail, *(finding.detail for finding in lacking)]))]


def read_scene(scene_id: str, parts: SceneParts, frame: Frame = STANDARD_FRAME) -> Scene:
    """Read a scene, reporting damaged files as findings. Raise only if nothing of the scene can be trusted."""
    findings: list[Finding] = []
    common_files = replace(_common_files(scene_id, parts, findings), frame=frame)
    by_origin = _read_object_lists(scene_id, parts, frame, findings)
    found = FoundScene(scene_id, parts, common_files, _richest_true_objects(by_origin))
    examinations = _examine_geometry(found, findings)
    geometry_source, examination = next(examinations, (NO_ORIGIN, Examination(files=None)))
    findings += examination.findings
    if examination.objects is not None:
        by_origin[geometry_source] = examination.objects

    origin = max(by_origin, key=rank_of, default=NO_ORIGIN)
    objects = _measured_on(by_origin.get(origin, []), examination.geometry)
    if any(item.is_approximate for item in objects):
        for _, poorer in examinations:
            objects = _measured_on(objects, poorer.geometry)
    if examination.geometry is not None and origin != PROPOSALS_ORIGIN:
        objects = with_looks(objects, examination.geometry)
    findings += _check_appearance(scene_id, common_files, examination)
    if not objects:
        findings += _why_no_objects(scene_id, parts, findings)
    return Scene(
        id=scene_id,
        objects=tuple(sorted(objects, key=lambda item: item.id)),
        files=examination.files or common_files,
        origin=origin,
        findings=(*findings, *_check_objects(scene_id, objects, origin)),
    )


def with_boxes_measured(scene: Scene) -> Scene:
    """Replace a stored scene's approximate boxes, if the scan that it was imported with tells its objects apart."""
    geometry = load_geometry(scene)
    if geometry is None or geometry.instances is None:
        return scene
    return replace(scene, objects=tuple(with_looks(_measured_on(scene.objects, geometry), geometry)))


def _reader_of(path: Path) -> GeometryReader:
    """Return the reader for a geometry file, going by its name, which it keeps in a bundle too."""
    file = FileNames().identify(path.parent, path.name)
    for source in richest_first():
        reader = source.geometry
        if reader and (path.suffix == reader.suffix or (file and file.kind in reader.kinds)):
            return reader
    raise ReviewerError(f"{path}: this Reviewer cannot read such a scan. Use the release that imported it.")


def load_geometry(scene: Scene) -> Geometry | None:
    """Load the scene's points, mesh and instance masks. Return None for a scene with boxes only."""
    files = scene.files
    if files.geometry is None:
        return None
    path = Path(files.geometry)
    if not path.exists():
        raise ReviewerError(f"{path} is gone. If the scans moved, use `reviewer relocate` or File > Locate scans.")
    data = read_bytes(path, MAX_PLY_BYTES)
    if files.checksum is not None and files.checksum != _checksum(data):
        raise ReviewerError(f"{path} changed after the import. Restore it, or import again to take the new one.")
    return aligned(_reader_of(path).load(path, data, files), files)
