"""Starting a run, asking what it would cost, and grounding free text."""

from dataclasses import dataclass, replace

from reviewer.core.errors import ReviewerError
from reviewer.core.run import Progress, Run
from reviewer.core.sample import Query, Sample
from reviewer.core.selection import Selection
from reviewer.core.trace import Trace
from reviewer.engines.changes import notice_changes, notice_photos
from reviewer.engines.standing import telling_of_takeovers
from reviewer.engines.table import make_engine
from reviewer.running.choice import EngineChoice, RunOptions, RunRequest
from reviewer.running.engine import Engine, Estimate, Unfinished
from reviewer.running.job import Job
from reviewer.store import meta
from reviewer.store.project import Project


@dataclass(frozen=True)
class RunOutcome:
    """The run that was worked on. How far it came is in the caller's Progress."""

    run: Run
    unfinished: Unfinished


def _prepare(project: Project, request: RunRequest, progress: Progress) -> tuple[Engine, Job]:
    if request.options.submit and not request.options.batch_folder:
        raise ReviewerError("--submit needs --batch DIR.")
    project.states.require_known(request.selection)
    engine = make_engine(request.kind, replace(request.engine, standard=project.meta.get(meta.STANDARD)))
    notice_changes(project)
    notice_photos(project)
    return engine, Job(project, engine.run, request, progress)


def run_engine(project: Project, request: RunRequest, progress: Progress) -> RunOutcome:
    """Judge or ground the chosen samples, except those that have a result from this run that is not stale."""
    engine, job = _prepare(project, request, progress)
    with telling_of_takeovers(project, progress.note):
        unfinished = engine.carry_out(job)
        if request.engine.endpoint is None and not progress.cancelled:
            _do_the_sources_too(project, engine, request)
    as_named = next((run for run in project.runs.all() if run == engine.run), engine.run)
    return RunOutcome(as_named, unfinished)


def _do_the_sources_too(project: Project, engine: Engine, request: RunRequest) -> None:
    """For an engine that costs nothing: do the edited samples as they were imported, so that it can be measured."""
    if keys := project.runs.only_as_edited(engine.run):
        options = RunOptions(as_imported=True, is_trial=True)
        sources = replace(request, selection=Selection(keys=tuple(keys)), options=options)
        engine.carry_out(Job(project, engine.run, sources, Progress()))


def estimate_run(project: Project, request: RunRequest) -> Estimate:
    """A dry run: what `run_engine` would send and cost."""
    engine, job = _prepare(project, request, Progress())
    return engine.estimate(job)


def ground_query(project: Project, query: Query, choice: EngineChoice) -> Trace:
    """Free text on any scene of the project. No trace is stored; a model's calls are."""
    scene = project.scenes.get(query.scene_id)
    if scene is None:
        raise ReviewerError(
            f"This project has no scene {query.scene_id!r}. Import it, with --all-scenes if no description is about it."
        )
    sample = Sample(key="", scene_id=scene.id, description=query.description, targets=())
    trace = make_engine("ground", choice).consult(project, scene, sample)
    assert isinstance(trace, Trace)
    return trace
