"""Sheets that are only to be read: the keys, and the guideline."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QWidget

from reviewer.curation.deciding import guideline
from reviewer.gui.actions import GESTURES, MENUS
from reviewer.gui.forms import column
from reviewer.gui.pages import Page


class Sheet(QDialog):
    def __init__(self, parent: QWidget, title: str, width: int = 760) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(width, 640)
        self.page = Page(margin=18)
        self.page.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setLayout(column(self.page))


def show_keys(parent: QWidget) -> None:
    def native(keys: tuple[str, ...]) -> str:
        return "  or  ".join(QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText) for key in keys)

    groups = {
        menu: [(native(a.keys), a.text.rstrip("…")) for a in entries if a and a.keys] for menu, entries in MENUS.items()
    }
    sheet = Sheet(parent, "Keys and mouse", 1160)
    sheet.page.fill(
        "keys",
        groups={name: rows for name, rows in groups.items() if rows} | {"Numbers and mouse": GESTURES},
        columns=(("Decide", "Go"), ("View", "Run", "Help"), ("Numbers and mouse", "File")),
    )
    sheet.open()


def show_guideline(parent: QWidget) -> None:
    sheet = Sheet(parent, "Guideline")
    sheet.page.setMarkdown(guideline())
    sheet.open()
