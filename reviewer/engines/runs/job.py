"""The samples that a run has yet to do, and the saving of its results."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import Basis, Progress, Run
from reviewer.core.results.trace import Trace
from reviewer.core.sample import Wordings
from reviewer.core.scenes.frame_check import require_standard_frame
from reviewer.core.scenes.scene import Scene
from reviewer.engines.runs.choice import RunRequest
from reviewer.formats.scenes.photos import photos_checksum
from reviewer.llm.account import Budget
from reviewer.llm.endpoint import Endpoint
from reviewer.llm.ledger import Ledger
from reviewer.store.project import Project
from reviewer.store.tables.runs import NewResult
from reviewer.store.tables.states import State

_SAVE_EVERY = 0.5  # seconds; a long job neither commits every row nor risks more than a moment


@dataclass(frozen=True)
class SceneBatch:
    """The samples of one scene that are to be done."""

    scene_id: str
    states: list[State]


def by_scene(states: Iterable[State]) -> Iterator[SceneBatch]:
    """Group states that are already sorted by scene."""
    for scene_id, of_one_scene in groupby(states, lambda state: state.source.scene_id):
        yield SceneBatch(scene_id, list(of_one_scene))


def with_present_photos(project: Project, scene: Scene) -> Scene:
    """Hash a scene's photos again. If they have changed, results made from the old ones become stale."""
    files = scene.files.with_photos_checksum(photos_checksum(scene.files.photos))
    if files == scene.files:
        return scene
    scene = replace(scene, files=files)
    with project.db.updating():
        project.scenes.put([scene])
    return scene


class Job:
    """One run's work on the chosen samples. Making it sets the progress's totals, and stores nothing."""

    def __init__(self, project: Project, run: Run, request: RunRequest, progress: Progress) -> None:
        self.project = project
        self.run = run
        self.options = request.options
        self.progress = progress
        selection = request.selection
        self._is_trial = self.options.is_trial or selection.limit is not None or selection.sample is not None
        self._companion: Run | None = None
        self._rank = 0.0
        self._has_scored = False  # whether it has given a sample an opinion that the run lacked
        self._may_promote = not self._is_trial
        finished = project.runs.finished(run, selection.keys, as_imported=self.options.as_imported)
        self._chosen = project.states.by_scene(project.states.select_for_run(selection, run.id, finished))
        self._to_do = set(self._chosen)
        self._skip(finished)

    def build_on(self, runs: Sequence[Run]) -> None:
        """Leave out what other runs of the same command have done, and count what they have spent."""
        for run in runs:
            self._skip(self.project.runs.finished(run, as_imported=self.options.as_imported))
        shared = (*self.options.budget_shared_with, *(run.id for run in runs))
        self.options = replace(self.options, budget_shared_with=shared)

    def _skip(self, finished: Collection[int]) -> None:
        """Leave out samples that are done, unless all are to be done again."""
        if not self.options.again:
            self._to_do.difference_update(finished)
        self.progress.total = len(self._to_do)
        self.progress.skipped = len(self._chosen) - len(self._to_do)

    def batches(self) -> Iterator[SceneBatch]:
        ids = [sample_id for sample_id in self._chosen if sample_id in self._to_do]
        return self._batches_of(ids)

    def _batches_of(self, ids: Sequence[int]) -> Iterator[SceneBatch]:
        batches = by_scene(self.project.states.read(ids))
        return map(self._without_edits, batches) if self.options.as_imported else batches

    def _without_edits(self, batch: SceneBatch) -> SceneBatch:
        """Take the edits out of a batch. An edited sample gets back the twins that it had in the source."""
        wordings = Wordings.of(state.source for state in self.project.states.of_scene(batch.scene_id))
        states = [
            replace(state.as_imported(), twins=wordings.with_twins(state.source).twins) if state.edit else state
            for state in batch.states
        ]
        return replace(batch, states=states)

    def narrow_to(self, sample_ids: Collection[int]) -> None:
        self._to_do.intersection_update(sample_ids)
        self.progress.total = len(self._to_do)

    def ledger(self, endpoint: Endpoint) -> Ledger:
        options = self.options
        budget = Budget(options.budget, options.budget_shared_with, in_batches=options.batch_folder is not None)
        return Ledger(self.project, self.run, endpoint, budget)

    def all_batches(self) -> Iterator[SceneBatch]:
        """Yield all the chosen samples by scene, whether or not they are done."""
        return self._batches_of(self._chosen)

    def scene_of(self, batch: SceneBatch, basis_of: Callable[[Scene], Basis]) -> tuple[Scene, Basis]:
        """Return the batch's scene, and an engine's basis in it. Raises ReviewerError if it cannot be used."""
        scene = self.project.scenes.get(batch.scene_id)
        if scene is None:
            raise ReviewerError(f"Scene {batch.scene_id} is not in this project.")
        require_standard_frame(scene)
        basis = basis_of(scene)
        if basis.pictures is not None and scene.files.photos:
            scene = with_present_photos(self.project, scene)
            basis = basis_of(scene)
        return scene, basis

    def start(self, companion: Run | None = None) -> None:
        """Record the run. A jury that also gives traces names the grounding run that keeps them as `companion`."""
        self._companion = companion
        self._rank = self.project.runs.start(self.run, is_trial=self._is_trial)
        if companion:
            self.project.runs.start(companion)

    def _run_of(self, result: NewResult) -> Run:
        return self._companion if self._companion and isinstance(result.value, Trace) else self.run

    def _count(self, result: NewResult) -> None:
        """Count each sample once, though a later pass may store its result again with more in it."""
        is_new = self._run_of(result) is self.run and result.state.id in self._to_do
        if is_new:
            self._to_do.remove(result.state.id)
            if result.value.failure:
                self.progress.fail(result.state.source.key, result.value.failure)
            else:
                self._has_scored = True
        self.progress.advance(1 if is_new else 0)

    def save(self, results: Iterable[NewResult], *, stop_on_cancel: bool = True) -> None:
        """Store results as they come, and count them. What has come is kept even if `results` raises."""
        unsaved: list[NewResult] = []
        due = time.monotonic() + _SAVE_EVERY
        try:
            for result in results:
                unsaved.append(result)
                self._count(result)
                if time.monotonic() > due:
                    self._store(unsaved)
                    due = time.monotonic() + _SAVE_EVERY
                if self.progress.cancelled and stop_on_cancel:
                    break
        finally:
            self._store(unsaved)

    def _store(self, unsaved: list[NewResult]) -> None:
        """Write results to the project. The list is emptied first, so that a failed write is not tried twice."""
        results = unsaved.copy()
        unsaved.clear()
        if not results:
            return
        runs = self.project.runs
        promotes = self._may_promote and self._has_scored
        with self.project.db.writing():
            for run in filter(None, (self.run, self._companion)):
                runs.add(run, [result for result in results if self._run_of(result) is run], self._rank)
                if promotes:  # what trials did before is part of this job
                    runs.promote_trials(run, self._chosen, self._rank)
        if promotes:
            self._may_promote = False
