import json

import pytest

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
    assert (
        "-8.3" in said.stdout
        and "9 samples without a prediction" in said.stderr
        and "1 prediction match no" in said.stderr
    )


def test_an_engine_that_marks_its_own_work_is_said_to(cli, demo, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([{"key": "scene9000_00/3/2", "bbox": [0, 0, 0, 1, 1, 1]}]))
    assert "Caution" in cli("evaluate", demo).stdout
    assert "Caution" not in cli("evaluate", demo, "--predictions", tmp_path / "a.json").stdout


def test_scanrefers_rule_is_used_where_the_label_map_is_found(cli, path, lounges):
    (lounges[1].parent / "scannetv2-labels.combined.tsv").write_text(
        "id\traw_category\tnyu40class\n1\tdesk\ttable\n2\ttable\ttable\n3\tchair\tchair\n"
    )
    cli("import", path, "--scans", lounges[1])
    cli("ground", path)
    result = cli.json("evaluate", path)
    assert result["unique_rule"].startswith("ScanRefer's rule") and result["unique"]["n"] == 2  # only the chairs


def test_a_jury_is_measured_against_labels_or_decisions(cli, path, tmp_path):
    keys = list(cli.rows(path))[:5]
    (tmp_path / "scores.csv").write_text(
        "key;score\n" + "".join(f"{k};{s}\n" for k, s in zip(keys, ["1", "2,5", "6", "9", ""], strict=True))
    )
    (tmp_path / "labels.csv").write_text(
        "key,toxic\n" + "".join(f"{k},{t}\n" for k, t in zip(keys, ["TRUE", "False", "1", "no", "yes"], strict=True))
    )
    cli("import-run", path, tmp_path / "scores.csv", "--name", "elsewhere")
    found = cli.json("evaluate-jury", path, "--labels", tmp_path / "labels.csv")
    assert (found["run"], found["n"], found["without_score"]) == ("elsewhere", 4, 1)
    values = [found["agreement"], *found["toxic"].values(), found["auc"], found["mae"]]
    assert [figure["value"] for figure in values] == pytest.approx([0.5, 0.5, 0.5, 0.5, 0.75, 15.5 / 4])
    cli("decide", path, keys[0], "discard")
    cli("decide", path, keys[3], "edit", "--text", "spelt right", "--reason", "typo")
    assert cli.json("evaluate-jury", path)["agreement"]["value"] == 1


def test_the_report_is_one_page_with_everything_escaped(cli, demo, tmp_path):
    cli(
        "decide",
        demo,
        "scene9000_00/3/2",
        "edit",
        "--text",
        "<script>alert(1)</script> lamp",
        "--reason",
        "$\\bad{",
        "--curator",
        "realname",
    )
    cli("decide", demo, "scene9000_00/0/0", "discard", "--reason", "several_fit")
    assert "with threshold 1" in cli("report", demo, tmp_path / "report.html", "--threshold", 1).stderr
    page = (tmp_path / "report.html").read_text()
    assert "<script" not in page and "&lt;script&gt;" in page and "realname" not in page
    assert page.count("<img") == page.count('src="data:image/') == 5 and "http://" not in page
    assert all(
        title in page for title in ("Flow of counts", "Shift in class", "On the toxic and purified sets", "Runs")
    )
