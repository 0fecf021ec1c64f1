import pytest

from reviewer import Project
from reviewer.curation.scripting import proposals
from tests.support.rooms import BLACK, judged_project, lounge, scene_of

VAGUE = "a white lamp. it has a shade."


@pytest.fixture
def judged(cli, tmp_path):
    return lambda scene, *rows: judged_project(cli, tmp_path, scene, rows)


def test_another_writers_clause_is_offered_with_its_source(cli, judged):
    path = judged(lounge(), (2, VAGUE), (2, "the lamp closest to the window."))
    (borrowed,) = (each for each in cli.json("show", path, "room/2/0")["repairs"] if each["kind"] == "borrowed")
    assert borrowed["text"] == f"{VAGUE} it is the one closest to the window."
    assert borrowed["source"] == "room/2/1"
    assert "room/2/1" in borrowed["explanation"]


def test_a_clause_that_is_false_of_the_object_is_not_borrowed(cli, judged):
    path = judged(lounge(), (2, VAGUE), (2, "the lamp closest to the door."))
    assert "borrowed" not in [each["kind"] for each in cli.json("show", path, "room/2/0")["repairs"]]


def test_no_repair_makes_two_rows_the_same(cli, judged):
    taken = f"{VAGUE} it is the one on the left."
    alone = judged(lounge(), (2, VAGUE))
    assert cli.json("show", alone, "room/2/0")["repairs"][0]["text"] == taken
    alone.unlink()
    offered = cli.json("show", judged(lounge(), (2, VAGUE), (2, taken)), "room/2/0")["repairs"]
    assert offered
    assert taken not in [each["text"] for each in offered]


def test_a_list_says_what_each_repair_deletes_and_adds(cli, judged):
    path = judged(lounge(), (0, "the table closest to the door."), (4, "a red couch."))
    rows = cli.rows(path, "--repairs")
    (repair,) = rows["room/0/0"]["repairs"]  # and not the new target, which `show` has
    assert (repair["deletes"], repair["adds"]) == (["closest to"], ["farthest from"])
    assert rows["room/4/1"]["repairs"] == []
    assert "It deletes “closest to”." in cli("list", path, "--repairs").stdout


def test_a_discard_is_proposed_where_no_words_single_an_object_out(cli, judged):
    heap = [("chair", (0.1 * n, 0.1 * (n % 2), 0), (0.5, 0.5, 0.9), BLACK) for n in range(4)]
    path = judged(scene_of(*heap), (1, "a black chair."))
    (row,) = cli.rows(path, "--repairs").values()
    assert (row["repairs"], row["beyond_words"]) == ([], True)
    assert "No words single this one out" in cli("show", path, "room/1/0").stdout


def test_processes_list_the_same_repairs_as_one_sample_shows(cli, path, monkeypatch):
    cli("judge", path)
    monkeypatch.setattr(proposals, "_WORTH_PROCESSES", 0)
    with Project(path) as project:
        listed = {row["key"]: row["repairs"] for row in project.samples(repairs=True)}
        shown = {key: [each for each in project.sample(key)["repairs"] if each["text"]] for key in listed}
    assert listed == shown
    assert any(listed.values())
