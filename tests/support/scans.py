"""Reading the demo's first room, and writing a small .sens file."""

import json
import struct
import zlib
from io import BytesIO

import numpy as np
from PIL import Image

from reviewer.formats.scenes.discovery import discover
from reviewer.formats.scenes.reading import read_scene

ROOM = "scene9000_00"


def scene_in(*folders):
    return read_scene(ROOM, discover(folders)[ROOM])


def sens_bytes(poses, promised=None):
    """Frames of 64 x 48 pixels, each redder than the last and 1.5 m deep. The header may promise another count."""
    lens = np.diag([50.0, 50, 1, 1])
    lens[:2, 2] = 31.5, 23.5
    data = struct.pack("<IQ", 4, 1) + b"s"
    data += struct.pack("<64f", *np.tile(lens.ravel(), 4))
    data += struct.pack("<2i4IfQ", 2, 1, 64, 48, 64, 48, 1000, promised or len(poses))
    for number, pose in enumerate(poses):
        colour = BytesIO()
        Image.new("RGB", (64, 48), (number * 100, 0, 0)).save(colour, "JPEG")
        depth = zlib.compress(np.full((48, 64), 1500, "<u2").tobytes())
        data += struct.pack("<16f4Q", *pose.ravel(), 0, 0, colour.tell(), len(depth)) + colour.getvalue() + depth
    return data


def write_locations(folder, scene_id, names, rows):
    """The names and the locations of a `scan_data` folder."""
    for name in ("instance_id_to_name", "instance_id_to_loc"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    (folder / f"instance_id_to_name/{scene_id}.json").write_text(json.dumps(names))
    np.save(folder / f"instance_id_to_loc/{scene_id}.npy", np.array(rows, np.float32))
