import json

import numpy as np
import pytest

from reviewer.core.selection import EVERYTHING
from reviewer.engines.outside_boxes import outside_boxes
from reviewer.formats.descriptions.annotations import read_annotations
from reviewer.formats.descriptions.scanrefer import tokenize
from reviewer.formats.scenes.discovery import discover
from reviewer.formats.scenes.reading import load_geometry, read_scene
from reviewer.reports.grounding import ious, truths
from reviewer.store.project import Project


def test_boxes_match_scanrefers_own_preprocessing(real_data):
    scene = read_scene("scene0000_00", discover([real_data / "scans"])["scene0000_00"])
    expected = np.load(real_data / "expected/scene0000_00_aligned_bbox.npy")
    assert np.abs([scene.by_id[int(row[7])].box.numbers for row in expected] - expected[:, :6]).max() < 1e-4


def test_every_file_round_trips_byte_for_byte(cli, real_data, tmp_path):
    sources = sorted((real_data / "annotations").iterdir())
    cli("import", tmp_path / "p", *sources, "--scans", real_data / "tables")
    cli("export", tmp_path / "p", tmp_path / "out")
    assert [s.name for s in sources if (tmp_path / "out" / s.name).read_bytes() != s.read_bytes()] == []


def test_the_token_rule_reproduces_the_official_rows(real_data):
    rows = map(json.loads, read_annotations(real_data / "annotations/ScanRefer_filtered_train.json").records)
    assert sum(tokenize(row["description"]) == row["token"] for row in rows) >= 996


def test_preprocessed_points_lie_in_their_boxes(real_data):
    index = discover([real_data / "preprocessed", real_data / "tables"])
    scenes = [read_scene(scene_id, parts) for scene_id, parts in index.items() if "points" in parts]
    assert len(scenes) == 16
    for scene in scenes:
        geometry = load_geometry(scene)
        inside = [item.box.contains(geometry.points[geometry.members(item)], 0.01).all() for item in scene.objects]
        assert np.mean(inside) > 0.95


def test_real_predictions_score_as_their_authors_computed(cli, real_data, tmp_path):
    cli(
        "import", tmp_path / "p", real_data / "annotations/ScanRefer_filtered_val.json", "--scans", real_data / "tables"
    )
    overall = cli.json("evaluate", tmp_path / "p", "--predictions", real_data / "predictions/pred.json")["overall"]
    assert (overall["n"], overall["hits@0.25"], overall["hits@0.5"]) == (5062, 73, 47)
    with Project(tmp_path / "p") as project:
        boxes = outside_boxes(project, real_data / "predictions/pred.json").by_key
        ours = ious(truths(project, EVERYTHING), boxes)
    expected = json.loads((real_data / "predictions/expected_iou.json").read_text())
    assert {key: ours[key] for key in expected} == pytest.approx(expected, abs=2e-4)


def test_the_whole_job_finishes_on_both_scanrefer_files(cli, real_data, tmp_path):
    files = (real_data / "annotations").glob("ScanRefer*")
    cli("import", tmp_path / "p", *files, "--scans", real_data / "scans", "--scans", real_data / "tables")
    cli("judge", tmp_path / "p")
    cli("ground", tmp_path / "p")
    rows = cli.rows(tmp_path / "p").values()
    assert sum(row["score"] is not None and row["grounded_box"] is not None for row in rows) == 6062
    assert np.mean([[row["grounded_id"]] == row["object_ids"] for row in rows]) > 0.65


def test_tabs_own_results_are_matched_by_their_wording(cli, real_data, tmp_path):
    source = real_data / "annotations/ScanRefer_filtered_val.json"
    cli("import", tmp_path / "p", source, "--scans", real_data / "tables")
    cli("import-run", tmp_path / "p", real_data / "native/tab_scanref_results.json")
    overall = cli.json("evaluate", tmp_path / "p")["overall"]
    assert (overall["hits@0.25"], overall["hits@0.5"]) == (73, 47)


@pytest.mark.parametrize(
    "name",
    [
        "native/beacon3d_scannet_grounding.json",
        "native/tab_scanref_results.json",
        "native/vigil3d_scannet.csv",
        "native/zsvg3d_nr3d_val.json",
        "full/scanents_val.json",
    ],
)
def test_other_datasets_round_trip_and_keep_their_fields_through_an_edit(cli, real_data, tmp_path, name):
    source = real_data / name
    cli("import", tmp_path / "p", source, "--scans", real_data / "tables")
    cli("export", tmp_path / "p", tmp_path / "out")
    assert (tmp_path / "out" / source.name).read_bytes() == source.read_bytes()

    rows = list(cli.rows(tmp_path / "p").values())
    tables = {path.name.split(".")[0] for path in (real_data / "tables").iterdir()}
    number, row = next((number, row) for number, row in enumerate(rows) if row["scene_id"] in tables)
    cli("decide", tmp_path / "p", row["key"], "edit", "--text", f"look: {row['description']}", "--target", 1)
    cli("export", tmp_path / "p", tmp_path / "out")
    before, after = (read_annotations(folder / source.name) for folder in (source.parent, tmp_path / "out"))
    assert after.source.dataset == before.source.dataset
    assert [new != old for new, old in zip(after.records, before.records, strict=True)].count(True) == 1
    assert after.samples[number].targets == (1,)
