"""The line-up screen: the scene and the crops on the left, every description of the look-alikes on the right."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from reviewer.gui.panels.key_hint import KeyHint
from reviewer.gui.panels.lineup_chooser import LineupChooser
from reviewer.gui.panels.lineup_list import LineupList
from reviewer.gui.panels.telling import TellingPanel
from reviewer.gui.screens.base import ScreenContext
from reviewer.gui.screens.scene_screen import SceneScreen
from reviewer.gui.state.lineup import LineupModel
from reviewer.gui.state.lineup_rows import LineupRow
from reviewer.gui.state.sample import Face
from reviewer.gui.widgets import button, column, holding, label, native_keys, row, side_by_side

_COLUMN_WIDTHS = (766, 600)
_HEADER_HEIGHT = 40
_REPAIR_PAUSE = 5  # ms between working out two repairs, in which key presses are handled


class LineupScreen(SceneScreen):
    """Shows which of a line-up's descriptions are wrong."""

    model: LineupModel
    has_repairs_in_its_bar = False

    def __init__(self, parent: QWidget, context: ScreenContext) -> None:
        super().__init__(parent, context, LineupModel(context.review))
        self.chooser = LineupChooser(self.model)
        self.place = label("", "muted")
        self.place.setMinimumWidth(1)  # it gives way to the buttons, or they would widen the window
        self.rows = LineupList(self.model)
        self.repair_rest = button("", partial(context.perform, "repair_rest"))
        self.discard_rest = button("", partial(context.perform, "discard_rest"))
        self.accept_rest = button("", partial(context.perform, "accept_rest"))
        self.repair_rest.setToolTip("Take each repair of a trusted kind that has been on screen. The others wait for R")
        self.discard_rest.setToolTip("Discard each flagged row that has been on screen and has no repair")
        self.accept_rest.setToolTip("Accept each undecided row that has been on screen")
        self.engine = label("", "muted")
        self.engine.setMinimumWidth(1)
        self.hint = KeyHint()

        above_scene = holding(row(self.chooser, self.place, None, self.engine, margin=5, spacing=10))
        above_rows = holding(row(None, self.discard_rest, self.repair_rest, self.accept_rest, margin=5))
        for header in (above_scene, above_rows):
            header.setFixedHeight(_HEADER_HEIGHT)
        left = column(above_scene, self.stage, spacing=0)
        right = column(above_rows, self.rows, self.hint, holding(column(self.bar), "toolbar"), spacing=0)
        right.setStretchFactor(self.rows, 1)
        self.telling = TellingPanel(self.model, context.perform)
        self._right = QStackedWidget()
        self._right.addWidget(holding(right))
        self._right.addWidget(self.telling)
        self.columns = side_by_side([holding(left), self._right], _COLUMN_WIDTHS)
        self.setLayout(column(self.columns))

        self._working = QTimer(self, singleShot=True, interval=_REPAIR_PAUSE)
        self._working.timeout.connect(self._work_out_a_repair)
        self.model.rows_changed.connect(self._show_place)
        self.model.changed.connect(self._show_rows_or_telling)
        context.review.queue_grew.connect(self._show_place)
        self.rows.seen_changed.connect(self._go_on_working)  # so that the rows are painted first
        self.controller.reading.timeout.connect(self._go_on_working)
        self.model.entered.connect(self._open_row)
        self.rows.opened.connect(self._open_row)
        self.rows.pressed.connect(context.perform)
        self.rows.hovered.connect(self.view.light)
        self.rows.seen_changed.connect(self._show_counts)
        self.controller.scene_arrived.connect(self.rows.viewport().update)

    def note_action(self, name: str) -> None:
        self.hint.note_used(name)

    def _show_rows_or_telling(self) -> None:
        if self.model.face is Face.TELLING:
            self._right.setCurrentWidget(self.telling)
            self.telling.display()
        else:
            self._right.setCurrentIndex(0)

    def _open_row(self) -> None:
        if self.model.face is not Face.EMPTY:
            self.context.show_screen("sample")

    def _go_on_working(self) -> None:
        if self.model.lacks_repairs:
            self._working.start()

    def _work_out_a_repair(self) -> None:
        with self.model.review.saving():
            self.model.work_out_a_repair()
            self._go_on_working()

    def _show_place(self) -> None:
        queue = self.model.review.queue
        rows = self.model.rows
        self.place.setText(self.model.place)
        self.place.setToolTip(f"In this queue, {queue.forecast}" if queue.forecast and queue.open else "")
        self.engine.setText(f"Scores by {rows.engine} " if rows and rows.engine else "")

    def _caption(self, verb: str, rows: list[LineupRow], key: str) -> str:
        words = f"{verb} {len(rows)}"
        if self.model.would_finish(rows):
            words = f"{words} and go on" if rows else "Go on"
        return f"{words}  {native_keys(key)}"

    def _show_counts(self) -> None:
        rows = self.model.rows
        rest = rows.rest if rows else []
        repairable = rows.repairable if rows else []
        beyond_repair = rows.beyond_repair if rows else []
        self.discard_rest.setText(self._caption("Discard", beyond_repair, "Shift+D"))
        self.discard_rest.setVisible(bool(beyond_repair))
        self.repair_rest.setText(self._caption("Repair", repairable, "Ctrl+R"))
        self.repair_rest.setVisible(bool(repairable))
        self.accept_rest.setText(self._caption("Accept", rest, "Shift+A"))
        for each in (self.discard_rest, self.repair_rest, self.accept_rest):
            each.setEnabled(self.model.can_decide_rows)

    def frame(self) -> None:
        """Toggle between framing the line-up and the current row. If a photo is showing, only close it."""
        if not self.view.photo:
            self.model.is_close_up = not self.model.is_close_up
        super().frame()

    @property
    def is_settled(self) -> bool:
        return super().is_settled and not self.model.lacks_repairs

    def splitters(self) -> dict[str, QSplitter]:
        return {"lineup-columns": self.columns}

    def release(self) -> None:
        self._working.stop()
        super().release()
