"""Objects are marked by their own surface, and nothing covers them."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from reviewer.gui.scene.painting import box_on_screen
from tests.support.curator import LAMP_KEY, LEFT, OTHER_LAMP


@pytest.fixture
def ada(launch, demo):
    return launch(demo, by_lineup=True).go_to_row(LAMP_KEY)


def painted(curator):
    curator.view.come_to_rest()
    image = curator.view.grab().toImage()
    return np.array(image.constBits()).reshape(image.height(), -1, 4).astype(int)


def test_an_outline_follows_the_surface_inside_the_box_and_the_room_is_dimmed(ada):
    on_screen = painted(ada)
    pane = ada.view.overlay.panes[0]
    (rival,) = ada.shapes("rival")
    (loop,) = pane.outlines[rival]
    box = box_on_screen(ada.view.overlay.cameras()[0], rival.box)
    assert box.adjusted(-4, -4, 4, 4).contains(loop.boundingRect())
    assert loop.boundingRect().height() > box.height() / 2

    def kept(point):
        spot = ada.spot(point)
        return on_screen[spot.y(), spot.x(), :3].sum() / ada.pixels()[spot.y(), spot.x()].sum()

    assert kept(np.add(rival.box.center, (0, 0, 0.15))) == 1
    assert 0.6 < kept(ada.review.case.scene.by_id[0].box.center) < 0.9


def test_a_tag_is_one_number_until_it_is_pointed_at_and_one_key_draws_every_box(ada):
    assert [shape.text for role in ("target", "rival") for shape in ada.shapes(role)] == ["1", "2"]
    plain = painted(ada)
    assert (painted(ada.press("H")) != plain).any()
    assert (painted(ada.press("H")) == plain).all()
    ada.view.light([OTHER_LAMP])
    assert ada.shapes("rival")[0].text == "2 · lamp #4"


def test_the_plan_covers_no_look_alike_in_any_lineup(ada):
    for index in range(len(ada.review.queue.lineups)):
        ada.model.go_to_lineup(index)
        plan = ada.wait().view.overlay.plan
        camera = ada.view.overlay.cameras()[0]
        boxes = [box_on_screen(camera, shape.box) for role in ("target", "rival") for shape in ada.shapes(role)]
        assert not (plan and any(box and plan.place.intersects(box) for box in boxes))


def test_a_name_stays_under_the_pointer_that_lights_it(launch, demo):
    ada = launch(demo)
    ada.choose(ada.page.filters.queue, "Blind review").window.repaint()
    for object_id, place in dict(ada.view.overlay.panes[0].names).items():
        ada.view.light([object_id])
        ada.window.repaint()
        assert ada.view.overlay.panes[0].names[object_id] == place
    QTest.mouseClick(ada.view.overlay, LEFT, pos=(place.topLeft() + QPointF(2, 2)).toPoint())
    assert list(ada.model.shown.clicked) == [object_id]
