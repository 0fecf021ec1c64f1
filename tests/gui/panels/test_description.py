from PySide6.QtTest import QTest

from tests.support.curator import LAMP


def test_a_description_is_shown_as_text(launch, cli, path, lounges):
    text = '<b>bold</b> <img src="x.png"> &amp; {{ 1 + 1 }}'
    cli("decide", path, "room0/2/0", "edit", "--text", text, "--note", text)
    ada = launch(path).find("room0/2/0")
    ada.screen.advice.tabs.setCurrentWidget(history := ada.screen.advice.pages["history"])
    assert history.toPlainText().count(text) == 2
    assert "<img" not in ada.screen.description.toHtml()


def test_words_and_boxes_light_each_other(ada):
    page = ada.find(LAMP).screen.description
    QTest.mouseMove(page.viewport(), ada.link(page, "objects:1"))
    ada.until(lambda: list(ada.view.overlay.lit) == [1])
    plain = page.toHtml()
    QTest.mouseMove(ada.view.overlay, ada.spot(ada.shapes("target")[0].box.center))
    ada.until(lambda: page.toHtml() != plain)
    assert list(ada.view.overlay.lit) == [3]


def test_an_object_is_no_longer_lit_once_the_pointer_has_left_the_scene_or_the_crops(launch, demo):
    ada = launch(demo, by_lineup=True).wait(pictures=True)
    crops = ada.screen.stage.crops
    spots = {ada.view.overlay: ada.spot(ada.shapes("target")[0].box.center), crops: crops.cells[0].place.center()}
    for widget, spot in spots.items():
        QTest.mouseMove(widget, spot)
        ada.until(lambda: bool(ada.view.overlay.lit))
        QTest.mouseMove(ada.screen.place)
        ada.until(lambda: not ada.view.overlay.lit)
