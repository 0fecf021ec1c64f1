"""Engines that ask a model: live, in stages of batch files, or only in a dry run."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Generic

from reviewer.core.errors import ReviewerError, reason_for
from reviewer.core.results.run import Basis, Progress, Run
from reviewer.core.sample import Sample
from reviewer.core.scenes.scene import Scene
from reviewer.engines.runs.batches import BatchFolder
from reviewer.engines.runs.dry_run import Forecast
from reviewer.engines.runs.engine import Estimate, Result, Role, Subject, Unfinished
from reviewer.engines.runs.job import Job, SceneBatch, by_scene
from reviewer.engines.runs.lineage import lineage_of, record_prompts
from reviewer.engines.runs.tasks import SampleTask, Task, live_results
from reviewer.llm.askers import StoredReplies, Unanswered
from reviewer.llm.endpoint import Endpoint
from reviewer.llm.faults import RunStopped, TooManyPictures
from reviewer.llm.ledger import Ledger
from reviewer.llm.prompts import Prompts
from reviewer.llm.question import AnyQuestion, Asker
from reviewer.llm.runner import Runner
from reviewer.pictures.scene_pictures import ScenePictures
from reviewer.store.project import Project

SAMPLES_TRIED = 24  # from which a dry run extrapolates
_TOKENS_PER_REPLY = 120
_REPLY_TOKENS_PER_PICTURE = 70


class ModelEngine(ABC):
    """An `Engine` that asks a model. A subclass says what to ask; this class asks it live or in batch files."""

    passes: Sequence[str] = ("",)  # each is a round of tasks, under the name that the progress line shows
    companion: Run | None = None  # the grounding run that keeps the traces of a jury that gives any

    def __init__(self, new_run: Run, endpoint: Endpoint, prompts: Prompts, stored_runs: Sequence[Run]) -> None:
        self.endpoint = endpoint
        self.prompts = prompts
        self.lineage = lineage_of(new_run, stored_runs)
        self.run = self.lineage.run

    @abstractmethod
    def tasks(self, job: Job, ledger: Ledger, pass_name: str) -> Iterator[Task]:
        """Yield the tasks of one pass that are still to be done. It is called again for each stage and restart."""

    @abstractmethod
    def forecast(self, job: Job, ledger: Ledger) -> Forecast:
        """Count the calls that a part of the job would make, without sending or storing anything."""

    def narrow(self, job: Job) -> None:
        """Leave out the samples that are not worth asking about."""
        job.build_on(self.lineage.others)

    def estimate(self, job: Job) -> Estimate:
        self.narrow(job)
        return self.forecast(job, job.ledger(self.endpoint)).estimate(job.progress.total)

    def carry_out(self, job: Job) -> Unfinished:
        self.narrow(job)
        ledger = job.ledger(self.endpoint)
        job.start(self.companion)
        record_prompts(job.project, self.run, self.prompts, job.progress)
        if job.options.batch_folder:
            return self._ask_in_batches(job, ledger, job.options.batch_folder)
        try:
            with ledger.in_use(job.progress) as owner:
                for pass_name in self.passes:
                    if not job.progress.cancelled:
                        self._ask_live(job, ledger, owner, pass_name)
        except RunStopped:
            if not job.progress.cancelled:
                raise
        return Unfinished()

    def _ask_live(self, job: Job, ledger: Ledger, owner: str, pass_name: str) -> None:
        if pass_name:
            job.progress.stage = pass_name
        while True:  # begin again if the server turns out to take fewer pictures
            with suppress(TooManyPictures), closing(Runner(ledger, job.progress, owner)) as runner:
                results = live_results(job, ledger, self.tasks(job, ledger, pass_name), runner)
                job.save(results, stop_on_cancel=False)  # calls in flight are paid for, so their results are kept
                return

    def _ask_in_batches(self, job: Job, ledger: Ledger, path: Path) -> Unfinished:
        if path.exists() and not path.is_dir():
            raise ReviewerError(f"{path} is a file, and was left as it is. --batch takes a folder.")
        with job.project.locks.held(f"batches in {path.resolve()}"), ledger.in_use(job.progress) as owner:
            folder = BatchFolder(job, ledger, path, owner)
            folder.take_in_results()
            while folder.needs_a_stage:
                folder.write_stage(task for name in self.passes for task in self.tasks(job, ledger, name))
        return folder.unfinished


class SampleEngine(ModelEngine, Generic[Subject, Result]):
    """A `ModelEngine` that asks about one sample at a time. A subclass sets `role`, and gives `open_scene`."""

    role: Role[Subject, Result]

    @abstractmethod
    def open_scene(self, pictures: ScenePictures, most_pictures: int) -> Callable[[Subject, Asker], Result]:
        """Prepare for one scene, and return the function that gives the result for each of its samples.

        No request may have more than `most_pictures`. Given the same replies, the function must ask the same
        questions, since batches and dry runs go over them again.
        """

    @abstractmethod
    def later_calls(self, first: list[AnyQuestion]) -> list[float]:
        """Return, for a dry run, the input tokens of the calls that usually follow a sample's first ones."""

    def basis(self, scene: Scene) -> Basis:
        """Return what a result in this scene would be made from now, so that it goes stale when that changes."""
        return Basis(objects=scene.imported_fingerprint, pictures=scene.pictures_fingerprint)

    def consult(self, project: Project, scene: Scene, sample: Sample) -> Result:
        ledger = Ledger(project, self.run, self.endpoint)
        progress = Progress()
        with ledger.in_use(progress) as owner:
            while True:  # begin again if the server turns out to take fewer pictures
                with suppress(TooManyPictures), closing(Runner(ledger, progress, owner)) as runner:
                    result_for = self.open_scene(ScenePictures(scene, project.cache), ledger.habits.most_pictures)
                    return result_for(self.role.subject_of(sample), runner)

    def tasks(self, job: Job, ledger: Ledger, pass_name: str) -> Iterator[Task]:
        for batch in job.batches():
            yield from self._tasks_of(job, ledger, batch)

    def _tasks_of(self, job: Job, ledger: Ledger, batch: SceneBatch) -> list[SampleTask]:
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

    def forecast(self, job: Job, ledger: Ledger) -> Forecast:
        """Take a few samples as far as stored replies reach, and count what they would ask next."""
        states = [state for batch in job.batches() for state in batch.states]
        drawn = random.Random(0).sample(states, min(len(states), SAMPLES_TRIED))
        drawn.sort(key=lambda state: state.source.scene_id)
        method = f"Estimated from {len(drawn)} of them; refinement and repaired replies come on top."
        forecast = Forecast(ledger.account.prices, len(states) / max(len(drawn), 1), method)
        asker = StoredReplies(ledger)
        for task in (task for batch in by_scene(drawn) for task in self._tasks_of(job, ledger, batch)):
            try:
                task.results(asker)
            except Unanswered as unanswered:
                forecast.questions += unanswered.questions
                for question in unanswered.questions:
                    reply_tokens = _TOKENS_PER_REPLY + _REPLY_TOKENS_PER_PICTURE * len(question.pictures)
                    forecast.asking.add_question(question, forecast.endpoint, reply_tokens)
                for input_tokens in self.later_calls(unanswered.questions):
                    forecast.asking.add(input_tokens, _TOKENS_PER_REPLY)
        return forecast
