"""Finding each scene's files in any number of folders."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from reviewer.core.errors import ReviewerError

SceneParts: TypeAlias = dict[str, list[Path]]  # a kind of file, and where it was found

_DEPTH = 4
# The first ending that fits decides. None marks files that would be mistaken for a later kind.
_ENDINGS: tuple[tuple[str, str | None], ...] = (
    ("_vh_clean_2.labels.ply", None),
    ("_vh_clean.ply", None),
    ("_vh_clean.aggregation.json", None),
    ("_vh_clean_2.ply", "mesh"),
    ("_vh_clean_2.0.010000.segs.json", "segments"),
    (".aggregation.json", "aggregation"),
    (".objects.json", "table"),
    (".anns.json", "viewpoints"),
    ("_aligned_vert.npy", "aligned points"),
    ("_vert.npy", "points"),
    ("_ins_label.npy", "instances"),
    ("_sem_label.npy", "classes"),
    ("_axis_align_matrix.npy", "matrix"),
    (".sens", "sens"),
    (".ply", "ply"),
    (".txt", "info"),
)
_FRAME_FOLDERS = frozenset({"color", "depth", "pose", "intrinsic", "label", "instance", "pred_mask"})


def discover(folders: Iterable[Path]) -> dict[str, SceneParts]:
    """Index files by scene id. Ids come from file names, so a record can never steer a path."""
    index: dict[str, SceneParts] = {}

    def add(scene_id: str, kind: str, path: Path) -> None:
        index.setdefault(scene_id, {}).setdefault(kind, []).append(path)

    def walk(folder: Path, depth: int) -> None:
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            if depth:
                return
            raise ReviewerError(f"{folder}: {error.strerror}. --scans takes a folder of scans.") from None
        names = {entry.name for entry in entries}
        if {"color", "pose"} <= names or "intrinsic.txt" in names:
            add(folder.name, "photos", folder)
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if entry.is_dir():
                if depth < _DEPTH and entry.name not in _FRAME_FOLDERS and not entry.name.endswith(".cache"):
                    walk(Path(entry.path), depth + 1)
                continue
            lower = entry.name.lower()
            ending, kind = next((pair for pair in _ENDINGS if lower.endswith(pair[0])), ("", None))
            is_pose = kind == "info" and "intrinsic.txt" in names and lower[0].isdigit()
            if kind and not is_pose:
                add(entry.name[: -len(ending)], kind, Path(entry.path))

    for folder in folders:
        walk(folder.resolve(), 0)
    return index


def is_scene(parts: SceneParts) -> bool:
    return not parts.keys().isdisjoint({"mesh", "table", "points", "aligned points", "ply"})
