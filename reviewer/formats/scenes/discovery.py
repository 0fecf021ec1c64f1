"""Finding each scene's files in any number of folders."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from reviewer.core.errors import ReviewerError
from reviewer.formats.scenes.scene_source import SceneParts
from reviewer.formats.scenes.scene_sources import SCENE_SOURCES

_DEPTH = 4  # levels of folders that are searched
# The kinds of file that may go with a scene from any source. A folder of photos is of the kind "photos".
_COMMON_ENDINGS = {
    "info": ".txt",
    "matrix": "_axis_align_matrix.npy",
    "sens": ".sens",
    "viewpoints": ".anns.json",
}
# These hold a file for each frame or mask, and never a scene.
_FRAME_FOLDERS = frozenset({"color", "depth", "pose", "intrinsic", "label", "instance", "pred_mask"})


class SceneFile(NamedTuple):
    """A file or folder, with its scene and its kind."""

    scene_id: str
    kind: str
    path: Path


class FileNames:
    """Identifies a file's scene and kind by its folder, or else by the longest known ending of its name."""

    def __init__(self) -> None:
        kinds: dict[str, str | None] = {ending: kind for kind, ending in _COMMON_ENDINGS.items()}
        for source in SCENE_SOURCES.values():
            kinds |= {ending.lower(): kind for kind, ending in source.endings.items()}
            kinds |= {ending.lower(): None for ending in source.ignored_endings}
        self._kinds = kinds
        self._longest_first = sorted(kinds, key=len, reverse=True)

    def identify(self, folder: Path, name: str) -> SceneFile | None:
        for source in SCENE_SOURCES.values():
            if located := source.locate(folder, name):
                return SceneFile(*located, folder / name)
        lowered = name.lower()
        for ending in self._longest_first:
            if lowered.endswith(ending):
                kind = self._kinds[ending]
                return SceneFile(name[: -len(ending)], kind, folder / name) if kind else None
        return None


def _entries(folder: Path, depth: int) -> list[os.DirEntry[str]]:
    """List a folder. An unreadable one is an error only if the user named it."""
    try:
        return sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        if depth > 0:
            return []
        raise ReviewerError(f"{folder}: {error.strerror}. --scans takes a folder of scans.") from None


def _may_hold_scenes(folder_name: str) -> bool:
    return folder_name not in _FRAME_FOLDERS and not folder_name.endswith(".cache")


def _walk(folder: Path, file_names: FileNames, depth: int) -> Iterator[SceneFile]:
    entries = _entries(folder, depth)
    names = {entry.name for entry in entries}
    has_flat_photos = "intrinsic.txt" in names
    if has_flat_photos or ("color" in names and not names.isdisjoint({"pose", "poses", "depth"})):
        yield SceneFile(folder.name, "photos", folder)
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if entry.is_dir():
            if depth < _DEPTH and _may_hold_scenes(entry.name):
                yield from _walk(folder / entry.name, file_names, depth + 1)
        elif file := file_names.identify(folder, entry.name):
            is_pose = has_flat_photos and file.kind == "info" and entry.name[0].isdigit()
            if not is_pose:
                yield file


def discover(folders: Iterable[Path]) -> dict[str, SceneParts]:
    """Index files by scene id. Ids come from file names, so a record cannot cause path traversal."""
    file_names = FileNames()
    index: dict[str, SceneParts] = {}
    for folder in folders:
        for file in _walk(folder.resolve(), file_names, depth=0):
            parts = index.setdefault(file.scene_id, {})
            parts.setdefault(file.kind, []).append(file.path)
    return index


def is_scene(parts: SceneParts) -> bool:
    """Return whether the files include objects or geometry. Photos or a stray text file alone are not a scene."""
    return any(source.makes_a_scene(parts) for source in SCENE_SOURCES.values())
