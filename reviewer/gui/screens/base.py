"""The base class of screens, and the context that each is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSplitter, QWidget

from reviewer.curation.queues import QueueSpec
from reviewer.gui.scene.loader import SceneLoader
from reviewer.gui.scene.view import SceneView
from reviewer.gui.state.actions import Action
from reviewer.gui.state.review import Review
from reviewer.gui.widgets import save_picture
from reviewer.store.project import Project


@dataclass(frozen=True)
class ScreenContext:
    """What the screens of one project share."""

    review: Review
    reader: Project  # a connection for slow queries in the background, so that they never hold up a decision
    view: SceneView
    loader: SceneLoader
    perform: Callable[[str], None]  # runs an action, given its name
    load_queue: Callable[[QueueSpec], None]
    show_screen: Callable[[str], None]  # given its name
    go_home: Callable[[], None]  # shows the screen on which the queue is reviewed


class Screen(QWidget):
    """A screen of an open project. It is created when it is first shown, and kept until the project closes."""

    state_changed = Signal()  # which of its actions are enabled may have changed
    figure_kinds = "Pictures (*.png *.jpg)"

    def warm_up(self) -> None:
        """Do slow set-up while the queue is being read. Only the screen that a project opens on gets this call."""

    def enter(self) -> None:
        """Refresh the screen, which has come to the front or has a new theme."""

    def note_action(self, name: str) -> None:
        """Take note that an action has been carried out while the screen was in front."""

    @property
    def is_settled(self) -> bool:
        """Whether nothing on it is waiting for work in the background."""
        return True

    def splitters(self) -> dict[str, QSplitter]:
        """Return the splitters whose positions are saved, by their keys in the settings."""
        return {}

    def save_figure(self, path: Path) -> None:
        save_picture(self, path)

    def release(self) -> None:
        """Stop the screen's threads and disconnect from the 3D view, because the project is closing."""


@dataclass(frozen=True)
class ScreenEntry:
    """How a screen is made and reached."""

    make: Callable[[QWidget, ScreenContext], Screen]
    actions: Sequence[Action[Any]] = ()  # each is given the screen, and works only while that is in front
    title: str = ""  # for its button and its entry in the Go menu; the home screen needs neither
    keys: tuple[str, ...] = ()
