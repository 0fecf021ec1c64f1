"""Other models' predictions, as their makers write them and in whichever frame."""

import json
from dataclasses import replace

import numpy as np
import pytest

from reviewer.core.box import transformed
from reviewer.core.scenes.frame import Frame
from reviewer.core.scenes.placing import fitted_to_room
from reviewer.store.project import Project
from tests.support.models import DEMO_ROOM
from tests.support.rooms import DESCRIPTIONS, lounge, write_table

ROOM = lounge("room0")


def write(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(rows))
    return path


def corners(object_id):
    return ROOM.by_id[object_id].box.corners.tolist()


def hits(cli, path, *options):
    return cli.json("evaluate", path, *options)["overall"]["hits@0.5"]


def test_m3dref_clips_folder_names_each_scene_by_its_file(cli, path, tmp_path):
    rows = [{"object_id": 2, "ann_id": 0, "aabb": [corners(2)]}, {"object_id": 3, "ann_id": 0, "aabb": []}]
    write(tmp_path / "val/config.json", {"rate": 1})
    cli("import-run", path, write(tmp_path / "val/room0.json", rows).parent)
    assert hits(cli, path) == 1


def test_m3dref_clips_rows_find_multi3drefers_and_nr3ds_samples(cli, lounges, tmp_path):
    (tmp_path / "nr3d.csv").write_text("scan_id,target_id,utterance\nroom0,2,a lamp\nroom0,2,the left lamp\n")
    multi = [{"scene_id": "room0", "object_ids": [8, 9], "ann_id": 7, "description": "the chairs"}]
    path = tmp_path / "p"
    cli("import", path, tmp_path / "nr3d.csv", write(tmp_path / "multi.json", multi), "--scans", lounges[1])
    write(tmp_path / "a/room0.json", [{"object_id": 2, "ann_id": 1, "aabb": [corners(2)]}])
    write(tmp_path / "b/room0.json", [{"ann_id": 7, "aabb": [corners(8), corners(9)]}])
    cli("import-run", path, tmp_path / "a")
    assert [key for key, row in cli.rows(path).items() if row["grounded_box"]] == ["nr3d/room0/2/1"]
    assert "only the first box counts" in cli("import-run", path, tmp_path / "b").stderr


def test_chat_scenes_picks_are_looked_up_among_the_proposals_and_never_taken_for_ids(cli, path, tmp_path):
    rows = [
        {"scene_id": "room0", "gt_id": target, "pred_id": 0, "prompt": f'Which object is "{text[:-1]}"?', "pred": pred}
        for (target, text), pred in zip(DESCRIPTIONS, ["<OBJ001>.", "<OBJ003>.", "None."], strict=False)
    ]
    file = write(tmp_path / "preds.json", rows)
    assert "--proposals" in cli("import-run", path, file, code=1).stderr
    found = replace(ROOM, objects=tuple(replace(item, id=3 - item.id) for item in ROOM.objects[:4]))
    write_table(tmp_path / "found", found)
    cli("import-run", path, file, "--proposals", tmp_path / "found")
    boxes = [cli.rows(path)[f"room0/{target}/0"]["grounded_box"] for target in (2, 3, 4)]
    assert boxes == [pytest.approx(ROOM.by_id[2].box.numbers), pytest.approx(ROOM.by_id[0].box.numbers), None]
    write_table(tmp_path / "fewer", replace(found, objects=found.objects[1:]))
    assert "lacks the picks of 1 row" in cli("import-run", path, file, "--proposals", tmp_path / "fewer").stderr


def test_chat_scenes_attributes_give_the_proposals(cli, path, tmp_path):
    torch = pytest.importorskip("torch")
    target, text = DESCRIPTIONS[0]
    row = {"scene_id": "room0", "gt_id": target, "prompt": f'Which object is "{text}"?', "pred": "<OBJ001>."}
    locs = torch.tensor([ROOM.by_id[0].box.numbers, ROOM.by_id[target].box.numbers])
    torch.save({"room0": {"locs": locs, "objects": ["sofa", "lamp"]}}, tmp_path / "attributes.pt")
    cli("import-run", path, write(tmp_path / "preds.json", [row]), "--proposals", tmp_path / "attributes.pt")
    assert hits(cli, path) == 1


def test_a_refusal_lists_every_field_and_quotes_no_exception(cli, path, tmp_path):
    row = {f"field{number}": 0 for number in range(12)}
    assert "field11" in cli("import-run", path, write(tmp_path / "wide.json", [row]), code=1).stderr
    said = cli("import-run", path, write(tmp_path / "logs/a.json", {"candidate": 3}).parent, code=1).stderr
    assert "neither a list of predictions nor" in said
    assert said.count("Error") == 1


@pytest.fixture
def in_the_raw_frame(demo):
    """Every sample of a demo room with its true corners, turned back by the room's axisAlignment."""
    with Project(demo) as project:
        scene = project.scenes.get(DEMO_ROOM)
        samples = [state.source for state in project.states.of_scene(DEMO_ROOM)]
    to_raw = np.linalg.inv(scene.files.to_aligned)
    return {sample.key: transformed(scene.by_id[sample.targets[0]].box.corners, to_raw) for sample in samples}


def test_corners_in_the_raw_frame_are_aligned(cli, demo, in_the_raw_frame, tmp_path):
    file = write(
        tmp_path / "pred.json", [{"key": key, "bbox": each.tolist()} for key, each in in_the_raw_frame.items()]
    )
    assert hits(cli, demo, "--predictions", file) == len(in_the_raw_frame)
    assert "have been aligned" in cli("import-run", demo, file).stderr


@pytest.mark.parametrize(
    ("box_of", "cause"),
    [
        (lambda corners: [*corners.mean(axis=0), *np.ptp(corners, axis=0)], "raw frame"),
        (lambda corners: (1000 * corners).tolist(), "another frame or unit"),
    ],
)
def test_boxes_that_cannot_be_put_into_the_room_exactly_are_refused(
    cli, demo, in_the_raw_frame, tmp_path, box_of, cause
):
    file = write(tmp_path / "pred.json", [{"key": key, "bbox": box_of(each)} for key, each in in_the_raw_frame.items()])
    assert cause in cli("import-run", demo, file, code=1).stderr


def test_points_count_only_if_they_fill_their_room(built_demo):
    with Project(built_demo) as project:
        scene = project.scenes.get(DEMO_ROOM)
    cube = np.random.default_rng(0).uniform(-1, 1, (500, 3))
    points = scene.bounds.center + cube * scene.bounds.size / 2
    raw = transformed(points, np.linalg.inv(scene.files.to_aligned))
    assert np.allclose(fitted_to_room(points, scene), points)
    assert np.allclose(fitted_to_room(raw, scene), points)
    assert fitted_to_room(cube, scene) is None


def test_predictions_are_in_the_axes_and_unit_of_their_scene(cli, tmp_path):
    frame = Frame("y", 0.001)
    own = replace(ROOM, objects=tuple(replace(item, box=frame.from_standard(item.box)) for item in ROOM.objects))
    write_table(tmp_path / "tables", own)
    (tmp_path / "a.csv").write_text("scene,object,description\nroom0,4,the couch\n")
    cli("import", tmp_path / "p", tmp_path / "a.csv", "--scans", tmp_path / "tables", "--up", "y", "--unit", "mm")
    file = write(tmp_path / "pred.json", [{"key": "a/room0/4/0", "bbox": own.by_id[4].box.numbers}])
    assert hits(cli, tmp_path / "p", "--predictions", file) == 1


def every_object(change):
    """Return a prediction for each sample, which is its target's box with six numbers written in another way."""
    boxes = {f"room0/{target}/0": ROOM.by_id[target].box for target, _ in DESCRIPTIONS}
    return [
        {"key": key, "bbox": np.hstack(change(np.array(box.center), np.array(box.size))).tolist()}
        for key, box in boxes.items()
    ]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda centre, size: (centre[[1, 0, 2]], size[[1, 0, 2]]), "turned or mirrored"),
        (lambda centre, size: (centre[[0, 2, 1]], size[[0, 2, 1]]), "turned or mirrored"),
        (lambda centre, size: (centre, size / 2), "half their sizes"),
        (lambda centre, size: (centre - size / 2, size), "lowest corner"),
        (lambda centre, size: (centre - size * [0, 0, 0.5], size), "underside"),
    ],
)
def test_boxes_that_would_match_if_read_in_another_way_are_refused(cli, path, tmp_path, change, cause):
    assert cause in cli("import-run", path, write(tmp_path / "pred.json", every_object(change)), code=1).stderr


def test_boxes_that_match_nothing_are_remarked_on(cli, path, tmp_path):
    file = write(tmp_path / "pred.json", every_object(lambda centre, size: (centre, size / 5)))
    assert "another frame?" in cli("import-run", path, file).stderr


def test_a_predicted_box_counts_before_the_true_one_beside_it(cli, path, tmp_path):
    rows = [{"key": "room0/2/0", "bbox": corners(2), "pred_bbox": corners(3)}, {"key": "room0/3/0", "bbox": corners(3)}]
    assert hits(cli, path, "--predictions", write(tmp_path / "pred.json", rows)) == 0


@pytest.mark.parametrize("cell", [np.array(ROOM.by_id[2].box.numbers), [*ROOM.by_id[2].box.numbers, 0]])
def test_a_box_may_be_as_numpy_prints_it_or_have_a_yaw_of_zero(cli, path, tmp_path, cell):
    (tmp_path / "pred.csv").write_text(f'key,bbox\nroom0/2/0,"{cell}"\n')
    assert hits(cli, path, "--predictions", tmp_path / "pred.csv") == 1
