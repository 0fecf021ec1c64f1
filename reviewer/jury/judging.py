"""Judging a project's samples with the geometry engine."""

from collections.abc import Callable, Iterator

from reviewer.core.batches import save_as_they_come
from reviewer.core.run import Progress, Run
from reviewer.core.scene import Scene
from reviewer.core.selection import Selection
from reviewer.core.verdict import Verdict
from reviewer.jury.geometry import geometry_run, judge, unjudgeable
from reviewer.spatial.namesakes import Namesakes
from reviewer.spatial.room import Room
from reviewer.store.project import Project
from reviewer.store.states import State


def geometry_verdicts(project: Project, scene: Scene | None, states: list[State]) -> Iterator[tuple[State, Verdict]]:
    """For samples of one scene."""
    room = Room(scene.distinct if scene else ())
    neighbours = project.states.of_scene(states[0].source.scene_id)
    namesakes = Namesakes(state.sample for state in neighbours if state.status != "discarded")
    for state in states:
        sample = state.sample
        if failure := unjudgeable(sample, scene):
            yield state, failure
        elif scene:
            yield state, judge(sample, scene, room, namesakes.of(sample))


def verdict_saver(project: Project, run: Run, progress: Progress) -> Callable[[list[tuple[State, Verdict]]], None]:
    def save(results: list[tuple[State, Verdict]]) -> None:
        project.runs.add_verdicts(run, results)
        for _, verdict in results:
            if verdict.score is None:
                progress.fail(verdict.rationale)

    return save


def judge_with_geometry(project: Project, selection: Selection, progress: Progress, *, again: bool = False) -> Run:
    run = geometry_run()
    work = project.work(run, selection, progress, again=again)
    project.runs.start(run)

    results = (result for scene, states in work for result in geometry_verdicts(project, scene, states))
    save_as_they_come(results, verdict_saver(project, run, progress), progress)
    return run
