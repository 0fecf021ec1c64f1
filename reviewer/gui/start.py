"""Starts the application, showing a splash screen while the heavy libraries load."""

import builtins
import os
from pathlib import Path

from reviewer.core.errors import ReviewerError
from reviewer.core.system.files import figure_kind, require_replaceable
from reviewer.gui.diagnosis import OpenGLProbe, desktop_problem, uses_x11


def _require(problem: str | None) -> None:
    if problem:
        raise ReviewerError(f"The window cannot open. {problem}")


def open_window(project: Path | None, curator: str | None, screenshot: Path | None) -> None:
    if screenshot:
        require_replaceable(screenshot, figure_kind(screenshot))
    _require(desktop_problem())
    probe = OpenGLProbe()
    if not uses_x11():  # only the probe can tell whether Qt would abort
        _require(probe.problem())
    os.environ["QT_API"] = "pyside6"

    from PySide6.QtWidgets import QApplication

    from reviewer.gui import theme

    application = QApplication.instance() or QApplication(["reviewer"])
    assert isinstance(application, QApplication)
    application.setApplicationName("Reviewer")
    application.setDesktopFileName("reviewer")
    splash = theme.splash()
    splash.show()
    application.processEvents()

    # PySide hooks `import` to read each new module's source for `__feature__`, which nothing here uses.
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)

    from reviewer.gui import crashes
    from reviewer.gui.assembly import build_window

    try:
        if uses_x11():
            _require(probe.problem())
        window = build_window(curator, remember=screenshot is None)
        try:
            if project:
                window.open_project(project)
            window.show()
            splash.close()
            if screenshot:
                window.save_screenshot(screenshot)
            else:
                with crashes.reported(window):
                    application.exec()
        finally:
            window.close()
    finally:
        splash.close()
