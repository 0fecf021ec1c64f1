"""Asking a model to draft a repair."""

from PySide6.QtWidgets import QWidget

from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import Progress
from reviewer.engines.geometry.repair.repairs import Repair
from reviewer.engines.lineup.single_rewrite import draft_rewrite
from reviewer.gui.dialogs.endpoints import model_choices
from reviewer.gui.forms import Form
from reviewer.gui.state.sample import SampleModel
from reviewer.gui.widgets import choice
from reviewer.store.project import Project

_EXPLANATION = (
    "Three short calls with the description and the objects' labels and boxes. "
    "If a blind reading of the draft finds the target, the draft opens in the editor."
)


class RewriteDialog(Form):
    """Asks a chosen model for a rewrite, and opens its draft in the editor."""

    def __init__(self, parent: QWidget, model: SampleModel) -> None:
        endpoints = model_choices()
        if not endpoints:
            raise ReviewerError("No model is set up. Add one under Run > Endpoints.")
        super().__init__(parent, "Ask a model for a rewrite", "Ask", _EXPLANATION)
        self._model = model
        self.engine = choice(endpoints)
        self.fields.addRow("Model", self.engine)

    def submit(self) -> None:
        review = self._model.review
        case = review.case
        if case is None or case.scene is None:
            self.fail("This sample has no scene.")
            return
        scene = case.scene
        endpoint = self.engine.currentData()

        def draft(project: Project, progress: Progress) -> Repair:
            return draft_rewrite(project, case.sample, scene, endpoint=endpoint, progress=progress)

        def take(repair: Repair) -> None:
            self.accept()
            self._model.try_repair(repair)

        self.work_on(review.project.path, draft, "Asking", done=take, failed=self.fail)
