"""Importing a run that was made elsewhere."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit

from reviewer.core.run import Progress
from reviewer.engines import importing
from reviewer.engines.standing import keep_the_scores, put_first
from reviewer.formats.predictions import Scale
from reviewer.gui.forms import Form
from reviewer.gui.project_page import ProjectPage
from reviewer.gui.widgets import PathField, choice
from reviewer.store.project import Project

_SCALES = {
    "0 (toxic) to 10 (sound)": None,
    "0 (toxic) to 1 (sound)": Scale(0, 1),
    "0 (sound) to 1 (toxic)": Scale(1, 0),
    "1 (toxic) to 5 (sound)": Scale(1, 5),
    "0 (toxic) to 100 (sound)": Scale(0, 100),
}


class ImportRunDialog(Form):
    """Takes predictions, scores, or a folder of LLM-Grounder's logs."""

    def __init__(self, page: ProjectPage) -> None:
        explanation = "A pred.json or a table of scores. For LLM-Grounder's logs, type the path of their folder."
        super().__init__(page, "Import a run", "Import", explanation)
        self._project_path = page.project.path
        self.file = PathField(page.project.path.with_name("pred.json"), "Results (*)", is_to_be_read=True)
        self.name = QLineEdit(placeholderText="by default the file's")
        self.scale = choice([(title, title) for title in _SCALES])
        self.drives = QCheckBox("Its scores drive the queue")
        self.fields.addRow("From", self.file)
        self.fields.addRow("Name", self.name)
        self.fields.addRow("Scores run from", self.scale)
        self.fields.addRow("", self.drives)
        self.file.text.textChanged.connect(self.offer_again)
        self.scale.currentIndexChanged.connect(self.offer_again)
        self.finished.connect(lambda: page.reload())

    def submit(self) -> None:
        path: Path = self.file.path
        name = self.name.text().strip() or None
        scale = _SCALES[self.scale.currentData()]
        drives = self.drives.isChecked()

        def work(project: Project, progress: Progress) -> str:
            in_use = project.runs.in_use()
            with project.db.writing():
                imported = importing.import_run(project, path, name=name, scale=scale)
                if imported.run.kind == "jury" and drives:
                    put_first(project, imported.run)
                elif imported.run.kind == "jury":
                    keep_the_scores(project, in_use)
            return "\n".join([f"Imported {importing.summary_of(imported)}.", *importing.warnings_about(imported)])

        self.carry_out(self._project_path, work, "Importing")
