"""A curator's work stays with its row, and with the object that they saw."""

import json
import shutil
from dataclasses import replace

import pytest

from reviewer.core.box import Box
from reviewer.core.scenes.scene import renumbered
from tests.support.rooms import lounge, write_table

LAMP = "room0/2/0"
EDIT = "the lamp closest to the window."


def exported(cli, path, name="split.json"):
    cli("export", path, path.with_name("out"))
    return json.loads((path.with_name("out") / name).read_text())


def with_ids(scene, new_ids):
    objects = [replace(item, id=new_ids.get(item.id, item.id)) for item in scene.objects]
    return replace(scene, objects=tuple(sorted(objects, key=lambda item: item.id)))


def swap_the_lamps(cli, path, tables):
    write_table(tables, with_ids(lounge("room0"), {2: 3, 3: 2}))
    return cli("import", path, "--scans", tables)


@pytest.mark.parametrize("later", [["accept"], ["unsure"], ["discard", "accept"], ["unsure", "discard", "unsure"]])
def test_no_other_decision_withdraws_an_edit(cli, path, later):
    cli("decide", path, LAMP, "edit", "--text", EDIT, "--reason", "several_fit")
    for action in later:
        cli("decide", path, LAMP, action)
    assert exported(cli, path)[0]["description"] == EDIT
    if later[-1] == "accept":
        assert cli.json("show", path, LAMP)["decisions"][-1]["reason"] == "several_fit"


def test_an_undo_or_a_return_to_the_source_withdraws_an_edit(cli, path):
    source = cli.rows(path)[LAMP]["description"]
    cli("decide", path, LAMP, "edit", "--text", EDIT, "--curator", "first")
    cli("decide", path, LAMP, "unsure", "--curator", "second")
    cli("decide", path, LAMP, "undo", "--curator", "first")
    assert exported(cli, path)[0]["description"] == source
    cli("decide", path, LAMP, "edit", "--text", EDIT)
    cli("decide", path, LAMP, "edit", "--text", source)
    assert cli.rows(path)[LAMP]["status"] == "accepted"
    assert exported(cli, path)[0]["description"] == source


def test_decisions_and_corrections_follow_renumbered_objects(cli, path, lounges):
    cli("decide", path, LAMP, "edit", "--text", EDIT)
    cli("decide", path, "room0/3/0", "accept")
    cli("decide", path, "room0/4/0", "accept")
    cli("correct", path, "room0", 2, "--name", "light")
    assert "objects renumbered" in swap_the_lamps(cli, path, lounges[1]).stderr
    rows = cli.rows(path)
    assert [(rows[key]["status"], rows[key]["object_ids"]) for key in (LAMP, "room0/3/0", "room0/4/0")] == [
        ("unsure", [3]),
        ("unsure", [2]),
        ("accepted", [4]),
    ]
    assert cli.json("corrections", path)["object_id"] == 3
    cli("decide", path, LAMP, "accept")
    assert cli.rows(path)[LAMP]["status"] == "edited"
    first = exported(cli, path)[0]
    assert (first["description"], first["object_id"]) == (EDIT, "3")


def test_work_on_a_copy_with_the_old_numbers_follows_when_it_is_merged(cli, path, lounges, tmp_path):
    copy = shutil.copy(path, tmp_path / "copy.reviewer")
    cli("decide", copy, LAMP, "edit", "--text", EDIT)
    swap_the_lamps(cli, path, lounges[1])
    cli("decide", path, "room0/3/0", "accept")
    for _ in range(2):
        cli("merge", path, copy)
        rows = cli.rows(path)
        assert (rows[LAMP]["status"], rows[LAMP]["object_ids"]) == ("unsure", [3])
        assert rows["room0/3/0"]["status"] == "accepted"


def test_objects_are_followed_by_their_boxes_and_a_new_frame_is_no_renumbering():
    scene = lounge()
    shifted = [
        replace(item, box=Box((item.box.center[0] + 9, *item.box.center[1:]), item.box.size)) for item in scene.objects
    ]
    assert renumbered(scene, replace(scene, objects=tuple(shifted))) == {}
    without_a_chair = replace(scene, objects=tuple(item for item in scene.objects if item.id != 8))
    assert renumbered(scene, with_ids(without_a_chair, {9: 8})) == {8: None, 9: 8}


def test_a_corrected_label_reaches_the_rows_about_the_object_and_the_patch(cli, path, lounges, tmp_path):
    cli("correct", path, "room0", 3, "--label", "table lamp")
    cli("decide", path, LAMP, "edit", "--target", 3)
    names = [row["object_name"] for row in exported(cli, path)]
    assert names[:3] == ["table_lamp", "table_lamp", "couch"]
    assert names.count("table_lamp") == 2
    cli("apply", tmp_path / "out/changes/patch.json", tmp_path / "rebuilt", lounges[0])
    assert (tmp_path / "rebuilt/split.json").read_bytes() == (tmp_path / "out/split.json").read_bytes()


def test_a_corrected_label_reaches_each_of_nr3ds_name_fields(cli, path, tmp_path):
    header = "scan_id,target_id,instance_type,stimulus_id,utterance\n"
    (tmp_path / "nr3d.csv").write_text(f"{header}room0,8,chair,room0-chair-2-8-9,the left one\n")
    cli("import", path, tmp_path / "nr3d.csv")
    cli("correct", path, "room0", 8, "--label", "office chair")
    exported(cli, path)
    expected = f"{header}room0,8,office chair,room0-office_chair-2-8-9,the left one\n"
    assert (tmp_path / "out/nr3d.csv").read_text() == expected


def test_a_row_in_several_files_is_one_sample_and_is_written_to_each(cli, path, lounges, tmp_path):
    source = json.loads(lounges[0].read_text())
    own = source[2] | {"ann_id": "7", "description": "the only couch."}
    (tmp_path / "part.json").write_text(json.dumps([source[1], own, source[0] | {"split": "part"}]))
    assert "duplicate key" not in cli("import", path, tmp_path / "part.json").stderr
    assert len(cli.rows(path)) == 13
    assert set(cli.rows(path, "--source", "part.json")) == {LAMP, "room0/3/0", "room0/4/7"}
    cli("decide", path, "room0/3/0", "discard")
    cli("decide", path, LAMP, "edit", "--target", 3)
    edited, *others = exported(cli, path)
    assert len(others) == 10
    assert exported(cli, path, "part.json") == [own, edited | {"split": "part"}]


def test_files_without_ids_share_a_row_as_often_as_both_hold_it(cli, path, tmp_path):
    header = "scan_id,target_id,instance_type,utterance\n"
    row = "room0,8,chair,the left one\n"
    (tmp_path / "all.csv").write_text(header + row)
    (tmp_path / "test.csv").write_text(header + row + row)
    cli("import", path, tmp_path / "all.csv", tmp_path / "test.csv")
    cli("decide", path, "all/room0/8/0", "discard")
    exported(cli, path)
    assert (tmp_path / "out/all.csv").read_text() == header
    assert (tmp_path / "out/test.csv").read_text() == header + row
