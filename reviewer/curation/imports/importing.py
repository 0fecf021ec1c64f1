"""Imports descriptions and scenes into a project. Everything is read before anything is written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import Progress
from reviewer.core.sample import Sample, Source
from reviewer.core.scenes.frame import STANDARD_FRAME, Frame
from reviewer.core.scenes.frame_check import frame_faults
from reviewer.core.scenes.scene import Finding, Scene, renumbered, with_true_boxes
from reviewer.core.words import counted, listed, numbered
from reviewer.curation.imports.following import NewIds, follow_objects
from reviewer.curation.imports.reframing import FrameChoice, require_no_drawn_boxes
from reviewer.engines.changes import catch_up
from reviewer.formats.descriptions.annotations import (
    Annotations,
    RowIdentity,
    numbered_key,
    read_annotations,
    row_identities,
)
from reviewer.formats.scenes.discovery import discover, is_scene
from reviewer.formats.scenes.label_map import find_label_map, read_label_map
from reviewer.formats.scenes.reading import UNREAD_KINDS, finding_for, incomplete, read_scene
from reviewer.formats.scenes.scene_source import SceneParts
from reviewer.formats.scenes.scene_sources import rank_of
from reviewer.store.project import Project
from reviewer.store.rereading import replace_texts
from reviewer.store.tables import meta


@dataclass(frozen=True)
class ImportOptions:
    """The optional settings of an import."""

    encoding: str | None = None  # of the files of descriptions; by default it is recognised
    label_map: Path | None = None
    all_scenes: bool = False  # also those that no description is about
    frame: Frame = STANDARD_FRAME  # of the scenes in the folders that are named now, or in all if none is


@dataclass
class Import:
    """What an import would add."""

    files: list[Annotations] = field(default_factory=list)
    reread: list[Annotations] = field(default_factory=list)  # files that the project has in another encoding
    repeats: list[str] = field(default_factory=list)  # files that the project has already
    scenes: dict[str, Scene] = field(default_factory=dict)
    measured_anew: set[str] = field(default_factory=set)  # the ids of stored scenes whose objects differ at all
    new_ids: dict[str, NewIds] = field(default_factory=dict)  # by scene, where its objects were renumbered
    folders: list[str] = field(default_factory=list)
    folder_frames: dict[str, Frame] = field(default_factory=dict)
    label_map: dict[str, str] | None = None
    findings: list[Finding] = field(default_factory=list)


class _Keys:
    """Gives rows their keys in a project. A row that another file holds too gets the key of that sample."""

    def __init__(self, project: Project | None) -> None:
        self._taken: set[str] = set()
        self._of_rows: dict[RowIdentity, str] = {}
        if project is None:
            return
        for source in project.samples.sources():
            samples = list(project.samples.of_source(source.name))
            for identity, sample in zip(row_identities(source, samples), samples, strict=True):
                self._of_rows.setdefault(identity, sample.key)
                self._taken.add(sample.key)

    def given_to(self, file: Annotations) -> list[Sample]:
        """Return a file's samples, with a number after each key that a different row has taken."""
        last_numbers: dict[str, int] = {}
        keyed = []
        for identity, sample in zip(row_identities(file.source, file.samples), file.samples, strict=True):
            key = self._of_rows.get(identity, sample.key)
            while identity not in self._of_rows and key in self._taken:
                last_numbers[sample.key] = last_numbers.get(sample.key, 1) + 1
                key = numbered_key(sample.key, last_numbers[sample.key])
            self._taken.add(key)
            self._of_rows[identity] = key
            keyed.append(sample if key == sample.key else replace(sample, key=key))
        return keyed


def _read_again(plan: Import, project: Project, known: Source, annotations: Annotations) -> None:
    stored = list(project.samples.of_source(known.name))
    if [(old.scene_id, old.targets) for old in stored] != [(new.scene_id, new.targets) for new in annotations.samples]:
        raise ReviewerError(
            f"{known.name}: in that encoding its rows or scenes are others. Import it into a new project."
        )
    samples = [replace(new, key=old.key) for old, new in zip(stored, annotations.samples, strict=True)]
    plan.reread.append(Annotations(replace(known, layout=annotations.source.layout), samples, annotations.records))
    changed = [new.key for old, new in zip(stored, samples, strict=True) if old.description != new.description]
    detail = f"read again, which changed {counted(len(changed), 'description')}"
    plan.findings.append(Finding("code page", known.name, detail))
    for state in project.states.read(project.samples.ids(changed)):
        if state.edit.text is not None:
            plan.findings.append(Finding("code page", state.source.key, "its edit was made on the wrong letters"))


def _read_files(plan: Import, project: Project | None, files: Sequence[Path], encoding: str | None) -> None:
    sources = project.samples.sources() if project else []
    keys = _Keys(project if files else None)
    for path in files:
        annotations = read_annotations(path, encoding)
        source = annotations.source
        if same := next((known for known in sources if known.sha256 == source.sha256), None):
            known_as = same.layout.source_encoding or "utf-8"  # bytes are not valid UTF-8 by chance
            has_new_encoding = encoding and known_as not in ("utf-8", "utf-8-sig", source.layout.source_encoding)
            if project and has_new_encoding and same in project.samples.sources():
                _read_again(plan, project, same, annotations)
            else:
                plan.repeats.append(source.name)
            continue
        if any(known.name.casefold() == source.name.casefold() for known in sources):
            raise ReviewerError(
                f"{path}: the project has another file of this name, and an export could not hold both. "
                "Rename it, or import it into a new project."
            )
        sources.append(source)
        if not encoding and source.layout.source_encoding == "cp1252":
            detail = "not UTF-8, so read as Windows-1252; if letters look wrong, import it again with --encoding"
            plan.findings.append(Finding("code page", source.name, detail))
        plan.files.append(replace(annotations, samples=keys.given_to(annotations)))


def _measured_like(stored: Scene, found: Scene) -> Scene:
    """Leave out the tones and facings of an unchanged scan that was stored without them, so that nothing goes stale."""
    plain = replace(found, objects=tuple(replace(item, tones=(), facing=None) for item in found.objects))
    return plain if plain.objects_fingerprint == stored.objects_fingerprint else found


def _combined(stored: Scene | None, found: Scene) -> Scene:
    """Merge a scene just read with the stored one, so that a missing or poorer folder takes nothing away."""
    if stored is None:
        return found
    stored = stored.in_frame(found.files.frame)
    found = replace(found, objects=tuple(with_true_boxes(found.objects, stored.objects)))
    would_lose_geometry = stored.files.geometry and not found.files.geometry
    files = stored.files if would_lose_geometry else found.files
    if stored.files.first_photos_checksum:
        files = replace(
            files,
            first_photos_checksum=stored.files.first_photos_checksum,
            first_photos_edition=stored.files.first_photos_edition,
        )
    if stored.files.checksum and stored.files.checksum == found.files.checksum:
        found = _measured_like(stored, found)
    richer = found if rank_of(found.origin) >= rank_of(stored.origin) else stored
    return replace(richer, files=files)


def _read_in_frame(plan: Import, scene_id: str, parts: SceneParts, *, stored: Scene | None, frame: Frame) -> Scene:
    """Read a scene in a frame, unless it is right only as it was: one folder may hold scenes of several makers."""
    found = read_scene(scene_id, parts, frame)
    earlier = stored.files.frame if stored else STANDARD_FRAME
    if frame.converts_like(earlier) or not frame_faults(found):
        return found
    as_it_was = read_scene(scene_id, parts, earlier)
    if frame_faults(as_it_was):
        return found
    plan.findings.append(Finding("frame kept", scene_id, "it looks right as it is, and not in that up axis or unit"))
    return as_it_was


def _read_scene(plan: Import, scene_id: str, parts: SceneParts, *, stored: Scene | None, frame: Frame) -> None:
    """Add a scene to the plan. Skip a damaged one if none of it is usable, or if the project already has it."""
    try:
        found = _read_in_frame(plan, scene_id, parts, stored=stored, frame=frame)
    except ReviewerError as error:
        plan.findings.append(finding_for(scene_id, error))
        return
    damage = [finding for finding in found.findings if finding.kind in UNREAD_KINDS]
    if damage and (stored or not found.objects):
        plan.findings += damage
        return
    scene = _combined(stored, found)
    plan.scenes[scene_id] = scene
    if stored and stored.objects != scene.objects:
        plan.measured_anew.add(scene_id)
    if stored and stored.objects and stored.objects_fingerprint != scene.objects_fingerprint:
        plan.findings.append(Finding("scene changed", scene_id, "what models said of it is stale"))
        if new_ids := renumbered(stored, scene):
            plan.new_ids[scene_id] = new_ids
            detail = f"{numbered(new_ids)} are no longer the same objects; decisions about them get a second look"
            plan.findings.append(Finding("objects renumbered", scene_id, detail))


def _read_scenes(
    plan: Import, project: Project | None, index: Mapping[str, SceneParts], frames: FrameChoice, *, progress: Progress
) -> None:
    progress.total = len(index)
    for scene_id, parts in sorted(index.items()):
        progress.raise_if_cancelled()
        stored = project.scenes.as_imported(scene_id) if project else None
        if is_scene(parts):
            _read_scene(plan, scene_id, parts, stored=stored, frame=frames.of(parts, stored))
        elif stored is None:
            plan.findings += incomplete(scene_id, parts)
        scene = plan.scenes.get(scene_id)
        if project and stored and scene and not scene.files.frame.converts_like(stored.files.frame):
            require_no_drawn_boxes(project, scene_id)
        progress.advance()


def _scan_folders(project: Project | None, scans: Sequence[Path]) -> list[Path]:
    """Return the folders that are named now, then those of earlier imports that still exist."""
    folders = [path.resolve() for path in scans]
    if project:
        earlier = map(Path, project.meta.get(meta.SCAN_FOLDERS) or [])
        folders += [folder for folder in earlier if folder.is_dir()]
    return list(dict.fromkeys(folders))


def _scenes_in_use(plan: Import, project: Project | None) -> set[str]:
    """Return the ids of the scenes that a description is about, or that the project already has."""
    scene_ids = {sample.scene_id for annotations in plan.files for sample in annotations.samples}
    if project:
        scene_ids.update(project.states.count_scenes(), project.scenes.sizes())
    return scene_ids


def _find_scenes(folders: Sequence[Path]) -> dict[str, SceneParts]:
    return {scene_id: parts for scene_id, parts in discover(folders).items() if is_scene(parts)}


def prepare(
    project: Project | None,
    files: Sequence[Path],
    scans: Sequence[Path],
    options: ImportOptions,
    *,
    progress: Progress,
) -> Import:
    """Read all that an import would add to a project, or to a new one, and write nothing."""
    folders = _scan_folders(project, scans)
    index = discover(folders)
    frames = FrameChoice(project, options.frame, scans or folders)
    plan = Import(folders=[str(folder) for folder in folders], folder_frames=frames.by_folder)
    _read_files(plan, project, files, options.encoding)
    if not options.all_scenes:
        in_use = _scenes_in_use(plan, project)
        index = {scene_id: parts for scene_id, parts in index.items() if scene_id in in_use}
    _read_scenes(plan, project, index, frames, progress=progress)
    label_map = options.label_map or find_label_map(folders + [path.parent for path in files])
    if label_map:
        plan.label_map = read_label_map(label_map)
    progress.raise_if_cancelled()
    return plan


def commit(project: Project, plan: Import) -> None:
    """Write a prepared import in one transaction, then compute again the results that it made stale."""
    with project.db.writing():
        known = {source.sha256 for source in project.samples.sources()}  # another import may have got in first
        added = [annotations for annotations in plan.files if annotations.source.sha256 not in known]
        with_new_writers = {sample.scene_id for file in (*added, *plan.reread) for sample in file.samples}
        for annotations in added:
            project.samples.add(annotations.source, annotations.samples, annotations.records)
        for annotations in plan.reread:
            replace_texts(project, annotations.source, annotations.samples, annotations.records)
        project.scenes.put(plan.scenes.values())
        project.inputs.outdate_built_in("ground", plan.measured_anew)
        project.inputs.outdate_built_in("jury", plan.measured_anew | with_new_writers)
        project.scenes.note_new_samples(sample.scene_id for file in plan.files for sample in file.samples)
        for scene_id, new_ids in plan.new_ids.items():
            follow_objects(project, scene_id, new_ids)
        project.meta.set(meta.SCAN_FOLDERS, plan.folders)
        if plan.folder_frames:
            project.meta.set(meta.FOLDER_FRAMES, plan.folder_frames)
        if plan.label_map:
            project.meta.set(meta.LABEL_MAP, plan.label_map)
    catch_up(project)


def import_into(
    path: Path, files: Sequence[Path], scans: Sequence[Path], options: ImportOptions, *, progress: Progress
) -> Import:
    """Import into the project at `path`. A new project is made only once all has been read."""
    if path.exists():
        with Project(path, create=True) as project:
            plan = prepare(project, files, scans, options, progress=progress)
    else:
        plan = prepare(None, files, scans, options, progress=progress)
    with Project(path, create=True) as project:
        commit(project, plan)
    return plan


def relocate(project: Project, scans: Sequence[Path], progress: Progress) -> str:
    """Point the project's scenes at the folders where their files now are. Returns what to tell the user."""
    wanted = project.states.count_scenes()
    found = [scene_id for scene_id in _find_scenes(scans) if scene_id in wanted]
    if not found:
        raise ReviewerError(f"None of this project's scenes is in {', '.join(map(str, scans))}.")
    plan = prepare(project, [], scans, ImportOptions(), progress=progress)
    commit(project, plan)
    readable = [scene_id for scene_id in found if scene_id in plan.scenes]
    message = f"Found {counted(len(readable), 'scene')}."
    if len(readable) < len(wanted):
        message += f" The other {len(wanted) - len(readable):,} are as they were."
    if plan.new_ids:
        message += f" Objects are renumbered in {listed(plan.new_ids)}; decisions about them get a second look."
    return " ".join([message, *(finding.detail for finding in plan.findings if finding.kind in UNREAD_KINDS)])
