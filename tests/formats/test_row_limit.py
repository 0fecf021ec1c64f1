"""A file past the limit on rows is refused before any row is read."""

import json

import pytest

from reviewer.core.errors import ReviewerError
from reviewer.formats.tables import csv_records, json_records
from reviewer.formats.tables.records import open_records

ROW = {"scene": "room", "description": 'it says "scene",\nin two lines'}
FILES = {
    "a.json": lambda count: json.dumps([ROW] * count),
    "a.jsonl": lambda count: f"{json.dumps(ROW)}\n" * count,
    "b.json": lambda count: json.dumps(
        [ROW | {"object": 1, "note": "only here"}] + [ROW | {"object": 1}] * (count - 1)
    ),
    "a.csv": lambda count: "title\nscene,description\n" + 'room,"two\nlines"\n\n' * count,
}


@pytest.mark.parametrize("name", FILES)
def test_the_limit_is_exact_and_comes_before_the_first_row(name, tmp_path, monkeypatch):
    for module in (csv_records, json_records):
        monkeypatch.setattr(module, "MAX_ROWS", 5)

    def opened(count):
        (tmp_path / name).write_text(FILES[name](count))
        return open_records(tmp_path / name, lambda columns: "scene" in columns, "scenes")

    assert len(list(opened(5).records)) == 5
    with pytest.raises(ReviewerError, match="past the limit"):
        opened(6)
