"""Builds the main window and registers the actions of all its parts."""

import gc
from functools import partial

from reviewer.gui.project_actions import PROJECT_ACTIONS, screen_switch
from reviewer.gui.screens.base import Screen
from reviewer.gui.screens.table import SCREENS
from reviewer.gui.window import Window
from reviewer.gui.window_actions import WINDOW_ACTIONS


def _if_in_front(window: Window, name: str) -> Screen | None:
    page = window.page
    return page.front if page and page.front_name == name else None


def build_window(curator: str | None = None, *, remember: bool = True) -> Window:
    """Build the window. With `remember`, it saves its layout and the recent projects for the next start."""
    gc.freeze()  # or each full collection walks all the libraries, and the window stalls for a sixth of a second
    window = Window(curator, remember=remember)
    register = window.registry.register
    register(PROJECT_ACTIONS, lambda: window.page)
    for name, entry in SCREENS.items():
        register(entry.actions, partial(_if_in_front, window, name))
        if entry.title:
            register([screen_switch(name, entry)], lambda: window.page)
    register(WINDOW_ACTIONS, lambda: window)
    window.install_menus()
    return window
