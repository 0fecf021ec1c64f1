"""The boxes of a detector's proposals, for predictions that give only a proposal's number."""

from collections.abc import Collection
from pathlib import Path

import numpy as np

from reviewer.core.box import Box
from reviewer.core.errors import ReviewerError
from reviewer.formats.scenes.discovery import discover
from reviewer.formats.scenes.object_table import read_object_table
from reviewer.formats.torch_files import read_torch


def _from_tables(folder: Path, scene_ids: Collection[str]) -> dict[str, dict[int, Box]]:
    tables = {scene_id: parts["table"][0] for scene_id, parts in discover([folder]).items() if parts.get("table")}
    return {
        scene_id: {item.id: item.box for item in read_object_table(table)}
        for scene_id, table in tables.items()
        if scene_id in scene_ids
    }


def _from_attributes(path: Path, scene_ids: Collection[str]) -> dict[str, dict[int, Box]]:
    """Read Chat-Scene's attributes, in which a scene's `locs` has a centre and a size for each proposal."""
    saved = read_torch(path)
    try:
        rows = {each: np.asarray(saved[each]["locs"], float).reshape(-1, 6) for each in scene_ids if each in saved}
    except (KeyError, IndexError, TypeError, ValueError):
        raise ReviewerError(f"{path}: expected, for each scene, `locs` with six numbers for each proposal.") from None
    return {scene_id: dict(enumerate(map(Box.of, locs.tolist()))) for scene_id, locs in rows.items()}


def proposal_boxes(path: Path, scene_ids: Collection[str]) -> dict[str, dict[int, Box]]:
    """Return these scenes' proposals by number, from a folder of object tables or from Chat-Scene's file."""
    if not path.exists():
        raise ReviewerError(f"{path}: there is no such file or folder.")
    boxes = _from_tables(path, scene_ids) if path.is_dir() else _from_attributes(path, scene_ids)
    if missing := sorted(set(scene_ids) - boxes.keys()):
        raise ReviewerError(f"{path} has no proposals for {missing[0]}. Give those that the model chose from.")
    return boxes
