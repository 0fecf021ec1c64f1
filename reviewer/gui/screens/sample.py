"""The single-sample screen: the queue on the left, the description and scene in the middle, advice on the right."""

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QSplitter, QWidget

from reviewer.gui.pages import compile_templates
from reviewer.gui.panels.advice import AdvicePanel
from reviewer.gui.panels.description import DescriptionPanel
from reviewer.gui.panels.queue import Forecast, QueueList
from reviewer.gui.screens.base import ScreenContext
from reviewer.gui.screens.scene_screen import SceneScreen
from reviewer.gui.state.sample import SampleModel
from reviewer.gui.widgets import column, holding, side_by_side

_COLUMN_WIDTHS = (270, 716, 380)


class SampleScreen(SceneScreen):
    """Shows why one sample is wrong. If it was opened from a line-up, a decision returns there."""

    def __init__(self, parent: QWidget, context: ScreenContext) -> None:
        super().__init__(parent, context, SampleModel(context.review))
        self.forecast = Forecast(context.review)
        self.queue = QueueList(context.review)
        self.description = DescriptionPanel(self.model)
        self.advice = AdvicePanel(self.model, self.spotlight)

        left = column(self.forecast, self.queue, spacing=0)
        middle = column(self.description, self.stage, self.bar, spacing=0)
        middle.setStretchFactor(self.stage, 1)
        self.columns = side_by_side([holding(left), holding(middle), self.advice], _COLUMN_WIDTHS)
        self.setLayout(column(self.columns))
        self.forecast.renew()

        self.model.entered.connect(self.go_back)
        context.review.sample_decided.connect(self.go_back)
        self.controller.hovered.connect(self.description.light)
        self.advice.pressed.connect(self._follow_link)
        self.model.opened.connect(self._make_room_if_blind)
        self.advice.hovered.connect(self.inspector.light_link)
        self.description.hovered.connect(self.inspector.light_link)

    def warm_up(self) -> None:
        super().warm_up()
        compile_templates("description", "explanation", "fits", "listener", "trace")

    def go_back(self) -> None:
        if self.model.is_awake and self.model.review.queue.spec.lists_lineups:
            self.context.go_home()

    def _make_room_if_blind(self) -> None:
        """Hide the advice panel for a hidden sample, since it is empty and the scene needs the space."""
        shown = self.model.shown
        is_blind = shown is not None and not shown.case.may.advice
        if is_blind != self.advice.isHidden():
            self.advice.setHidden(is_blind)
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            self.spotlight.show_whole_sample()  # in the view's new size

    def _follow_link(self, link: list[str]) -> None:
        if link == ["compare"]:
            self.context.perform("compare")
        else:
            self.inspector.follow_link(link)

    def selected_ids(self) -> list[int]:
        return self.queue.selected_ids()

    def splitters(self) -> dict[str, QSplitter]:
        return {"sample-columns": self.columns, "explanation": self.advice}
