"""Dealing a queue to curators by scene, as bundles that open without the dataset."""

import random
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from reviewer.core.errors import ReviewerError
from reviewer.core.files import staged_folder
from reviewer.core.run import Progress
from reviewer.core.scene import Scene
from reviewer.core.selection import Selection
from reviewer.core.trace import Trace
from reviewer.core.verdict import Verdict
from reviewer.formats.photos import open_photos, write_photos
from reviewer.store.project import Project
from reviewer.store.states import State
from reviewer.store.transfer import copy_samples

_PHOTOS = 40  # of each scene, besides those that a model saw


@dataclass(frozen=True)
class Bundle:
    curator: str
    path: Path
    samples: int
    scenes: int


def deal(sizes: Mapping[str, int], curators: Sequence[str], overlap: float, seed: int) -> dict[str, list[str]]:
    """Each curator's scenes. The overlap is whole scenes, which look like any others."""
    scenes = sorted(sizes)
    random.Random(seed).shuffle(scenes)
    shared: set[str] = set()
    short = overlap * sum(sizes.values()) * (len(curators) > 1)
    for scene in scenes:
        if short > 0 and (sizes[scene] <= 2 * short or not shared):
            shared.add(scene)
            short -= sizes[scene]
    hands: dict[str, list[str]] = {curator: [] for curator in curators}
    load = dict.fromkeys(curators, 0)
    for scene in sorted(scenes, key=lambda scene: -sizes[scene]):
        for curator in sorted(curators, key=load.__getitem__)[: 1 + (scene in shared)]:
            hands[curator].append(scene)
            load[curator] += sizes[scene]
    return hands


def _packed(project: Project, scene: Scene, states: Sequence[State], folder: Path) -> Scene:
    """Copy a scene's files into a bundle, with the photos thinned."""
    folder.mkdir(parents=True)

    def copy(path: str) -> str:
        if not Path(path).is_file():
            raise ReviewerError(f"{path} is gone, so it cannot go into a bundle. See `reviewer relocate`.")
        return str(shutil.copyfile(path, folder / Path(path).name))

    files = replace(scene.files, photos=None).with_paths(copy)
    if scene.files.photos and (photos := open_photos(Path(scene.files.photos))):
        views = [view for s in states for result in project.runs.results(s, Verdict) for view in result.value.views]
        views += [
            v for s in states for r in project.runs.results(s, Trace) for step in r.value.steps for v in step.views
        ]
        spread = list(photos.poses)[:: -(-len(photos.poses) // _PHOTOS)]
        write_photos(
            photos,
            {*spread, *(v.frame for v in views if v.frame in photos.poses and v.frame is not None)},
            folder,
        )
        files = replace(files, photos=str(folder))
    return replace(scene, files=files)


def assign(
    project: Project,
    folder: Path,
    curators: Sequence[str],
    selection: Selection,
    progress: Progress,
    *,
    overlap: float = 0.1,
    blind: bool = False,
) -> list[Bundle]:
    names = {curator.strip(): re.sub(r"[^\w-]+", "-", curator.strip()).strip("-")[:60] for curator in curators}
    if len({name.casefold() for name in names.values()} - {""}) < len(curators):
        raise ReviewerError("Each curator needs a name of their own, with a letter or digit in it.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ReviewerError(f"{folder} is not empty, and may hold curators' work. Choose a new folder.")
    by_scene: dict[str, list[State]] = {}
    for state in project.states.each(selection):
        by_scene.setdefault(state.source.scene_id, []).append(state)
    if not by_scene:
        raise ReviewerError("No sample matches these filters, so there is nothing to assign.")
    hands = deal({scene: len(states) for scene, states in by_scene.items()}, list(names), overlap, selection.seed)
    progress.total, bundles = sum(map(len, hands.values())), []
    with staged_folder(folder) as staged:
        for curator, scene_ids in hands.items():
            file = Path(names[curator], f"{names[curator]}.reviewer")
            ids = [state.id for scene_id in scene_ids for state in by_scene[scene_id]]
            with Project(staged / file, create=True) as bundle:
                copy_samples(project, bundle, ids, curator)
                bundle.remember("bundle", {"curator": curator, "blind": blind})
                for number, scene_id in enumerate(sorted(scene_ids)):
                    if scene := project.scenes.get(scene_id):
                        bundle.scenes.put(
                            [
                                _packed(
                                    project,
                                    scene,
                                    by_scene[scene_id],
                                    bundle.path.parent / "scans" / str(number),
                                )
                            ]
                        )
                    progress.advance()
            bundles.append(Bundle(curator, folder / file, len(ids), len(scene_ids)))
    return bundles
