"""Painting a line-up's rows: a score beside paragraphs, the first of which is the sentence."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QPoint, QPointF, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QTextCharFormat, QTextLayout

from reviewer.core.scenes.view import ROLE_COLOURS
from reviewer.core.words import score_in_words
from reviewer.gui import theme
from reviewer.gui.panels.row_painting import LINE_HEIGHT, MIDDLE, STATUS_COLOURS, Type, paint_background, write
from reviewer.gui.state.colouring import Words
from reviewer.gui.state.lineup_rows import Group, LineupRow
from reviewer.gui.state.row_text import Paragraph
from reviewer.gui.theme import INK

# All in pixels.
HEADING_HEIGHT = 26
_INDENT = 62
_KEY_WIDTH = 30
_MARGIN = 8
_PADDING = 5
_BETWEEN = 3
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
_INKS = {"aside": "faint", "caution": "toxic", "reason": "toxic"}


class _Block(NamedTuple):
    """A paragraph, laid out at its place in a row."""

    paragraph: Paragraph
    key: str  # that stands before it
    words: Sequence[Words]
    layout: QTextLayout
    place: QRect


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


def _blocks(paragraphs: Sequence[Paragraph], width: int) -> Iterator[_Block]:
    top = _PADDING
    for index, paragraph in enumerate(paragraphs):
        has_key = paragraph.words[0].role == "key"
        words = paragraph.words[has_key:]
        left = _INDENT + _KEY_WIDTH * has_key
        text = "".join(part.text for part in words)
        layout, height = _laid_out(text, width - left - _MARGIN, _REMARK if index else _SENTENCE)
        key = paragraph.words[0].text if has_key else ""
        yield _Block(paragraph, key, words, layout, QRect(left, top, width - left - _MARGIN, height))
        top += height + _BETWEEN


def row_height(paragraphs: Sequence[Paragraph], width: int) -> int:
    *_, last = _blocks(paragraphs, width)
    return last.place.bottom() + _PADDING + 2


def _length(part: Words) -> int:
    return len(part.text.encode("utf-16-le")) // 2  # Qt counts UTF-16 code units


def found_at(paragraphs: Sequence[Paragraph], width: int, point: QPoint) -> tuple[Paragraph, Words] | None:
    """Return the paragraph and the words at a point of a row."""
    for block in _blocks(paragraphs, width):
        if block.place.contains(point):
            inside = point - block.place.topLeft()
            lines = map(block.layout.lineAt, range(block.layout.lineCount()))
            line = max((line for line in lines if line.y() <= inside.y()), key=lambda line: line.y())
            offset = line.xToCursor(inside.x(), line.CursorPosition.CursorOnCharacter)
            for part in block.words:
                offset -= _length(part)
                if offset < 0:
                    return block.paragraph, part
            return block.paragraph, Words("")
    return None


def _style_of(part: Words) -> QTextCharFormat:
    colours = theme.colours()
    style = QTextCharFormat()
    if part.role in _WASHES:
        style.setBackground(QColor(colours[_WASHES[part.role]]))
        style.setForeground(QColor(colours["text"]))
        style.setFontStrikeOut(part.role == "removed")
    elif part.role in _INKS:
        style.setForeground(QColor(colours[_INKS[part.role]]))
    elif part.role.endswith(" tag"):
        style.setBackground(QColor(ROLE_COLOURS[part.role.removesuffix(" tag")]))
        style.setForeground(INK)
    return style


def _styles(words: Sequence[Words]) -> list[QTextLayout.FormatRange]:
    styles = []
    start = 0
    for part in words:
        if part.role:
            styled = QTextLayout.FormatRange()
            styled.start = start
            styled.length = _length(part)
            styled.format = _style_of(part)
            styles.append(styled)
        start += _length(part)
    return styles


def _paint_score_or_status(painter: QPainter, rect: QRect, row: LineupRow, threshold: float) -> None:
    state = row.state
    colours = theme.colours()
    place = QRect(rect.x() + 4, rect.y() + _PADDING, _INDENT - 8, LINE_HEIGHT)
    if row.is_undecided:
        colour = colours["faint"] if state.score_stale else theme.score_colour(state.score, threshold)
        write(painter, score_in_words(state.score), place, Type(colour, 14, bold=row.has_finding, align=MIDDLE))
    else:
        write(painter, state.status, place, Type(colours[STATUS_COLOURS[state.status]], 11, align=MIDDLE))


def paint_row(
    painter: QPainter, rect: QRect, row: LineupRow, paragraphs: Sequence[Paragraph], *, threshold: float, is_open: bool
) -> None:
    colours = theme.colours()
    paint_background(painter, rect, selected=is_open)
    _paint_score_or_status(painter, rect, row, threshold)
    for index, block in enumerate(_blocks(paragraphs, rect.width())):
        place = block.place.translated(rect.topLeft())
        if block.key:
            key = Type(colours["faint" if block.key == "Tab" else "accent"], _REMARK, bold=block.key != "Tab")
            write(painter, block.key, QRect(place.x() - _KEY_WIDTH, place.y(), _KEY_WIDTH, _REMARK + 3), key)
        is_read = is_open or (index == 0 and row.is_undecided)
        painter.setPen(QColor(colours["text" if is_read else "muted"]))
        block.layout.draw(painter, place.topLeft(), _styles(block.words))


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
    """Paint a group's heading, with the object's number in the colour of its tag."""
    colours = theme.colours()
    painter.fillRect(rect, QColor(colours["surface"]))
    painter.fillRect(rect.x(), rect.bottom(), rect.width(), 1, QColor(colours["line"]))
    if group.number:
        badge = QRect(rect.x() + 17, rect.y() + 4, 28, HEADING_HEIGHT - 9)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(ROLE_COLOURS["target" if is_in_hand else "peer"]))
        painter.drawRoundedRect(badge, 4, 4)
        write(painter, group.number, badge, Type(INK.name(), 12, bold=True, align=MIDDLE))
    line = rect.adjusted(_INDENT, 0, -_MARGIN, -1)
    used = write(painter, group.title, line, Type(colours["muted"], _REMARK, bold=True))
    hints = [group.suggestion]
    if is_in_hand and len(group.targets) == 1 and any(row.is_flagged for row in group.rows):
        hints.insert(0, "W tells it apart")
    hint = " · ".join(filter(None, hints))
    write(painter, hint, line.adjusted(used + _MARGIN, 0, 0, 0), Type(colours["muted"], _REMARK))
