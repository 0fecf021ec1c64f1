"""The dialogs that export the cleaned split, with a preview of the counts, and write the report."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox

from reviewer.core.results.run import Progress
from reviewer.export.plan import ExportPlan, Policy, plan_export
from reviewer.export.writing import Extras, export_split
from reviewer.gui.forms import Form
from reviewer.gui.pages import Page
from reviewer.gui.project_page import ProjectPage
from reviewer.gui.widgets import PathField, choice, label, row, score_field
from reviewer.reports.breakdown import flow_table
from reviewer.reports.paper.page import ReportOptions, write_report
from reviewer.reports.team import team_figures
from reviewer.reports.team_tables import agreement_tables
from reviewer.store.project import Project
from reviewer.store.tables import meta

_CONFLICTS = (
    ("Do not export while there are any", "refuse"),
    ("Keep the source row", "keep"),
    ("Drop the row", "drop"),
)
_UNSCORED = (
    ("Do not export while there are any", "refuse"),
    ("Keep them", "keep"),
    ("Drop them", "drop"),
)


class _PolicyForm(Form):
    """Asks where to write, and what becomes of undecided samples and of conflicts."""

    policy_changed = Signal()

    def __init__(self, page: ProjectPage, title: str, verb: str, explanation: str, *, destination: PathField) -> None:
        super().__init__(page, title, verb, explanation)
        self.project_path = page.project.path
        self.destination = destination
        self.by_score = QCheckBox("Drop those that score at most")
        planned = (page.project.meta.get(meta.PLAN) or meta.PlanChoices()).threshold
        self.threshold = score_field(page.filters.spec.threshold if planned is None else planned)
        self.unscored = choice(_UNSCORED)
        self.conflicts = choice(_CONFLICTS)
        self.fields.addRow("Write to", destination)
        self.fields.addRow("Undecided samples", row(self.by_score, self.threshold, None))
        self.fields.addRow("Scores from", label(page.project.runs.scoring_in_words(), "muted", wrap=True))
        self.fields.addRow("Without a score", self.unscored)
        self.fields.addRow("Conflicts", self.conflicts)
        if planned is not None:
            self.by_score.setChecked(True)
        self.fields.setRowVisible(self.unscored, self.by_score.isChecked())

        self.by_score.toggled.connect(partial(self.fields.setRowVisible, self.unscored))
        self.by_score.toggled.connect(self.policy_changed)
        self.unscored.currentIndexChanged.connect(self.policy_changed)
        self.threshold.valueChanged.connect(self.policy_changed)
        self.conflicts.currentIndexChanged.connect(self.policy_changed)
        self.policy_changed.connect(self.offer_again)
        destination.text.textChanged.connect(self.offer_again)

    @property
    def policy(self) -> Policy:
        threshold = self.threshold.value() if self.by_score.isChecked() else None
        return Policy(threshold, self.conflicts.currentData(), unscored=self.unscored.currentData())


class ExportDialog(_PolicyForm):
    """Shows what would become of the rows, and then writes the cleaned split."""

    def __init__(self, page: ProjectPage) -> None:
        folder = PathField(page.project.path.with_name(f"{page.project.path.stem}-cleaned"))
        explanation = "Each source file is written under its own name, with a manifest and a patch."
        super().__init__(page, "Export the cleaned split", "Export", explanation, destination=folder)
        self.subsets = QCheckBox("Toxic and control splits")
        self.tables = QCheckBox("Tables of scores and decisions")
        self.companion = PathField(
            page.project.path, "Lists and arrays (*.json *.jsonl *.npy *.txt)", is_to_be_read=True
        )
        self.companion.text.clear()
        self.companion.text.setPlaceholderText("a file with an entry for each row, such as BUTD-DETR's spans")
        self.companion.text.textChanged.connect(self.offer_again)
        self.preview = Page()
        self.preview.setObjectName("inset")
        self.preview.setMinimumSize(660, 230)
        self.fields.addRow("Also", row(self.subsets, self.tables, None))
        self.fields.addRow("Carry along", self.companion)
        self.fields.addRow(self.preview)

        self.subsets.toggled.connect(self.offer_again)
        self.tables.toggled.connect(self.offer_again)
        self.policy_changed.connect(self._count)
        self._count()

    def _count(self) -> None:
        policy = self.policy
        self.work_on(
            self.project_path,
            lambda project, progress: plan_export(project, policy),
            "Counting",
            done=self._show,
            failed=self._refuse,
        )

    def _refuse(self, message: str) -> None:
        self.preview.fill("note", text="")
        self.complain(message)

    def _show(self, plan: ExportPlan) -> None:
        self.preview.fill("tables", tables=[flow_table(plan)])
        self.say("\n".join(f"Note: {warning} ({len(keys):,})." for warning, keys in plan.warnings.items()))
        self.submit_button.setEnabled(True)

    def submit(self) -> None:
        folder = self.destination.path
        policy = self.policy
        companions = [self.companion.path] if self.companion.text.text().strip() else []
        extras = Extras(subsets=self.subsets.isChecked(), tables=self.tables.isChecked(), companions=companions)

        def work(project: Project, progress: Progress) -> str:
            manifest = export_split(project, folder, policy, extras, progress=progress)
            rows = sum(file["rows"] for file in manifest["files"])
            notes = [f"Note: {warning}." for warning in manifest["warnings"]]
            return "\n".join([f"Wrote {rows:,} rows to {folder}.", *notes])

        self.carry_out(self.project_path, work, "Writing")


class ReportDialog(_PolicyForm):
    """Writes the page for a paper's appendix."""

    def __init__(self, page: ProjectPage) -> None:
        file = PathField(page.project.path.with_suffix(".html"), "Web pages (*.html)")
        explanation = "One self-contained page for a paper's appendix. Choose as you did for the export."
        super().__init__(page, "Write the report", "Write", explanation, destination=file)
        self.pictures = QCheckBox("Include pictures of the scans; check that their licence allows it")
        self.pictures.setChecked(True)
        self.pictures.toggled.connect(self.offer_again)
        self.fields.addRow("", self.pictures)

    def submit(self) -> None:
        path = self.destination.path
        policy = self.policy
        options = ReportOptions(pictures=self.pictures.isChecked())

        def work(project: Project, progress: Progress) -> str:
            team = agreement_tables(team_figures(project, policy.flagged_at))
            remark = write_report(project, path, policy, team, options=options, progress=progress)
            return f"Wrote {path}. {remark}"

        self.carry_out(self.project_path, work, "Writing")
