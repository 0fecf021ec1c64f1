"""The dialogs that assign samples to curators, and merge their work."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QLineEdit

from reviewer.core.results.run import Progress
from reviewer.core.words import counted
from reviewer.curation.bundles import Assignment, assign, merge_all
from reviewer.curation.decisions.correcting import conflicts_in_words
from reviewer.curation.queues import QueueSpec, selection_of
from reviewer.gui.forms import Form
from reviewer.gui.project_page import ProjectPage
from reviewer.gui.widgets import PathField, number
from reviewer.store.project import Project

_WHAT_FOLLOWS = (
    "Give each curator their folder, to open with File > Open project. "
    "Once the folders are back, Team > Merge brings in their answers."
)


class AssignDialog(Form):
    """Splits the queue between curators, as bundles."""

    def __init__(self, page: ProjectPage, spec: QueueSpec) -> None:
        explanation = "The open samples are split by scene. Each bundle is a folder that opens without the dataset."
        super().__init__(
            page, "Assign the audit" if spec.mode == "audit" else "Assign this queue", "Make bundles", explanation
        )
        self._spec = spec
        self._page = page
        self.curators = QLineEdit(placeholderText="names, separated by commas")
        self.overlap = number(10, low=0, high=100, step=5)
        self.overlap.setSuffix(" %")
        self.folder = PathField(page.project.path.with_name("bundles"))
        self.blind = QCheckBox("Open in blind review")
        self.blind.setChecked(spec.is_blind)
        self.fields.addRow("Curators", self.curators)
        self.fields.addRow("Seen by two", self.overlap)
        self.fields.addRow("Write to", self.folder)
        self.fields.addRow("", self.blind)

    def submit(self) -> None:
        spec = self._spec
        folder = self.folder.path
        curators = self.curators.text().strip(", ").split(",")
        overlap = self.overlap.value() / 100
        blind = self.blind.isChecked()

        def work(project: Project, progress: Progress) -> str:
            selection = selection_of(project, spec)
            is_an_audit = spec.mode == "audit"
            if not is_an_audit:
                selection = replace(selection, statuses=("pending",))
            bundles = assign(project, folder, Assignment(curators, selection, overlap, blind, is_an_audit), progress)
            lines = [f"{bundle.path}: {counted(bundle.samples, 'sample')}" for bundle in bundles]
            return "\n".join([*lines, _WHAT_FOLLOWS])

        self.carry_out(self._page.project.path, work, "Packing scenes")


class MergeDialog(Form):
    """Merges curators' bundles back into the project."""

    def __init__(self, page: ProjectPage) -> None:
        explanation = (
            "Bring in decisions and runs from the bundles or project copies in a folder. Merging twice does no harm."
        )
        super().__init__(page, "Merge", "Merge", explanation)
        self._page = page
        self.folder = PathField(page.project.path.with_name("bundles"))
        self.fields.addRow("From", self.folder)
        self.finished.connect(lambda: page.reload())

    def submit(self) -> None:
        folder = self.folder.path

        def work(project: Project, progress: Progress) -> str:
            lines = [f"{path.name}: {merged}" for path, merged in merge_all(project, [folder], progress)]
            conflicts = project.states.count_statuses().get("conflict", 0)
            lines.append(f"In conflict: {counted(conflicts, 'sample')}.")
            if objects := conflicts_in_words(project):
                lines.append(f"Corrected differently: {objects}. Rule under Team > Corrected objects.")
            return "\n".join([*lines, *progress.notes])

        self.carry_out(self._page.project.path, work, "Merging")
