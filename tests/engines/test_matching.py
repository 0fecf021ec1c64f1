import json

from tests.support.rooms import lounge

COUCH = list(lounge().by_id[4].box.numbers)


def picks(project):
    return project.runs.picks(project.runs.find(None, "ground"))


def test_results_are_matched_by_scene_target_and_wording(cli, path, project, tmp_path):
    results = [
        {"scene_id": "room1", "object_id": 4, "query": "A red couch between two tables .", "pred_bbox": COUCH},
        {"scene_id": "room1", "object_id": 7, "query": "it 's a brown desk .", "pred_bbox": "N/A"},
        {"scene_id": "room1", "object_id": 4, "query": "some other words", "pred_bbox": COUCH},
    ]
    (tmp_path / "results.json").write_text(json.dumps(results))
    assert "1 match no sample" in cli("import-run", path, tmp_path / "results.json").stderr
    assert picks(project) == {"room1/4/0": lounge().by_id[4].box, "room1/7/0": None}


def test_results_that_are_written_room_by_room_take_the_scene_from_their_file(cli, path, project, tmp_path):
    (tmp_path / "pred").mkdir()
    for scene_id, box in (("room0", None), ("room1", COUCH)):
        result = {"query": "a red couch between two tables.", "gt_id": 4, "predicted_id": 17, "pred_bbox": box}
        (tmp_path / f"pred/{scene_id}.json").write_text(json.dumps([result]))
    cli("import-run", path, tmp_path / "pred")
    assert picks(project) == {"room0/4/0": None, "room1/4/0": lounge().by_id[4].box}
