"""The drop-down that names the current line-up, and lists all the line-ups in the queue."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox

from reviewer.curation.lineups import Lineup
from reviewer.gui.state.lineup import LineupModel


def _title(lineup: Lineup) -> str:
    return f"{lineup.scene_id}: {lineup.name}"


class LineupChooser(QComboBox):
    """A combo box of line-ups. A dataset has thousands, so they are added only when it opens."""

    def __init__(self, model: LineupModel) -> None:
        super().__init__(maxVisibleItems=24, minimumContentsLength=24)
        self._model = model
        self.setObjectName("lineup")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.activated.connect(model.go_to_lineup)
        model.rows_changed.connect(self._show_title)

    def _show_title(self) -> None:
        rows = self._model.rows
        self.clear()
        self.addItem(_title(rows.lineup) if rows else "This queue is empty")

    def showPopup(self) -> None:
        review = self._model.review
        if review.lineup_index is None:
            return
        titles = []
        for lineup in review.queue.lineups:
            left = len(review.queue.open.intersection(lineup.ids))
            titles.append(f"{_title(lineup)}, {left:,} left" if left else f"{_title(lineup)}, done")
        self.clear()
        self.addItems(titles)
        self.setCurrentIndex(review.lineup_index)
        super().showPopup()
