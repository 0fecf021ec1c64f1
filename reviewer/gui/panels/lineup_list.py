"""A line-up's descriptions as a list, grouped by target."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from reviewer.gui import theme
from reviewer.gui.panels.lineup_rows import (
    HEADING_HEIGHT,
    buttons_of,
    found_at,
    paint_buttons,
    paint_heading,
    paint_row,
    row_height,
)
from reviewer.gui.state.colouring import Words
from reviewer.gui.state.lineup import LineupModel
from reviewer.gui.state.lineup_rows import Group, LineupRow
from reviewer.gui.state.row_text import Paragraph, closed_row, open_row
from reviewer.gui.state.sample import Face

_AHEAD = 150  # pixels below the current row that are kept visible
_WHEEL_STEP = 24


class _Item(NamedTuple):
    """The position of a row in the list, or of a group's heading if `row` is None."""

    top: int
    height: int
    group: Group
    row: LineupRow | None = None
    text: tuple[Paragraph, ...] = ()

    @property
    def bottom(self) -> int:
        return self.top + self.height


class LineupList(QAbstractScrollArea):
    """The view of a LineupModel's rows. A row counts as seen once the whole of it has been painted."""

    seen_changed = Signal()
    opened = Signal()  # the current row was double-clicked
    hovered = Signal(list)  # the ids of the objects that the words under the pointer name
    pressed = Signal(str)  # the name of an action, for the current row

    def __init__(self, model: LineupModel) -> None:
        super().__init__()
        self._model = model
        self.items: list[_Item] = []
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(_WHEEL_STEP)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.viewport().setMouseTracking(True)
        self._pictures: dict[LineupRow, tuple[object, QPixmap]] = {}  # each with its cache key
        self._texts: dict[LineupRow, tuple[object, tuple[Paragraph, ...]]] = {}  # each with the repair that it gives
        self._pointed_at: LineupRow | None = None
        self._was_button = False  # whether the last press hit a button
        self._is_laid_out_for: object = None
        self._has_moved = False

        model.rows_changed.connect(self._begin)
        model.opened.connect(self._note_move)
        model.changed.connect(self._show_focus)
        model.repair_found.connect(self._lay_out)

    def _begin(self) -> None:
        self._texts = {}
        if self._model.rows is not self._is_laid_out_for:
            self._is_laid_out_for = self._model.rows
            self.items = []
            self.verticalScrollBar().setValue(0)

    def _note_move(self) -> None:
        self._has_moved = True

    def _show_focus(self) -> None:
        """Lay out the rows, and scroll to the one in focus if any of it is out of sight."""
        self._lay_out()
        item = self.item_of(self._model.row)
        if item and not self.viewport().rect().contains(self.rect_of(item)):
            self.verticalScrollBar().setValue(
                min(item.top, max(self.verticalScrollBar().value(), item.bottom - self.viewport().height()))
            )

    def _text_of(self, row: LineupRow) -> tuple[Paragraph, ...]:
        model = self._model
        assert model.rows is not None
        if model.shown and row is model.row:
            return tuple(open_row(row, model.rows, model.shown, with_repairs=model.face is Face.FINDING))
        if row not in self._texts or self._texts[row][0] is not row.repair:
            self._texts[row] = (row.repair, tuple(closed_row(row, model.rows)))
        return self._texts[row][1]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._note_move()
        self._lay_out()

    def item_of(self, row: LineupRow | None) -> _Item | None:
        return next((item for item in self.items if row and item.row is row), None)

    def _lay_out(self) -> None:
        """Position the rows. The current row keeps its place on screen when those above it change height."""
        bar = self.verticalScrollBar()
        before = self.item_of(self._model.row)
        width = self.viewport().width()
        self.items = []
        top = 0
        for group in self._model.rows.groups if self._model.rows else ():
            self.items.append(_Item(top, HEADING_HEIGHT, group))
            top += HEADING_HEIGHT
            for row in group.rows:
                text = self._text_of(row)
                self.items.append(_Item(top, row_height(text, width), group, row, text))
                top = self.items[-1].bottom
        place = bar.value()
        bar.setRange(0, max(top - self.viewport().height(), 0))
        bar.setPageStep(self.viewport().height())
        if now := self.item_of(self._model.row):
            if before and not self._has_moved:
                bar.setValue(place + now.top - before.top)
            if self._has_moved:
                self._bring_into_view(now)
        self._has_moved = False
        self.viewport().update()

    def _bring_into_view(self, item: _Item) -> None:
        """Scroll to a row. A row that was off screen goes to the top, so that a whole new page follows it."""
        bar = self.verticalScrollBar()
        height = self.viewport().height()
        top = item.top - HEADING_HEIGHT
        if top < bar.value() or item.bottom > bar.value() + height:
            bar.setValue(top)
        else:
            bar.setValue(min(max(bar.value(), item.bottom + _AHEAD - height), top))

    def rect_of(self, item: _Item) -> QRect:
        return QRect(0, item.top - self.verticalScrollBar().value(), self.viewport().width(), item.height)

    def _picture_of(self, row: LineupRow, text: tuple[Paragraph, ...], size: QSize, threshold: float) -> QPixmap:
        """Return a row's pixmap, cached while it is visible, since painting text is the slowest part of a step."""
        scale = self.devicePixelRatioF()
        look = (text, size, scale, threshold, theme.name())
        kept = self._pictures.get(row)
        if kept and kept[0] == look:
            return kept[1]
        picture = QPixmap(size * scale)
        picture.setDevicePixelRatio(scale)
        with QPainter(picture) as painter:
            painter.setFont(self.font())
            paint_row(painter, QRect(QPoint(), size), row, text, threshold=threshold, is_open=False)
        self._pictures[row] = (look, picture)
        return picture

    def paintEvent(self, event: QPaintEvent) -> None:
        model = self._model
        in_hand = model.row
        visible = self.viewport().rect()
        top = self.verticalScrollBar().value()
        in_sight = [item for item in self.items if item.bottom > top and item.top < top + visible.height()]
        threshold = model.review.queue.spec.threshold
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(visible, QColor(theme.colours()["panel"]))
            for item in in_sight:
                rect = self.rect_of(item)
                if item.row is None:
                    paint_heading(painter, rect, item.group, is_in_hand=in_hand in item.group.rows)
                    continue
                if model.shown and item.row is in_hand:
                    paint_row(painter, rect, item.row, item.text, threshold=threshold, is_open=True)
                else:
                    painter.drawPixmap(rect.topLeft(), self._picture_of(item.row, item.text, rect.size(), threshold))
                if item.row is self._pointed_at:
                    paint_buttons(painter, rect, item.row)
                if model.is_ready and visible.contains(rect):
                    item.row.note_on_screen()
        rows = {item.row for item in in_sight}
        self._pictures = {row: kept for row, kept in self._pictures.items() if row in rows}
        self.seen_changed.emit()

    def _item_at(self, point: QPoint) -> _Item | None:
        return next((item for item in self.items if self.rect_of(item).contains(point)), None)

    def _point_at(self, row: LineupRow | None) -> None:
        if row is not self._pointed_at:
            self._pointed_at = row
            self.viewport().update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        item = self._item_at(point)
        self._point_at(item.row if item else None)
        found = self._found_at(item, point) if item else None
        named = item.group.targets if item and item.row is None else ()
        self.hovered.emit(list(found[1].object_ids if found else named))

    def _found_at(self, item: _Item, point: QPoint) -> tuple[Paragraph, Words] | None:
        return found_at(item.text, self.viewport().width(), point - self.rect_of(item).topLeft())

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)
        self.hovered.emit([])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Select the row. Only a visible button is pressed, so a row that slid under the pointer is not decided."""
        point = event.position().toPoint()
        item = self._item_at(point)
        if item is None:
            return
        row = item.row or item.group.rows[0]
        buttons = buttons_of(self.rect_of(item), row) if row is self._pointed_at else {}
        action = next((name for name, place in buttons.items() if place.contains(point)), None)
        self._was_button = action is not None
        if row is not self._model.row:
            self._model.review.go(row.position)
        elif not action and (found := self._found_at(item, point)) and found[0].repair is not None:
            self._model.choose_repair(found[0].repair)
        if action:
            self.pressed.emit(action)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self._was_button:
            self.opened.emit()
