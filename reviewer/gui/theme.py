"""The light and dark themes. The colours are in assets/theme.toml, and the style sheet in assets/theme.qss."""

import tomllib
from functools import cache
from string import Template

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QApplication, QLabel

from reviewer.core.choices import DEFAULT_THRESHOLD
from reviewer.core.resources import ASSETS, config_folder
from reviewer.core.results.verdict import SOUND_FROM

INK = QColor("#14171c")  # on the roles' colours, which are light in both themes
_ROLES = {
    "panel": ("Window", "Button", "AlternateBase", "ToolTipBase"),
    "surface": ("Base",),
    "text": ("WindowText", "Text", "ButtonText", "ToolTipText"),
    "muted": ("PlaceholderText",),
    "accent": ("Highlight", "Link", "Accent"),
    "on_accent": ("HighlightedText",),
}


def settings() -> QSettings:
    return QSettings(str(config_folder() / "window.ini"), QSettings.Format.IniFormat)


@cache
def _themes() -> dict[str, dict[str, str]]:
    return tomllib.loads((ASSETS / "theme.toml").read_text(encoding="utf-8"))


def application() -> QApplication:
    running = QApplication.instance()
    assert isinstance(running, QApplication)
    return running


def name() -> str:
    chosen = application().property("theme") or settings().value("theme")
    return str(chosen) if chosen in _themes() else "dark"


def colours() -> dict[str, str]:
    return _themes()[name()]


def score_colour(score: float | None, threshold: float = DEFAULT_THRESHOLD) -> str:
    if score is None:
        return colours()["muted"]
    if score <= threshold:
        return colours()["toxic"]
    return colours()["doubt" if score < SOUND_FROM else "sound"]


def icon() -> QIcon:
    return QIcon(str(ASSETS / "icon.svg"))


def _palette() -> QPalette:
    palette = QPalette()
    for colour, roles in _ROLES.items():
        for role in roles:
            palette.setColor(QPalette.ColorRole[role], QColor(colours()[colour]))
    for role in _ROLES["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], QColor(colours()["faint"]))
    return palette


def apply(theme: str) -> None:
    running = application()
    if running.property("theme") == theme:
        return
    running.setProperty("theme", theme)
    running.setStyle("Fusion")
    running.setPalette(_palette())
    running.setWindowIcon(icon())
    sheet = Template((ASSETS / "theme.qss").read_text(encoding="utf-8"))
    running.setStyleSheet(sheet.substitute(colours(), assets=ASSETS.as_posix()))


def splash() -> QLabel:
    """Return the splash screen as a QLabel, since a QSplashScreen waits up to a second for the window manager."""
    picture = QPixmap(720, 400)
    picture.setDevicePixelRatio(2)
    picture.fill(QColor(colours()["panel"]))
    with QPainter(picture) as painter:
        icon().paint(painter, 140, 36, 80, 80)
        painter.setPen(QColor(colours()["text"]))
        painter.drawText(0, 130, 360, 40, Qt.AlignmentFlag.AlignCenter, "Reviewer is starting…")
    label = QLabel(None, Qt.WindowType.SplashScreen)
    label.setPixmap(picture)
    return label
