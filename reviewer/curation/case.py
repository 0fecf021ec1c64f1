"""All that is known of one sample, gathered for the screen. What a blind curator may not see is not in it."""

from dataclasses import dataclass, replace
from functools import lru_cache

from reviewer.core.decision import NO_EDIT, Decision, standing
from reviewer.core.sample import Sample
from reviewer.core.scene import Scene
from reviewer.core.trace import Trace
from reviewer.core.verdict import Verdict
from reviewer.jury.geometry import judge
from reviewer.spatial.repair import Repair, propose
from reviewer.spatial.room import Room
from reviewer.store.project import Project
from reviewer.store.runs import Result
from reviewer.store.states import State


@lru_cache(maxsize=4)
def room_of(scene: Scene) -> Room:
    return Room(scene.distinct)


@dataclass(frozen=True, eq=False)
class Case:
    state: State
    scene: Scene | None
    verdicts: tuple[Result[Verdict], ...] = ()  # newest run first
    traces: tuple[Result[Trace], ...] = ()
    history: tuple[Decision, ...] = ()
    hidden: bool = False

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
        """What the geometry engine says of a version of the sample. Quick enough to follow typing."""
        return judge(sample, self.scene, room_of(self.scene)) if self.scene and not self.hidden else None

    def repairs(self) -> list[Repair]:
        sample, scene = self.sample, self.scene
        if scene is None or self.hidden or len(sample.targets) != 1 or sample.targets[0] not in scene.by_id:
            return []
        return propose(room_of(scene), sample.description, scene.original(sample.targets[0]))


def open_case(project: Project, state: State, scene: Scene | None, *, hidden: bool = False) -> Case:
    if hidden:
        bare = replace(state.source, targets=(), label="")
        return Case(
            State(state.id, bare, NO_EDIT, "pending", None, None, None, False, None, None, None),
            scene,
            hidden=True,
        )
    verdicts, traces = project.runs.results(state, Verdict), project.runs.results(state, Trace)
    return Case(state, scene, tuple(verdicts), tuple(traces), tuple(project.decisions.of(state.source.key)))


def siblings(project: Project, case: Case) -> list[State]:
    """The other descriptions of the same object."""
    targets = set(case.sample.targets)
    others = project.states.of_scene(case.sample.scene_id) if targets else []
    return [state for state in others if state.id != case.state.id and targets & set(state.sample.targets)]
