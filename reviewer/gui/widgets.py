"""Small widgets and layouts for panels and dialogs. They show text as plain text, never as HTML."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDoubleSpinBox,
    QFileDialog,
    QLabel,
    QLayout,
    QLineEdit,
    QMessageBox,
    QPushButton,
    QSplitter,
    QWidget,
)

from reviewer.core.errors import ReviewerError
from reviewer.core.results.verdict import TOP_SCORE
from reviewer.core.system.files import figure_kind, output_file


def native_keys(keys: str) -> str:
    """Format a shortcut, or a gesture such as "Ctrl+click", for this platform. On macOS, Ctrl is Command."""
    modifiers, plus, last = keys.rpartition("+")
    if last.islower() and plus:
        return native_keys(f"{modifiers}+A").removesuffix("A") + last
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)


def label(text: str = "", style: str = "", *, wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setObjectName(style)
    return made


def button(text: str, pressed: Callable[[], object], style: str = "") -> QPushButton:
    """Return a button that takes no focus when clicked, so that the window's shortcuts keep working."""
    made = QPushButton(text.replace("&", "&&"), autoDefault=False)
    made.setObjectName(style)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: pressed())
    return made


def choice(options: Sequence[tuple[str, object]]) -> QComboBox:
    made = QComboBox()
    for text, value in options:
        made.addItem(text, value)
    return made


def number(
    value: float, *, low: float, high: float, step: float = 1, decimals: int = 0, unset: str = ""
) -> QDoubleSpinBox:
    """Return a spin box. If `unset` is given, the lowest value means "no value" and shows that text."""
    made = QDoubleSpinBox(decimals=decimals, minimum=low, maximum=high, singleStep=step)
    made.setSpecialValueText(unset)
    made.setKeyboardTracking(False)
    made.setValue(value)
    return made


def score_field(value: float) -> QDoubleSpinBox:
    return number(value, low=0, high=TOP_SCORE, step=0.5, decimals=1)


def _box(
    direction: QBoxLayout.Direction, items: Sequence[QWidget | QLayout | None], margin: int, spacing: int
) -> QBoxLayout:
    made = QBoxLayout(direction)
    made.setContentsMargins(margin, margin, margin, margin)
    made.setSpacing(spacing)
    for item in items:
        if item is None:
            made.addStretch()
        elif isinstance(item, QWidget):
            made.addWidget(item)
        else:
            made.addLayout(item)
    return made


def row(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    """Lay out the items from left to right. None adds a stretch."""
    return _box(QBoxLayout.Direction.LeftToRight, items, margin, spacing)


def column(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, margin, spacing)


def holding(layout: QLayout, style: str = "") -> QWidget:
    """Wrap a layout in a plain widget. As in `label` and `button`, `style` is a name in the theme's style sheet."""
    made = QWidget()
    made.setObjectName(style)
    made.setLayout(layout)
    return made


def side_by_side(widgets: Sequence[QWidget], widths: Sequence[int]) -> QSplitter:
    """Return a splitter whose columns keep their proportions as the window grows."""
    made = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False)
    for index, widget in enumerate(widgets):
        made.addWidget(widget)
        made.setStretchFactor(index, 1)
    made.setSizes(list(widths))
    return made


def tell(parent: QWidget, title: str, text: str) -> None:
    box = QMessageBox(QMessageBox.Icon.NoIcon, title, text, buttons=QMessageBox.StandardButton.Ok, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.exec()
    box.deleteLater()


def save_picture(widget: QWidget, path: Path) -> None:
    with output_file(path, figure_kind(path)) as draft:
        file_format = None if path.suffix else "PNG"  # with None, Qt chooses by the suffix
        if not widget.grab().save(str(draft), file_format):
            raise ReviewerError(f"{path} cannot be written as a picture. Choose a name that ends in .png or .jpg.")


class PathField(QWidget):
    """A field in which a path is typed or browsed for. Without a file `pattern`, it browses for a folder."""

    def __init__(self, path: Path, pattern: str = "", *, is_to_be_read: bool = False) -> None:
        super().__init__()
        self.text = QLineEdit(str(path))
        self._pattern = pattern
        self._is_to_be_read = is_to_be_read
        self.setLayout(row(self.text, button("Browse…", self._browse)))

    @property
    def path(self) -> Path:
        return Path(self.text.text().strip()).expanduser()

    def _browse(self) -> None:
        if self._pattern and self._is_to_be_read:
            chosen, _ = QFileDialog.getOpenFileName(self, "", str(self.path), self._pattern)
        elif self._pattern:
            chosen, _ = QFileDialog.getSaveFileName(
                self, "", str(self.path), self._pattern, options=QFileDialog.Option.DontConfirmOverwrite
            )
        else:
            chosen = QFileDialog.getExistingDirectory(self, "", str(self.path.parent))
        if chosen:
            self.text.setText(chosen)
