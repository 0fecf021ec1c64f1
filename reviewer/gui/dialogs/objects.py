"""The objects that curators have corrected, and rulings where they contradict each other."""

from PySide6.QtWidgets import QWidget

from reviewer.core.decisions.correction import Correction
from reviewer.curation.decisions.correcting import as_changes
from reviewer.curation.scripting.listing import changes_in_words, correction_in_words, listed_object
from reviewer.gui.pages import Sheet
from reviewer.gui.state.review import Review


class ObjectsSheet(Sheet):
    """Lists the corrected objects. Conflicts come first, with a link to uphold each side."""

    def __init__(self, parent: QWidget, review: Review) -> None:
        super().__init__(parent, "Corrected objects")
        self._review = review
        self._contested: dict[str, Correction] = {}
        self.page.pressed.connect(self._uphold)
        self._fill()

    def _fill(self) -> None:
        objects = sorted(self._review.project.corrections.settled(), key=lambda item: not item.conflicts)
        self._contested = {side.id: side for item in objects for side in item.conflicts}
        self.page.fill(
            "objects",
            keep_place=True,
            objects=[(item, changes_in_words(listed_object(item))) for item in objects],
            in_words=correction_in_words,
            problem=self._review.problem,
        )

    def _uphold(self, link: list[str]) -> None:
        side = self._contested[link[-1]]
        self._review.correct(side.scene_id, side.object_id, as_changes(self._review.project, side), ruling=True)
        self._fill()
