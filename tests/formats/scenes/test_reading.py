import json

from tests.support.scans import ROOM, scene_in


def test_the_richest_source_wins_and_a_table_fills_its_gaps(built_demo, tmp_path):
    objects = [{"id": n, "label": "from the table", "center": [0, 0, 0], "size": [1, 1, 1 + n]} for n in (0, 90)]
    (tmp_path / f"{ROOM}.objects.json").write_text(json.dumps({"objects": objects}))
    scene = scene_in(tmp_path, built_demo.parent / "scans")
    assert (scene.by_id[0].label, scene.by_id[90].label) == ("couch", "from the table")
