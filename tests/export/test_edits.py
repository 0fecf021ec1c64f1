import csv
import json

SR3D = (
    "scan_id,target_id,distractor_ids,utterance,stimulus_id,reference_type,instance_type,tokens,mentions_target_class,mine\r\n"
    "room0,2,[3],the lamp,room0-lamp-2-2-3,closest,lamp,\"['the', 'lamp']\",True,007\r\n"
    "room0,4,[],the couch,room0-couch-1-4,closest,couch,\"['the', 'couch']\",True,008\r\n"
)


def test_derived_columns_of_the_other_datasets_follow_an_edit(cli, path, tmp_path):
    (tmp_path / "sr.csv").write_bytes(SR3D.encode())
    lamps = {"scene_id": "room0", "ann_id": 0, "description": "lamps"}
    lamps |= {"object_name": "lamp", "object_ids": [2], "eval_type": "st_w_d"}
    (tmp_path / "multi.json").write_text(json.dumps([lamps]))
    cli("import", path, tmp_path / "sr.csv", tmp_path / "multi.json")
    cli("decide", path, "sr/room0/2/0", "edit", "--target", 9, "--text", "It isn't left," + " very" * 30)
    cli("decide", path, "multi/room0/0", "edit", "--target", 2, "--target", 3)
    said = cli("export", path, tmp_path / "out").stderr
    lines = (tmp_path / "out/sr.csv").read_bytes().decode().splitlines(keepends=True)
    row = next(csv.DictReader(lines))
    assert [
        row[name] for name in ("stimulus_id", "distractor_ids", "instance_type", "mentions_target_class", "mine")
    ] == ["room0-chair-2-9-8", "[8]", "chair", "False", "007"]
    assert row["tokens"].startswith("['it', 'is', 'not', 'left', 'very'")
    assert lines[2] == SR3D.splitlines(keepends=True)[2]
    assert "more than 24 tokens" in said
    assert "do not mention" in said
    assert json.loads((tmp_path / "out/multi.json").read_text())[0]["eval_type"] == "mt"


def test_an_edit_that_the_sources_encoding_cannot_hold_is_named(cli, path, tmp_path):
    (tmp_path / "own.csv").write_bytes("scene,object,description\nroom0,2,the café's lamp\n".encode("cp1252"))
    cli("import", path, tmp_path / "own.csv")
    cli("decide", path, "own/room0/2/0", "edit", "--text", "the lamp → left")
    refusal = cli.refusal("export", path, tmp_path / "out")
    assert "own/room0/2/0: its edit has '→'" in refusal
    assert "cp1252" in refusal
    assert not (tmp_path / "out").exists()

    cli("decide", path, "own/room0/2/0", "edit", "--text", "the naïve lamp")
    cli("export", path, tmp_path / "out")
    assert (tmp_path / "out/own.csv").read_bytes().endswith("the naïve lamp\n".encode("cp1252"))
