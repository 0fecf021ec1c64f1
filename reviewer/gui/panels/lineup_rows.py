"""Painting a line-up's rows: each sentence whole, with its score, its reason and its repair."""

from collections.abc import Sequence
from functools import lru_cache

from PySide6.QtCore import QPoint, QPointF, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QTextCharFormat, QTextLayout

from reviewer.core.view import ROLE_COLOURS
from reviewer.core.words import spoken
from reviewer.curation.case import BEYOND_WORDS, Case
from reviewer.gui import theme
from reviewer.gui.panels.row_painting import (
    LINE_HEIGHT,
    MIDDLE,
    STATUS_COLOURS,
    Type,
    paint_background,
    paint_score,
    write,
)
from reviewer.gui.scene.painting import INK
from reviewer.gui.state.colouring import Words, difference, repair_in_brief
from reviewer.gui.state.lineup_rows import Group, LineupRow
from reviewer.gui.state.queue_rows import RowScore

# All in pixels.
HEADING_HEIGHT = 26
_INDENT = 68
_MARGIN = 8
_PADDING = 4
_LEAST_HEIGHT = 42
_SENTENCE = 14
_REMARK = 12
_BUTTON = QSize(58, 20)

_WASHES = {
    "target": "target_wash",
    "attribute": "target_wash",
    "landmark": "landmark_wash",
    "added": "sound_wash",
    "removed": "toxic_wash",
}


@lru_cache(maxsize=600)
def _laid_out(text: str, width: int, pixels: int) -> tuple[QTextLayout, int]:
    """Wrap text to `width`, and return the layout and its height."""
    font = QFont()
    font.setPixelSize(pixels)
    layout = QTextLayout(text.replace("\n", " "), font)
    layout.setCacheEnabled(True)
    layout.beginLayout()
    height = 0.0
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        line.setPosition(QPointF(0, height))
        height += line.height()
    layout.endLayout()
    return layout, round(height)


def _paint_words(painter: QPainter, words: Sequence[Words], place: QRect, pixels: int) -> int:
    """Paint the words in the pen's colour, highlighted by role, and return their height."""
    washes = []
    start = 0
    for part in words:
        wash = QTextLayout.FormatRange()
        wash.start = start
        wash.length = len(part.text.encode("utf-16-le")) // 2  # Qt counts UTF-16 code units
        start += wash.length
        if part.role in _WASHES:
            style = QTextCharFormat()
            style.setBackground(QColor(theme.colours()[_WASHES[part.role]]))
            style.setForeground(QColor(theme.colours()["text"]))
            style.setFontStrikeOut(part.role == "removed")
            wash.format = style
            washes.append(wash)
    layout, height = _laid_out("".join(part.text for part in words), place.width(), pixels)
    layout.draw(painter, place.topLeft(), washes)
    return height


def _in_place_of_a_repair(case: Case | None) -> str:
    if case is None:
        return ""
    if case.repairs:
        return "Another target may be meant: Tab shows it."
    return f"D  {BEYOND_WORDS}" if case.is_beyond_words else "No repair is proposed."


def _repair_words(row: LineupRow) -> list[Words]:
    if row.repair is None:
        return [Words(_in_place_of_a_repair(row.case))]
    words = [Words("R  "), *repair_in_brief(row.repair, row.state.sample)]
    if row.repair.source:
        words.append(Words(" · another writer's words"))
    return [*words, Words(f" · {' '.join(row.repair.cautions)}")] if row.repair.cautions else words


def row_height(row: LineupRow, width: int) -> int:
    """Return a row's height in pixels, allowing one line for a repair that is not computed yet."""
    width -= _INDENT + _MARGIN
    height = _laid_out(row.state.sample.description, width, _SENTENCE)[1] + 2 * _PADDING + 1
    if row.has_finding:
        height += LINE_HEIGHT
    if row.is_flagged:
        height += _laid_out("".join(part.text for part in _repair_words(row)), width, _REMARK)[1]
    return max(height, _LEAST_HEIGHT)


def _own_words(row: LineupRow) -> list[Words]:
    """Return the row's description, with the words that an edit added marked."""
    if row.state.edit.text is None:
        return [Words(row.state.sample.description)]
    return [part for part in difference(row.state.source.description, row.state.edit.text) if part.role != "removed"]


def _paint_score_or_status(painter: QPainter, rect: QRect, row: LineupRow, threshold: float) -> None:
    """Paint the row's score or, once it is decided, its status."""
    state = row.state
    if row.is_undecided:
        score = RowScore(state.score, row.engine, is_stale=state.score_stale is not None)
        paint_score(painter, rect.translated(2, -3), score, threshold)
    else:
        place = QRect(rect.x() + 4, rect.y() + _PADDING, _INDENT - 8, LINE_HEIGHT)
        write(painter, state.status, place, Type(theme.colours()[STATUS_COLOURS[state.status]], 11, align=MIDDLE))


def paint_row(
    painter: QPainter, rect: QRect, row: LineupRow, *, threshold: float, words: Sequence[Words] | None
) -> None:
    """Paint one row. `words` is given only for the current row, whose phrases are coloured by role."""
    colours = theme.colours()
    paint_background(painter, rect, selected=words is not None)
    _paint_score_or_status(painter, rect, row, threshold)
    place = rect.adjusted(_INDENT, _PADDING, -_MARGIN, 0)
    if words is None or "".join(part.text for part in words) != row.state.sample.description:
        words = _own_words(row)
    painter.setPen(QColor(colours["text" if row.is_undecided else "faint"]))
    place.setTop(place.top() + _paint_words(painter, words, place, _SENTENCE))
    if row.has_finding:
        line = QRect(place.x(), place.y(), place.width(), LINE_HEIGHT)
        cause = Type(theme.score_colour(row.state.score, threshold), _REMARK, bold=True)
        used = write(painter, spoken(row.state.cause or ""), line, cause)
        write(painter, row.rationale, line.adjusted(used + 6, 0, 0, 0), Type(colours["muted"], _REMARK))
        place.setTop(line.bottom() + 1)
    if row.is_flagged:
        painter.setPen(QColor(colours["muted" if row.repair else "faint"]))
        _paint_words(painter, _repair_words(row), place, _REMARK)


def buttons_of(rect: QRect, row: LineupRow) -> dict[str, QRect]:
    """Return a flagged row's buttons by action name. They appear on hover, at the end of its last line."""
    if not (row.is_flagged and row.seen):
        return {}
    buttons = {}
    place = QRect(QPoint(), _BUTTON)
    place.moveBottomRight(rect.bottomRight() - QPoint(_MARGIN, _PADDING))
    for name in ["accept", "repair"] if row.repair else ["accept"]:
        buttons[name] = place
        place = place.translated(-_BUTTON.width() - _PADDING, 0)
    return buttons


def paint_buttons(painter: QPainter, rect: QRect, row: LineupRow) -> None:
    colours = theme.colours()
    for name, place in buttons_of(rect, row).items():
        painter.setPen(QColor(colours["line"]))
        painter.setBrush(QColor(colours["raised"]))
        painter.drawRoundedRect(place, 4, 4)
        write(painter, name.capitalize(), place, Type(colours["text"], _REMARK, align=MIDDLE))


def paint_heading(painter: QPainter, rect: QRect, group: Group, *, is_in_hand: bool) -> None:
    """Paint a group's heading, with the object's number in the colour of its box."""
    colours = theme.colours()
    painter.fillRect(rect, QColor(colours["surface"]))
    painter.fillRect(rect.x(), rect.bottom(), rect.width(), 1, QColor(colours["line"]))
    if group.number:
        badge = QRect(rect.x() + 20, rect.y() + 4, 28, HEADING_HEIGHT - 9)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(ROLE_COLOURS["target" if is_in_hand else "peer"]))
        painter.drawRoundedRect(badge, 4, 4)
        write(painter, group.number, badge, Type(INK.name(), 12, bold=True, align=MIDDLE))
    line = rect.adjusted(_INDENT, 0, -_MARGIN, -1)
    used = write(painter, group.title, line, Type(colours["text"], 13, bold=True))
    hints = [group.suggestion]
    if is_in_hand and len(group.targets) == 1 and any(row.is_flagged for row in group.rows):
        hints.insert(0, "W tells it apart")
    hint = " · ".join(filter(None, hints))
    write(painter, hint, line.adjusted(used + _MARGIN, 0, 0, 0), Type(colours["muted"], _REMARK))
