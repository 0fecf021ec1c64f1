"""The two engines that sit as the jury."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Self

from reviewer.core.results.run import GEOMETRY, Basis, Run, Setting
from reviewer.core.results.verdict import Verdict
from reviewer.core.sample import Described, Sample
from reviewer.core.scenes.scene import Scene
from reviewer.engines.geometry.room import Room
from reviewer.engines.geometry.score.standard import name_of_standard, standard_with
from reviewer.engines.geometry.score.verdict import judge, judge_or_fail, room_for_a_jury, unjudgeable
from reviewer.engines.geometry.version import engine_settings
from reviewer.engines.jury.deliberation import deliberate
from reviewer.engines.jury.evidence import Evidence
from reviewer.engines.jury.questions import JUDGE, PROMPT_NAMES
from reviewer.engines.runs.choice import EngineChoice
from reviewer.engines.runs.engine import JURY
from reviewer.engines.runs.job import Job, SceneBatch
from reviewer.engines.runs.local import LocalEngine
from reviewer.engines.runs.model import SampleEngine
from reviewer.llm.prompts import Prompts
from reviewer.llm.question import AnyQuestion, Asker
from reviewer.pictures.scene_pictures import ScenePictures
from reviewer.pictures.view_chooser import ViewChooser
from reviewer.store.project import Project

SURE_ENOUGH = 0.5  # the geometry engine's confidence, from which a cascade leaves a sample with it
_VIEWS = 6  # for each visual juror
_JUDGE_TOKENS = 1100  # in a usual request to the judge


class GeometryJury(LocalEngine[Sample, Verdict]):
    """Tests each clause on every candidate's box."""

    role = JURY
    in_parallel = True

    def __init__(self, choice: EngineChoice) -> None:
        self._standard = standard_with(choice.standard)
        settings = engine_settings("jury")
        if name := name_of_standard(choice.standard):
            settings["standard"] = name
        self.run = Run("jury", GEOMETRY, settings)
        self._described: Sequence[Described] = ()

    def for_scene(self, project: Project, scene_id: str) -> Self:
        jury = copy(self)
        jury._described = project.states.described(scene_id)
        return jury

    def basis(self, scene: Scene) -> Basis:
        return replace(super().basis(scene), twins=True)

    def open_scene(self, pictures: ScenePictures) -> Callable[[Sample], Verdict]:
        scene = pictures.scene
        return partial(judge, scene=scene, room=room_for_a_jury(scene, self._described), standard=self._standard)


class ModelJury(SampleEngine[Sample, Verdict]):
    """Refer-Judge: a model as four jurors and their judge."""

    role = JURY

    def __init__(self, choice: EngineChoice) -> None:
        endpoint = choice.required_endpoint()
        prompts = Prompts(PROMPT_NAMES, choice.prompts)
        self._choice = choice
        self._views = min(_VIEWS, endpoint.max_images)
        own: dict[str, Setting] = {**prompts.settings, "repeats": choice.repeats, "views": self._views}
        super().__init__(Run("jury", endpoint.model, endpoint.identity | own), endpoint, prompts, choice.stored_runs)

    def open_scene(self, pictures: ScenePictures, most_pictures: int) -> Callable[[Sample, Asker], Verdict]:
        scene = pictures.scene
        chooser = ViewChooser(pictures)
        room = Room(scene.distinct)

        def verdict_on(sample: Sample, asker: Asker) -> Verdict:
            if failure := unjudgeable(sample, scene):
                return failure
            # Twins are left out. Otherwise an edit to another sample would change these requests, and cost money.
            hint = judge_or_fail(replace(sample, twins=(), candidates=()), scene, room)
            evidence = Evidence(sample, chooser, hint, min(self._views, most_pictures))
            return deliberate(evidence, self.prompts, asker, repeats=self._choice.repeats)

        return verdict_on

    def later_calls(self, first: list[AnyQuestion]) -> list[float]:
        return [] if first[0].step == JUDGE else [_JUDGE_TOKENS]

    def narrow(self, job: Job) -> None:
        super().narrow(job)
        if self._choice.cascade:
            job.narrow_to([sample_id for batch in job.batches() for sample_id in _doubtful(batch, job)])


def _doubtful(batch: SceneBatch, job: Job) -> list[int]:
    """Return the ids of the samples that the geometry engine is unsure of, or has no opinion of."""
    scene = job.project.scenes.get(batch.scene_id)
    if scene is None:
        return []
    room = room_for_a_jury(scene, job.project.states.described(scene.id))
    judgeable = [state for state in batch.states if not unjudgeable(state.sample, scene)]
    return [state.id for state in judgeable if (judge_or_fail(state.sample, scene, room).confidence or 0) < SURE_ENOUGH]
