"""Starting a run, asking what it would cost, and grounding free text."""

from dataclasses import dataclass, replace
from typing import cast

from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import LINEUP, MODEL, Progress, Run, RunKind
from reviewer.core.results.trace import Trace
from reviewer.core.sample import Query, Sample
from reviewer.core.scenes.frame_check import require_standard_frame
from reviewer.core.selection import Selection
from reviewer.core.words import counted
from reviewer.engines.changes import notice_changes, notice_photos
from reviewer.engines.runs.choice import EngineChoice, RunOptions, RunRequest
from reviewer.engines.runs.engine import Engine, Estimate, Grounder, Unfinished
from reviewer.engines.runs.job import Job
from reviewer.engines.runs.lineage import runs_to_continue
from reviewer.engines.standing import telling_of_takeovers
from reviewer.engines.table import make_engine
from reviewer.llm.servers import first_address, told_apart
from reviewer.store.project import Project
from reviewer.store.tables import meta

MOST_CALLS_UNCAPPED = 2_000
_MOST_CALLS_A_SAMPLE = 10  # so a run of few samples needs no estimate


@dataclass(frozen=True)
class RunOutcome:
    """The run that was worked on. How far it came is in the caller's Progress."""

    run: Run
    unfinished: Unfinished


def _in_project(project: Project, kind: RunKind, choice: EngineChoice) -> EngineChoice:
    """Add to a user's choice what the project knows: its standard, its servers and its runs."""
    choice = replace(choice, standard=project.meta.get(meta.STANDARD))
    if choice.endpoint is None:
        return choice
    return replace(choice, endpoint=told_apart(project, choice.endpoint), stored_runs=runs_to_continue(project, kind))


def _prepare(project: Project, request: RunRequest, progress: Progress) -> tuple[Engine, Job]:
    if request.options.submit and not request.options.batch_folder:
        raise ReviewerError("--submit needs --batch DIR.")
    if request.options.no_budget and request.options.budget is not None:
        raise ReviewerError("Give a budget or --no-budget, not both.")
    project.states.require_known(request.selection)
    engine = make_engine(request.kind, _in_project(project, request.kind, request.engine))
    notice_changes(project)
    notice_photos(project)
    return engine, Job(project, engine.run, request, progress)


def _is_uncapped(request: RunRequest) -> bool:
    """Return whether a run may cost money while the user has said nothing of a budget."""
    endpoint = request.engine.endpoint
    options = request.options
    if endpoint is None or options.budget is not None or options.no_budget:
        return False
    return (endpoint.in_batches if options.batch_folder else endpoint).may_charge


def needs_a_budget(request: RunRequest, estimate: Estimate) -> bool:
    return estimate.calls > MOST_CALLS_UNCAPPED and _is_uncapped(request)


def _size_in_words(estimate: Estimate) -> str:
    cost = "" if estimate.dollars is None else f" and ${estimate.dollars:,.2f}"
    return f"about {counted(estimate.calls, 'call')}{cost}"


def _require_a_budget(project: Project, request: RunRequest, samples: int) -> None:
    if samples * request.engine.repeats * _MOST_CALLS_A_SAMPLE <= MOST_CALLS_UNCAPPED or not _is_uncapped(request):
        return
    estimate = estimate_run(project, request)
    if not needs_a_budget(request, estimate):
        return
    sentences = [f"This run would take {_size_in_words(estimate)}."]
    if (request.kind, request.engine.engine_name) == ("jury", MODEL):
        lineups = replace(request, engine=EngineChoice(LINEUP, request.engine.endpoint))
        sentences.append(f"Line-ups (--lineup) would take {_size_in_words(estimate_run(project, lineups))}.")
    price = ", with --price IN OUT" if estimate.dollars is None else ""
    sentences.append(f"Nothing was sent. To start it, add --budget USD{price}, or --no-budget.")
    raise ReviewerError(" ".join(sentences))


def _tell_of_a_second_server(project: Project, request: RunRequest, run: Run, progress: Progress) -> None:
    endpoint = request.engine.endpoint
    is_new = run not in project.runs.all(run.kind)
    if endpoint and is_new and run.settings.get("server") and not endpoint.server_name:
        progress.note(
            f"{endpoint.base_url} is a second server of {endpoint.model} on its host, so it gets a run of its own. "
            f"If it is the first one on another port, pass --server-name {first_address(project, endpoint)}."
        )


def run_engine(project: Project, request: RunRequest, progress: Progress) -> RunOutcome:
    """Judge or ground the chosen samples, except those that have a result from this run that is not stale."""
    engine, job = _prepare(project, request, progress)
    _require_a_budget(project, request, progress.total)
    _tell_of_a_second_server(project, request, engine.run, progress)
    with telling_of_takeovers(project, progress.note):
        unfinished = engine.carry_out(job)
        if request.engine.endpoint is None and not progress.cancelled:
            _do_the_sources_too(project, engine, request)
    as_named = next((run for run in project.runs.all() if run == engine.run), engine.run)
    return RunOutcome(as_named, unfinished)


def _do_the_sources_too(project: Project, engine: Engine, request: RunRequest) -> None:
    """Have a free engine also do the edited samples as they were imported, so that it can be measured."""
    if keys := project.runs.only_as_edited(engine.run):
        options = RunOptions(as_imported=True, is_trial=True)
        sources = replace(request, selection=Selection(keys=tuple(keys)), options=options)
        engine.carry_out(Job(project, engine.run, sources, Progress()))


def estimate_run(project: Project, request: RunRequest) -> Estimate:
    """Return what `run_engine` would send and cost, without sending anything."""
    engine, job = _prepare(project, request, Progress())
    return engine.estimate(job)


def ground_query(project: Project, query: Query, choice: EngineChoice) -> Trace:
    """Ground free text in any scene of the project. The trace is not stored, but a model's calls are."""
    scene = project.scenes.get(query.scene_id)
    if scene is None:
        raise ReviewerError(
            f"This project has no scene {query.scene_id!r}. Import it, with --all-scenes if no description is about it."
        )
    require_standard_frame(scene)
    sample = Sample(key="", scene_id=scene.id, description=query.description, targets=())
    grounder = cast(Grounder, make_engine("ground", _in_project(project, "ground", choice)))
    return grounder.consult(project, scene, sample)
