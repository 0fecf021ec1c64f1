"""Large crops of the objects in question, side by side, with nothing drawn over them."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPixmap, QPixmapCache, QResizeEvent
from PySide6.QtWidgets import QWidget

from reviewer.core.scenes.view import ROLE_COLOURS
from reviewer.gui import theme
from reviewer.gui.background import LatestTaskRunner
from reviewer.gui.scene.cropping import PHOTOS_OF_THE_ROOM, crop_named
from reviewer.gui.scene.loaded import CropName, LoadedScene
from reviewer.gui.state.crops import CropSubject, most_wanted
from reviewer.gui.theme import INK

_PAUSE = 150  # ms on a sample before its crops are made, so that paging through costs nothing
_MOST_SIDES = 3  # of one object
_NEARLY = 0.9  # the share of its size that a crop must keep when it shrinks to make room for others

# All in pixels.
CAPTION = 19
_GAP = 4
_SMALLEST = 80


class _Cell(NamedTuple):
    """Where a crop goes, with its caption under it."""

    name: CropName
    place: QRect
    subject: CropSubject | None


def _grid(count: int, room: QSize) -> tuple[int, int]:
    """Return the side and the column count of the grid that fits `count` squares into `room` at their largest."""
    choices = []
    for columns in range(1, count + 1):
        rows = math.ceil(count / columns)
        side = min((room.width() - _GAP) // columns, (room.height() - _GAP) // rows - CAPTION) - _GAP
        choices.append((side, columns))
    return max(choices)


def _contents(subjects: Sequence[CropSubject] | None, room: QSize) -> list[tuple[CropName, CropSubject | None]]:
    """Choose the crops: as many objects as fit at a useful size, then more sides of each if there is room."""
    count = PHOTOS_OF_THE_ROOM if subjects is None else len(subjects)
    smallest = min(_SMALLEST, _NEARLY * _grid(1, room)[0])
    while count > 1 and _grid(count, room)[0] < smallest:
        count -= 1
    if subjects is None:
        return [(CropName(None, rank), None) for rank in range(count)]
    sides = 1
    while count and sides < _MOST_SIDES and _grid(count * (sides + 1), room)[0] >= _NEARLY * _grid(count, room)[0]:
        sides += 1
    shown = most_wanted(list(subjects), count)
    return [(CropName(subject.object_id, rank), subject) for subject in shown for rank in range(sides)]


def _cells(subjects: Sequence[CropSubject] | None, room: QSize) -> list[_Cell]:
    contents = _contents(subjects, room)
    if not contents:
        return []
    side, columns = _grid(len(contents), room)
    rows = math.ceil(len(contents) / columns)
    columns = math.ceil(len(contents) / rows)
    left = (room.width() - columns * (side + _GAP) + _GAP) // 2
    top = (room.height() - rows * (side + CAPTION + _GAP) + _GAP) // 2
    cells = []
    for index, (name, subject) in enumerate(contents):
        row, column = divmod(index, columns)
        place = QRect(left + column * (side + _GAP), top + row * (side + CAPTION + _GAP), side, side)
        cells.append(_Cell(name, place, subject))
    return cells


def _scaled(image: QImage, room: QSize, pixel_ratio: float) -> QPixmap:
    """Scale an image to fit `room`, and cache the result in QPixmapCache."""
    size = room * pixel_ratio
    key = f"crop {image.cacheKey()} {size.width()} {pixel_ratio}"
    pixmap = QPixmap()
    if not QPixmapCache.find(key, pixmap):
        smaller = image.scaled(size, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)
        pixmap = QPixmap.fromImage(smaller)
        pixmap.setDevicePixelRatio(pixel_ratio)
        QPixmapCache.insert(key, pixmap)
    return pixmap


class CropPanel(QWidget):
    """Shows a grid of crops. They are rendered one at a time in the background, and cached with their scene."""

    chosen = Signal(object)  # a CropName
    hovered = Signal(object)  # an object's id, or None

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.cells: list[_Cell] = []
        self._loaded: LoadedScene | None = None
        self._subjects: Sequence[CropSubject] | None = ()
        self._ahead: list[tuple[LoadedScene, CropName]] = []
        self._problem = ""
        self._tasks = LatestTaskRunner(self)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE)
        self._pause.timeout.connect(self._make_next)

    @property
    def _lacking(self) -> list[tuple[LoadedScene, CropName]]:
        loaded = self._loaded
        return [(loaded, cell.name) for cell in self.cells if loaded and cell.name not in loaded.crops]

    @property
    def is_waiting(self) -> bool:
        """Whether crops that should be on screen are yet to come."""
        return bool(self._lacking)

    @property
    def is_working(self) -> bool:
        return self.is_waiting or self._tasks.busy

    def display(self, loaded: LoadedScene | None, subjects: Sequence[CropSubject] | None = ()) -> None:
        """Show crops of `subjects`, or photos of the whole room if that is None."""
        if loaded is self._loaded and subjects == self._subjects:
            return
        if loaded is not self._loaded:
            self._problem = ""
        self._loaded = loaded
        self._subjects = subjects
        self._ahead = []
        self._arrange()

    def prepare(self, loaded: LoadedScene, subjects: Sequence[CropSubject] | None) -> None:
        """Make the crops that will be wanted next, once those on screen are done."""
        self._ahead = [(loaded, cell.name) for cell in _cells(subjects, self.size())]
        if not self._pause.isActive():
            self._make_next()

    def _arrange(self) -> None:
        self.cells = _cells(self._subjects, self.size()) if self._loaded else []
        self._pause.start()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _make_next(self) -> None:
        ahead = [(loaded, name) for loaded, name in self._ahead if name not in loaded.crops]
        wanted = sorted(self._lacking, key=lambda pair: pair[1].rank) + ahead
        if wanted and not self._tasks.busy:
            loaded, name = wanted[0]
            self._tasks.run(
                partial(crop_named, loaded, name),
                done=partial(self._arrive, loaded, name),
                failed=lambda message: self._arrive(loaded, name, None, message),
            )

    def _arrive(self, loaded: LoadedScene, name: CropName, image: QImage | None, problem: str = "") -> None:
        loaded.crops[name] = image
        if loaded is self._loaded:
            self._problem = problem or self._problem
            self.setToolTip(self._problem)
            self.update()
        if not self._pause.isActive():
            self._make_next()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours()["stage"]))
            font = painter.font()
            font.setPixelSize(12)
            painter.setFont(font)
            for cell in self.cells:
                self._paint_picture(painter, cell)
                if cell.subject:
                    _paint_caption(painter, cell.place, cell.subject)

    def _paint_picture(self, painter: QPainter, cell: _Cell) -> None:
        assert self._loaded is not None
        image = self._loaded.crops.get(cell.name)
        if image is None:
            painter.fillRect(cell.place, QColor(theme.colours()["panel"]))
            painter.setPen(QColor(theme.colours()["faint"]))
            why = self._problem or ("No other view" if cell.name.rank else "No view shows it")
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(cell.place.adjusted(6, 6, -6, -6), flags, why if cell.name in self._loaded.crops else "…")
            return
        scaled = _scaled(image, cell.place.size(), self.devicePixelRatioF())
        place = QRect(cell.place.topLeft(), scaled.deviceIndependentSize().toSize())
        place.moveCenter(cell.place.center())
        painter.drawPixmap(place.topLeft(), scaled)

    def _name_at(self, event: QMouseEvent) -> CropName | None:
        point = event.position().toPoint()
        return next((cell.name for cell in self.cells if cell.place.adjusted(0, 0, 0, CAPTION).contains(point)), None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        name = self._name_at(event)
        self.hovered.emit(name.object_id if name else None)

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if name := self._name_at(event):
            self.chosen.emit(name)

    def release(self) -> None:
        self.display(None)
        self._pause.stop()
        self._tasks.close()


def _paint_caption(painter: QPainter, picture: QRect, subject: CropSubject) -> None:
    place = QRect(picture.left(), picture.bottom() + 1, picture.width(), CAPTION)
    is_peer = subject.role == "peer"
    painter.fillRect(place, QColor(theme.colours()["raised"] if is_peer else ROLE_COLOURS[subject.role]))
    painter.setPen(QColor(theme.colours()["text"]) if is_peer else INK)
    text = painter.fontMetrics().elidedText(subject.caption, Qt.TextElideMode.ElideLeft, place.width() - 8)
    painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)
