"""All that is known of one sample, gathered for the screen."""

from dataclasses import dataclass, field, replace
from functools import lru_cache

from reviewer.core.decision import Decision
from reviewer.core.errors import ReviewerError
from reviewer.core.records import standing
from reviewer.core.sample import Sample
from reviewer.core.scene import Scene
from reviewer.core.trace import Trace
from reviewer.core.verdict import Verdict
from reviewer.core.wordings import Wordings
from reviewer.curation import blind
from reviewer.jury.geometry import assess, judge_or_fail, unjudgeable
from reviewer.spatial.repair import Repair, propose, propose_with
from reviewer.spatial.room import Room
from reviewer.spatial.scoring import appraise
from reviewer.spatial.standard import Standard, shipped_standard, standard_with
from reviewer.store import meta
from reviewer.store.project import Project
from reviewer.store.runs import Result
from reviewer.store.states import State


@lru_cache(maxsize=4)
def room_of(scene: Scene) -> Room:
    return Room(scene.distinct)


@dataclass(frozen=True, eq=False)
class Case:
    """One sample with its scene, every run's word on it, and its decisions."""

    state: State
    scene: Scene | None
    verdicts: tuple[Result[Verdict], ...] = ()  # newest run first
    traces: tuple[Result[Trace], ...] = ()
    history: tuple[Decision, ...] = ()
    wordings: Wordings = field(default_factory=Wordings)  # of the scene's samples
    standard: Standard = field(default_factory=shipped_standard)
    may: blind.Permissions = blind.REVEALED

    @property
    def sample(self) -> Sample:
        return self.state.sample

    @property
    def verdict(self) -> Result[Verdict] | None:
        """The one whose score the queue shows."""
        return next((result for result in self.verdicts if result.run.id == self.state.jury_run), None)

    @property
    def trace(self) -> Result[Trace] | None:
        return next((result for result in self.traces if result.run.id == self.state.ground_run), None)

    @property
    def last_words(self) -> list[Decision]:
        """In the order of their random ids, which tells nothing of who or when."""
        return standing(self.history)

    def agrees(self, trace: Trace) -> bool:
        return trace.agrees(self.sample.targets, self.scene)

    def check(self, sample: Sample) -> Verdict | None:
        """What the geometry engine would say of a version of the sample. Quick enough to follow typing."""
        if self.scene is None or not self.may.advice:
            return None
        return judge_or_fail(self.wordings.with_twins(sample), self.scene, room_of(self.scene), self.standard)

    def _rewrites(self) -> list[Repair]:
        """What models have drafted for the sample as it is now, and then read blind."""
        repairs = []
        for result in self.verdicts:
            if result.value.rewrite and not result.stale:
                engine = result.run.name
                explanation = f"Drafted by {engine}. Read blind, it led to the target and to nothing else."
                repairs.append(Repair(explanation, result.value.rewrite, engine=engine))
        return repairs

    def _geometry_repairs(self, landmark: int | None = None) -> list[Repair]:
        sample = self.wordings.with_twins(self.sample)
        scene = self.scene
        if scene is None or unjudgeable(sample, scene):
            return []
        try:
            assessment = appraise(assess(sample, scene, room_of(scene)), self.standard).assessment
            return propose(assessment) if landmark is None else propose_with(assessment, scene.original(landmark))
        except Exception:  # such a sample has no opinion either, and `check` gives the reason
            return []

    def repairs_naming(self, landmark: int) -> list[Repair]:
        """Those whose new clause says of one object what is true of the target and of no rival."""
        if self.scene is None or landmark not in self.scene.by_id:
            raise ReviewerError(f"Scene {self.sample.scene_id} has no object #{landmark}.")
        return self._geometry_repairs(landmark)

    def repairs(self, *, ask_geometry: bool = True) -> list[Repair]:
        """Best first, and last those that would only repeat another sample."""
        proposed = self._rewrites()
        if ask_geometry:
            proposed += self._geometry_repairs()
        repairs = [
            replace(repair, repeats=self.wordings.repeated_by(repair.applied(self.sample))) for repair in proposed
        ]
        return sorted(repairs, key=lambda repair: repair.repeats is not None)


def hidden_case(state: State, scene: Scene | None) -> Case:
    return Case(blind.concealed(state), scene, may=blind.HIDDEN)


def open_case(project: Project, state: State, scene: Scene | None) -> Case:
    return Case(
        state,
        scene,
        verdicts=tuple(project.runs.results(state, Verdict)),
        traces=tuple(project.runs.results(state, Trace)),
        history=tuple(project.decisions.of(state.source.key)),
        wordings=project.states.wordings(state.source.scene_id),
        standard=standard_with(project.meta.get(meta.STANDARD)),
    )


def siblings(project: Project, case: Case) -> list[State]:
    """The other descriptions of the same object."""
    targets = set(case.sample.targets)
    others = project.states.of_scene(case.sample.scene_id) if targets else []
    return [state for state in others if state.id != case.state.id and targets & set(state.sample.targets)]
