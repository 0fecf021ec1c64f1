"""The 3D view with the crops under it or, where the space is wide, beside it."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from reviewer.gui.panels.crops import CropPanel
from reviewer.gui.scene.view import SceneView

_WIDE = 1.5  # the aspect ratio above which the crops go beside the view
_SHARE = 0.3  # of the stage, for the crops
_MOST_FOR_CROPS = 340  # pixels


class Stage(QWidget):
    """Holds a screen's crops and, while that screen is in front, the window's single 3D view."""

    def __init__(self, view: SceneView) -> None:
        super().__init__()
        self.setMinimumSize(460, 260)
        self.view = view
        self.crops = CropPanel(self)
        self.crops.hide()

    def take_view(self) -> None:
        if self.view.parentWidget() is not self:
            self.view.setParent(self)
            self._arrange()
        self.view.show()

    def show_crops(self, *, wanted: bool) -> None:
        if wanted == self.crops.isHidden():
            self.crops.setVisible(wanted)
            self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        width = self.width()
        height = self.height()
        has_crops = not self.crops.isHidden()
        if has_crops and width > _WIDE * height:
            width -= min(round(_SHARE * width), height // 2, _MOST_FOR_CROPS)
            self.crops.setGeometry(width, 0, self.width() - width, height)
        elif has_crops:
            height -= min(round(_SHARE * height), _MOST_FOR_CROPS)
            self.crops.setGeometry(0, height, width, self.height() - height)
        if self.view.parentWidget() is self:
            self.view.setGeometry(0, 0, width, height)
