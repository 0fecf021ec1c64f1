"""Running the jury or the agent, with the cost shown first."""

from copy import copy
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QLineEdit

from reviewer.core.choices import Preset
from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import LINEUP, LINEUP_THEN_JURY, MODEL, FinderName, FinderSettings, Progress, RunKind
from reviewer.core.selection import EVERYTHING, Selection
from reviewer.curation.queues import selection_of
from reviewer.engines.runs.choice import EngineChoice, RunOptions, RunRequest
from reviewer.engines.runs.engine import Estimate
from reviewer.engines.standing import remark_if_unused
from reviewer.engines.start import estimate_run, needs_a_budget, run_engine
from reviewer.engines.table import ENGINES
from reviewer.gui.dialogs.endpoints import model_choices
from reviewer.gui.forms import Form
from reviewer.gui.project_page import ProjectPage
from reviewer.gui.widgets import PathField, choice, number
from reviewer.store.project import Project

_TITLES = {"jury": "Run the jury", "ground": "Run the agent"}
_JOB_TITLES = {"jury": "Judging", "ground": "Grounding"}
_FINDERS: dict[FinderName, str] = {
    "objects": "the scene's true objects",
    "proposals": "a detector's boxes or masks",
    "fused": "features made here, from the photos or the scan",
    "openscene": "OpenScene's features",
    "lerf": "LERF's features",
}
_WITH_A_FOLDER = ("proposals", "openscene", "lerf")
_WITH_AN_ENCODER = ("fused", "openscene", "lerf")
_PRESETS: dict[Preset, str] = {"default": "Reviewer's agent", "paper": "the paper's original agent"}
_MOST_DOLLARS = 1e6


def _engines(kind: RunKind) -> list[tuple[str, EngineChoice]]:
    """List the engines to choose from. An engine that needs a model is listed once for each named endpoint."""
    models = model_choices()
    offered = []
    for name, entry in ENGINES[kind].items():
        if entry.needs_model:
            offered += [(f"{title}, {entry.summary}", EngineChoice(name, endpoint)) for title, endpoint in models]
        else:
            offered.append((f"{name}: {entry.summary}", EngineChoice(name)))
    return offered


def _scopes(page: ProjectPage) -> list[tuple[str, Selection]]:
    scopes = [("Every sample", EVERYTHING)]
    key = page.review.key
    if key is None:
        return scopes
    queue = selection_of(page.project, page.review.queue.spec)
    return [("This queue", queue), ("This sample", Selection(keys=(key,))), *scopes]


def _compute_features(project: Project, request: RunRequest, progress: Progress) -> None:
    """Compute features for the selected scenes that have points but no features yet."""
    from reviewer.engines.grounder.finders.scene_features import compute_for_project

    scenes = filter(None, map(project.scenes.get, project.states.count_scenes(request.selection)))
    scene_ids = [scene.id for scene in scenes if scene.files.geometry]
    before = copy(progress)
    progress.stage = "embedding crops"
    for _ in compute_for_project(project, scene_ids, request.engine.finder.encoder, progress) if scene_ids else ():
        progress.raise_if_cancelled()
    progress.resume_from(before)


class RunDialog(Form):
    """Chooses an engine and samples, and starts the run as the page's job."""

    def __init__(self, page: ProjectPage, kind: RunKind) -> None:
        engines = _engines(kind)
        super().__init__(
            page, _TITLES[kind], "Run", "Review goes on meanwhile. Models are added under Run > Endpoints."
        )
        self._page = page
        self._kind = kind
        self._has_edits = "edited" in page.project.states.count_statuses()
        self.engine = choice(engines)
        self.scope = choice(_scopes(page))
        self.cascade = QCheckBox("Only what the geometry engine is unsure of")
        self.rewrites = QCheckBox("Draft rewrites for what it flags")
        self.rewrites.setChecked(True)
        self.is_trial = QCheckBox("A trial: it only fills samples that have no result")
        self.as_imported = QCheckBox("On the rows as imported, so that it can be measured")
        self.preset = choice([(summary, name) for name, summary in _PRESETS.items()])
        self.finder = choice([(f"{name}: {summary}", name) for name, summary in _FINDERS.items()])
        self.folder = PathField(page.project.path.parent)
        self.classes = QLineEdit(placeholderText="for masks: nyu40, or the path of ScanNet's label map")
        self.encoder = QLineEdit(placeholderText="the image-text model that the features belong to")
        self.budget = number(0, low=0, high=_MOST_DOLLARS, decimals=2, unset="not set")
        self.budget.setPrefix("$ ")
        self.no_budget = QCheckBox("Run without one")
        self.fields.addRow("Engine", self.engine)
        self.fields.addRow("Samples", self.scope)
        if kind == "jury":
            self.fields.addRow("", self.cascade)
            self.fields.addRow("", self.rewrites)
        else:
            self.fields.addRow("Preset", self.preset)
            self.fields.addRow("Finder", self.finder)
            self.fields.addRow("Folder", self.folder)
            self.fields.addRow("Classes", self.classes)
            self.fields.addRow("Encoder", self.encoder)
        self.fields.addRow("", self.is_trial)
        self.fields.addRow("", self.as_imported)
        self.fields.addRow("Budget", self.budget)
        self.fields.addRow("", self.no_budget)
        self.message.setMinimumHeight(96)
        for changed in (
            self.engine.currentIndexChanged,
            self.scope.currentIndexChanged,
            self.finder.currentIndexChanged,
            self.cascade.toggled,
            self.rewrites.toggled,
            self.budget.valueChanged,
            self.no_budget.toggled,
            self.as_imported.toggled,
            self.preset.currentIndexChanged,
            self.folder.text.textChanged,
            self.classes.textChanged,
            self.encoder.textChanged,
        ):
            changed.connect(self._estimate)
        self.scope.currentIndexChanged.connect(self._suggest_a_trial)
        self._suggest_a_trial()
        self._estimate()

    def _suggest_a_trial(self) -> None:
        self.is_trial.setChecked(self.scope.currentData() != EVERYTHING)

    def _finder(self) -> FinderSettings:
        name = self.finder.currentData()
        return FinderSettings(
            name,
            folder=str(self.folder.path.resolve()) if name in _WITH_A_FOLDER else None,
            encoder=(self.encoder.text().strip() or None) if name in _WITH_AN_ENCODER else None,
            classes=(self.classes.text().strip() or None) if name == "proposals" else None,
        )

    def _request(self) -> RunRequest:
        chosen: EngineChoice = self.engine.currentData()
        engine = replace(
            chosen,
            cascade=chosen.name == MODEL and self.cascade.isChecked(),
            rewrites=self.rewrites.isChecked(),
            finder=self._finder(),
            preset=self.preset.currentData() if chosen.name == MODEL else "default",
        )
        as_imported = chosen.endpoint is not None and self.as_imported.isChecked()
        options = RunOptions(
            budget=self.budget.value() or None,
            no_budget=self.no_budget.isChecked() and not self.budget.value(),
            as_imported=as_imported,
            is_trial=self.is_trial.isChecked(),
        )
        return RunRequest(self._kind, engine, self.scope.currentData(), options)

    def _offer_what_applies(self, engine: EngineChoice) -> None:
        needs_model = ENGINES[self._kind][engine.engine_name].needs_model
        self.fields.setRowVisible(self.budget, needs_model)
        self.fields.setRowVisible(self.no_budget, needs_model and not self.budget.value())
        self.fields.setRowVisible(self.as_imported, needs_model and self._has_edits)
        if self._kind == "jury":
            self.fields.setRowVisible(self.cascade, engine.name == MODEL)
            self.fields.setRowVisible(self.rewrites, engine.name in (LINEUP, LINEUP_THEN_JURY))
        else:
            finder = engine.finder.finder
            self.fields.setRowVisible(self.preset, engine.name == MODEL)
            self.fields.setRowVisible(self.folder, finder in _WITH_A_FOLDER)
            self.fields.setRowVisible(self.classes, finder == "proposals")
            self.fields.setRowVisible(self.encoder, finder in _WITH_AN_ENCODER)

    def _estimate(self) -> None:
        request = self._request()
        self._offer_what_applies(request.engine)

        def show(estimate: Estimate) -> None:
            lines = estimate.lines
            must_wait = needs_a_budget(request, estimate)
            if must_wait:
                lines = [*lines, 'A run this large starts only with a budget, or if you tick "Run without one".']
            self.say("\n".join(lines))
            self.submit_button.setEnabled(not must_wait)

        self.work_on(
            self._page.project.path,
            lambda project, _: estimate_run(project, request),
            "Working out the cost",
            done=show,
            failed=self.complain,
        )

    def submit(self) -> None:
        request = self._request()

        def work(project: Project, progress: Progress) -> str:
            if request.engine.finder.finder == "fused":
                _compute_features(project, request, progress)
            run = run_engine(project, request, progress).run
            return " ".join(
                [f"{run.name}: {progress.summary}.", *progress.notes, remark_if_unused(project, run)]
            ).strip()

        try:
            self._page.jobs.start(_JOB_TITLES[self._kind], work)
        except ReviewerError as error:
            self.fail(str(error))
        else:
            self.accept()
