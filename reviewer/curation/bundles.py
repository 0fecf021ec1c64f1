"""Splits a queue between curators as bundles that open without the dataset, and merges their work back."""

import math
import random
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import Progress
from reviewer.core.results.trace import Trace
from reviewer.core.results.verdict import Verdict
from reviewer.core.scenes.scene import Scene, renumbered
from reviewer.core.scenes.view import View
from reviewer.core.selection import Selection
from reviewer.core.system.files import is_empty, output_folder
from reviewer.core.words import counted
from reviewer.curation.imports.following import NewIds, follow_objects
from reviewer.curation.imports.reframing import require_no_drawn_boxes
from reviewer.engines.changes import catch_up
from reviewer.engines.standing import telling_of_takeovers
from reviewer.formats.scenes.photos import photos_checksum, usable_photos, write_photos
from reviewer.store import transfer
from reviewer.store.project import Project
from reviewer.store.tables import meta
from reviewer.store.tables.states import State
from reviewer.store.transfer import Merged, copy_samples

_PHOTOS = 40  # of each scene, besides those that a model saw
_NAME_LENGTH = 60  # of a curator's folder


@dataclass(frozen=True)
class Assignment:
    """The samples to assign, and the curators who share them."""

    curators: Sequence[str]
    selection: Selection
    overlap: float = 0.1  # the share that two curators get
    blind: bool = False
    of_an_audit: bool = False  # the newest, which says in which wording each row is read


@dataclass(frozen=True)
class Bundle:
    """One curator's share, as it was written."""

    curator: str
    path: Path
    samples: int
    scenes: int


def _shared_scenes(scenes: Sequence[str], sizes: Mapping[str, int], wanted: float) -> set[str]:
    """Choose scenes with about `wanted` samples. After the first, each must bring the total no further off."""
    shared: set[str] = set()
    missing = wanted
    for scene in scenes:
        if missing > 0 and (sizes[scene] <= 2 * missing or not shared):
            shared.add(scene)
            missing -= sizes[scene]
    return shared


def deal(sizes: Mapping[str, int], curators: Sequence[str], overlap: float, seed: int) -> dict[str, list[str]]:
    """Return each curator's scenes. The overlap is made of whole scenes, so curators cannot recognise it."""
    scenes = sorted(sizes)
    random.Random(seed).shuffle(scenes)
    shared = _shared_scenes(scenes, sizes, overlap * sum(sizes.values())) if len(curators) > 1 else set()
    hands: dict[str, list[str]] = {curator: [] for curator in curators}
    load = dict.fromkeys(curators, 0)
    largest_first = sorted(scenes, key=lambda scene: -sizes[scene])
    for scene in largest_first:
        least_loaded = sorted(curators, key=lambda curator: load[curator])
        copies = 2 if scene in shared else 1
        for curator in least_loaded[:copies]:
            hands[curator].append(scene)
            load[curator] += sizes[scene]
    return hands


def _frames_seen_by_models(project: Project, states: Sequence[State]) -> set[int]:
    views: list[View] = []
    for state in states:
        for verdict in project.runs.results(state, Verdict):
            views += verdict.value.views
        for trace in project.runs.results(state, Trace):
            views += [view for step in trace.value.steps for view in step.views]
    return {view.frame for view in views if view.frame is not None}


def _packed(project: Project, scene: Scene, states: Sequence[State], folder: Path) -> Scene:
    """Copy a scene's files into a bundle, with the photos thinned."""
    folder.mkdir(parents=True)

    def copy(path: str) -> str:
        if not Path(path).is_file():
            raise ReviewerError(f"{path} is gone, so it cannot go into a bundle. See `reviewer relocate`.")
        return str(shutil.copyfile(path, folder / Path(path).name))

    files = replace(scene.files, photos=None).with_paths(copy)
    if scene.files.photos and (photos := usable_photos(Path(scene.files.photos))):
        frames = list(photos.poses)
        spread = frames[:: math.ceil(len(frames) / _PHOTOS)]
        seen = _frames_seen_by_models(project, states).intersection(frames)
        write_photos(photos, {*spread, *seen}, folder)
        checksum = photos_checksum(str(folder))
        edition = scene.files.photos_edition
        files = replace(
            files,
            photos=str(folder),
            photos_checksum=checksum,
            first_photos_checksum=checksum,
            first_photos_edition=edition if isinstance(edition, str) else "",
        )
    return replace(scene, files=files)


def _file_names(curators: Sequence[str]) -> dict[str, str]:
    names = {}
    for curator in map(str.strip, curators):
        names[curator] = re.sub(r"[^\w-]+", "-", curator).strip("-")[:_NAME_LENGTH]
    distinct = {name.casefold() for name in names.values() if name}
    if len(distinct) < len(curators):
        raise ReviewerError("Each curator needs a name of their own, with a letter or digit in it.")
    return names


def _require_empty(folder: Path) -> list[str]:
    if not is_empty(folder):
        raise ReviewerError(f"{folder} is not empty, and may hold curators' work. Choose a new folder.")
    return []


def _pack_scenes(project: Project, bundle: Project, by_scene: Mapping[str, list[State]], progress: Progress) -> None:
    for number, scene_id in enumerate(sorted(by_scene)):
        if scene := project.scenes.get(scene_id):
            folder = bundle.path.parent / "scans" / str(number)
            bundle.scenes.put([_packed(project, scene, by_scene[scene_id], folder)])
        progress.advance()
        progress.raise_if_cancelled()


def assign(project: Project, folder: Path, assignment: Assignment, progress: Progress) -> list[Bundle]:
    names = _file_names(assignment.curators)
    by_scene: dict[str, list[State]] = {}
    for state in project.states.each(assignment.selection):
        by_scene.setdefault(state.source.scene_id, []).append(state)
    if not by_scene:
        raise ReviewerError("No sample matches these filters, so there is nothing to assign.")
    sizes = {scene_id: len(states) for scene_id, states in by_scene.items()}
    hands = deal(sizes, list(names), assignment.overlap, assignment.selection.seed)
    progress.total = sum(map(len, hands.values()))
    bundles = []
    with output_folder(folder, _require_empty) as staged:
        for curator, scene_ids in hands.items():
            file = Path(names[curator], f"{names[curator]}.reviewer")
            own = {scene_id: by_scene[scene_id] for scene_id in scene_ids}
            ids = [state.id for states in own.values() for state in states]
            with Project(staged / file, create=True) as bundle:
                _pack_scenes(project, bundle, own, progress)
                copy_samples(project, bundle, ids, curator, blind=assignment.blind)
                bundle.meta.set(meta.STANDARD, project.meta.get(meta.STANDARD) or {})
                bundle.meta.set(meta.BUNDLE, meta.BundleInfo(curator, assignment.blind, assignment.of_an_audit))
            bundles.append(Bundle(curator, folder / file, samples=len(ids), scenes=len(scene_ids)))
    return bundles


def _renumbered_scenes(project: Project, other: Project) -> dict[str, NewIds]:
    """Return, by scene, the ids that the other file's objects have in this project, where they differ."""
    ours = project.scenes.fingerprints()
    found: dict[str, NewIds] = {}
    for scene_id, fingerprint in other.scenes.fingerprints().items():
        if ours.get(scene_id, fingerprint) != fingerprint:
            before = other.scenes.as_imported(scene_id)
            after = project.scenes.as_imported(scene_id)
            if before and after and after.objects:
                if not before.files.frame.converts_like(after.files.frame):
                    require_no_drawn_boxes(other, scene_id)
                found[scene_id] = renumbered(before, after)
    return found


def _merge(project: Project, path: Path, progress: Progress) -> Merged:
    """Merge one project file, mapping its object ids if a colleague's scan numbers the objects differently."""
    with Project(path, read_only=True) as other:
        new_ids = _renumbered_scenes(project, other)
    known = transfer.record_ids(project) if new_ids else set()

    def follow() -> None:
        if opened := sum(follow_objects(project, scene_id, ids, known) for scene_id, ids in new_ids.items()):
            progress.note(f"{path.name} numbers some objects otherwise: {counted(opened, 'sample')} to look at again.")

    return transfer.merge(project, path, then=follow)


def merge_all(project: Project, paths: Sequence[Path], progress: Progress) -> Iterator[tuple[Path, Merged]]:
    """Merge project files and folders of bundles, one at a time. Results that go stale are computed again."""
    with telling_of_takeovers(project, progress.note):
        for path in transfer.mergeable(project, paths):
            progress.raise_if_cancelled()
            merged = _merge(project, path, progress)
            catch_up(project)
            yield path, merged
