"""Engines that ask a model: live, in stages of batch files, or only in a dry run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Generic

from reviewer.core.errors import reason_for
from reviewer.core.run import Basis, Progress, Run
from reviewer.core.sample import Sample
from reviewer.core.scene import Scene
from reviewer.engines.runs import dry_run
from reviewer.engines.runs.batches import advance
from reviewer.engines.runs.engine import Estimate, Result, Role, Subject, Unfinished
from reviewer.engines.runs.job import Job, SceneBatch
from reviewer.engines.runs.lineage import Lineage, record_prompts
from reviewer.engines.runs.tasks import SampleTask, Task, ask_live
from reviewer.llm.endpoint import Endpoint
from reviewer.llm.ledger import Ledger
from reviewer.llm.prompts import Prompts
from reviewer.llm.question import AnyQuestion, Asker
from reviewer.llm.runner import with_runner
from reviewer.pictures.scene_pictures import ScenePictures
from reviewer.store.project import Project


class ModelEngine(ABC, Generic[Subject, Result]):
    """An `Engine` that pays for its results. A subclass sets the four attributes, and gives `open_scene`."""

    role: Role[Subject, Result]
    lineage: Lineage
    endpoint: Endpoint
    prompts: Prompts

    @property
    def run(self) -> Run:
        return self.lineage.run

    @abstractmethod
    def open_scene(self, pictures: ScenePictures, most_pictures: int) -> Callable[[Subject, Asker], Result]:
        """Make ready for one scene, and return what gives the result for each of its samples.

        No request may have more than `most_pictures`.
        Given the same replies it must ask the same questions, since batches and dry runs go over them again.
        """

    def later_calls(self, first: list[AnyQuestion]) -> list[float]:
        """For a dry run: the input tokens of the calls that usually follow a sample's first ones."""
        return []

    def batches(self, job: Job) -> list[SceneBatch]:
        """The job's samples that are worth asking about."""
        return list(job.batches())

    def basis(self, scene: Scene) -> Basis:
        return Basis(objects=scene.imported_fingerprint, pictures=scene.pictures_fingerprint)

    def estimate(self, job: Job) -> Estimate:
        job.build_on(self.lineage.others)
        ledger = job.ledger(self.endpoint)
        return dry_run.estimate(ledger, self.batches(job), partial(self.tasks, job, ledger), self.later_calls)

    def consult(self, project: Project, scene: Scene, sample: Sample) -> Result:
        ledger = Ledger(project, self.run, self.endpoint)

        def result(asker: Asker) -> Result:
            result_for = self.open_scene(ScenePictures(scene, project.cache), ledger.habits.most_pictures)
            return result_for(self.role.subject_of(sample), asker)

        return with_runner(ledger, Progress(), result)

    def carry_out(self, job: Job) -> Unfinished:
        job.build_on(self.lineage.others)
        ledger = job.ledger(self.endpoint)
        batches = self.batches(job)
        job.progress.total = sum(len(batch.states) for batch in batches)

        def tasks() -> Iterator[Task]:
            for batch in map(job.rest_of, batches):
                if batch.states:
                    yield from self.tasks(job, ledger, batch)

        job.start()
        record_prompts(job.project, self.run, self.prompts, job.progress)
        if job.options.batch_folder:
            return advance(job, ledger, tasks, job.options.batch_folder)
        ask_live(job, ledger, tasks)
        return Unfinished()

    def tasks(self, job: Job, ledger: Ledger, batch: SceneBatch) -> Sequence[Task]:
        """One for each sample."""
        failed = self.role.failed
        try:
            scene, basis = job.scene_of(batch, self.basis)
            result_for = self.open_scene(ScenePictures(scene, job.project.cache), ledger.habits.most_pictures)
        except Exception as error:
            failure = failed(reason_for(error))
            return [SampleTask(state, lambda asker: failure, failed) for state in batch.states]
        tasks = []
        for state in batch.states:
            work = partial(result_for, self.role.subject_of(state.sample))
            tasks.append(SampleTask(state, work, failed, scene=scene, basis=basis))
        return tasks
