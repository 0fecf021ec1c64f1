import io
import json

import openpyxl
import pytest

from reviewer.core.errors import ReviewerError
from reviewer.formats.descriptions.annotations import read_annotations
from reviewer.formats.tables.records import file_bytes

CLEAN = 'scene,object,description\nroom0,2,"the café\'s lamp, white"\nroom0,12,a desk\n'


RECORD = {"scene_id": "room0", "object_id": "2", "ann_id": "0", "description": "a lamp"}


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def read(tmp_path, data, name="own.csv"):
    (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_annotations(tmp_path / name)


SAVED_AS = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "semicolons and decimal commas": "scene;object;description\nroom0;2.0;the café's lamp, white\nroom0;12.0;a desk",
    "title, headings and blank rows": "My data\n\n Scene , OBJECT ,Description\n,,\n"
    + CLEAN.split("\n", 1)[1]
    + "\n\n",
    "JSON Lines": '{"scene": "room0", "object": 2, "text": "the café\'s lamp, white"}\n\n'
    '{"scene": "room0", "object": "12", "text": "a desk"}',
    "xlsx": workbook(
        [
            ["Title"],
            [],
            ["Scene ID", "Object", "Description"],
            ["room0", 2.0, "the café's lamp, white"],
            ["room0", "12", "a desk"],
        ]
    ),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, form):
    clean = read(tmp_path, CLEAN)
    saved = read(tmp_path, SAVED_AS[form])
    assert saved.samples == clean.samples
    assert [s.targets for s in clean.samples] == [(2,), (12,)]
    written = file_bytes(saved.source.layout, saved.records)
    assert read(tmp_path, written).samples == clean.samples


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "empty"),
        ("a,b\n1,2\n", "no header row"),
        (CLEAN + "room0,2.5,x\n", "line 4: object is '2.5'"),
        (CLEAN + "room0,1.000,x\n", "line 4"),
        (CLEAN + "room0,2,a lamp, white\n", "line 4: 4 cells"),
        (CLEAN + 'room0,2,"open\nroom0,3,x\n', "line 4: .*unclosed quote"),
        ("scene,object,description,Object\n", "2 columns are called"),
        (CLEAN + "room0,2," + "x" * 10_001, "past the limit"),
        (json.dumps([RECORD, {"scene_id": "room0"}]), "record 2: object_id is missing"),
        (json.dumps([RECORD])[:-8], "line 1, column .*not valid JSON"),
        (json.dumps([RECORD])[:-2] + ', "x": ' + "[" * 100 + "]" * 100 + "}]", "nested deeper"),
        ("[" * 100_000, "nested deeper"),
        (b"PK\x03\x04 broken", "not a readable xlsx"),
    ],
    ids=range(13),
)
def test_a_bad_file_is_refused_with_its_row_and_cause(tmp_path, data, message):
    with pytest.raises(ReviewerError, match=f"own.csv.*{message}"):
        read(tmp_path, data)
