"""What a curator can do. One registry feeds the menus, the keys, the buttons and the help sheet."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from enum import Enum
from typing import Any, Generic, TypeVar

Owner = TypeVar("Owner")


class Section(Enum):
    """A group of entries in a menu. They appear in this order, with a line between those of one menu."""

    PROJECTS = ("File", 1)
    FILES = ("File", 2)
    LEAVING = ("File", 3)
    DECISIONS = ("Decide", 1)
    REVISING = ("Decide", 2)
    SAMPLES = ("Go", 1)
    PLACES = ("Go", 2)
    CAMERA = ("View", 1)
    VIEW_OPTIONS = ("View", 2)
    THEME = ("View", 3)
    RUNS = ("Run", 1)
    TEAM = ("Team", 1)
    HELP = ("Help", 1)

    @property
    def menu(self) -> str:
        return self.value[0]


@dataclass(frozen=True)
class Action(Generic[Owner]):
    """A command that runs on an owner: the window, the open project or a screen."""

    name: str
    text: str
    run: Callable[[Owner], object]
    _: KW_ONLY
    section: Section | None = None  # without one it has no menu entry
    keys: tuple[str, ...] = ()
    enabled: Callable[[Owner], bool] = lambda owner: True
    checked: Callable[[Owner], bool] | None = None  # for a toggle
    while_typing: bool = False  # whether its keys work in a text field

    @property
    def title(self) -> str:
        return self.text.rstrip("…")


@dataclass(frozen=True)
class _Registration:
    """An action and a callback for its owner, which returns None while the project is closed or the screen hidden."""

    action: Action[Any]
    find_owner: Callable[[], object]


class ActionRegistry:
    """Every action by name.

    Several screens may register one name. It then has one menu entry, which runs the action of the screen in front.
    """

    def __init__(self) -> None:
        self._registrations: dict[str, list[_Registration]] = {}

    def register(self, actions: Iterable[Action[Owner]], find_owner: Callable[[], Owner | None]) -> None:
        for action in actions:
            self._registrations.setdefault(action.name, []).append(_Registration(action, find_owner))

    @property
    def actions(self) -> dict[str, Action[Any]]:
        """The first action registered under each name, which sets the name's text, keys and section."""
        return {name: entries[0].action for name, entries in self._registrations.items()}

    def in_section(self, section: Section) -> list[Action[Any]]:
        return [action for action in self.actions.values() if action.section is section]

    def _with_owner(self, name: str) -> tuple[Action[Any], object] | None:
        for entry in self._registrations[name]:
            owner = entry.find_owner()
            if owner is not None:
                return entry.action, owner
        return None

    def is_enabled(self, name: str) -> bool:
        found = self._with_owner(name)
        if found is None:
            return False
        action, owner = found
        return action.enabled(owner)

    def is_checked(self, name: str) -> bool:
        found = self._with_owner(name)
        if found is None:
            return False
        action, owner = found
        return action.checked is not None and action.checked(owner)

    def perform(self, name: str) -> None:
        """Run an action, if it is enabled."""
        found = self._with_owner(name)
        if found is None:
            return
        action, owner = found
        if action.enabled(owner):
            action.run(owner)
