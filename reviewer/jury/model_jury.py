"""Judging a project's samples with a model."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from reviewer.core.errors import ReviewerError
from reviewer.core.run import Progress, Run
from reviewer.core.scene import Scene
from reviewer.core.selection import Selection
from reviewer.core.verdict import Verdict
from reviewer.jury.deliberation import ROLES, Case
from reviewer.jury.evidence import Evidence
from reviewer.jury.geometry import judge, judge_all, unjudgeable
from reviewer.jury.judging import docket_of, verdict_saver
from reviewer.llm.endpoint import Endpoint
from reviewer.llm.job import Job
from reviewer.llm.prompts import Prompts
from reviewer.llm.question import Asker
from reviewer.spatial.room import Room
from reviewer.store.project import Project
from reviewer.store.states import State
from reviewer.views.choose import Chooser
from reviewer.views.stage import Stage

SURE_ENOUGH = 0.5  # the geometry engine's confidence, from which a cascade leaves a sample with it
_VIEWS = 6
_JUDGE_TOKENS = 1100


@dataclass(frozen=True)
class JuryOptions:
    prompts: Path | None = None
    repeats: int = 1
    cascade: bool = False
    again: bool = False


def _unsure(project: Project, scene: Scene | None, states: list[State]) -> list[State]:
    verdicts = zip(states, judge_all(docket_of(project, scene, states)), strict=True)
    return [state for state, v in verdicts if v.confidence is not None and v.confidence < SURE_ENOUGH]


def jury_job(
    project: Project, endpoint: Endpoint, selection: Selection, progress: Progress, options: JuryOptions
) -> Job[tuple[State, Verdict]]:
    prompts, views = Prompts(ROLES, options.prompts), min(_VIEWS, endpoint.max_images)
    run = Run(
        "jury",
        endpoint.model,
        {**endpoint.identity, "prompts": prompts.hashes, "repeats": options.repeats, "views": views},
    )
    work = list(project.work(run, selection, progress, again=options.again))
    if options.cascade:
        work = [(scene, unsure) for scene, states in work if (unsure := _unsure(project, scene, states))]
        progress.total = sum(len(states) for _, states in work)

    def for_scene(scene: Scene | None) -> Callable[[State, Asker], tuple[State, Verdict]]:
        chooser = Chooser(Stage(scene, project.cache)) if scene else None
        room = Room(scene.distinct if scene else ())

        def deal_with(state: State, asker: Asker) -> tuple[State, Verdict]:
            sample = state.sample
            if failure := unjudgeable(sample, scene):
                return state, failure
            assert scene is not None and chooser is not None
            try:
                evidence = Evidence(sample, chooser, judge(sample, scene, room), views)
                evidence.prepare()
            except ReviewerError as error:  # a scan that has gone must not stop the other scenes
                return state, Verdict(None, rationale=str(error))
            return state, Case(sample, evidence, chooser.stage, prompts, options.repeats).deliberate(asker)

        return deal_with

    save = verdict_saver(project, run, progress)
    return Job(
        project,
        run,
        endpoint,
        prompts.sources,
        work,
        for_scene,
        save,
        lambda first: [_JUDGE_TOKENS] * (first[0].step != "judge"),
    )
