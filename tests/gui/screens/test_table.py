"""A new screen is one module and one line in the table."""

from reviewer.gui.screens.base import Screen, ScreenEntry
from reviewer.gui.screens.table import SCREENS
from reviewer.gui.state.actions import Action, Section
from reviewer.gui.widgets import column, label


class KeyScreen(Screen):
    """Shows the key of the current sample, and no more."""

    def __init__(self, parent, context):
        super().__init__(parent)
        self.review = context.review
        self.text = label()
        self.setLayout(column(self.text))
        self.review.moved.connect(self.enter)

    def enter(self):
        self.text.setText(self.review.key)

    def accept(self):
        self.review.decide_many([self.review.case.state.id], "accept", None)


ACTIONS = (
    Action("accept", "Accept", KeyScreen.accept),
    Action("skip_two", "Skip two", lambda screen: screen.review.go_by(2), section=Section.SAMPLES, keys=("Z",)),
)


def test_a_toy_screen_gets_its_key_its_actions_and_the_shared_undo(launch, path, monkeypatch):
    monkeypatch.setitem(SCREENS, "keys only", ScreenEntry(KeyScreen, ACTIONS, title="Keys only", keys=("Ctrl+K",)))
    ada = launch(path)
    assert ada.press("Z").review.position == 0

    toy = ada.press("Ctrl+K", "Z").page.front
    key = ada.key
    assert ada.review.position == 2
    assert toy.text.text() == key
    assert ada.press("U").page.project.state_of(key).status == "pending"
    assert ada.press("A").page.project.state_of(key).status == "accepted"
    assert ada.press("Ctrl+Z").page.project.state_of(key).status == "pending"

    ada.press("Ctrl+K")
    assert ada.screen.isVisible()
    assert key in ada.screen.description.toPlainText()
