import json
from itertools import permutations

import numpy as np
import pytest

from reviewer.core.box import Box
from reviewer.core.scenes.scene import UNLABELLED, Geometry
from reviewer.formats.scenes.ply import ply_bytes
from reviewer.formats.scenes.reading import load_geometry
from tests.support.scans import ROOM, scene_in

MATTRESS = Box((0, 0, 0.25), (2, 2, 0.5))
PILLOW = Box((0, 0.5, 0.625), (0.5, 0.25, 0.25))
ON_THE_MATTRESS = list(range(8))
ON_THE_PILLOW = list(range(8, 16))


def scene_with(tmp_path, groups):
    folder = tmp_path / ROOM / "scans"
    folder.mkdir(parents=True)
    (folder / "mesh_aligned_0.05.ply").write_bytes(ply_bytes(Geometry(np.r_[MATTRESS.corners, PILLOW.corners])))
    (folder / "segments.json").write_text(json.dumps({"segIndices": list(range(16))}))
    listed = [{"objectId": number, "label": label, "segments": segments} for number, label, segments in groups]
    (folder / "segments_anno.json").write_text(json.dumps({"segGroups": listed}))
    return scene_in(tmp_path)


@pytest.mark.parametrize(
    "groups",
    list(
        permutations(
            [(1, "bed", ON_THE_MATTRESS + ON_THE_PILLOW), (2, "pillow", ON_THE_PILLOW), (3, "case", ON_THE_PILLOW)]
        )
    ),
)
def test_objects_that_share_vertices_all_keep_their_boxes(tmp_path, groups):
    scene = scene_with(tmp_path, groups)
    whole = Box.enclosing([MATTRESS, PILLOW])
    assert {item.label: item.box for item in scene.distinct} == {"bed": whole, "pillow": PILLOW, "case": PILLOW}
    assert load_geometry(scene).instances.tolist() == [1] * 8 + [2] * 8


@pytest.mark.parametrize("mark", ["SPLIT", "split", "REMOVE"])
def test_the_annotators_marks_are_not_objects(tmp_path, mark):
    scene = scene_with(tmp_path, [(1, "bed", ON_THE_MATTRESS), (2, mark, [0, *ON_THE_PILLOW])])
    assert [(item.id, item.box) for item in scene.objects] == [(1, MATTRESS)]
    assert load_geometry(scene).instances.tolist() == [1] * 8 + [UNLABELLED] * 8
    assert not scene.findings
