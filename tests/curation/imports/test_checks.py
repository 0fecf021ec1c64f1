import json

from reviewer.formats.descriptions.annotations import repeated_key
from tests.support.rooms import lounge, record


def test_what_is_missing_or_repeated_is_listed_and_kept(cli, path, tmp_path):
    lamp = record(lounge("room0"), 2, 7, "the lamp by the window")
    rows = [
        lamp,
        lamp | {"description": "again"},
        lamp | {"scene_id": "gone"},
        lamp | {"object_id": "99", "description": "a ghost"},
        record(lounge("room0"), 3, 7, "The lamp, by the window!"),
    ]
    (tmp_path / "more.json").write_text(json.dumps(rows))
    said = cli("import", path, tmp_path / "more.json").stderr
    assert all(
        line in said
        for line in ("missing scene: 1", "unknown object id: 1", "duplicate key: 1", "same text on two objects: 2")
    )
    cli("judge", path)
    found = cli.rows(path)
    assert len(found) == 17
    assert found["room0/2/7~2"]["description"] == "again"
    assert found["gone/2/7"]["score"] is found["room0/99/7"]["score"] is None
    assert found["room0/2/7"]["score"] <= 3


def test_a_key_of_digits_alone_is_not_taken_for_a_repeated_one():
    assert repeated_key("123") is None
    assert repeated_key("123~2") == "123"
