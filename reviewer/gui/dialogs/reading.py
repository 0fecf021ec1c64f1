"""The read-only help sheets: the shortcuts and the guideline."""

from collections import defaultdict

from PySide6.QtWidgets import QWidget

from reviewer.curation.decisions.deciding import guideline
from reviewer.gui.pages import Sheet
from reviewer.gui.state.actions import ActionRegistry, Section
from reviewer.gui.widgets import native_keys

_GESTURES = [
    ("A number", "Make that object the target, give that reason, take that clause, or uphold that decision"),
    ("Ctrl+number", "Add that object to the targets, or take it out"),
    ("Click", "Name an object; in blind review, mark that it fits"),
    ("Click while editing", "On a look-alike, make it the target; on a landmark, get clauses that name it"),
    ("Click on a crop", "Show its photo in the scene's place, or move the camera there"),
    ("Ctrl+click", "Add an object to the targets, or take it out"),
    ("Drag", "Turn the scene, or move a handle of the box"),
    ("Right drag, wheel", "Pan, zoom"),
]
_KEY_COLUMNS = (("Decide", "Go"), ("View", "Run", "Help"), ("Numbers and mouse", "File"))


def show_keys(parent: QWidget, registry: ActionRegistry) -> None:
    gestures = [(native_keys(name) if "+" in name else name, effect) for name, effect in _GESTURES]
    groups = defaultdict(list, {"Numbers and mouse": gestures})
    for section in Section:
        for action in registry.in_section(section):
            if action.keys:
                groups[section.menu].append(("  or  ".join(map(native_keys, action.keys)), action.title))
    sheet = Sheet(parent, "Keys and mouse", width=1160)
    sheet.page.fill("keys", groups=groups, columns=_KEY_COLUMNS)
    sheet.open()


def show_guideline(parent: QWidget) -> None:
    sheet = Sheet(parent, "Guideline")
    sheet.page.setMarkdown(guideline())
    sheet.open()
