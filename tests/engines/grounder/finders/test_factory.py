import sys
from dataclasses import replace

import numpy as np

from reviewer.formats.scenes.object_table import object_table_bytes
from tests.support.models import DEMO_ROOM, picked_box
from tests.support.rooms import lounge


def test_proposals_give_boxes_but_never_object_ids(cli, path, tmp_path):
    (tmp_path / "found").mkdir()
    proposals = [replace(item, id=50 - item.id, score=0.9) for item in lounge().objects]
    (tmp_path / "found/room0.objects.json").write_bytes(object_table_bytes("room0", proposals))
    result = cli("ground", path, "--finder", "proposals", "--proposals", tmp_path / "found")
    row = cli.rows(path)["room0/3/0"]
    assert row["grounded_id"] is None
    assert row["grounded_box"] == lounge().by_id[3].box.numbers
    assert "no proposals for room1" in result.stderr


def test_mask_folders_need_their_classes_named_and_stay_in_their_folder(cli, demo, scan, tmp_path):
    scene, geometry = scan
    folder = tmp_path / "masks"
    (folder / "pred_mask").mkdir(parents=True)
    np.savetxt(folder / "pred_mask/0.txt", geometry.instances == 0, fmt="%d")
    (folder / f"{DEMO_ROOM}.txt").write_text("pred_mask/0.txt 6 0.9\n")
    options = ("--finder", "proposals", "--proposals", folder)
    assert "--classes" in cli.refusal("query", demo, DEMO_ROOM, "sofa", *options)
    assert picked_box(cli, demo, "the couch", *options, "--classes", "nyu40").iou(scene.by_id[0].box) > 0.99
    (folder / f"{DEMO_ROOM}.txt").write_text("../elsewhere.txt 6 0.9\n")
    assert "leaves the folder" in cli.refusal("query", demo, DEMO_ROOM, "sofa", *options, "--classes", "nyu40")


def test_without_the_vision_extra_it_says_how_to_install_it(cli, path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    for command in (("ground", path, "--finder", "fused"), ("features", path)):
        assert 'pip install ".[vision]"' in cli.refusal(*command)
