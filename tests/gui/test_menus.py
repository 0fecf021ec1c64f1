from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication


def test_keys_do_nothing_while_typing_or_on_auto_repeat(ada):
    key = ada.key
    QApplication.sendEvent(
        ada.view, QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_A, Qt.KeyboardModifier.NoModifier, "a", True)
    )
    assert not any(action.autoRepeat() for action in ada.window.menus.entries.values())
    ada.press("E").type(" adu1")
    assert ada.review.shown.sample.description.endswith(" adu1")
    assert (ada.key, ada.page.project.decisions.by_key()) == (key, {})


def test_every_action_has_its_own_keys_and_is_on_the_help_sheet(ada):
    actions = ada.window.registry.actions.values()
    keys = [key for action in actions for key in action.keys]
    assert len(keys) == len(set(keys))
    sheet = ada.open("keys").page.toPlainText()
    assert all(action.title in sheet for action in actions if action.keys)


def test_the_menus_follow_what_is_open_and_in_front(launch, path):
    def enabled(*names):
        return [name for name in names if ada.window.menus.entries[name].isEnabled()]

    ada = launch()
    assert enabled("open", "export", "accept") == ["open"]
    ada.window.open_project(path)
    ada.wait()
    assert enabled("open", "export", "accept") == ["open", "export", "accept"]
    ada.press("Ctrl+D")
    assert enabled("open", "export", "accept") == ["open", "export"]
    assert ada.window.menus.entries["overview"].isChecked()
