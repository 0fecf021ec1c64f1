"""A result is stale once anything that it was made from changes, and is then made again."""

import json
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

import reviewer
from reviewer.core.box import Box
from reviewer.core.resources import ASSETS, PACKAGE, PROMPTS
from reviewer.core.words import digest
from reviewer.formats.scenes.object_table import object_table_bytes
from reviewer.pictures.scene_pictures import ScenePictures
from reviewer.store.project import Project
from tests.support.lineups import reader
from tests.support.rooms import lounge, record
from tests.support.server import completion, pictures

SENTENCE = "the lamp closest to the door."
RIGHT = "room0/3/0"
WRONG = "room0/2/1"
DOOR = 5


def move_the_door(folder):
    objects = list(lounge().objects)
    objects[DOOR] = replace(objects[DOOR], box=Box((-2.95, -1, 1), (0.08, 0.9, 2)))
    (folder / "room0.objects.json").write_bytes(object_table_bytes("room0", objects))


def dropped(cli, path, folder):
    cli("export", path, folder, "--threshold", 3)
    manifest = json.loads((folder / "manifest.json").read_text())
    return {key for file in manifest["files"] for key in file["dropped"]}


def stale(cli, path):
    return {key: row["stale_because"] for key, row in cli.rows(path).items() if row["stale"]}


@pytest.fixture
def twins(cli, path, tmp_path):
    """A second file gives the right lamp's sentence to the wrong lamp."""
    (tmp_path / "more.json").write_text(json.dumps([record(lounge("room0"), 2, 1, SENTENCE.upper())]))
    cli("judge", path)
    cli("import", path, tmp_path / "more.json")
    assert cli.rows(path)[RIGHT]["score"] < 2
    cli("judge", path)
    return path


@pytest.mark.parametrize("mend", [["edit", "--text", "the lamp closest to the window."], ["discard"]])
def test_mending_one_twin_frees_the_other(cli, twins, tmp_path, mend):
    cli("decide", twins, WRONG, *mend)
    assert RIGHT not in dropped(cli, twins, tmp_path / "out")
    assert stale(cli, twins) == {}
    assert cli.rows(twins)[RIGHT]["score"] > 8


def test_an_undo_puts_the_score_back_in_force(cli, twins):
    cli("decide", twins, WRONG, "discard")
    cli("decide", twins, WRONG, "undo")
    assert stale(cli, twins) == {}


def test_no_repair_makes_a_duplicate_and_an_edit_that_does_says_so(cli, twins, tmp_path):
    assert 3 not in [repair["target"] for repair in cli.json("show", twins, WRONG)["repairs"]]
    assert f"duplicate of {RIGHT}" in cli("decide", twins, WRONG, "edit", "--target", 3).stderr
    assert "duplicates of others" in cli("export", twins, tmp_path / "out").stderr
    assert "also given to #3" in cli("decide", twins, "room0/7/0", "edit", "--text", SENTENCE).stderr


def test_a_bundle_knows_the_twins_that_were_left_out(cli, twins, tmp_path):
    cli("assign", twins, tmp_path / "bundles", "--curator", "ada", "--key", RIGHT)
    bundle = tmp_path / "bundles/ada/ada.reviewer"
    assert stale(cli, bundle) == {}
    cli("judge", bundle, "--again")
    assert cli.rows(bundle)[RIGHT]["score"] == cli.rows(twins)[RIGHT]["score"]


def test_a_merge_keeps_the_result_that_is_in_force(cli, twins, tmp_path):
    before = shutil.copy(twins, tmp_path / "before.reviewer")
    cli("decide", twins, WRONG, "discard")
    cli("judge", twins)
    expected = cli.rows(twins)
    cli("merge", twins, before)
    cli("merge", before, twins)
    assert cli.rows(twins) == cli.rows(before) == expected


def test_a_changed_scene_is_done_again_for_free_and_stops_an_export_for_a_model(cli, path, lounges, server, tmp_path):
    model = ("judge", path, *server.options)
    cli(*model)
    cli("ground", path)
    cli("import", path, "--scans", lounges[1])
    assert stale(cli, path) == {}
    move_the_door(lounges[1])
    assert "scene changed" in cli("import", path, "--scans", lounges[1]).stderr
    for row in cli.rows(path).values():
        assert row["stale"] == (row["scene_id"] == "room0")
        assert not row["grounded_stale"]
    assert cli.rows(path)[RIGHT]["grounded_id"] == 2
    cli("judge", path)
    assert "6 stale" in cli.refusal("export", path, tmp_path / "out", "--threshold", 3)
    assert "6 samples done, 6 done before" in cli(*model).stdout
    assert dropped(cli, path, tmp_path / "out") == set()


def test_a_failure_leaves_a_models_stale_score_where_it_is(cli, path, lounges, server):
    model = ("judge", path, *server.options, "--key", RIGHT)
    cli("judge", path)
    cli(*model)
    cli("correct", path, "room0", DOOR, "--box", -2.95, -1, 1, 0.08, 0.9, 2)
    server.script = lambda request: completion("No.")
    cli.refusal(*model)
    assert stale(cli, path) == {RIGHT: "objects"}


@pytest.mark.parametrize(
    ("correction", "outdated"),
    [
        ([6, "--name", "pane"], set()),
        ([DOOR, "--label", "hatch"], {"3/0", "0/0"}),  # it was named
        ([6, "--name", "doorway"], {"3/0", "0/0"}),  # it now goes by a word for what is named
        ([9, "--label", "stool"], {"8/0"}),  # it was a rival
        ([6, "--label", "lamp"], {"2/0", "3/0"}),  # it has become one
    ],
)
def test_a_correction_outdates_only_the_results_that_it_bears_on(cli, path, server, correction, outdated):
    server.script = reader()
    cli("judge", path, *server.options, "--lineup", "--no-rewrites")
    cli("correct", path, "room0", *correction)
    assert {key.removeprefix("room0/") for key in stale(cli, path)} == outdated
    cli("correct", path, "room0", correction[0], "--undo")
    assert stale(cli, path) == {}


def test_a_correction_turns_no_right_pick_into_a_miss(cli, path, server):
    server.script = reader()
    cli("ground", path)
    cli("judge", path, *server.options, "--lineup", "--no-rewrites")
    evaluate = ("evaluate", path, "--run", "geometry", "--run", "scripted · line-ups", "--jury", "scripted · line-ups")
    before = cli.json(*evaluate)
    cli("correct", path, "room0", 3, "--label", "vase")
    cli("correct", path, "room0", 7, "--box", 0, 0, 2, 0.1, 0.1, 0.1)
    assert cli.json("show", path, RIGHT)["traces"][0]["ranking"][0]["object_id"] != 3
    assert cli.json(*evaluate) == before


def test_an_imported_pick_stays_in_force_and_is_compared_with_the_new_boxes(cli, path, lounges, tmp_path):
    box = lounge().by_id[3].box
    (tmp_path / "pred.json").write_text(json.dumps([{"key": RIGHT, "bbox": box.numbers}]))
    cli("import-run", path, tmp_path / "pred.json")
    moved = [replace(item, box=Box((0, 0, 2), box.size)) if item.id == 3 else item for item in lounge().objects]
    (lounges[1] / "room0.objects.json").write_bytes(object_table_bytes("room0", moved))
    cli("import", path, "--scans", lounges[1])
    assert not cli.rows(path)[RIGHT]["grounded_stale"]
    with Project(path) as project:
        assert project.runs.agreements(project.runs.find("pred", "ground")) == {RIGHT: False}


def test_overwritten_proposals_make_their_picks_stale_and_a_missing_folder_does_not(cli, path, lounges, tmp_path):
    proposals = shutil.copytree(lounges[1], tmp_path / "proposals")
    command = ["ground", path, "--finder", "proposals", "--proposals", proposals]
    cli(*command)
    before = cli.rows(path)
    proposals.rename(tmp_path / "elsewhere")
    assert cli.rows(path) == before
    shutil.copytree(lounges[1], proposals)
    assert cli.rows(path) == before
    move_the_door(proposals)
    assert cli.json("show", path, RIGHT)["traces"][0]["stale_because"] == "finder"
    assert "6 samples done, 6 done before" in cli(*command).stdout
    assert cli.rows(path)[RIGHT]["grounded_box"][0] == -2


def test_a_change_to_the_engines_code_has_it_do_its_work_again(cli, path, tmp_path):
    cli("judge", path)
    cli("ground", path)
    changed = tmp_path / "changed"
    for folder in (PACKAGE, ASSETS, PROMPTS):
        shutil.copytree(folder, changed / folder.name)
    with (changed / "reviewer/engines/geometry/check/relation_truths.py").open("a") as module:
        module.write("RELATIONS['near'] = RELATIONS['at']\n")
    listed = subprocess.check_output([sys.executable, "-m", "reviewer", "list", path, "--json"], cwd=changed)
    rows = [json.loads(line) for line in listed.splitlines()]
    assert {(row["stale"], row["grounded_stale"]) for row in rows} == {(False, False)}
    assert len(cli("runs", path, "--json").stdout.splitlines()) == 4
    assert stale(cli, path) == {}


def test_a_run_with_own_weights_stays_in_force_without_them(cli, path, tmp_path, monkeypatch):
    cli("fit", path, tmp_path / "own.json")
    monkeypatch.setenv("REVIEWER_WEIGHTS", str(tmp_path / "own.json"))
    subprocess.run([sys.executable, "-m", "reviewer", "judge", path], check=True)
    monkeypatch.delenv("REVIEWER_WEIGHTS")
    assert stale(cli, path) == {}
    assert "12 samples done" in cli("judge", path).stdout


def take_photos(folder, colour):
    """Two frames from the middle of the lounge, towards its lamps."""
    for kind in ("color", "pose", "intrinsic"):
        (folder / kind).mkdir(parents=True, exist_ok=True)
    np.savetxt(folder / "intrinsic/intrinsic_color.txt", [[120, 0, 160], [0, 120, 120], [0, 0, 1]])
    for frame, x in enumerate((-1.5, 1.5)):
        np.savetxt(folder / f"pose/{frame}.txt", [[1, 0, 0, x], [0, 0, 1, 1], [0, -1, 0, 1], [0, 0, 0, 1]])
        Image.new("RGB", (320, 240), colour).save(folder / f"color/{frame}.jpg")


@pytest.fixture
def photos(cli, path, lounges, server):
    """The lounge has red photos, and a model has judged one sample by them."""
    folder = lounges[1] / "room0"
    take_photos(folder, "red")
    cli("import", path, "--scans", lounges[1])
    cli("judge", path, *server.options, "--key", RIGHT)
    return folder


def sent_pictures(server):
    found = {picture for request in server.requests for picture in pictures(request)}
    server.requests.clear()
    return found


def test_new_photos_are_shown_to_the_model_and_old_ones_are_not_paid_for_again(cli, path, photos, server):
    command = ["judge", path, *server.options, "--key", RIGHT]
    red = sent_pictures(server)
    take_photos(photos, "blue")
    assert cli.json("show", path, RIGHT)["stale_because"] == "pictures"
    cli(*command)
    assert sent_pictures(server) - red
    take_photos(photos, "red")
    assert "1 sample done" in cli(*command).stdout
    assert server.requests == []


def test_an_export_notices_new_photos_by_itself(cli, path, photos, tmp_path):
    cli("judge", path)
    assert "12 below threshold" in cli("export", path, tmp_path / "out", "--threshold", 10).stdout
    take_photos(photos, "blue")
    assert "photos changed" in cli.refusal("export", path, tmp_path / "out", "--threshold", 10)


def test_photos_that_only_moved_or_went_into_a_bundle_change_nothing(cli, path, photos, lounges, tmp_path):
    moved = shutil.copytree(lounges[1], tmp_path / "moved", copy_function=shutil.copyfile)
    shutil.rmtree(lounges[1])
    cli("relocate", path, "--scans", moved)
    cli("assign", path, tmp_path / "bundles", "--curator", "ada")
    for project in (path, tmp_path / "bundles/ada/ada.reviewer"):
        assert cli.json("show", project, RIGHT)["stale"] is False


def test_pictures_keep_the_names_that_format_1_stored_replies_under(path, photos):
    with Project(path) as project:
        scene_pictures = ScenePictures(project.scenes.get("room0"), project.cache)
    assert scene_pictures.name == digest(1, "room0", None, None, True)


moves = st.one_of(
    st.tuples(st.integers(0, 5), st.sampled_from(["discard", "accept", "unsure"]), st.just({})),
    st.tuples(st.integers(0, 5), st.just("edit"), st.sampled_from([{"text": "a twin."}, {"text": "A Twin"}])),
    st.tuples(st.integers(0, 5), st.just("edit"), st.just({"text": "a twin.", "targets": [9]})),
    st.just("judge"),
)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(moves, max_size=8))
def test_a_score_that_is_not_stale_is_the_one_that_judging_again_gives(cli, path, history):
    with tempfile.TemporaryDirectory() as folder, reviewer.Project(copy := shutil.copy(path, folder)) as project:
        keys = [row["key"] for row in project.samples()]
        for move in ["judge", *history]:
            if move == "judge":
                project.judge()
            else:
                index, action, changes = move
                project.decide(keys[index], action, **changes)
        in_force = {row["key"]: row["score"] for row in project.samples() if not row["stale"]}
        cli("judge", copy, "--again")
        afresh = {key: row["score"] for key, row in cli.rows(Path(copy)).items()}
        assert in_force.items() <= afresh.items()
