"""A line-up's descriptions as a list, grouped by target."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from reviewer.gui import theme
from reviewer.gui.panels.lineup_rows import (
    HEADING_HEIGHT,
    buttons_of,
    paint_buttons,
    paint_heading,
    paint_row,
    row_height,
)
from reviewer.gui.state.lineup import LineupModel
from reviewer.gui.state.lineup_rows import Group, LineupRow

_AHEAD = 150  # pixels below the current row that are kept visible
_WHEEL_STEP = 24


class _Item(NamedTuple):
    """The position of a row in the list, or of a group's heading if `row` is None."""

    top: int
    height: int
    group: Group
    row: LineupRow | None = None

    @property
    def bottom(self) -> int:
        return self.top + self.height


class LineupList(QAbstractScrollArea):
    """The view of a LineupModel's rows. A row counts as seen once the whole of it has been painted."""

    seen_changed = Signal()
    opened = Signal()  # the current row was double-clicked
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
        self._pointed_at: LineupRow | None = None
        self._was_button = False  # whether the last press hit a button
        self._is_laid_out_for: object = None
        self._has_moved = False

        model.rows_changed.connect(self._begin)
        model.opened.connect(self._note_move)
        model.changed.connect(self._lay_out)
        model.repair_found.connect(self._lay_out)

    def _begin(self) -> None:
        if self._model.rows is not self._is_laid_out_for:
            self._is_laid_out_for = self._model.rows
            self.items = []
            self.verticalScrollBar().setValue(0)

    def _note_move(self) -> None:
        self._has_moved = True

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
                self.items.append(_Item(top, row_height(row, width), group, row))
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

    def _picture_of(self, row: LineupRow, size: QSize, threshold: float) -> QPixmap:
        """Return a row's pixmap, cached while it is visible, since painting text is the slowest part of a step."""
        scale = self.devicePixelRatioF()
        look = (row.repair, row.case is None, size, scale, threshold, theme.name())
        kept = self._pictures.get(row)
        if kept and kept[0] == look:
            return kept[1]
        picture = QPixmap(size * scale)
        picture.setDevicePixelRatio(scale)
        with QPainter(picture) as painter:
            painter.setFont(self.font())
            paint_row(painter, QRect(QPoint(), size), row, threshold=threshold, words=None)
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
                    paint_row(painter, rect, item.row, threshold=threshold, words=model.shown.words)
                else:
                    painter.drawPixmap(rect.topLeft(), self._picture_of(item.row, rect.size(), threshold))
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
        item = self._item_at(event.position().toPoint())
        self._point_at(item.row if item else None)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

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
        if action:
            self.pressed.emit(action)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self._was_button:
            self.opened.emit()
