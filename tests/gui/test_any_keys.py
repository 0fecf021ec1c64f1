"""Whatever a curator presses, in whatever order, the window and the project agree."""

import random

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

KEYS = (
    *("A", "E", "D", "U", "R", "Shift+R", "Tab", "B", "Shift+A", "Ctrl+R", "Shift+D"),
    *("1", "2", "3", "0", "Ctrl+1", "Ctrl+2"),
    *("J", "J", "K", "Space", "PgDown", "PgDown", "PgUp", "X", "F5"),
    *("F", "T", "N", "P", "C", "I", "M", "O", "L", "]", "[", "S"),
    *("Return", "Return", "Return", "Esc", "Esc", "Ctrl+Z", "Ctrl+Z", "Ctrl+Y"),
)


def press(ada, lots):
    key = lots.choice(KEYS)
    ada.press(key).dismiss()
    return key


def click(ada, lots):
    spot = QPoint(lots.randrange(ada.view.width()), lots.randrange(ada.view.height()))
    QTest.mouseClick(ada.view.overlay, Qt.MouseButton.LeftButton, pos=spot)
    return f"click {spot.toTuple()}"


def choose_a_queue(ada, lots):
    combo = lots.choice([ada.page.filters.queue, ada.page.filters.order])
    title = combo.itemText(lots.randrange(combo.count()))
    if combo.isEnabled():
        ada.choose(combo, title)
    return f"choose {title}"


def correct_an_object(ada, lots):
    name = lots.choice(["lamp", "chair", "refrigerator", "table"])
    if ada.press("Esc", "B").model.correcting.draft:
        editor = ada.screen.bar.object_editor
        field = lots.choice([editor.label, editor.names])
        field.setFocus()
        field.selectAll()
        ada.type(name).press("Return")
    return f"correct {name}"


def check(ada):
    review = ada.review
    queue = review.queue
    assert len(set(queue.ids)) == len(queue.ids)
    assert queue.open <= set(queue.ids) - queue.extras
    if queue.spec.lists_lineups:
        assert queue.ids == [sample_id for lineup in queue.lineups for sample_id in lineup.ids]
    states = {state.id: state for state in ada.page.project.states.read(queue.ids)}
    if queue.spec.mode == "review":
        assert queue.open == {state.id for state in states.values() if state.status == "pending"} - queue.extras
    if not queue.ids:
        assert ada.model.shown is None
        return
    in_hand = states[queue.ids[review.position]]
    case = ada.model.shown.case
    assert ada.key == in_hand.source.key
    assert case.state.id == in_hand.id
    assert case.may.advice != queue.hides(in_hand.id)
    if case.may.advice:
        assert case.state == in_hand
    if ada.page.front_name == "lineup":
        assert ada.model.row.state == in_hand
        assert all(row.state == states[row.state.id] for row in ada.model.rows.rows)


def test_the_window_agrees_with_the_project_after_any_keys(launch, demo):
    lots = random.Random(3)
    ada = launch(demo, by_lineup=True)
    for step in lots.choices([press, click, choose_a_queue, correct_an_object], weights=[40, 4, 1, 2], k=120):
        print(step(ada, lots))  # a failure then shows the way to it
        check(ada.wait())
    assert ada.decisions
