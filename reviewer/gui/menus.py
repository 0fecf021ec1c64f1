"""The menus and keys, as the view of an ActionRegistry."""

from collections.abc import Callable

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QMainWindow, QMenu, QPlainTextEdit

from reviewer.gui.state.actions import ActionRegistry, Section

_TEXT_FIELDS = (QLineEdit, QPlainTextEdit, QAbstractSpinBox)


class Menus:
    """A QAction for each registered action, kept enabled and checked as the registry says."""

    def __init__(self, window: QMainWindow, registry: ActionRegistry, perform: Callable[[str], None]) -> None:
        self._registry = registry
        self._perform = perform
        self._is_typing = False
        self.entries = {name: self._entry(window, name) for name in registry.actions}
        self._fill_menu_bar(window)
        self._bind_keys()

    def _entry(self, window: QMainWindow, name: str) -> QAction:
        action = self._registry.actions[name]
        entry = QAction(action.text, window, checkable=action.checked is not None, autoRepeat=False)
        entry.triggered.connect(lambda: self._perform(name))
        window.addAction(entry)
        return entry

    def _fill_menu_bar(self, window: QMainWindow) -> None:
        menus: dict[str, QMenu] = {}
        for section in Section:
            if section.menu in menus:
                menus[section.menu].addSeparator()
            else:
                menus[section.menu] = window.menuBar().addMenu(f"&{section.menu}")
            for action in self._registry.in_section(section):
                menus[section.menu].addAction(self.entries[action.name])

    def _bind_keys(self) -> None:
        for name, action in self._registry.actions.items():
            keys = action.keys if action.while_typing or not self._is_typing else ()
            self.entries[name].setShortcuts([QKeySequence(key) for key in keys])

    def follow_focus(self) -> None:
        """Unbind the shortcuts while a text field has the focus. The menus still work."""
        is_typing = isinstance(QApplication.focusWidget(), _TEXT_FIELDS)
        if is_typing != self._is_typing:
            self._is_typing = is_typing
            self._bind_keys()

    def refresh(self) -> None:
        for name, entry in self.entries.items():
            entry.setEnabled(self._registry.is_enabled(name))
            if entry.isCheckable():
                entry.setChecked(self._registry.is_checked(name))
