"""Judging a project's samples with the geometry engine."""

from collections import deque
from collections.abc import Callable, Iterator

from reviewer.core.batches import save_as_they_come
from reviewer.core.parallel import in_processes
from reviewer.core.run import Progress, Run
from reviewer.core.scene import Scene
from reviewer.core.selection import Selection
from reviewer.core.verdict import Verdict
from reviewer.jury.geometry import Docket, geometry_run, judge_all
from reviewer.spatial.namesakes import Namesakes
from reviewer.store.project import Project
from reviewer.store.states import State

_WORTH_PROCESSES = 2_000  # samples


def docket_of(project: Project, scene: Scene | None, states: list[State]) -> Docket:
    """For samples of one scene."""
    neighbours = project.states.of_scene(states[0].source.scene_id)
    namesakes = Namesakes(state.sample for state in neighbours if state.status != "discarded")
    return scene, [(state.sample, namesakes.of(state.sample)) for state in states]


def verdict_saver(project: Project, run: Run, progress: Progress) -> Callable[[list[tuple[State, Verdict]]], None]:
    def save(results: list[tuple[State, Verdict]]) -> None:
        project.runs.add_verdicts(run, results)
        for _, verdict in results:
            if verdict.score is None:
                progress.fail(verdict.rationale)

    return save


def judge_with_geometry(
    project: Project, selection: Selection, progress: Progress, *, again: bool = False, workers: int = 1
) -> Run:
    """More than one worker starts processes, which import the main module again: not for a user's script."""
    run = geometry_run()
    work = project.work(run, selection, progress, again=again)
    project.runs.start(run)
    waiting: deque[list[State]] = deque()

    def dockets() -> Iterator[Docket]:
        for scene, states in work:
            waiting.append(states)
            yield docket_of(project, scene, states)

    judged = in_processes(judge_all, dockets(), workers if progress.total >= _WORTH_PROCESSES else 1)
    results = (pair for verdicts in judged for pair in zip(waiting.popleft(), verdicts, strict=True))
    save_as_they_come(results, verdict_saver(project, run, progress), progress)
    return run
