from reviewer.core.results.verdict import CAUSES
from reviewer.demo.plan import read_plan


def test_it_is_toxic_in_every_way_and_the_engine_tells_the_two_kinds_apart(cli, built_demo):
    rows = cli.rows(built_demo).values()
    toxic = {description.text for room in read_plan().rooms for description in room.toxic}
    flagged = {row["description"] for row in rows if row["score"] <= 3}
    assert len(rows) == 150
    assert {row["cause"] for row in rows} == set(CAUSES)
    assert len(flagged & toxic) >= 0.8 * len(toxic)
    assert len(flagged - toxic) <= 3


def test_without_a_display_it_says_so_and_keeps_earlier_decisions(cli, demo, monkeypatch):
    monkeypatch.setattr("reviewer.gui.diagnosis.uses_x11", lambda: True)
    monkeypatch.delenv("DISPLAY", raising=False)
    cli("decide", demo, "scene9000_00/0/0", "accept")
    result = cli("demo", demo.parent)
    assert "no display" in result.stderr
    assert "synthetic" in result.stdout
    assert cli.rows(demo)["scene9000_00/0/0"]["status"] == "accepted"
