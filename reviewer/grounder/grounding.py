"""Grounding a project's samples, with either engine."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from reviewer.core.batches import save_as_they_come
from reviewer.core.errors import ReviewerError
from reviewer.core.run import GEOMETRY, Progress, Run
from reviewer.core.sample import Query
from reviewer.core.scene import Scene
from reviewer.core.selection import Selection
from reviewer.core.trace import Step, Trace
from reviewer.grounder.agent import PRESETS, run_agent
from reviewer.grounder.finders.base import Finder, FinderSettings
from reviewer.grounder.finders.choice import Finders
from reviewer.grounder.geometry import ground, ground_without_agent
from reviewer.llm.endpoint import Endpoint
from reviewer.llm.job import Job
from reviewer.llm.ledger import Ledger
from reviewer.llm.prompts import Prompts
from reviewer.llm.question import Asker, Question
from reviewer.llm.runner import Runner
from reviewer.spatial.weights import engine_version
from reviewer.store.project import Project
from reviewer.store.states import State
from reviewer.views.stage import Stage

NO_AGENT = "no agent"
Grounded: TypeAlias = tuple[State, Trace, bool]


@dataclass(frozen=True)
class GroundOptions:
    finder: FinderSettings = FinderSettings()  # noqa: RUF009 (it is frozen)
    preset: str = "default"
    agent: bool = True
    prompts: Path | None = None
    again: bool = False


def _opened(project: Project, finders: Finders, scene: Scene | None) -> tuple[Finder, Stage] | Trace:
    """A scene's finder, or the failure that all of its samples get."""
    try:
        if scene is None:
            raise ReviewerError("The scene is not in this project.")
        stage = Stage(scene, project.cache)
        return finders.open(stage), stage
    except ReviewerError as error:
        return Trace("failed", (Step("error", str(error)),))


def _saver(project: Project, run: Run, progress: Progress) -> Callable[[list[Grounded]], None]:
    def save(results: list[Grounded]) -> None:
        project.runs.add_traces(run, results)
        for _, trace, _ in results:
            if trace.outcome == "failed":
                progress.fail(trace.steps[-1].text)

    return save


def ground_with_geometry(project: Project, selection: Selection, progress: Progress, options: GroundOptions) -> Run:
    finders, engine = Finders(options.finder), ground if options.agent else ground_without_agent
    run = Run(
        "ground",
        GEOMETRY if options.agent else NO_AGENT,
        options.finder.recorded | {"version": engine_version()},
    )
    work = project.work(run, selection, progress, again=options.again)
    project.runs.start(run)

    def results() -> Iterator[Grounded]:
        for scene, states in work:
            opened = _opened(project, finders, scene)
            for state in states:
                trace = opened if isinstance(opened, Trace) else engine(state.sample.query, opened[0])
                yield state, trace, trace.agrees(state.sample.targets, scene)

    save_as_they_come(results(), _saver(project, run, progress), progress)
    return run


def _agent_run(endpoint: Endpoint, options: GroundOptions) -> tuple[Run, Prompts]:
    prompts = Prompts((PRESETS[options.preset],), options.prompts)
    settings = options.finder.recorded | endpoint.identity | {"preset": options.preset, "prompts": prompts.hashes}
    return Run("ground", endpoint.model, settings), prompts


def agent_job(
    project: Project, endpoint: Endpoint, selection: Selection, progress: Progress, options: GroundOptions
) -> Job[Grounded]:
    finders, (run, prompts) = Finders(options.finder), _agent_run(endpoint, options)

    def for_scene(scene: Scene | None) -> Callable[[State, Asker], Grounded]:
        opened = _opened(project, finders, scene)

        def deal_with(state: State, asker: Asker) -> Grounded:
            sample = state.sample
            if isinstance(opened, Trace):
                return state, opened, False
            trace = run_agent(sample.query, *opened, asker, prompts, options.preset, sample.key)
            return state, trace, trace.agrees(sample.targets, scene)

        return deal_with

    def later_calls(first: list[Question]) -> list[float]:
        """A usual query takes two turns in the paper's preset and three in the default."""
        return [first[0].text_bytes / 4 + 700 * turn for turn in range(1, 2 if options.preset == "paper" else 3)]

    work = list(project.work(run, selection, progress, again=options.again))
    return Job(project, run, endpoint, prompts.sources, work, for_scene, _saver(project, run, progress), later_calls)


def ground_query(project: Project, query: Query, endpoint: Endpoint | None, options: GroundOptions) -> Trace:
    """Free text on any scene of the project. No trace is stored; a model's calls are."""
    scene = project.scenes.get(query.scene_id)
    if scene is None:
        raise ReviewerError(
            f"This project has no scene {query.scene_id!r}. Import it, with --all-scenes if no description is about it."
        )
    stage = Stage(scene, project.cache)
    finder = Finders(options.finder).open(stage)
    if endpoint is None:
        return (ground if options.agent else ground_without_agent)(query, finder)
    run, prompts = _agent_run(endpoint, options)
    runner = Runner(Ledger(project, run, endpoint), Progress())
    try:
        return run_agent(query, finder, stage, runner, prompts, options.preset)
    finally:
        runner.close()
