"""The dialog that makes one decision for many samples, and shows their count first."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from reviewer.core.choices import REASONS
from reviewer.core.words import counted
from reviewer.gui.forms import Form
from reviewer.gui.state.review import Review
from reviewer.gui.widgets import choice


class BulkDialog(Form):
    """Asks for one decision on many samples. None is preselected, so Enter alone decides nothing."""

    def __init__(self, parent: QWidget, review: Review, selected: Sequence[int]) -> None:
        ids = review.bulk_ids(selected)
        scope = "the rows selected in the queue" if len(selected) > 1 else "every undecided sample in this queue"
        super().__init__(parent, "Decide many at once", "Decide", f"For {scope}. One undo takes it all back.")
        self._review = review
        self._ids = ids
        self.action = choice([("Choose…", None), ("Accept", "accept"), ("Discard", "discard"), ("Unsure", "unsure")])
        self.reason = choice([("No reason", None), *((text, code) for code, text in REASONS.items())])
        self.fields.addRow("Decision", self.action)
        self.fields.addRow("Reason", self.reason)
        self.action.currentIndexChanged.connect(self._show_count)
        self._show_count()

    def _show_count(self) -> None:
        action = self.action.currentData()
        verb = self.action.currentText() if action else "Decide"
        self.reason.setEnabled(action == "discard")
        self.submit_button.setEnabled(bool(action and self._ids))
        self.submit_button.setText(f"{verb}: {counted(len(self._ids), 'sample')}")

    def submit(self) -> None:
        action = self.action.currentData()
        reason = self.reason.currentData() if action == "discard" else None
        self._review.decide_many(self._ids, action, reason)
        self.accept()
