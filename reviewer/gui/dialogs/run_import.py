"""Importing a run that was made elsewhere."""

from pathlib import Path

from PySide6.QtWidgets import QLineEdit

from reviewer.core.results.run import Progress
from reviewer.engines import importing
from reviewer.formats.results.predictions import Scale
from reviewer.gui.forms import Form
from reviewer.gui.project_page import ProjectPage
from reviewer.gui.widgets import PathField, choice
from reviewer.store.project import Project

_SCALES = {
    "not stated: 0 to 10, unless they look otherwise": None,
    "0 (toxic) to 10 (sound)": Scale(0, 10),
    "0 (toxic) to 1 (sound)": Scale(0, 1),
    "0 (sound) to 1 (toxic)": Scale(1, 0),
    "1 (toxic) to 5 (sound)": Scale(1, 5),
    "0 (toxic) to 100 (sound)": Scale(0, 100),
}


class ImportRunDialog(Form):
    """Imports predictions, scores, or a folder of LLM-Grounder's logs as a run."""

    def __init__(self, page: ProjectPage) -> None:
        explanation = "A pred.json or a table of scores. For a folder of predictions or logs, type its path."
        super().__init__(page, "Import a run", "Import", explanation)
        self._project_path = page.project.path
        self.file = PathField(page.project.path.with_name("pred.json"), "Results (*)", is_to_be_read=True)
        self.name = QLineEdit(placeholderText="by default, the file's name")
        self.scale = choice([(title, title) for title in _SCALES])
        self.fields.addRow("From", self.file)
        self.fields.addRow("Name", self.name)
        self.fields.addRow("Scores run from", self.scale)
        self.proposals = QLineEdit(placeholderText="the detector's boxes, if the picks are only their numbers")
        self.fields.addRow("Proposals", self.proposals)
        self.proposals.textChanged.connect(self.offer_again)
        self.file.text.textChanged.connect(self.offer_again)
        self.scale.currentIndexChanged.connect(self.offer_again)
        self.finished.connect(lambda: page.reload())

    def submit(self) -> None:
        path: Path = self.file.path
        name = self.name.text().strip() or None
        scale = _SCALES[self.scale.currentData()]
        proposals = Path(self.proposals.text().strip()).expanduser() if self.proposals.text().strip() else None

        def work(project: Project, progress: Progress) -> str:
            imported = importing.import_run(project, path, name=name, scale=scale, proposals=proposals)
            return "\n".join([f"Imported {importing.summary_of(imported)}.", *imported.notes])

        self.carry_out(self._project_path, work, "Importing")
