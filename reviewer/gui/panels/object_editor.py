"""Correcting an object for its whole room: its label, its other names and its box."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QAbstractSpinBox, QDoubleSpinBox, QLineEdit, QWidget

from reviewer.core.box import Box
from reviewer.core.scenes.scene import SceneObject
from reviewer.curation.scripting.listing import correction_in_words
from reviewer.gui.state.sample import SampleModel
from reviewer.gui.widgets import button, column, label, number, row

_FARTHEST = 1e5  # metres
_THINNEST = 0.01


def _metres_field(least: float) -> QDoubleSpinBox:
    field = number(0, low=least, high=_FARTHEST, step=0.02, decimals=2)
    field.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
    field.setFixedWidth(60)
    return field


class ObjectEditor(QWidget):
    """The view of a SampleModel's object draft."""

    def __init__(self, model: SampleModel, perform: Callable[[str], None]) -> None:
        super().__init__()
        self._model = model
        self._filled_for: SceneObject | None = None
        self.heading = label("", "muted", wrap=True)
        self.label = QLineEdit()
        self.names = QLineEdit(placeholderText="what writers call it, with commas")
        centre = [_metres_field(-_FARTHEST) for _ in "xyz"]
        size = [_metres_field(_THINNEST) for _ in "xyz"]
        self.numbers = centre + size
        naming = row(label("Label", "muted"), self.label, label("Also called", "muted"), self.names)
        naming.setStretchFactor(self.label, 2)
        naming.setStretchFactor(self.names, 3)
        box = row(label("Centre", "muted"), *centre, label("Size", "muted"), *size, None, spacing=4)
        buttons = row(
            button("Snap to points", partial(perform, "snap")),
            None,
            button("Cancel  Esc", partial(perform, "cancel")),
            button("Save for the room  Enter", partial(perform, "confirm"), "primary"),
        )
        self.setLayout(column(self.heading, naming, box, buttons, spacing=4))

        for text in (self.label, self.names):
            text.textEdited.connect(self._pass_on_names)
            text.returnPressed.connect(partial(perform, "confirm"))
        for index, field in enumerate(self.numbers):
            field.valueChanged.connect(partial(self._pass_on_number, index))

    def _pass_on_names(self) -> None:
        if draft := self._model.correcting.draft:
            self._model.correcting.revise(draft.with_names(self.label.text(), self.names.text()))

    def _pass_on_number(self, index: int, value: float) -> None:
        """Set one of the box's six numbers in the draft. The others keep the decimals that their fields hide."""
        if draft := self._model.correcting.draft:
            numbers = draft.wanted.box.numbers
            numbers[index] = value
            self._model.correcting.revise(draft.with_box(Box.of(numbers)))

    def hideEvent(self, event: QHideEvent) -> None:
        self._filled_for = None

    def display(self) -> None:
        draft = self._model.correcting.draft
        assert draft is not None
        if draft.standing is not self._filled_for:
            self._filled_for = draft.standing
            self.label.setText(draft.wanted.label)
            self.names.setText(", ".join(draft.wanted.other_names))
            self.names.setFocus()
        said = "; ".join(f"{other.curator}: {correction_in_words(other)}" for other in draft.by_others)
        hint = f"Changing this overrules {said}." if said else "Drag its handles, or click another object."
        self.heading.setText(f"Correcting {draft.standing.label} #{draft.standing.id}. {hint}")
        for field, value in zip(self.numbers, draft.wanted.box.numbers, strict=True):
            with QSignalBlocker(field):
                field.setValue(value)
