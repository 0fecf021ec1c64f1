import json

from tests.support.rooms import lounge


def test_predictions_are_scored_on_every_row_and_compared(cli, path, tmp_path):
    def prediction(target, box_of):
        return {
            "scene_id": "room0",
            "object_id": target,
            "ann_id": "0",
            "bbox": lounge().by_id[box_of].box.corners.tolist(),
        }

    (tmp_path / "a.json").write_text(
        json.dumps([prediction(4, 4), prediction(2, 2), prediction(3, 2), prediction(77, 2)])
    )
    (tmp_path / "b.json").write_text(json.dumps([prediction(4, 4)]))
    cli("judge", path)
    both = ("evaluate", path, "--predictions", tmp_path / "a.json", "--predictions", tmp_path / "b.json")
    result = cli.json(*both)
    assert [result["overall"][name] for name in ("n", "hits@0.25", "hits@0.5", "acc@0.5")] == [12, 2, 2, 2 / 12]
    assert (result["unique"]["n"], result["multiple"]["hits@0.5"], result["without_prediction"]) == (8, 1, 9)
    assert [result["thresholds"]["3"][part]["overall"]["hits@0.5"] for part in ("toxic", "purified")] == [1, 1]
    said = cli(*both)
    assert "-8.3" in said.stdout
    assert "9 samples without a prediction" in said.stderr
    assert "1 prediction match no" in said.stderr


def test_an_engine_that_marks_its_own_work_is_said_to(cli, demo, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([{"key": "scene9000_00/3/2", "bbox": [0, 0, 0, 1, 1, 1]}]))
    assert "Caution" in cli("evaluate", demo).stdout
    assert "Caution" not in cli("evaluate", demo, "--predictions", tmp_path / "a.json").stdout
