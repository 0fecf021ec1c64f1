import json
import threading

import pytest
from PySide6.QtWidgets import QApplication

from reviewer.curation import queues
from reviewer.gui import project_page
from tests.support.curator import LAMP_KEY, OTHER_LAMP
from tests.support.rooms import BLACK, BROWN, WHITE, judged_project, record, scene_of, write_table

CHAIRS = 20
SENTENCES = (
    "a black chair.",
    "this is a chair next to another chair.",
    "the chair is in front of the table. it is black, and it has been pushed in a little further than the others.",
    "the chair closest to the door.",
    "there is a chair in the room.",
)


@pytest.fixture
def ada(launch, demo):
    """At the one flagged row of the five about two lamps."""
    return launch(demo, by_lineup=True).go_to_row(LAMP_KEY)


@pytest.fixture
def crowd(launch, cli, tmp_path):
    """Twenty chairs and a hundred sentences, in the smallest window."""
    chairs = [("chair", (n % 5 - 2, n // 5 - 2, 0), (0.5, 0.5, 0.9), BLACK) for n in range(CHAIRS)]
    table = ("table", (0, 2.3, 0), (3, 0.8, 0.7), BROWN)
    scene = scene_of(*chairs, table, ("door", (2.95, 1, 0), (0.08, 0.9, 2), WHITE))
    write_table(tmp_path / "tables", scene)
    records = [record(scene, chair, n, text) for chair in range(CHAIRS) for n, text in enumerate(SENTENCES)]
    (tmp_path / "split.json").write_text(json.dumps(records))
    cli("import", tmp_path / "crowd.reviewer", tmp_path / "split.json", "--scans", tmp_path / "tables")
    cli("judge", tmp_path / "crowd.reviewer")
    curator = launch(tmp_path / "crowd.reviewer", by_lineup=True)
    curator.window.resize(1366, 768)
    return curator.wait(pictures=True)


def test_a_project_opens_on_a_lineup_with_nothing_decided_and_blind_review_does_not(launch, demo):
    ada = launch(demo, by_lineup=True)
    assert ada.page.front_name == "lineup"
    assert ada.decisions == {}
    assert ada.key == LAMP_KEY
    first = ada.review.lineup_index
    assert [ada.press(key).review.lineup_index - first for key in ("PgDown", "PgUp")] == [1, 0]
    assert ada.choose(ada.page.filters.queue, "Blind review").page.front_name == "sample"
    assert ada.choose(ada.page.filters.queue, "Flagged").page.front_name == "lineup"


def test_every_look_alike_has_a_crop(ada):
    cells = ada.screen.stage.crops.cells
    assert {cell.name.object_id for cell in cells} == {3, 4}
    assert all(cell.place.width() > 150 and ada.view.loaded.crops[cell.name] for cell in cells)


def test_moving_through_the_rows_lights_each_and_leaves_the_camera(ada):
    camera = ada.view.overlay.cameras()[0]
    assert [shape.object_id for shape in ada.shapes("rival")] == [OTHER_LAMP]
    ada.go_to_row("scene9000_00/4/0")
    assert [shape.object_id for shape in ada.shapes("target")] == [OTHER_LAMP]
    assert "bookshelf" in ada.shapes("landmark")[0].text
    assert ada.view.overlay.cameras()[0] == camera


def test_one_key_accepts_the_rest_and_one_undo_takes_that_back(ada):
    lamps = ada.model.rows.lineup
    ada.press("R", "Shift+A")
    assert ada.model.rows.lineup.name != lamps.name
    assert sorted(decision.action for decision in ada.decisions.values()) == ["accept"] * 4 + ["edit"]
    repaired = ada.decisions[LAMP_KEY]
    assert (repaired.reason, repaired.proposal) == ("several_fit", "geometry")
    assert {"line-up", "repair"} <= set(repaired.visible)
    assert set(ada.decisions["scene9000_00/4/0"].visible) == {"description", "line-up", "scene", "scores", "target"}

    ada.press("Ctrl+Z")
    assert list(ada.decisions) == [LAMP_KEY]
    assert ada.model.rows.lineup.name == lamps.name


def test_one_key_takes_the_trusted_repairs_on_screen_and_leaves_the_others(launch, cli, tmp_path):
    chairs = [("chair", (x, 0, 0), (0.5, 0.5, 0.9), BLACK) for x in (1, 0, -1)]
    scene = scene_of(*chairs, ("door", (2.95, 0, 0), (0.08, 0.9, 2), WHITE))
    ada = launch(judged_project(cli, tmp_path, scene, [(0, "a chair."), (1, "a black chair.")]), by_lineup=True)
    ada.go_to_row("room/0/0").until(lambda: not ada.model.lacks_repairs)
    closest, middle = (row.repair for row in ada.wait(pictures=True).model.rows.rows)
    assert (closest.kind, middle.kind) == ("closest", "middle")
    decisions = ada.press("Ctrl+R").decisions
    assert {key: decision.edit.text for key, decision in decisions.items()} == {"room/0/0": closest.text}
    assert ada.press("Ctrl+Z").decisions == {}


def test_one_key_discards_only_the_flagged_rows_that_have_no_repair(crowd):
    crowd.go_to_row("room/7/0")
    seen = [row for row in crowd.model.rows.rest if row.is_flagged]
    hopeless = {row.state.source.key for row in seen if row.repair is None or row.repair.cautions}
    assert 0 < len(hopeless) < len(seen)
    assert crowd.window.width() == 1366  # with all three buttons
    assert set(crowd.press("Shift+D").decisions) == hopeless
    assert {(decision.action, decision.reason) for decision in crowd.decisions.values()} == {("discard", "several_fit")}


def test_a_flagged_row_is_decided_by_one_click_where_it_stands(ada):
    ada.go_to_row("scene9002_00/6/0")
    first, second = (row for row in ada.model.rows.rows if row.is_flagged)
    ada.press_on_row(second, "accept").press_on_row(first, "repair")
    actions = {key: decision.action for key, decision in ada.decisions.items()}
    assert actions == {"scene9002_00/7/2": "accept", "scene9002_00/6/1": "edit"}


def test_enter_opens_the_row_and_a_decision_there_comes_back(ada):
    assert (ada.press("Return").page.front_name, ada.key) == ("sample", LAMP_KEY)
    assert (ada.press("Esc").page.front_name, ada.key) == ("lineup", LAMP_KEY)
    ada.press("Return", "D", "1")
    assert ada.page.front_name == "lineup"
    assert "trace" in ada.decisions[LAMP_KEY].visible
    assert ada.model.rows.rows[0].state.status == "discarded"


def test_a_long_queue_opens_in_one_room_and_the_others_join_without_disturbing_the_work(launch, demo, monkeypatch):
    ada = launch(demo, by_lineup=True).go_to_row(LAMP_KEY)
    whole = ada.review.queue
    may_sort = threading.Event()
    monkeypatch.setattr(queues, "MOST_SORTED_AT_ONCE", 5)
    monkeypatch.setattr(
        project_page, "work_out_the_rest", lambda *given: may_sort.wait(20) and queues.work_out_the_rest(*given)
    )
    ada.window.perform("reload")
    ada.until(lambda: ada.review.queue.unsorted)
    assert {lineup.scene_id for lineup in ada.review.queue.lineups} == {"scene9000_00"}
    assert ada.key == LAMP_KEY
    assert set(ada.page.review.bulk_ids([])) == whole.open

    ada.window.perform("accept")
    ada.window.perform("edit")
    ada.type(" it is tall.")
    assert ada.page.count.text() == f"1 of {whole.total} done"
    key = ada.key
    may_sort.set()
    queue = ada.wait().review.queue
    assert ada.key == key
    assert ada.screen.bar.editor.isAncestorOf(QApplication.focusWidget())
    ada.until(lambda: ada.review.shown.sample.description.endswith("it is tall."))
    assert set(queue.lineups) == set(whole.lineups)
    assert queue.extras == whole.extras
    assert "in 10 toxic" in ada.screen.place.toolTip()
    assert queue.total == whole.total == len(queue.open) + 1


def test_in_a_crowd_only_the_rows_that_were_on_screen_are_accepted(crowd):
    assert crowd.window.size().toTuple() == (1366, 768)
    rows = crowd.screen.rows
    assert len(crowd.model.rows.rows) == CHAIRS * len(SENTENCES)
    whole = [item.row for item in rows.items if item.row and rows.viewport().rect().contains(rows.rect_of(item))]
    assert len(whole) >= 5
    crowd.press("Shift+A")
    assert {row.state.source.key for row in whole} <= set(crowd.decisions)
    assert len(crowd.decisions) < 15
    assert rows.viewport().rect().contains(rows.rect_of(rows.item_of(crowd.model.row)))


def test_in_a_crowd_every_chair_is_in_view_and_has_a_number_of_two_digits(crowd):
    camera = crowd.view.overlay.cameras()[0]
    scene = crowd.review.case.scene
    assert all(camera.frames(*camera.project(scene.by_id[chair].box.corners)).all() for chair in range(CHAIRS))
    key = crowd.key
    crowd.press("E").type(" it is mine.").press("Return").go_to_row(key)
    assert crowd.press("1").decisions[key].edit.targets is None
    assert crowd.press("7").decisions[key].edit.targets == (16,)
    assert "No object has the number 9" in crowd.press("9").news


def texts_of(curator, key):
    (item,) = (item for item in curator.screen.rows.items if item.row and item.row.state.source.key == key)
    return [" ".join("".join(part.text for part in paragraph.words).split()) for paragraph in item.text]


def test_the_row_in_focus_opens_in_place_and_the_others_are_brief(ada):
    assert texts_of(ada, LAMP_KEY)[1] == "2 fits about as well as the target, 1 ."
    assert len(texts_of(ada, LAMP_KEY)) == 2 + len(ada.model.shown.repairs)
    _, remark = texts_of(ada.press("J"), LAMP_KEY)
    assert remark.startswith("2 fits too")
    assert "geometry" not in remark
    assert "geometry" in ada.screen.engine.text()


def test_the_row_in_focus_is_always_wholly_on_screen(crowd):
    rows = crowd.screen.rows
    for key in "J" * 25 + "K" * 20:
        crowd.press(key)
        assert rows.viewport().rect().contains(rows.rect_of(rows.item_of(crowd.model.row)))


def test_the_hint_of_three_keys_goes_for_good_once_they_have_been_used(ada, launch, demo):
    assert ada.press("R", "J").screen.hint.text() == "A  it is fine"
    assert ada.press("A").screen.hint.isHidden()
    ada.window.close()
    assert launch(demo, by_lineup=True).screen.hint.isHidden()


def test_a_large_project_opens_on_its_plan_so_that_no_target_has_been_seen(crowd, launch, tmp_path):
    crowd.window.close()
    bo = launch(tmp_path / "crowd.reviewer", "bo", by_lineup=True, on_its_plan=True)
    assert bo.page.front_name == "overview"
    bo.review.sightings.keep()
    assert not bo.page.project.decisions.keys_seen_by("bo")
    assert bo.press("Ctrl+D").page.front_name == "lineup"
