"""The demo's rooms and descriptions, written as ScanNet and ScanRefer write theirs."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from reviewer.core.box import Array, transformed
from reviewer.core.system.files import write_unless_different
from reviewer.demo.detector import detected
from reviewer.demo.furniture import Colour
from reviewer.demo.plan import RoomPlan, read_plan
from reviewer.demo.scanning import furnish, scan, turned
from reviewer.formats.descriptions.dataset import underscored
from reviewer.formats.descriptions.scanrefer import tokenize
from reviewer.formats.scenes.object_table import object_table_bytes
from reviewer.formats.scenes.ply import ply_bytes

FILE_NAME = "ScanRefer_filtered_demo.json"
DETECTIONS = ".detections"  # a folder of object tables; hidden, so that a search for scans skips it


def _raw_frame(seed: int) -> Array:
    """Return a transform from the aligned frame to a rotated and shifted one, like a scanner's own."""
    to_raw = np.eye(4)
    to_raw[:3, :3] = turned(23 + 47 * seed)
    to_raw[:3, 3] = (4.1, 3.6, 0.07)
    return to_raw


def _scan_files(room: RoomPlan, colours: Mapping[str, Colour], seed: int, folder: Path) -> dict[Path, bytes]:
    pieces = furnish(room, colours)
    geometry, segments = scan(pieces, seed)
    groups = []
    for object_id, piece in enumerate(pieces):
        own_segments = np.unique(segments[geometry.instances == object_id]).tolist()
        groups.append({"id": object_id, "objectId": object_id, "segments": own_segments, "label": piece.label})
    to_raw = _raw_frame(seed)
    alignment = " ".join(f"{value:.6f}" for value in np.linalg.inv(to_raw).ravel())
    files = {
        "_vh_clean_2.ply": ply_bytes(replace(geometry, points=transformed(geometry.points, to_raw))),
        "_vh_clean_2.0.010000.segs.json": json.dumps({"sceneId": room.id, "segIndices": segments.tolist()}).encode(),
        ".aggregation.json": json.dumps({"sceneId": f"scannet.{room.id}", "segGroups": groups}).encode(),
        ".txt": f"axisAlignment = {alignment}\nsceneType = Synthetic {room.kind}\n".encode(),
    }
    table = object_table_bytes(room.id, detected(geometry, [piece.label for piece in pieces], seed))
    scan_files = {folder / "scans" / room.id / f"{room.id}{ending}": data for ending, data in files.items()}
    return scan_files | {folder / DETECTIONS / f"{room.id}.objects.json": table}


def _records(room: RoomPlan) -> list[dict[str, object]]:
    object_ids = {name: number for number, name in enumerate(room.objects)}
    by_target = sorted(room.sound + room.toxic, key=lambda description: object_ids[description.target])
    described: Counter[str] = Counter()
    records = []
    for target, text in by_target:
        record: dict[str, object] = {
            "scene_id": room.id,
            "object_id": str(object_ids[target]),
            "object_name": underscored(room.objects[target].label),
            "ann_id": str(described[target]),
            "description": text,
            "token": tokenize(text),
        }
        records.append(record)
        described[target] += 1
    return records


def write_dataset(folder: Path) -> tuple[Path, Path]:
    """Write the demo's files, and return the paths of the descriptions and the folder of scans."""
    plan = read_plan()
    records = [record for room in plan.rooms for record in _records(room)]
    files = {folder / FILE_NAME: json.dumps(records, indent=4).encode()}
    for seed, room in enumerate(plan.rooms):
        files |= _scan_files(room, plan.colours, seed, folder)
    write_unless_different(files)
    return folder / FILE_NAME, folder / "scans"
