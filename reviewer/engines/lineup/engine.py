"""The engine that reads line-ups."""

import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from reviewer.core.errors import ReviewerError, reason_for
from reviewer.core.results.run import Basis, Run, Setting
from reviewer.core.scenes.scene import Scene
from reviewer.core.words import counted, digest
from reviewer.engines.lineup.briefing import MOST_PICTURES, MOST_ROWS, PROMPT_NAMES, TOKENS_ALLOWED_A_ROW, Briefing
from reviewer.engines.lineup.forecast import add_readings, add_rewrites
from reviewer.engines.lineup.reader import DraftChecker, Reader
from reviewer.engines.lineup.rewriter import Rewriter
from reviewer.engines.lineup.row_asker import Shelf
from reviewer.engines.lineup.tasks import FailedRoom, OpenRoom, ReadingTask, RewriteCount, RewritingTask
from reviewer.engines.runs.choice import EngineChoice
from reviewer.engines.runs.dry_run import Forecast
from reviewer.engines.runs.engine import Unfinished
from reviewer.engines.runs.job import Job, SceneBatch
from reviewer.engines.runs.model import ModelEngine
from reviewer.engines.runs.tasks import Task
from reviewer.llm.endpoint import USUAL_MAX_TOKENS, Endpoint
from reviewer.llm.ledger import Ledger
from reviewer.llm.prompts import Prompts
from reviewer.pictures.scene_pictures import ScenePictures

_ROOMS_TRIED = 100  # from which a dry run extrapolates
_READING = ""  # the first pass needs no name on the progress line
_REWRITING = "drafting rewrites"


def _with_room_for_rows(endpoint: Endpoint) -> Endpoint:
    """The usual limit on a reply is meant for one sample. One that the user has set stays, and takes fewer rows."""
    if endpoint.max_tokens != USUAL_MAX_TOKENS:
        return endpoint
    limits = {"max_tokens": MOST_ROWS * TOKENS_ALLOWED_A_ROW, "max_thinking": endpoint.thinking_allowed}
    return endpoint.model_copy(update=limits)


class LineupJury(ModelEngine):
    """A jury that reads a room's descriptions together. Its traces go into a grounding run of the same name."""

    def __init__(self, choice: EngineChoice) -> None:
        if choice.cascade or choice.repeats > 1:
            raise ReviewerError("--cascade and --repeats are for the jury. Line-ups read every description once.")
        endpoint = _with_room_for_rows(choice.required_endpoint())
        prompts = Prompts(PROMPT_NAMES, choice.prompts)
        own: dict[str, Setting] = {
            "method": "line-ups",
            **prompts.settings,
            "pictures": min(endpoint.max_images, MOST_PICTURES),
        }
        super().__init__(Run("jury", endpoint.model, endpoint.identity | own), endpoint, prompts, choice.stored_runs)
        self.companion = replace(self.run, kind="ground")
        # Every room is read before any is rewritten, so that a budget goes to the verdicts first.
        self.passes = (_READING, _REWRITING) if choice.rewrites else (_READING,)
        self._rewrites = RewriteCount()

    def _basis(self, scene: Scene) -> Basis:
        pictures = scene.pictures_fingerprint if self.endpoint.max_images else None
        return Basis(objects=scene.imported_fingerprint, pictures=pictures)

    def _open(self, job: Job, ledger: Ledger, batch: SceneBatch) -> OpenRoom:
        scene, basis = job.scene_of(batch, self._basis)
        if not scene.objects:
            raise ReviewerError(f"Scene {scene.id} has no objects in this project.")
        endpoint = self.endpoint.model_copy(update={"max_images": ledger.habits.most_pictures})
        briefing = Briefing(ScenePictures(scene, job.project.cache), self.prompts, endpoint)
        scope = digest(self.run.id, scene.id, scene.objects_fingerprint, basis.pictures)
        shelf = Shelf(job.project.answers, ledger, scope)
        return OpenRoom(
            scene,
            basis,
            reader=Reader(briefing, shelf),
            checker=DraftChecker(briefing, shelf),
            rewriter=Rewriter(briefing, shelf, job.project.states.described(scene.id)),
        )

    def tasks(self, job: Job, ledger: Ledger, pass_name: str) -> Iterator[Task]:
        return self._reading_tasks(job, ledger) if pass_name == _READING else self._rewriting_tasks(job, ledger)

    def _reading_tasks(self, job: Job, ledger: Ledger) -> Iterator[Task]:
        for batch in job.batches():
            try:
                yield ReadingTask(self._open(job, ledger, batch), batch.states)
            except Exception as error:
                reason_for(error)  # which raises it again where it is fatal
                yield FailedRoom(batch.states, error)

    def _rewriting_tasks(self, job: Job, ledger: Ledger) -> Iterator[Task]:
        for batch in job.all_batches():
            with suppress(ReviewerError):  # its samples already have no opinion, with this reason
                yield RewritingTask(self._open(job, ledger, batch), batch.states, self._rewrites)

    def carry_out(self, job: Job) -> Unfinished:
        try:
            return super().carry_out(job)
        finally:
            job.progress.stage = ""
            job.progress.besides += self._rewrites.in_words()

    def forecast(self, job: Job, ledger: Ledger) -> Forecast:
        batches = list(job.all_batches())
        to_do = {state.id for batch in job.batches() for state in batch.states}
        tried = random.Random(0).sample(batches, _ROOMS_TRIED) if len(batches) > _ROOMS_TRIED else batches
        scale = sum(len(batch.states) for batch in batches) / max(1, sum(len(batch.states) for batch in tried))
        rooms = f"{len(tried):,} of {counted(len(batches), 'room')}"
        method = f"Estimated from {rooms}; rows that are asked again come on top."
        forecast = Forecast(ledger.account.prices, scale, method)
        for batch in tried:
            with suppress(ReviewerError):  # nothing is asked about a scene that is missing
                room = self._open(job, ledger, batch)
                known = room.reader.known(state.sample.description for state in batch.states)
                unread = [
                    state for state in batch.states if state.id in to_do and state.sample.description not in known
                ]
                add_readings(forecast, room, unread)
                if _REWRITING in self.passes:
                    add_rewrites(forecast, room, batch.states, unread)
        return forecast
