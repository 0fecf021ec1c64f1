"""The dialogs that import data, with a preview of what is found and missing, and locate scans that have moved."""

from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFileDialog, QLineEdit, QListWidget, QWidget

from reviewer.core.choices import UP_AXES
from reviewer.core.results.run import Progress
from reviewer.core.scenes.frame import UNITS, Frame, read_unit
from reviewer.core.scenes.scene import Finding
from reviewer.curation.imports import importing
from reviewer.curation.imports.checks import LEFT_OUT_KINDS, SERIOUS_KINDS, by_kind, check_import
from reviewer.engines.runs.choice import RunRequest
from reviewer.engines.start import run_engine
from reviewer.gui.forms import Form
from reviewer.gui.pages import Page
from reviewer.gui.project_page import ProjectPage
from reviewer.gui.widgets import PathField, button, choice, column, row
from reviewer.store.project import Project

_PATTERN = "Descriptions (*.json *.jsonl *.csv *.tsv *.xlsx);;All files (*)"
_TYPING = 500  # ms without a keystroke, before the files are read with the encoding or unit that was typed
_EXPLANATION = (
    "ScanRefer, Nr3D, Sr3D, Multi3DRefer or your own table, and the folders that hold their scenes. "
    "Your files are only read."
)


class PathList(QWidget):
    """A list of files or folders, with buttons to add and remove one."""

    changed = Signal()

    def __init__(self, browse: Callable[[], Iterable[str]]) -> None:
        super().__init__()
        self._list = QListWidget()
        self._list.setFixedHeight(68)
        buttons = column(button("Add…", lambda: self.add(browse())), button("Remove", self._remove))
        self.setLayout(row(self._list, buttons))

    @property
    def paths(self) -> list[Path]:
        return [Path(self._list.item(index).text()) for index in range(self._list.count())]

    def add(self, paths: Iterable[str]) -> None:
        self._list.addItems([path for path in paths if path and Path(path) not in self.paths])
        self.changed.emit()

    def _remove(self) -> None:
        """Remove the selected path, or else the last."""
        self._list.takeItem(self._list.currentRow() if self._list.currentItem() else self._list.count() - 1)
        self.changed.emit()


@dataclass(frozen=True)
class _Preview:
    """What an import would add, and what is odd about it."""

    plan: importing.Import
    findings: list[Finding]


class ImportDialog(Form):
    """Reads files and folders as they are added, and writes nothing until the curator has seen what was found."""

    def __init__(self, parent: QWidget, path: Path, imported: Callable[[Path], None], *, is_new: bool = False) -> None:
        super().__init__(parent, "New project" if is_new else "Import", "Import", _EXPLANATION)
        self._imported = imported
        self._is_new = is_new
        self._plan: importing.Import | None = None
        self.project = PathField(path, "Reviewer projects (*.reviewer)")
        self.project.setEnabled(is_new)
        self.files = PathList(self._browse_for_files)
        self.scans = PathList(lambda: [QFileDialog.getExistingDirectory(self, "A folder of scans")])
        self.encoding = QLineEdit(placeholderText="such as cp1251 or shift_jis; only if the files need it")
        self.up = choice([("z, or as before", None), *((axis, axis) for axis in UP_AXES)])
        self.unit = QLineEdit(placeholderText=f"{', '.join(UNITS)} or a length in metres; only if the scans need it")
        self.preview = Page()
        self.preview.setObjectName("inset")
        self.preview.setMinimumSize(520, 200)
        self.fields.addRow("Project", self.project)
        self.fields.addRow("Descriptions", self.files)
        self.fields.addRow("Encoding", self.encoding)
        self.fields.addRow("Scans", self.scans)
        self.fields.addRow("Up axis", self.up)
        self.fields.addRow("Unit", self.unit)
        self.fields.addRow("Found", self.preview)

        self._typing = QTimer(self, singleShot=True, interval=_TYPING)
        self._typing.timeout.connect(self._read)
        self.encoding.textChanged.connect(self._await_typing)
        self.unit.textChanged.connect(self._await_typing)
        self.up.currentIndexChanged.connect(self._read)
        self.files.changed.connect(self._read)
        self.scans.changed.connect(self._read)
        self._read()

    def _browse_for_files(self) -> list[str]:
        chosen, _ = QFileDialog.getOpenFileNames(self, "Descriptions", "", _PATTERN)
        return chosen

    def _await_typing(self) -> None:
        """Wait for typing to pause, and meanwhile block importing what was read with the previous setting."""
        self.tasks.forget()
        self.submit_button.setEnabled(False)
        self._typing.start()

    def _read(self) -> None:
        path = self.project.path
        files = self.files.paths
        scans = self.scans.paths
        encoding = self.encoding.text().strip() or None
        up = self.up.currentData()
        unit = self.unit.text().strip()
        progress = Progress()
        self._plan = None
        self.follow({"Reading scenes": progress})
        self.submit_button.setEnabled(False)
        self.say("")
        changes_only_scans = bool(scans or up or unit) and not self._is_new
        if not files and not changes_only_scans:
            self.tasks.forget()
            self.preview.fill("note", text="Add a file of descriptions to see what is found.")
            return

        def read() -> _Preview:
            options = importing.ImportOptions(encoding=encoding, frame=Frame(up, read_unit(unit) if unit else None))
            with nullcontext() if self._is_new else Project(path) as project:
                plan = importing.prepare(project, files, scans, options, progress=progress)
                return _Preview(plan, check_import(plan, project))

        self.preview.fill("note", text="Reading…")
        self.tasks.run(read, done=self._show, failed=self._refuse)

    def _refuse(self, message: str) -> None:
        self.preview.fill("note", text="Nothing can be imported yet.")
        self.complain(message)

    def _show(self, found: _Preview) -> None:
        self._plan = found.plan
        self.say("")
        self.preview.fill(
            "import", plan=found.plan, findings=by_kind(found.findings), serious=SERIOUS_KINDS, left_out=LEFT_OUT_KINDS
        )
        self.submit_button.setEnabled(True)

    def submit(self) -> None:
        path = self.project.path
        plan = self._plan
        assert plan is not None
        if self._is_new and path.exists():
            self.fail(f"{path} exists already. Choose another name, or open it and use File > Import.")
            return
        judging = Progress()
        grounding = Progress()

        def work() -> None:
            judging.raise_if_cancelled()
            with Project(path, create=True) as project:
                importing.commit(project, plan)
                if self._is_new:  # so that there is a queue to begin with
                    run_engine(project, RunRequest("jury"), judging)
                    grounding.raise_if_cancelled()
                    run_engine(project, RunRequest("ground"), grounding)

        def finish(_: None) -> None:
            self.accept()
            self._imported(path)

        self.say("Importing…")
        self.follow({"Step 1 of 2, scoring with the geometry engine": judging, "Step 2 of 2, grounding": grounding})
        self.submit_button.setEnabled(False)
        self.tasks.run(work, done=finish, failed=self.fail)


class RelocateDialog(Form):
    """Asks for the folder that a project's scans have moved to."""

    def __init__(self, page: ProjectPage) -> None:
        explanation = "Point the project at the folder that its scans have moved to."
        super().__init__(page, "Locate scans", "Locate", explanation)
        self._project_path = page.project.path
        self.folder = PathField(page.project.path.parent)
        self.fields.addRow("Scans", self.folder)
        self.finished.connect(lambda: page.reload_scenes())

    def submit(self) -> None:
        folder = self.folder.path
        self.carry_out(
            self._project_path,
            lambda project, progress: importing.relocate(project, [folder], progress),
            "Reading scenes",
        )
