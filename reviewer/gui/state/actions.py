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
    """Something to do to an owner: the window, the open project or a screen."""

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
class _Offer:
    """An action, and how to find its owner. There is none while its project is closed or its screen is behind."""

    action: Action[Any]
    find_owner: Callable[[], object]


class ActionRegistry:
    """Every action by name.

    Several screens may register one name. It then has one menu entry, and the screen in front answers to it.
    """

    def __init__(self) -> None:
        self._offers: dict[str, list[_Offer]] = {}

    def register(self, actions: Iterable[Action[Owner]], find_owner: Callable[[], Owner | None]) -> None:
        for action in actions:
            self._offers.setdefault(action.name, []).append(_Offer(action, find_owner))

    @property
    def actions(self) -> dict[str, Action[Any]]:
        """As each name was first registered, which gives it its text, keys and section."""
        return {name: offers[0].action for name, offers in self._offers.items()}

    def in_section(self, section: Section) -> list[Action[Any]]:
        return [action for action in self.actions.values() if action.section is section]

    def _with_owner(self, name: str) -> tuple[Action[Any], object] | None:
        for offer in self._offers[name]:
            owner = offer.find_owner()
            if owner is not None:
                return offer.action, owner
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
        """Does nothing while the action is not enabled."""
        found = self._with_owner(name)
        if found is None:
            return
        action, owner = found
        if action.enabled(owner):
            action.run(owner)
