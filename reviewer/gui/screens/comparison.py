"""The comparison screen: the sample and its scene on the left, every run's result in columns on the right."""

from PySide6.QtWidgets import QSplitter, QWidget

from reviewer.gui.panels.comparison import ComparisonPanel
from reviewer.gui.panels.description import DescriptionPanel
from reviewer.gui.screens.base import ScreenContext
from reviewer.gui.screens.scene_screen import SceneScreen
from reviewer.gui.state.comparison import ComparisonModel
from reviewer.gui.widgets import column, holding, side_by_side

_COLUMN_WIDTHS = (536, 830)


class ComparisonScreen(SceneScreen):
    """Shows what each model says. It stays in front from one sample to the next, until it is left."""

    model: ComparisonModel

    def __init__(self, parent: QWidget, context: ScreenContext) -> None:
        super().__init__(parent, context, ComparisonModel(context.review))
        self.description = DescriptionPanel(self.model)
        self.runs = ComparisonPanel(self.model, self.spotlight, lambda: self.inspector.scene_pictures)
        left = column(self.description, self.stage, self.bar, spacing=0)
        left.setStretchFactor(self.stage, 1)
        self.columns = side_by_side([holding(left), self.runs], _COLUMN_WIDTHS)
        self.setLayout(column(self.columns))

        self.controller.scene_arrived.connect(self.runs.display)
        self.controller.hovered.connect(self.description.light)
        self.description.hovered.connect(self.inspector.light_link)
        self.runs.pressed.connect(self.inspector.follow_link)

    def go_back(self) -> None:
        self.context.go_home()

    @property
    def is_settled(self) -> bool:
        return super().is_settled and not self.runs.tasks.busy

    def splitters(self) -> dict[str, QSplitter]:
        return {"comparison-columns": self.columns, "comparison-rows": self.runs.rows}

    def release(self) -> None:
        self.runs.tasks.close()
        super().release()
