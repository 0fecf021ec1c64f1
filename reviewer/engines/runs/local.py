"""Engines that compute their results on this machine."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Self

from reviewer.core.errors import ReviewerError, reason_for
from reviewer.core.results.run import Basis, Run
from reviewer.core.sample import Sample
from reviewer.core.scenes.scene import Scene
from reviewer.core.system.parallel import cores, in_processes
from reviewer.core.words import counted
from reviewer.engines.runs.engine import Estimate, Result, Role, Subject, Unfinished
from reviewer.engines.runs.job import Job
from reviewer.pictures.scene_pictures import ScenePictures
from reviewer.store.project import Project
from reviewer.store.tables.runs import NewResult
from reviewer.store.tables.states import State

_WORTH_PROCESSES = 2_000  # samples; fewer are done before other processes have started


@dataclass(frozen=True)
class _SceneWork(Generic[Subject, Result]):
    """All that another process needs to do one scene."""

    engine: "LocalEngine[Subject, Result]"
    scene: Scene
    cache: Path
    samples: list[Sample]

    def results(self) -> Iterator[Result]:
        role = self.engine.role
        try:
            result_for = self.engine.open_scene(ScenePictures(self.scene, self.cache))
        except Exception as error:
            failed = role.failed(reason_for(error))
            yield from (failed for _ in self.samples)
            return
        for sample in self.samples:
            try:
                result = result_for(role.subject_of(sample))
            except Exception as error:
                result = role.failed(reason_for(error))
            yield result

    def all_results(self) -> list[Result]:
        """Return the results as a list, since another process cannot send an iterator back."""
        return list(self.results())


class LocalEngine(ABC, Generic[Subject, Result]):
    """An `Engine` that costs nothing. A subclass sets `role` and `run`, and gives `open_scene`."""

    role: Role[Subject, Result]
    run: Run
    in_parallel = False  # whether copies of it may work in other processes

    @abstractmethod
    def open_scene(self, pictures: ScenePictures) -> Callable[[Subject], Result]:
        """Prepare for one scene, and return the function that gives the result for each of its samples."""

    def for_scene(self, project: Project, scene_id: str) -> Self:
        """Return the engine that does one scene. A jury may give a copy that has read more of the project."""
        return self

    def basis(self, scene: Scene) -> Basis:
        return Basis(objects=scene.imported_fingerprint, corrected=scene.objects_fingerprint)

    def estimate(self, job: Job) -> Estimate:
        _refuse_batches(job)
        samples = counted(job.progress.total + job.progress.skipped, "sample")
        return Estimate(
            [f"{samples}, 0 calls, 0 tokens, no cost. The {self.run.engine} engine sends nothing anywhere."]
        )

    def consult(self, project: Project, scene: Scene, sample: Sample) -> Result:
        result_for = self.open_scene(ScenePictures(scene, project.cache))
        return result_for(self.role.subject_of(sample))

    def carry_out(self, job: Job) -> Unfinished:
        _refuse_batches(job)
        job.start()
        job.save(self._results(job))
        return Unfinished()

    def _results(self, job: Job) -> Iterator[NewResult]:
        # Scenes that have been handed out. Their results come back in the same order.
        begun: deque[tuple[list[State], Scene, Basis]] = deque()

        def scenes() -> Iterator[_SceneWork[Subject, Result]]:
            for batch in job.batches():
                try:
                    scene, basis = job.scene_of(batch, self.basis)
                except Exception as error:
                    failed = self.role.failed(reason_for(error))
                    job.save(NewResult(state, failed) for state in batch.states)
                else:
                    engine = self.for_scene(job.project, scene.id)
                    begun.append((batch.states, scene, basis))
                    yield _SceneWork(engine, scene, job.project.cache, [state.sample for state in batch.states])

        for values in self._results_by_scene(job, scenes()):
            states, scene, basis = begun.popleft()
            for state, value in zip(states, values, strict=True):
                yield NewResult(state, value, scene, basis)

    def _results_by_scene(self, job: Job, scenes: Iterable[_SceneWork[Subject, Result]]) -> Iterator[Iterable[Result]]:
        if self.in_parallel and cores() > 1 and job.progress.total >= _WORTH_PROCESSES:
            return in_processes(_SceneWork.all_results, scenes, cores())
        return map(_SceneWork.results, scenes)


def _refuse_batches(job: Job) -> None:
    if job.options.batch_folder:
        raise ReviewerError("--batch is for a model. Pass --model NAME.")
