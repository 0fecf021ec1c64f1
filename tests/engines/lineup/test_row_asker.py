import json

import pytest

from tests.support.lineups import asked_about, descriptions, reader, readings
from tests.support.models import newest_verdict
from tests.support.server import completion

ROOM = ("--scene", "room0")

# Each spoils the last of some rows.
SPOILERS = {
    "missing": lambda rows: rows[:-1],
    "repeated": lambda rows: [*rows, rows[-1] | {"fits": [5]}],
    "unreadable": lambda rows: [*rows[:-1], rows[-1] | {"fits": "the left one"}],
    "no object": lambda rows: [*rows[:-1], "a stray string"],
    "misnumbered": lambda rows: [*rows[:-1], rows[-1] | {"row": 99}],
    "unknown id": lambda rows: [*rows[:-1], rows[-1] | {"fits": [404]}],
}


def scores_by_description(cli, path):
    return {row["description"]: row["score"] for row in cli.rows(path, *ROOM).values()}


@pytest.mark.parametrize("spoil", SPOILERS.values(), ids=SPOILERS)
def test_only_a_spoiled_row_is_asked_again(cli, path, server, read, spoil):
    def script(request):
        rows = readings(request)
        return completion({"rows": spoil(rows) if len(server.requests) == 1 else rows})

    server.script = script
    first, second = read(*ROOM)
    assert descriptions(second) == descriptions(first)[-1:]
    assert None not in scores_by_description(cli, path).values()


@pytest.mark.parametrize("spoil", SPOILERS.values(), ids=SPOILERS)
def test_a_row_that_stays_spoiled_is_no_opinion_until_the_next_run(cli, path, server, read, spoil):
    server.script = lambda request: completion({"rows": spoil(readings(request))})
    spoiled = descriptions(read(*ROOM)[0])[-1]
    assert "5 samples done, 1 without an opinion" in read.result.stdout
    assert [text for text, score in scores_by_description(cli, path).items() if score is None] == [spoiled]
    server.script = reader()
    assert asked_about(read(*ROOM)) == [spoiled]
    assert None not in scores_by_description(cli, path).values()


def test_a_reply_that_is_cut_off_keeps_its_whole_rows(cli, path, server, read):
    def script(request):
        whole = json.dumps({"rows": readings(request)})
        if len(server.requests) > 1:
            return completion(whole)
        return completion(whole[: whole.index('{"row": 5') + 30], finish="length")

    server.script = script
    first, second = read(*ROOM)
    assert sorted(descriptions(second)) == sorted(descriptions(first)[4:])
    assert None not in scores_by_description(cli, path).values()


def test_a_reply_of_no_use_is_asked_for_once_more_and_never_becomes_a_score(cli, path, server, read):
    server.script = lambda request: completion("I would rather not.")
    assert len(read(*ROOM, code=1)) == 2
    assert set(scores_by_description(cli, path).values()) == {None}
    server.script = reader()
    assert len(read(*ROOM)) == 1


def test_rows_may_come_in_any_order_and_loosely_written(cli, path, server, read):
    def loosely(row):
        chances = {f"#{object_id}": percent / 100 for object_id, percent in row["chances"]}
        return row | {"fits": [f"#{object_id}" for object_id in row["fits"]], "chances": chances, "fault": "none"}

    server.script = lambda request: completion({"rows": [loosely(row) for row in reversed(readings(request))]})
    assert len(read(*ROOM)) == 1
    fits = newest_verdict(cli, path, "room0/2/0")["fits"]
    assert [(fit["object_id"], fit["chance"]) for fit in fits] == [(2, 0.6), (3, 0.4)]
