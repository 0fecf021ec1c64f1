import shutil

from PySide6.QtCore import QPoint

from reviewer.core.selection import Selection
from reviewer.curation.queues import QueueSpec
from reviewer.gui.scene import handles
from tests.support.curator import LAMP, LAMP_KEY
from tests.support.models import COUCH


def test_a_box_follows_handles_and_numbers_and_holds_for_the_objects_other_samples(launch, demo):
    ada = launch(demo, by_lineup=True).go_to_row(LAMP_KEY)
    far = ada.view.overlay.panes[0].orbit.distance
    original = ada.press("B").view.overlay.handles
    assert ada.view.overlay.panes[0].orbit.distance < far
    top = handles.handle_spots(original)[5]
    ada.drag(ada.view.overlay, ada.spot(top), ada.spot(top) - QPoint(0, 25))
    assert ada.view.overlay.handles.high[2] > original.high[2] + 0.05
    assert abs(ada.view.overlay.handles.low[2] - original.low[2]) < 1e-3
    ada.window.perform("snap")
    assert ada.view.overlay.handles.iou(original) > 0.99

    ada.screen.bar.object_editor.numbers[3].setValue(0.8)
    ada.press("Return").go_to_row("scene9000_00/3/0")
    assert ada.shapes("target")[0].box.size[0] == 0.8
    assert ada.decisions == {}
    assert ada.press("Ctrl+Z").shapes("target")[0].box == original


def test_an_undone_correction_brings_back_a_room_that_had_left_the_queue(launch, demo):
    misnamed = "scene9001_00/11/1"
    ada = launch(demo, by_lineup=True)
    ada.page.load(QueueSpec(selection=Selection(keys=(misnamed, LAMP_KEY)), by_lineup=True))
    ada.wait().go_to_row(misnamed).press("B").type("refrigerator").press("Return", "F5")
    assert [lineup.scene_id for lineup in ada.review.queue.lineups] == ["scene9000_00"]
    assert ada.press("Ctrl+Z").key == misnamed
    assert ada.model.row.is_flagged
    assert ada.page.count.text() == "0 of 2 done"


def test_a_click_turns_to_another_object_and_escape_records_nothing(ada):
    ada.find(LAMP).press("B").click_object(COUCH)
    assert ada.screen.bar.object_editor.label.text() == "couch"
    ada.screen.bar.object_editor.names.setFocus()
    ada.type("stool").press("Esc")
    assert ada.view.overlay.handles is None
    assert ada.page.project.corrections.settled() == []


def test_contradicting_corrections_are_ruled_on_in_their_sheet(launch, cli, path, tmp_path):
    for curator, label in (("bo", "gate"), ("cy", "hatch")):
        cli("correct", shutil.copy(path, tmp_path / curator), "room0", 5, "--label", label, "--curator", curator)
    cli("merge", path, tmp_path / "bo", tmp_path / "cy")
    ada = launch(path)
    (item,) = ada.page.project.corrections.settled()
    upheld = next(word for word in item.conflicts if word.curator == "cy")
    sheet = ada.open("objects")
    ada.follow(sheet.page, f"uphold:{upheld.id}")
    assert "Uphold" not in sheet.page.toPlainText()
    assert ada.page.project.scenes.get("room0").by_id[5].label == "hatch"
