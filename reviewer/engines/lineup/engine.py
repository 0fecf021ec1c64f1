"""The engine that reads line-ups."""

import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain

from reviewer.core.errors import ReviewerError, reason_for
from reviewer.core.run import Basis, Run, Setting
from reviewer.core.sample import Sample
from reviewer.core.scene import Scene
from reviewer.core.verdict import Verdict
from reviewer.core.words import counted, digest
from reviewer.engines.lineup.briefing import MOST_PICTURES, MOST_ROWS, PROMPT_NAMES, TOKENS_ALLOWED_A_ROW, Briefing
from reviewer.engines.lineup.estimate import LineupTally
from reviewer.engines.lineup.reader import DraftChecker, Reader
from reviewer.engines.lineup.rewriter import Rewriter
from reviewer.engines.lineup.row_asker import Shelf
from reviewer.engines.lineup.tasks import FailedRoom, OpenRoom, ReadingTask, RewriteCount, RewritingTask
from reviewer.engines.runs.batches import advance
from reviewer.engines.runs.choice import EngineChoice
from reviewer.engines.runs.engine import Estimate, Unfinished
from reviewer.engines.runs.job import Job, SceneBatch
from reviewer.engines.runs.lineage import lineage_of, record_prompts
from reviewer.engines.runs.tasks import Task, ask_live
from reviewer.llm.endpoint import USUAL_MAX_TOKENS, Endpoint
from reviewer.llm.ledger import Ledger
from reviewer.llm.prompts import Prompts
from reviewer.pictures.scene_pictures import ScenePictures
from reviewer.store.project import Project

_ROOMS_TRIED = 100  # from which a dry run extrapolates


def _with_room_for_rows(endpoint: Endpoint) -> Endpoint:
    """The usual limit on a reply is meant for one sample. One that the user has set stays, and takes fewer rows."""
    if endpoint.max_tokens != USUAL_MAX_TOKENS:
        return endpoint
    limits = {"max_tokens": MOST_ROWS * TOKENS_ALLOWED_A_ROW, "max_thinking": endpoint.thinking_allowed}
    return endpoint.model_copy(update=limits)


class LineupJury:
    """An `Engine` that gives verdicts and, in a grounding run of the same name, traces."""

    def __init__(self, choice: EngineChoice) -> None:
        if choice.cascade or choice.repeats > 1:
            raise ReviewerError("--cascade and --repeats are for the jury. Line-ups read every description once.")
        self.endpoint = _with_room_for_rows(choice.required_endpoint())
        self._prompts = Prompts(PROMPT_NAMES, choice.prompts)
        self._drafts_rewrites = choice.rewrites
        own: dict[str, Setting] = {
            "method": "line-ups",
            **self._prompts.settings,
            "pictures": min(self.endpoint.max_images, MOST_PICTURES),
        }
        self.lineage = lineage_of(Run("jury", self.endpoint.model, self.endpoint.identity | own), choice.stored_runs)
        self.run = self.lineage.run

    def basis(self, scene: Scene) -> Basis:
        pictures = scene.pictures_fingerprint if self.endpoint.max_images else None
        return Basis(objects=scene.imported_fingerprint, pictures=pictures)

    def consult(self, project: Project, scene: Scene, sample: Sample) -> Verdict:
        raise ReviewerError("Line-ups are read of a project's samples. Use `reviewer judge --lineup`.")

    def _open(self, job: Job, ledger: Ledger, batch: SceneBatch) -> OpenRoom:
        scene, basis = job.scene_of(batch, self.basis)
        if not scene.objects:
            raise ReviewerError(f"Scene {scene.id} has no objects in this project.")
        endpoint = self.endpoint.model_copy(update={"max_images": ledger.habits.most_pictures})
        briefing = Briefing(ScenePictures(scene, job.project.cache), self._prompts, endpoint)
        scope = digest(self.run.id, scene.id, scene.objects_fingerprint, basis.pictures)
        shelf = Shelf(job.project.answers, ledger, scope)
        return OpenRoom(
            scene,
            basis,
            reader=Reader(briefing, shelf),
            checker=DraftChecker(briefing, shelf),
            rewriter=Rewriter(briefing, shelf),
        )

    def _reading_tasks(self, job: Job, ledger: Ledger) -> Iterator[Task]:
        for batch in job.batches():
            try:
                yield ReadingTask(self._open(job, ledger, batch), batch.states)
            except Exception as error:
                reason_for(error)  # which raises it again where it is fatal
                yield FailedRoom(batch.states, error)

    def _rewriting_tasks(self, job: Job, ledger: Ledger, count: RewriteCount) -> Iterator[Task]:
        for batch in job.all_batches() if self._drafts_rewrites else ():
            with suppress(ReviewerError):  # its samples have no opinion, with this reason
                yield RewritingTask(self._open(job, ledger, batch), batch.states, count)

    def carry_out(self, job: Job) -> Unfinished:
        """Every room is read before any is rewritten, so that a budget goes to the verdicts first."""
        job.build_on(self.lineage.others)
        ledger = job.ledger(self.endpoint)
        job.start(companion=replace(self.run, kind="ground"))
        record_prompts(job.project, self.run, self._prompts, job.progress)
        count = RewriteCount()
        reading = partial(self._reading_tasks, job, ledger)
        rewriting = partial(self._rewriting_tasks, job, ledger, count)
        try:
            if job.options.batch_folder:
                return advance(job, ledger, lambda: chain(reading(), rewriting()), job.options.batch_folder)
            ask_live(job, ledger, reading)
            if not job.progress.cancelled:
                job.progress.stage = "drafting rewrites"
                ask_live(job, ledger, rewriting)
            return Unfinished()
        finally:
            job.progress.stage = ""
            job.progress.besides += count.in_words()

    def estimate(self, job: Job) -> Estimate:
        job.build_on(self.lineage.others)
        ledger = job.ledger(self.endpoint)
        batches = list(job.all_batches())
        to_do = {state.id for batch in job.batches() for state in batch.states}
        tried = random.Random(0).sample(batches, _ROOMS_TRIED) if len(batches) > _ROOMS_TRIED else batches
        tally = LineupTally(ledger.account.prices, with_rewrites=self._drafts_rewrites)
        for batch in tried:
            with suppress(ReviewerError):  # nothing is asked about a scene that is missing
                tally.add_room(self._open(job, ledger, batch), batch.states, to_do)
        chosen = sum(len(batch.states) for batch in batches)
        scale = chosen / max(1, sum(len(batch.states) for batch in tried))
        return tally.estimate(len(to_do), scale, f"{len(tried):,} of {counted(len(batches), 'room')}")
