"""Every action of the window, in one table that feeds the menus, the keys and the help sheet."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QMainWindow, QPlainTextEdit


@dataclass(frozen=True)
class Action:
    name: str
    text: str
    keys: tuple[str, ...] = ()
    # app: nothing. project: one is open. sample: one is on screen. scene: so is its own scene.
    # open: and the sample is not hidden for blind review.
    needs: str = "open"
    toggles: bool = False
    while_typing: bool = False


MENUS: dict[str, tuple[Action | None, ...]] = {
    "File": (
        Action("new", "New project…", ("Ctrl+N",), "app"),
        Action("open", "Open project…", ("Ctrl+O",), "app"),
        Action("demo", "Open the demo", (), "app"),
        None,
        Action("import", "Import descriptions and scans…", ("Ctrl+I",), "project"),
        Action("relocate", "Locate scans…", (), "project"),
        Action("export", "Export the cleaned split…", ("Ctrl+E",), "project"),
        Action("report", "Write the report…", (), "project"),
        Action("figure", "Save this view as a figure…", ("Ctrl+P",), "project"),
        Action("backup", "Back up the project", (), "project"),
        None,
        Action("close", "Close project", ("Ctrl+W",), "project"),
        Action("quit", "Quit", ("Ctrl+Q",), "app", while_typing=True),
    ),
    "Decide": (
        Action("accept", "Accept", ("A",)),
        Action("edit", "Edit", ("E",)),
        Action("discard", "Discard, with a reason", ("D",)),
        Action("unsure", "Unsure", ("U",)),
        Action("repair", "Take the suggested repair", ("R",)),
        Action("try_repair", "Edit the suggested repair", ("Shift+R",)),
        Action("box", "Edit the target's box", ("B",)),
        None,
        Action("confirm", "Save the edit, or hand in a blind answer", ("Return", "Enter"), "scene"),
        Action("cancel", "Cancel, or go back to the whole sample", ("Esc",), "project", while_typing=True),
        Action("undo", "Undo", ("Ctrl+Z",), "project"),
        Action("redo", "Redo", ("Ctrl+Shift+Z", "Ctrl+Y"), "project"),
        Action("bulk", "Decide many at once…", ("Ctrl+B",)),
    ),
    "Go": (
        Action("next", "Next sample", ("J", "Down"), "sample"),
        Action("previous", "Previous sample", ("K", "Up"), "sample"),
        Action("next_open", "Next undecided sample", ("Space",), "sample"),
        Action("search", "Search", ("/", "Ctrl+F"), "project"),
        Action("reload", "Refresh the queue", ("F5",), "project"),
        Action("overview", "Overview", ("Ctrl+D",), "project", toggles=True),
    ),
    "View": (
        Action("frame", "Frame the target and rivals", ("F",), "scene"),
        Action("top", "Top view", ("T",), "scene"),
        Action("rival", "Next rival", ("N",)),
        Action("viewpoint", "The annotation camera", ("V",)),
        Action("picture", "Enlarge the pictures", ("P",), "scene"),
        Action("step_on", "Next step of the trace", ("]", "Right")),
        Action("step_back", "Previous step of the trace", ("[", "Left")),
        None,
        Action("cut", "Cut the ceiling", ("C",), "scene", toggles=True),
        Action("isolate", "Isolate", ("I",), toggles=True),
        Action("points", "Points instead of the mesh", ("M",), "scene", toggles=True),
        Action("instances", "Colour by instance", ("O",), "scene", toggles=True),
        Action("labels", "Label every object", ("L",), toggles=True),
        Action("split", "Target beside the agent's pick", ("S",), toggles=True),
        None,
        Action("light", "Light theme", (), "app", toggles=True),
    ),
    "Run": (
        Action("judge", "Run the jury…", ("Ctrl+J",), "project"),
        Action("ground", "Run the agent…", ("Ctrl+G",), "project"),
        Action("rewrite", "Ask a model for a rewrite…", ()),
        Action("endpoints", "Endpoints…", (), "app"),
    ),
    "Team": (
        Action("curator", "Change the curator's name…", (), "project"),
        Action("assign", "Assign this queue…", (), "project"),
        Action("merge", "Merge…", (), "project"),
        Action("audit", "Draw an audit…", (), "project"),
    ),
    "Help": (
        Action("keys", "Keys and mouse", ("F1", "?"), "app"),
        Action("guideline", "Guideline", ("G",), "app"),
    ),
}
# Keys without a menu entry.
NUMBERS = tuple(Action(f"number {n}", "", (str(n % 10),)) for n in range(1, 11))
ADDING = tuple(Action(f"add {n}", "", (f"Ctrl+{n}",)) for n in range(1, 10))
GESTURES = (
    ("1 to 9", "Make that candidate the target, give that reason, or uphold that decision"),
    ("Ctrl+1 to 9", "Add that candidate to the targets, or take it out"),
    ("Click", "Name an object; while editing, make it the target; in blind review, mark that it fits"),
    ("Ctrl+click", "Add an object to the targets, or take it out"),
    ("Drag", "Turn the scene, or move a handle of the box"),
    ("Right drag, wheel", "Pan, zoom"),
)
ACTIONS = {action.name: action for entries in (*MENUS.values(), NUMBERS, ADDING) for action in entries if action}


def is_typing() -> bool:
    return isinstance(QApplication.focusWidget(), QLineEdit | QPlainTextEdit | QAbstractSpinBox)


def install(window: QMainWindow, perform: Callable[[str], None]) -> dict[str, QAction]:
    made = {}
    for name, action in ACTIONS.items():
        made[name] = QAction(action.text, window, checkable=action.toggles, autoRepeat=False)
        made[name].triggered.connect(partial(lambda name, _checked=False: perform(name), name))
        window.addAction(made[name])
    for title, entries in MENUS.items():
        menu = window.menuBar().addMenu(f"&{title}")
        for entry in entries:
            if entry:
                menu.addAction(made[entry.name])
            else:
                menu.addSeparator()
    arm(made, typing=False)
    return made


def arm(made: Mapping[str, QAction], *, typing: bool) -> None:
    """While text is being typed the keys are taken off, and the menus still work."""
    for name, action in ACTIONS.items():
        made[name].setShortcuts([QKeySequence(key) for key in action.keys if action.while_typing or not typing])
