import json

from reviewer.gui.scene.view import Pick

COUCH = 4


def miss(ada, words):
    ada.choose(ada.page.filters.queue, "Blind review").press("/").type(words)
    ada.until(lambda: ada.review.queue.spec.selection.search == words)
    ada.press("Return").view.picked.emit(Pick(COUCH))
    return ada.press("Return")


def test_a_blind_miss_keeps_its_row_and_waits_with_its_pick_drawn_and_named(launch, cli, path, tmp_path):
    cli("judge", path)
    ada = miss(launch(path), "room0/7/0")
    assert "You chose couch #4; the target is desk #7" in ada.screen.bar.finding.toPlainText()
    cli("export", path, tmp_path / "out")
    assert len(json.loads((tmp_path / "out/split.json").read_text())) == 12
    ada.window.close()

    bo = launch(path, "bo")
    assert bo.choose(bo.page.filters.queue, "Second look").key == "room0/7/0"
    assert [shape.text for shape in bo.shapes("chosen")] == ["chosen blind: couch"]
    assert cli.rows(path)["room0/7/0"]["status"] == "unsure"
    assert bo.press("A").review.queue.open == set()
    assert bo.shapes("chosen") == []
    assert cli.rows(path)["room0/7/0"]["status"] == "accepted"
    assert len(bo.press("Ctrl+Z").review.queue.open) == 1


def test_same_object_withholds_the_rows_that_are_still_blind(launch, cli, path):
    cli("decide", path, "room0/8/0", "edit", "--target", 7, "--curator", "bo")
    ada = miss(launch(path), "room0/7/0")
    advice = ada.screen.advice
    advice.tabs.setCurrentWidget(advice.pages["siblings"])
    assert "a chair" not in advice.pages["siblings"].toPlainText()
    ada.find("room0/7/0")
    assert "a chair" in advice.pages["siblings"].toPlainText()


def test_a_row_that_is_opened_after_its_blind_answer_gives_away_the_others_of_its_object(launch, cli, path):
    cli("decide", path, "room0/8/0", "edit", "--target", 7, "--curator", "bo")
    ada = miss(launch(path), "room0/7/0")
    seen = ada.page.project.decisions.keys_seen_by
    ada.review.sightings.keep()
    assert "room0/8/0" not in seen("ada")
    ada.find("room0/7/0").review.sightings.keep()
    assert "room0/8/0" in seen("ada")


def test_a_blind_room_fills_the_view_and_names_its_objects(ada):
    narrow = ada.view.width()
    ada.choose(ada.page.filters.queue, "Blind review")
    assert ada.view.width() > 1.3 * narrow
    camera = ada.view.overlay.cameras()[0]
    corners = camera.project(ada.review.case.scene.bounds.corners)[0]
    assert max((corners.max(axis=0) - corners.min(axis=0)) / (camera.width, camera.height)) > 0.9
    assert ada.view.overlay.names_objects
    ada.view.picked.emit(Pick(0))
    assert ada.review.case.scene.name(0) in ada.screen.bar.finding.toPlainText()
