"""Running the jury or the agent, with the cost shown first."""

from typing import Any

from PySide6.QtWidgets import QCheckBox

from reviewer.core.errors import ReviewerError
from reviewer.core.run import GEOMETRY, Progress, RunKind
from reviewer.core.selection import EVERYTHING, Selection
from reviewer.core.words import counted
from reviewer.curation.queues import selection_of
from reviewer.grounder.finders.base import FINDERS, FinderSettings
from reviewer.grounder.grounding import GroundOptions, agent_job, ground_with_geometry
from reviewer.gui.forms import Form, PathField, choice, number
from reviewer.gui.project_page import ProjectPage
from reviewer.jury.judging import judge_with_geometry
from reviewer.jury.model_jury import JuryOptions, jury_job
from reviewer.jury.rewrite import draft_rewrite
from reviewer.llm.endpoint import Endpoint, named_endpoints
from reviewer.llm.job import Job, run_live
from reviewer.llm.rehearsal import rehearse
from reviewer.spatial.repair import Repair
from reviewer.store.project import Project


def _job(
    project: Project,
    endpoint: Endpoint,
    selection: Selection,
    progress: Progress,
    options: JuryOptions | GroundOptions,
) -> Job[Any]:
    if isinstance(options, JuryOptions):
        return jury_job(project, endpoint, selection, progress, options)
    return agent_job(project, endpoint, selection, progress, options)


def _models() -> list[tuple[str, object]]:
    return [(f"{name}: {endpoint.model} at {endpoint.host}", endpoint) for name, endpoint in named_endpoints().items()]


class RunDialog(Form):
    def __init__(self, page: ProjectPage, kind: RunKind) -> None:
        models = _models()
        super().__init__(
            page,
            "Run the jury" if kind == "jury" else "Run the agent",
            "Run",
            "Review goes on meanwhile. Models are added under Run > Endpoints.",
        )
        self._page, self._kind, case = page, kind, page.review.case
        self.engine = choice([(f"{GEOMETRY}: built in, free and offline", None), *models])
        scopes = [("Every sample", EVERYTHING)]
        if case:
            scopes = [
                ("This queue", selection_of(page.project, page.review.queue.spec)),
                ("This sample", Selection(keys=(case.sample.key,))),
                *scopes,
            ]
        self.scope, self.finder = (
            choice(scopes),
            choice([(name, name) for name in FINDERS if name not in ("openscene", "lerf")]),
        )
        self.proposals = PathField(page.project.path.parent)
        self.budget, self.cascade = (
            number(0, 0, 1e6, 1, 2, unset="no cap"),
            QCheckBox("Only what the geometry engine is unsure of"),
        )
        self.budget.setPrefix("$ ")
        rows = [("Engine", self.engine), ("Samples", self.scope)]
        rows_of_kind = (
            [("", self.cascade)] if kind == "jury" else [("Finder", self.finder), ("Proposals", self.proposals)]
        )
        for name, field in (*rows, *rows_of_kind, ("Budget", self.budget)):
            self.fields.addRow(name, field)
        self.message.setMinimumHeight(96)
        for changed in (
            self.engine.currentIndexChanged,
            self.scope.currentIndexChanged,
            self.finder.currentIndexChanged,
            self.cascade.toggled,
            self.budget.valueChanged,
            self.proposals.text.textChanged,
        ):
            changed.connect(self._estimate)
        self._estimate()

    def _choices(self) -> tuple[Endpoint | None, Selection, JuryOptions | GroundOptions, float | None]:
        finder = self.finder.currentData()
        settings = FinderSettings(finder, str(self.proposals.path.resolve()) if finder == "proposals" else None)
        options = JuryOptions(cascade=self.cascade.isChecked()) if self._kind == "jury" else GroundOptions(settings)
        return self.engine.currentData(), self.scope.currentData(), options, self.budget.value() or None

    def _estimate(self) -> None:
        (endpoint, selection, options, budget), project = self._choices(), self._page.reader
        for field in (self.cascade, self.budget):
            field.setEnabled(endpoint is not None)
        self.proposals.setEnabled(self.finder.currentData() == "proposals")

        def estimate() -> str:
            if endpoint is None:
                return (
                    f"{counted(len(project.states.select(selection)), 'sample')}. "
                    "It costs nothing, and nothing leaves this machine."
                )
            return "\n".join(
                rehearse(_job(project, endpoint, selection, Progress(), options), budget).in_words(endpoint)
            )

        def show(text: str) -> None:
            self.say(text)
            self.go.setEnabled(True)

        self.go.setEnabled(False)
        self.say("Working out the cost…")
        self.lane.run(estimate, show, lambda message: self.say(message, error=True))

    def submit(self) -> None:
        endpoint, selection, options, budget = self._choices()

        def work(project: Project, progress: Progress) -> str:
            if endpoint:
                run_live(_job(project, endpoint, selection, progress, options), budget, progress)
            elif isinstance(options, JuryOptions):
                judge_with_geometry(project, selection, progress)
            else:
                ground_with_geometry(project, selection, progress, options)
            return f"{endpoint.model if endpoint else GEOMETRY}: {progress.summary}."

        try:
            self._page.jobs.start("Judging" if self._kind == "jury" else "Grounding", work)
        except ReviewerError as error:
            self.fail(str(error))
        else:
            self.accept()


class RewriteDialog(Form):
    def __init__(self, page: ProjectPage) -> None:
        if not (models := _models()):
            raise ReviewerError("No model is set up. Add one under Run > Endpoints.")
        explanation = (
            "One short call with the description and the nearby objects' labels and boxes. "
            "The geometry engine checks the draft, which then opens in the editor."
        )
        super().__init__(page, "Ask a model for a rewrite", "Ask", explanation)
        self._page, self.engine = page, choice(models)
        self.fields.addRow("Model", self.engine)

    def submit(self) -> None:
        page, endpoint, case = self._page, self.engine.currentData(), self._page.review.case
        if case is None or case.scene is None:
            self.fail("This sample has no scene.")
            return
        sample, scene = case.sample, case.scene

        def take(repair: Repair) -> None:
            self.accept()
            page.deciding.try_repair(repair, endpoint.model)

        self.say("Asking…")
        self.go.setEnabled(False)
        self.lane.run(lambda: draft_rewrite(page.reader, sample, scene, endpoint), take, self.fail)
