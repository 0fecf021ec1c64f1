"""Files of other datasets come back as they were and, with edits, in their own conventions."""

import csv
import datetime
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.core.sample import Layout
from reviewer.formats.tables import cells, csv_records
from reviewer.formats.tables.cells import ids_like

VIGIL = (
    "prompt_id,scene_id,object_id,object_name,description,is_valid,num_negation\r\n"
    "a1,room0,2,lamp,The lamp.,1,0\r\n"
    'b2,room0,"8,9",chair,Both chairs.,1,\r\n'
    "c3,room0,,,The piano.,0,\r\n"
)
LAMP = {"scan_id": "room0", "target_id": 2}


@pytest.fixture
def exported(cli, lounges, tmp_path):
    """Imports a file, edits its first row, and gives the exported file and the export's warnings."""

    def run(name, content, *edit):
        source = tmp_path / name
        if content is not None:
            source.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        project = tmp_path / "own.reviewer"
        cli("import", project, source, "--scans", lounges[1])
        if edit:
            cli("decide", project, next(iter(cli.rows(project))), "edit", *edit)
        said = cli("export", project, tmp_path / "out").stderr
        return tmp_path / "out" / name, said

    return run


def first_row(file):
    return json.loads(file.read_text())[0]


def test_vigil3d_has_rows_with_one_several_and_no_targets(cli, exported, tmp_path):
    file, _ = exported("vigil.csv", VIGIL)
    assert file.read_bytes() == VIGIL.encode()
    rows = cli.rows(tmp_path / "own.reviewer")
    assert {key: row["object_ids"] for key, row in rows.items()} == {"a1": [2], "b2": [8, 9], "c3": []}


def test_vigil3d_gets_no_brackets_and_its_counts_are_named(exported):
    file, said = exported("vigil.csv", VIGIL, "--target", 2, "--target", 3, "--text", "Both lamps.")
    assert file.read_text().splitlines()[1] == 'a1,room0,"2,3",lamp,Both lamps.,1,0'
    assert "num_" in said


def test_beacon3d_keeps_a_list_of_targets(exported):
    row = LAMP | {"item_id": "room0_2_chain_1_0", "target_id": [2], "instance_type": "lamp", "utterance": "Lamp"}
    file, said = exported("grounding.json", [row], "--target", 8)
    assert first_row(file) == row | {"target_id": [8], "instance_type": "chair"}
    assert "metadata" in said


@pytest.mark.parametrize(("name", "is_dropped"), [("scanrefer", False), ("nr3d", True)])
def test_3d_vista_rows_go_by_item_id_and_by_their_own_limit(cli, exported, tmp_path, name, is_dropped):
    row = LAMP | {"item_id": f"{name}_7", "target_id": "2", "instance_type": "lamp", "utterance": "a", "tokens": ["a"]}
    file, said = exported(f"{name}.jsonl", json.dumps(row) + "\n", "--text", "very " * 30 + "red", "--target", 4)
    edited = json.loads(file.read_text())
    assert list(cli.rows(tmp_path / "own.reviewer")) == [f"{name}_7"]
    assert (edited["target_id"], edited["instance_type"], len(edited["tokens"])) == ("4", "couch", 31)
    assert ("more than 24 tokens" in said) == is_dropped


@pytest.mark.parametrize("style", ["8,9", "8; 9", "8 9", "[8, 9]", "(8,9)"])
def test_several_targets_are_written_as_another_row_has_them(exported, style):
    table = f'scene,object,description\nroom0,2,lamps\nroom0,"{style}",chairs\n'
    file, _ = exported("own.csv", table, "--target", 2, "--target", 3)
    assert next(csv.DictReader(file.read_text().splitlines()))["object"] == style.replace("8", "2").replace("9", "3")


@given(st.lists(st.integers(1, 2000), min_size=1, max_size=5, unique=True), st.sampled_from(["1,2", "[1]", 7, ["7"]]))
def test_written_ids_read_back(ids, old):
    assert cells.integers({"ids": ids_like(old, ids)}, "ids") == tuple(ids)


def test_scanents_links_follow_their_words_and_the_target(exported):
    row = {"scene_id": "room0", "object_id": "2", "object_name": "lamp", "ann_id": "0"}
    row |= {"description": "a red lamp on a table", "token": ["a", "red", "lamp", "on", "a", "table"]}
    row["entities"] = [[[1, 2], ["2_lamp"]], [[5], ["0_table"]]]
    file, _ = exported("ents.json", [row], "--text", "a lamp on a table", "--target", 3)
    assert first_row(file)["entities"] == [[[1], ["3_lamp"]], [[4], ["0_table"]]]


@pytest.mark.parametrize(("text", "name"), [("find the white lamp", "lamp"), ("the reading light", "reading light")])
def test_spans_follow_the_text(exported, text, name):
    row = LAMP | {"text": "the lamp", "target": "lamp", "tokens_positive": [[4, 8]]}
    file, _ = exported("vg.json", [row], "--text", text)
    ((start, end),) = first_row(file)["tokens_positive"]
    assert first_row(file)["text"][start:end] == name


def test_a_span_whose_words_are_gone_is_named_for_its_row(exported):
    row = LAMP | {"text": "the lamp", "tokens_positive": [[4, 8]]}
    file, _ = exported("vg.json", [row], "--text", "the light that stands near a door")
    warnings = json.loads((file.parent / "manifest.json").read_text())["warnings"]
    assert [keys for warning, keys in warnings.items() if "tokens_positive" in warning] == [["vg/room0/2/0"]]


def test_what_follows_from_target_and_text_is_worked_out_and_a_program_is_named(exported):
    row = {"scan_id": "room0", "target_id": 4, "caption": "the couch", "program": "LOC('couch')"}
    row |= {"obj_name": "couch", "distractor_ids": [], "view_dep": False}
    file, said = exported("zero_shot.json", [row], "--text", "the left chair", "--target", 8)
    changes = {"target_id": 8, "caption": "the left chair", "obj_name": "chair", "distractor_ids": [9]}
    assert first_row(file) == row | changes | {"view_dep": True}
    assert "program" in said


def test_a_line_separator_in_an_edit_breaks_no_line(exported):
    row = LAMP | {"caption": "the lamp", "note": "one\u2028two"}
    file, _ = exported("own.jsonl", json.dumps(row, ensure_ascii=False) + "\n", "--text", "a lamp")
    (line,) = file.read_text(encoding="utf-8").splitlines()
    assert json.loads(line)["note"] == "one\u2028two"


def test_a_title_in_brackets_is_no_json(exported):
    table = "[draft] our rows\nscene,object,description\nroom0,2,the lamp\n"
    file, _ = exported("own.csv", table)
    assert file.read_text() == table


@pytest.mark.parametrize(
    "table",
    [
        'scene\tobject\tdescription\nroom0\t2\t"the lamp\nroom0\t3\tthe lamp of 12"\nroom0\t4\tthe couch\n',
        'description,scene,object\n"the lamp,room0,2\na lamp of 12",room0,3\n',
        'scene,object,description,note\nroom0,2,"the lamp\nroom0,3,a lamp of 12"\n',
    ],
)
def test_a_stray_quote_is_refused_with_its_row(cli, lounges, tmp_path, table):
    (tmp_path / "own.tsv").write_text(table)
    refusal = cli.refusal("import", tmp_path / "own.reviewer", tmp_path / "own.tsv", "--scans", lounges[1])
    assert "quote" in refusal
    assert "2" in refusal.partition("own.tsv")[2]


@pytest.mark.parametrize("delimiter", ["\t", ",", "|"])
def test_a_cell_that_begins_with_a_quoted_word_keeps_its_quotes(cli, exported, tmp_path, delimiter):
    texts = ['"big" lamp by the "door"', '"a ""big"" lamp" ', 'a 12" lamp']
    rows = [["description", "scene", "object"], *([text, "room0", "2"] for text in texts)]
    file, _ = exported("own.tsv", "".join(delimiter.join(row) + "\n" for row in rows), "--target", 3)
    read = [row["description"].strip() for row in cli.rows(tmp_path / "own.reviewer").values()]
    assert read == [texts[0], 'a "big" lamp', texts[2]]
    _, edited, *untouched = file.read_text().splitlines()
    assert next(csv.reader([edited], delimiter=delimiter)) == [texts[0], "room0", "3"]
    assert untouched == [delimiter.join(row) for row in rows[2:]]


@given(st.lists(st.text(' ",;\t\nab').map(str.lstrip), min_size=2, max_size=4), st.sampled_from(",;\t"))
def test_cells_that_are_properly_quoted_read_back_as_they_were(row, delimiter):
    layout = Layout("csv", delimiter=delimiter)
    assert csv_records.cells_of(layout, csv_records.line_of(row, delimiter)) == row


def test_dates_in_a_workbook_stay_dates(exported, tmp_path):
    when = datetime.datetime(2024, 3, 1, 9, 30)
    book = openpyxl.Workbook()
    for row in (["scene", "object", "description", "when"], ["room0", 2, "lamp", when], ["room0", 4, "couch", when]):
        book.active.append(row)
    book.save(tmp_path / "own.xlsx")
    file, _ = exported("own.xlsx", None, "--text", "a lamp")
    assert [cell.value for cell in openpyxl.load_workbook(file).active["D"]] == ["when", when, when]


def test_importing_again_in_the_right_encoding_mends_the_letters_and_keeps_decisions(cli, lounges, tmp_path):
    source = tmp_path / "own.csv"
    source.write_bytes("scene,object,description\nroom0,2,the biała lamp\nroom0,4,the couch\n".encode("cp1250"))
    project = tmp_path / "own.reviewer"
    cli("import", project, source, "--scans", lounges[1], "--encoding", "cp1252")
    cli("decide", project, "own/room0/2/0", "accept")
    cli("import", project, source, "--encoding", "cp1250")
    row = cli.rows(project)["own/room0/2/0"]
    assert (row["description"], row["status"]) == ("the biała lamp", "accepted")
    cli("export", project, tmp_path / "out")
    assert (tmp_path / "out/own.csv").read_bytes() == source.read_bytes()


def test_embodiedscan_rows_find_their_scene_and_keep_its_name(exported):
    row = {"scan_id": "scannet/room0", "target_id": 2, "text": "the lamp", "target": "lamp", "distractor_ids": [3]}
    file, _ = exported("vg.json", [row], "--target", 8)
    assert first_row(file) == row | {"target_id": 8, "target": "chair", "distractor_ids": [9]}


def test_zsvg3d_has_room_for_one_target_only(exported):
    rows = [LAMP | {"caption": "lamps"}, LAMP | {"caption": "the lamp"}]
    file, said = exported("zero_shot.json", rows, "--target", 2, "--target", 3)
    assert json.loads(file.read_text()) == rows[1:]
    assert "multi3drefer.json" in said


@pytest.mark.parametrize(
    ("tokens", "written"),
    [
        ("['the', 'lamp']", "['a', 'chair']"),
        ('["the", "lamp"]', '["a", "chair"]'),
        ('["the","lamp"]', '["a","chair"]'),
        ("the lamp", "a chair"),
        (["the", "lamp"], ["a", "chair"]),
    ],
)
def test_an_edited_field_keeps_its_type_and_spelling(exported, tokens, written):
    row = {"scan_id": "room0", "target_id": "2", "utterance": "the lamp", "instance_type": "lamp", "tokens": tokens}
    row |= {"distractor_ids": "[3]", "mentions_target_class": "TRUE", "is_view_dep": 1.0, "is_easy": "no"}
    file, _ = exported("nr3d.json", [row], "--text", "a chair", "--target", 8)
    changes = {"target_id": "8", "utterance": "a chair", "instance_type": "chair", "tokens": written}
    expected = row | changes | {"distractor_ids": "[9]", "is_view_dep": 0.0, "is_easy": "yes"}
    assert json.dumps(first_row(file)) == json.dumps(expected)


@pytest.mark.parametrize(
    ("edit", "named"),
    [(("--text", "a lamp"), {"enc_tokens", "length"}), (("--target", 3), {"centre"})],
)
def test_an_unknown_field_is_named_if_it_varies_with_what_was_edited(exported, edit, named):
    rows = [
        {"item_id": f"nr3d_{number}", "scan_id": "room0", "target_id": target, "utterance": text}
        | {"stimulus_id": f"room0-lamp-2-{target}-{5 - target}", "enc_tokens": [101, len(text), 102]}
        | {"length": len(text), "centre": [target, 0], "room_type": "lounge", "worker_id": number}
        for number, (target, text) in enumerate([(2, "the lamp"), (2, "the left lamp"), (3, "the lamp")])
    ]
    file, _ = exported("nr3d.json", rows, *edit)
    warnings = json.loads((file.parent / "manifest.json").read_text())["warnings"]
    assert {warning.split()[0] for warning in warnings if " date " in warning} == named
    assert first_row(file)["stimulus_id"] == ("room0-lamp-2-3-2" if "--target" in edit else "room0-lamp-2-2-3")


EMBODIED = {"scan_id": "scannet/room0", "target_id": 2, "text": "find the desk lamp", "target": "desk lamp"}
EMBODIED |= {"tokens_positive": [[9, 13], [14, 18]], "distractor_ids": [3]}


def test_embodiedscan_has_one_span_for_each_of_several_targets(exported):
    row = first_row(exported("vg.json", [EMBODIED], "--target", 2, "--target", 3)[0])
    assert (row["target_id"], row["tokens_positive"], row["target"]) == ([2, 3], [[9, 18], [9, 18]], "lamp")


@pytest.mark.parametrize(
    ("edit", "target"),
    [(("--text", "find the desk light"), "desk light"), (("--target", 4), "desk lamp")],
)
def test_embodiedscans_target_stays_words_of_the_text(exported, edit, target):
    assert first_row(exported("vg.json", [EMBODIED], *edit)[0])["target"] == target


def test_embodiedscans_spans_are_made_anew_where_they_cannot_follow_the_text(exported):
    row = {"scan_id": "scannet/room0", "target_id": 2, "text": "the lamp by the door", "target": "lamp"}
    edit = ("--text", "look for both lamps", "--target", 2, "--target", 3)
    file, _ = exported("vg.json", [row | {"tokens_positive": [[4, 8]]}], *edit)
    assert first_row(file)["tokens_positive"] == [[14, 19], [14, 19]]


def test_numbers_in_fields_for_words_stay_and_are_named(exported):
    row = {"scene": "room0", "object": 2, "text": "the lamp", "tokens": [101, 1996, 102], "label": 5}
    file, said = exported("own.json", [row], "--text", "the couch", "--target", 4)
    assert first_row(file) == row | {"object": 4, "text": "the couch"}
    assert "tokens could not" in said
    assert "label could not" in said


@pytest.mark.parametrize("edit", [(), ("--text", "the tall vase")])
def test_fields_that_cannot_follow_a_corrected_label_are_named(cli, exported, tmp_path, edit):
    def row(target, text, code):
        known = {"scene": "room0", "object": target, "text": text, "label": code, "unique": False}
        return known | {"nyu40": code + 30, "height": target / 10}

    rows = [row(2, "the lamp", 5), row(2, "a light", 5), row(3, "the other lamp", 5), row(4, "the couch", 6)]
    _, said = exported("own.json", rows, *edit)
    assert "corrected label" not in said
    cli("correct", tmp_path / "own.reviewer", "room0", 2, "--label", "vase")
    said = cli("export", tmp_path / "own.reviewer", tmp_path / "again").stderr
    assert json.loads((tmp_path / "again" / "own.json").read_text())[1:] == rows[1:]
    assert "label could not be brought up to date with the corrected label" in said
    assert "unique could not be brought up to date with the corrected label" in said
    assert "nyu40 may be out of date with the corrected label" in said
    assert "height" not in said


def test_a_second_column_with_a_usual_name_is_named(exported):
    row = {"scene": "room0", "object_id": 2, "target_id": 2, "description": "the lamp", "caption": "the lamp"}
    _, said = exported("own.json", [row], "--text", "the couch", "--target", 4)
    assert "caption may be out of date" in said
    assert "target_id may be out of date" in said


@pytest.mark.parametrize(
    ("old", "new", "written"),
    [
        ("the|lamp", ["a", "couch"], "a|couch"),
        ("2 lamps", ["a", "couch"], "a couch"),
        ("2", [], "[]"),
        ("2,3", [], "[]"),
    ],
)
def test_a_list_in_a_cell_keeps_its_separator(old, new, written):
    assert cells.written_like(old, new) == written
