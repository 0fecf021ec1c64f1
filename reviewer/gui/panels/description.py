"""The description above the scene, with its words coloured."""

from reviewer.gui.pages import Page
from reviewer.gui.state.sample import SampleModel


class DescriptionPanel(Page):
    """The view of the current sample's description."""

    def __init__(self, model: SampleModel) -> None:
        super().__init__()
        self._model = model
        self.setFixedHeight(92)
        self.setObjectName("description")
        model.changed.connect(self.light)

    def light(self, object_id: int | None = None) -> None:
        """Show the description, with the words about this object marked."""
        shown = self._model.shown
        if shown is None:
            self.fill("note", text="This queue is empty. Choose another, loosen the filters, or run the jury.")
            return
        self.fill(
            "description",
            keep_place=object_id is not None,
            case=shown.case,
            sample=shown.sample,
            words=shown.words,
            lit=object_id,
            editing=shown.is_editing,
        )
