"""The dialogs that draw an audit, and have a model answer it."""

from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import Progress
from reviewer.core.words import counted
from reviewer.curation.audits.audit import Draw, draw_audit
from reviewer.curation.audits.model_audit import read_blind, reading_request
from reviewer.curation.queues import QueueSpec, audit_or_newest
from reviewer.engines.runs.choice import RunOptions
from reviewer.engines.start import estimate_run
from reviewer.gui.dialogs.endpoints import model_choices
from reviewer.gui.forms import Form
from reviewer.gui.project_page import ProjectPage
from reviewer.gui.widgets import choice, number
from reviewer.reports.plan import CHECKING
from reviewer.store.project import Project
from reviewer.store.tables import meta


class AuditDialog(Form):
    """Draws an audit of another size than the plan's, and makes it the queue."""

    def __init__(self, page: ProjectPage) -> None:
        explanation = (
            "A random sample, to be answered blind. The release is what the plan's choice for the rest leaves."
        )
        super().__init__(page, "Draw an audit", "Draw", explanation)
        self._page = page
        self.population = choice([("The release", False), ("The source, as it was imported", True)])
        self.count = number(CHECKING, low=1, high=1e6, step=50)
        self.seed = number(0, low=0, high=1e9)
        self.fields.addRow("From", self.population)
        self.fields.addRow("Rows", self.count)
        self.fields.addRow("Seed", self.seed)

    def submit(self) -> None:
        page = self._page
        threshold = (page.project.meta.get(meta.PLAN) or meta.PlanChoices()).threshold
        wanted = Draw(
            int(self.count.value()), threshold, int(self.seed.value()), of_the_source=self.population.currentData()
        )

        def draw(project: Project, progress: Progress) -> None:
            audit = draw_audit(project, wanted)
            progress.raise_if_cancelled()
            project.audits.add(audit)

        def begin(_: None) -> None:
            self.accept()
            page.load(QueueSpec("audit"))
            page.go_home()

        self.work_on(page.project.path, draw, "Drawing", done=begin, failed=self.fail)


class ModelAuditDialog(Form):
    """Shows what it would cost for a model to answer the rest of an audit, and then has it do so."""

    def __init__(self, page: ProjectPage, audit_id: str | None) -> None:
        endpoints = model_choices()
        if not endpoints:
            raise ReviewerError("No model is set up. Add one under Run > Endpoints.")
        self._audit = audit_or_newest(page.project, audit_id)
        explanation = "It reads the rows that nobody has answered, without their targets. The report will say so."
        super().__init__(page, "Have a model answer the audit", "Ask", explanation)
        self._path = page.project.path
        self.engine = choice(endpoints)
        self.fields.addRow("Model", self.engine)
        self.engine.currentIndexChanged.connect(self._estimate)
        self.finished.connect(lambda: page.front.enter())
        self._estimate()

    def _estimate(self) -> None:
        endpoint = self.engine.currentData()

        def estimate(project: Project, progress: Progress) -> str:
            found = estimate_run(project, reading_request(project, self._audit, endpoint, RunOptions()))
            cost = "" if found.dollars is None else f" and ${found.dollars:,.2f}"
            return f"That takes about {counted(found.calls, 'call')}{cost}."

        def offer(size: str) -> None:
            self.say(size)
            self.submit_button.setEnabled(True)

        self.work_on(self._path, estimate, "Counting", done=offer, failed=self.complain)

    def submit(self) -> None:
        endpoint = self.engine.currentData()

        def read(project: Project, progress: Progress) -> str:
            read_blind(project, reading_request(project, self._audit, endpoint, RunOptions()), progress)
            return " ".join(filter(None, [f"{endpoint.model}: {progress.summary}.", progress.first_failure]))

        self.carry_out(self._path, read, "Reading")
