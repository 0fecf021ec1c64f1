"""Dialogs that show the pictures an agent looked at, and a juror's opinion with the pictures it saw."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QPixmap
from PySide6.QtWidgets import QDialog, QLabel, QWidget

from reviewer.core.results.verdict import Verdict
from reviewer.core.scenes.view import Camera
from reviewer.gui.background import LatestTaskRunner
from reviewer.gui.pages import Sheet
from reviewer.gui.scene.cropping import Pictures, pictures_of
from reviewer.gui.widgets import button, column, label, row
from reviewer.pictures.scene_pictures import ScenePictures
from reviewer.store.tables.runs import Result

_HEIGHT = 600  # pixels of an enlarged picture
_JUROR_WIDTH = 520  # pixels of a picture that a juror saw


class PictureDialog(QDialog):
    """Pages through pictures, and moves the camera to where one was taken."""

    def __init__(self, parent: QWidget, pictures: Pictures, look_from: Callable[[Camera], None]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Pictures")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._pictures = pictures
        self._index = 0
        self._look_from = look_from
        self._picture = QLabel()
        self.caption = label("", "muted")
        buttons = [
            button("Previous  ←", lambda: self._turn(-1)),
            button("Next  →", lambda: self._turn(1)),
            button("Move the camera here  Enter", self._look),
        ]
        for each in buttons:
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(column(self._picture, row(self.caption, None, *buttons), margin=10))
        self._turn(0)

    def _turn(self, shift: int) -> None:
        self._index = (self._index + shift) % len(self._pictures)
        view, image = self._pictures[self._index]
        pixmap = QPixmap.fromImage(image).scaledToHeight(_HEIGHT, Qt.TransformationMode.SmoothTransformation)
        origin = "rendered from the scan" if view.frame is None else f"photo {view.frame}"
        self._picture.setPixmap(pixmap)
        self.caption.setText(f"{self._index + 1} of {len(self._pictures)}: {origin}")

    def _look(self) -> None:
        self._look_from(self._pictures[self._index].view.camera)
        self.accept()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._look()
        elif event.key() == Qt.Key.Key_Left:
            self._turn(-1)
        elif event.key() in (Qt.Key.Key_Right, Qt.Key.Key_P):
            self._turn(1)
        else:
            super().keyPressEvent(event)


class JurorDialog(Sheet):
    """Shows one juror's opinion or, if `juror` is "judge", the whole deliberation."""

    def __init__(
        self, parent: QWidget, result: Result[Verdict], juror: str, scene_pictures: ScenePictures | None
    ) -> None:
        super().__init__(parent, f"{juror.capitalize()} – {result.run.name}", width=820)
        self._tasks = LatestTaskRunner(self)
        self._result = result
        self._juror = juror
        verdict = result.value
        self._seen = verdict.views_of(juror)
        self._show([])
        views = [verdict.views[index] for index in self._seen]
        if views and scene_pictures:
            self._tasks.run(
                lambda: pictures_of(scene_pictures, views),
                done=self._show,
                failed=lambda message: self._show([], message),
            )

    def _show(self, pictures: Pictures, problem: str = "") -> None:
        width = round(_JUROR_WIDTH * self.devicePixelRatio())  # rich text would scale them roughly
        images = {
            f"view{index}": picture.image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            for index, picture in zip(self._seen, pictures, strict=False)
        }
        self.page.fill(
            "juror",
            pictures=images,
            result=self._result,
            juror=self._juror,
            shown=self._seen,
            loaded=bool(images),
            width=_JUROR_WIDTH,
            problem=problem,
        )

    def done(self, result: int) -> None:
        self._tasks.abandon()
        super().done(result)
