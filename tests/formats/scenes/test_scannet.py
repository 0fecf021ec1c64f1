import json

import numpy as np

from reviewer.formats.scenes.reading import load_geometry
from tests.support.scans import ROOM, scene_in


def kinds(scene):
    return {finding.kind for finding in scene.findings}


def test_a_rotated_scan_is_aligned_exactly_once(built_demo):
    scene = scene_in(built_demo.parent / "scans")
    geometry = load_geometry(scene)
    couch = scene.by_id[0]
    assert np.allclose(couch.box.numbers, [0, 1.8, 0.45, 2.1, 0.9, 0.8], atol=0.02)
    assert np.allclose(geometry.points[geometry.members(couch)].min(axis=0), couch.box.low)


def test_known_defects_of_scannet_are_handled_and_reported(demo):
    folder = demo.parent / "scans" / ROOM
    file = folder / f"{ROOM}.aggregation.json"
    groups = json.loads(file.read_text())["segGroups"]
    repeat = groups[0] | {"objectId": 70}
    empty = {"objectId": 71, "segments": [], "label": "x"}
    file.write_text(json.dumps({"segGroups": [*groups, repeat, empty]}))
    (folder / f"{ROOM}.txt").write_text("sceneType = Office")
    scene = scene_in(folder)
    assert kinds(scene) == {"objects listed twice", "empty instance", "no axisAlignment"}
    assert scene.by_id[70].box == scene.by_id[0].box
    assert scene.classmates(0) == []
    file.unlink()
    assert "incomplete scan" in kinds(scene_in(folder))
    next(folder.glob("*.segs.json")).unlink()
    assert "no objects" in kinds(scene_in(folder))
