"""The queue as a list."""

from PySide6.QtCore import QAbstractListModel, QItemSelectionModel, QModelIndex, QPersistentModelIndex, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QLabel,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from reviewer.gui import theme
from reviewer.gui.panels.row_painting import (
    LINE_HEIGHT,
    RIGHT,
    STATUS_COLOURS,
    Type,
    paint_background,
    paint_score,
    write,
)
from reviewer.gui.state.queue_rows import QueueRow, QueueRows
from reviewer.gui.state.review import Review

_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()

_ROW_HEIGHT = 48
_ROWS_AHEAD = 4  # rows below the current one that are kept visible


class _ListModel(QAbstractListModel):
    """Adapts QueueRows to Qt's model API. Only a screen reader asks it for text; the delegate paints the rows."""

    def __init__(self, rows: QueueRows, parent: QTableView) -> None:
        super().__init__(parent)
        self._rows = rows
        self._count = 0

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return self._count

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role != Qt.ItemDataRole.AccessibleTextRole:
            return None
        row = self._rows.row(index.row())
        return row.description if row else None

    def reset(self, count: int) -> None:
        self.beginResetModel()
        self._count = count
        self._rows.reset()
        self.endResetModel()


def _paint_heading(painter: QPainter, line: QRect, row: QueueRow) -> None:
    """Paint the object's class on the left, and on the right the status or, while pending, the scene."""
    colours = theme.colours()
    if row.status == "pending":
        used = write(painter, row.scene_id, line, Type(colours["faint"], 11, align=RIGHT))
    else:
        used = write(painter, row.status, line, Type(colours[STATUS_COLOURS[row.status]], 11, align=RIGHT))
    style = Type(colours["muted" if row.is_done else "text"], 13, bold=not row.is_done)
    write(painter, row.label or "sample", line.adjusted(0, 0, -used - 6, 0), style)


class _RowDelegate(QStyledItemDelegate):
    """Paints one QueueRow: its score and engine, beside a heading and its description."""

    def __init__(self, review: Review, rows: QueueRows, parent: QTableView) -> None:
        super().__init__(parent)
        self._review = review
        self._rows = rows

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        row = self._rows.row(index.row())
        if row is None:
            return
        colours = theme.colours()
        rect = option.rect
        painter.setFont(option.font)
        paint_background(painter, rect, selected=bool(option.state & QStyle.StateFlag.State_Selected))
        indent = 64 if row.score else 12
        upper = QRect(rect.x() + indent, rect.y() + 6, rect.width() - indent - 8, LINE_HEIGHT)
        lower = upper.translated(0, LINE_HEIGHT)
        write(painter, row.description, lower, Type(colours["faint" if row.is_done else "muted"], 12))
        if row.score:
            _paint_heading(painter, upper, row)
            paint_score(painter, rect, row.score, self._review.queue.spec.threshold)
        else:
            write(painter, row.scene_id, upper, Type(colours["text"], 12))


class Forecast(QLabel):
    """The line above a queue that says how many of its samples are toxic."""

    def __init__(self, review: Review) -> None:
        super().__init__()
        self._review = review
        self.setObjectName("forecast")
        self.setWordWrap(True)
        self.setToolTip("How many of the queue's undecided samples are likely toxic")
        self.hide()
        self._scored_by = ""
        review.queue_changed.connect(self.renew)
        review.queue_grew.connect(self.display)
        review.decided.connect(self.display)

    def renew(self) -> None:
        self._scored_by = "".join(f"Scores by {run.name}" for run in self._review.project.runs.in_use()[:1])
        self.display()

    def display(self) -> None:
        queue = self._review.queue
        self.setText(f"{self._scored_by}. {queue.forecast.capitalize()}")
        self.setVisible(bool(queue.forecast and queue.open))


class QueueList(QTableView):
    """The view of a Review's queue.

    It is a table, because a list view measures every row and a table of fixed rows measures none.
    """

    def __init__(self, review: Review) -> None:
        super().__init__()
        self._review = review
        self._rows = QueueRows(review)
        self._list = _ListModel(self._rows, self)
        self.setModel(self._list)
        self.setItemDelegate(_RowDelegate(review, self._rows, self))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setShowGrid(False)
        # An opaque view is scrolled by moving its pixels, and only the new row is painted.
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        self.verticalHeader().hide()

        self.clicked.connect(self._go_to)
        review.queue_changed.connect(self._reset)
        review.queue_grew.connect(self._reset)
        review.refreshed.connect(self._reset)
        review.decided.connect(self._repaint_rows)
        review.moved.connect(self._follow)
        self._reset()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(theme.colours()["panel"]))
        super().paintEvent(event)

    def selected_ids(self) -> list[int]:
        ids = self._review.queue.ids
        selected = []
        for block in self.selectionModel().selection().toList():
            selected += ids[block.top() : block.bottom() + 1]
        return selected

    def _go_to(self, index: QModelIndex) -> None:
        """Open the clicked sample, unless several rows are being selected for one decision."""
        if len(self.selected_ids()) <= 1:
            self._review.go(index.row())

    def _reset(self) -> None:
        self._list.reset(len(self._review.queue.ids))
        self._follow()

    def _repaint_rows(self) -> None:
        self._rows.forget()
        self.viewport().update()

    def _follow(self) -> None:
        index = self._list.index(self._review.position)
        # Not the view's own setCurrentIndex, which extends the selection while Ctrl is still down from an undo.
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        if self.isVisible():
            last = self._list.rowCount() - 1
            self.scrollTo(self._list.index(min(index.row() + _ROWS_AHEAD, last)))
            self.scrollTo(index)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()
