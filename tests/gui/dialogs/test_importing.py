import threading

from PySide6.QtTest import QTest

from reviewer.core.results.run import Progress
from tests.support.rooms import lounge, write_table, y_up_in_millimetres


def test_a_new_project_shows_how_far_its_scoring_has_come(launch, lounges, tmp_path, monkeypatch):
    seen = threading.Event()
    advance = Progress.advance
    ada = launch()
    dialog = ada.open("new")
    dialog.project.text.setText(str(tmp_path / "new.reviewer"))
    dialog.scans.add([str(lounges[1])])
    dialog.files.add([str(lounges[0])])
    ada.until(dialog.submit_button.isEnabled)
    monkeypatch.setattr(Progress, "advance", lambda progress, count=1: (advance(progress, count), seen.wait(60)))
    dialog.submit_button.click()
    ada.until(lambda: dialog.message.text().endswith("1 of 12") and dialog.bar.isVisible())
    seen.set()
    ada.until(lambda: ada.page)


def test_a_file_in_another_encoding_is_named_in_the_preview_and_read_once_that_is_given(launch, lounges, tmp_path):
    text = "это белая лампа, которая стоит на столе рядом с дверью, слева от большого дивана"
    table = tmp_path / "own.csv"
    table.write_text(f'scene_id,object_id,description\nroom0,2,"{text}"\n', encoding="cp1251")
    ada = launch()
    dialog = ada.open("new")
    dialog.project.text.setText(str(tmp_path / "new.reviewer"))
    dialog.scans.add([str(lounges[1])])
    dialog.files.add([str(table)])
    ada.until(lambda: "Windows-1252" in dialog.preview.toPlainText())
    QTest.keyClicks(dialog.encoding, "cp1251")
    ada.until(lambda: "Windows-1252" not in dialog.preview.toPlainText())
    ada.submit(dialog)
    assert [state.sample.description for state in ada.page.project.states.each()] == [text]


def test_a_scene_on_its_side_is_named_in_the_preview_and_put_right_there(launch, lounges, tmp_path):
    write_table(lounges[1], y_up_in_millimetres(lounge("room0")))
    ada = launch()
    dialog = ada.open("new")
    dialog.project.text.setText(str(tmp_path / "new.reviewer"))
    dialog.scans.add([str(lounges[1])])
    dialog.files.add([str(lounges[0])])
    ada.until(lambda: "as if y is up" in dialog.preview.toPlainText())
    dialog.up.setCurrentText("y")
    QTest.keyClicks(dialog.unit, "mm")
    ada.until(lambda: "Frame kept" in dialog.preview.toPlainText() and dialog.submit_button.isEnabled())
    ada.submit(dialog)
    assert all(state.score is not None for state in ada.page.project.states.each())
