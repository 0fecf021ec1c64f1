"""Finds out why the window cannot open: no display, a missing library, or no OpenGL. Nothing here loads Qt."""

import ctypes
import importlib.util
import os
import re
import subprocess
import sys
from pathlib import Path

PROBE_FLAG = "--probe-opengl"  # makes a frozen executable run the probe

# Debian's package for a library, where the name does not follow from the file's.
_PACKAGES = {
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgthread-2.0.so.0": "libglib2.0-0",
    "libz.so.1": "zlib1g",
    "libGLdispatch.so.0": "libglvnd0",
}
_HEADLESS = "Every command but `review` works without it"


def _package(library: str) -> str:
    """Return a library's Debian package: its name and version, joined by a hyphen if the name ends in a digit."""
    if library in _PACKAGES:
        return _PACKAGES[library]
    name, _, version = library.lower().partition(".so.")
    return f"{name}-{version}" if name[-1].isdigit() else f"{name}{version}"


def how_to_install(libraries: list[str]) -> str:
    packages = " ".join(dict.fromkeys(map(_package, libraries)))
    return f"A library is missing: {', '.join(libraries)}. On Debian or Ubuntu: sudo apt-get install {packages}"


def _missing_libraries(plugin: Path) -> list[str]:
    try:
        listing = subprocess.run(["ldd", str(plugin)], capture_output=True, text=True, check=False).stdout
    except OSError:
        return []
    return sorted(set(re.findall(r"(\S+) => not found", listing)))


def _display_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    failed = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return not failed


def uses_x11() -> bool:
    chosen = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    return sys.platform == "linux" and chosen == "xcb"


def desktop_problem() -> str | None:
    """Return a problem that would make Qt abort, if one can be found without starting Qt."""
    qt = importlib.util.find_spec("PySide6")
    if qt is None or qt.origin is None:
        return "A library is missing: PySide6. Install Reviewer again with `pip install .`."
    if not uses_x11():
        return None
    if not (display := os.environ.get("DISPLAY")):
        return f"There is no display. Run it on a desktop, or under `xvfb-run`. {_HEADLESS}."
    if missing := _missing_libraries(Path(qt.origin).parent / "Qt/plugins/platforms/libqxcb.so"):
        return how_to_install(missing)
    if not _display_answers():
        return f"There is no display at {display}. Check DISPLAY, or connect with `ssh -X`. {_HEADLESS}."
    return None


class OpenGLProbe:
    """A subprocess that tests for OpenGL. It is started early and read late, so it does not delay the window."""

    def __init__(self) -> None:
        is_frozen = getattr(sys, "frozen", False)
        command = [sys.executable, PROBE_FLAG] if is_frozen else [sys.executable, "-m", "reviewer.gui.probe"]
        self._process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, errors="replace"
        )

    def problem(self) -> str | None:
        try:
            said, complaint = self._process.communicate(timeout=60)
        except subprocess.TimeoutExpired:
            self._process.kill()
            said = "started"
            complaint = ""
        if "opengl" in said and "offscreen" not in said:
            return None
        if library := re.search(r"(lib\S+\.so[.\d]*): cannot open", complaint):
            return how_to_install([library[1]])
        if "started" not in said:
            first_line = complaint.strip().partition("\n")[0]
            return f"There is no display that Qt can use: {first_line or 'it did not say why'}"
        platform = os.environ.get("QT_QPA_PLATFORM", "")
        if platform not in ("", "xcb", "wayland"):
            return (
                f"There is no OpenGL on Qt's {platform} platform. Unset QT_QPA_PLATFORM; "
                "without a screen, use `xvfb-run`."
            )
        return (
            "There is no OpenGL 3.2 on this display. Update the graphics driver; on Debian or Ubuntu: sudo apt-get "
            "install libgl1-mesa-dri libglx-mesa0. Forwarded X11 often has none: review a bundle on your own machine."
        )


def diagnose() -> str | None:
    """Return why the window cannot open, or None if it can."""
    return desktop_problem() or OpenGLProbe().problem()
