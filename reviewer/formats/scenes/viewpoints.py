"""ScanRefer's annotation cameras. They look straight at the target, so no grounder may see them."""

from pathlib import Path

import numpy as np

from reviewer.core.box import transformed
from reviewer.core.scenes.scene import Scene
from reviewer.core.scenes.view import Camera
from reviewer.formats.descriptions.scanrefer import key_of
from reviewer.formats.tables.cells import Fields
from reviewer.formats.tables.records import open_records

_FIELD_OF_VIEW = 75  # degrees from left to right


def read_viewpoints(scene: Scene) -> dict[str, Camera]:
    """Return the cameras by sample key, in the aligned frame."""

    def camera(fields: Fields) -> tuple[str, Camera]:
        try:
            raw = np.array([fields["camera"]["position"], fields["camera"]["lookat"]], float).reshape(2, 3)
        except (KeyError, TypeError):
            raise ValueError("camera needs a position and a lookat") from None
        position, at = transformed(raw, scene.files.to_aligned)
        return key_of(fields), Camera.looking(position, at, degrees=_FIELD_OF_VIEW)

    if scene.files.viewpoints is None:
        return {}
    file = open_records(Path(scene.files.viewpoints), lambda columns: "camera" in columns, "a camera field")
    return dict(file.read_all(camera))
