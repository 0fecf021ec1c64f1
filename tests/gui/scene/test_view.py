import os

import pytest
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtTest import QTest

from tests.support.curator import LEFT


def test_a_click_picks_what_vtk_drew_there(ada):
    ada.find("the yellow pillow on the sofa")
    pillow = ada.shapes("target")[0]
    scale = ada.view.devicePixelRatioF()
    assert scale == float(os.environ.get("QT_SCALE_FACTOR", 1))
    spot = ada.spot(pillow.box.center)
    red, _, blue = ada.pixels()[int(spot.y() * scale), int(spot.x() * scale)]
    assert red > blue + 60
    assert "pillow #14" in ada.click_object(pillow.object_id).window.statusBar().currentMessage()


@pytest.mark.parametrize("key", ["T", "C", "I", "M", "O", "S"])
def test_a_view_key_changes_the_picture_and_changes_it_back(ada, key):
    before = ada.find("the armchair closest to the window").pixels()
    width = before.shape[1] - 1  # two panes share an odd width without its last column
    assert (ada.press(key).pixels()[:, :width] != before[:, :width]).mean() > 0.002
    assert (ada.press(key).pixels() != before).mean() < 0.002


def test_vtks_own_keys_never_reach_it(ada):
    def drawn_afresh():
        ada.view.canvas.forget()
        return ada.pixels()

    solid = drawn_afresh()
    ada.click_object(ada.shapes("target")[0].object_id).press("W", "Q")
    assert (drawn_afresh() == solid).all()
    QTest.keyClick(ada.view.canvas._interactor, "w")  # what the key would have done: a wireframe
    assert (drawn_afresh() != solid).mean() > 0.05


def test_the_mouse_turns_the_room(ada):
    before = ada.pixels()
    ada.drag(ada.view.overlay, QPoint(50, 50), QPoint(200, 60))
    assert (ada.pixels() != before).mean() > 0.2


def test_a_click_on_a_name_picks_its_object_whatever_lies_behind(ada):
    ada.choose(ada.page.filters.queue, "Blind").wait(pictures=True)
    overlay = ada.view.overlay
    overlay.repaint()
    names = dict(overlay.panes[0].names)
    assert len(names) > 5
    picks = []
    ada.view.picked.connect(lambda pick: picks.append(pick.object_id))
    for place in names.values():
        QTest.mouseClick(overlay, LEFT, pos=(place.topLeft() + QPointF(2, 2)).toPoint())
    assert picks == list(names)
