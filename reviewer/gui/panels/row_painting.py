"""Painting helpers shared by the rows of the queue and of a line-up."""

from dataclasses import dataclass

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QPainter

from reviewer.core.choices import Status
from reviewer.core.words import score_in_words
from reviewer.gui import theme
from reviewer.gui.state.queue_rows import RowScore

STATUS_COLOURS: dict[Status, str] = {
    "accepted": "sound",
    "edited": "accent",
    "discarded": "toxic",
    "unsure": "doubt",
    "conflict": "toxic",
}
LINE_HEIGHT = 18
_LONGEST = 200  # characters; no row is wider, and eliding more would be slow
_LEFT = Qt.AlignmentFlag.AlignLeft
MIDDLE = Qt.AlignmentFlag.AlignHCenter
RIGHT = Qt.AlignmentFlag.AlignRight


@dataclass(frozen=True)
class Type:
    """The colour, size, weight and alignment of a piece of text."""

    colour: str
    pixels: int
    bold: bool = False
    align: Qt.AlignmentFlag = _LEFT


def write(painter: QPainter, text: str, place: QRect, style: Type) -> int:
    """Draw text on one line, elided to fit, and return its width."""
    font = QFont(painter.font())
    font.setPixelSize(style.pixels)
    font.setBold(style.bold)
    painter.setFont(font)
    painter.setPen(QColor(style.colour))
    one_line = " ".join(text[:_LONGEST].split())
    fitted = painter.fontMetrics().elidedText(one_line, Qt.TextElideMode.ElideRight, place.width())
    painter.drawText(place, style.align | Qt.AlignmentFlag.AlignVCenter, fitted)
    return painter.fontMetrics().horizontalAdvance(fitted)


def paint_background(painter: QPainter, rect: QRect, *, selected: bool) -> None:
    colours = theme.colours()
    painter.fillRect(rect, QColor(colours["selected" if selected else "panel"]))
    if selected:
        painter.fillRect(rect.x(), rect.y(), 3, rect.height(), QColor(colours["accent"]))
    painter.fillRect(rect.x(), rect.bottom(), rect.width(), 1, QColor(colours["line"]))


def paint_score(painter: QPainter, rect: QRect, score: RowScore, threshold: float) -> None:
    faint = theme.colours()["faint"]
    colour = faint if score.is_stale else theme.score_colour(score.value, threshold)
    figure = score_in_words(score.value)
    upper = QRect(rect.x() + 4, rect.y() + 6, 56, 20)
    lower = QRect(rect.x() + 4, rect.y() + 24, 56, LINE_HEIGHT)
    write(painter, figure, upper, Type(colour, 15, bold=True, align=MIDDLE))
    write(painter, "stale" if score.is_stale else score.engine, lower, Type(faint, 10, align=MIDDLE))
