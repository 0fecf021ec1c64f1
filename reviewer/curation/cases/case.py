"""Gathers everything that is known about one sample, for display."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from reviewer.core.decisions.decision import Decision, Edit, first_decisions, last_words
from reviewer.core.decisions.records import standing
from reviewer.core.errors import ReviewerError
from reviewer.core.results.trace import Mark, Trace
from reviewer.core.results.verdict import SOUND_FROM, Verdict
from reviewer.core.sample import Sample, Wordings
from reviewer.core.scenes.scene import Scene
from reviewer.core.words import listed
from reviewer.curation.cases import blind
from reviewer.curation.cases.cautions import SourceRecord
from reviewer.curation.cases.live_engine import LiveEngine, live_engine
from reviewer.curation.cases.reasons import reason_for_edit
from reviewer.engines.geometry.repair.repairs import Repair
from reviewer.engines.geometry.testimony import AgreedName
from reviewer.store.project import Project
from reviewer.store.tables.runs import Result, T
from reviewer.store.tables.states import State

BEYOND_WORDS = "No words single this one out."

_ON_AN_OBJECT = 0.1  # the IoU from which a box is named after an object


@dataclass(frozen=True)
class NamedPick:
    """One run's pick, compared with a sample's target."""

    run_name: str
    mark: Mark
    name: str
    iou: float | None  # with the target; None if the scene lacks the target
    agrees: bool
    is_approximate: bool = False  # the target's box is, and so the IoU

    @property
    def overlap(self) -> str:
        """The IoU in words, or "" if there is none."""
        if self.iou is None:
            return ""
        return f"IoU about {self.iou:.1f}" if self.is_approximate else f"IoU {self.iou:.2f}"

    @property
    def label(self) -> str:
        return f"{self.run_name}: {self.overlap}" if self.overlap else self.run_name


def _name(mark: Mark, scene: Scene | None) -> str:
    """Name a pick. A detector's box, or an imported one, is named after the object that it overlaps most."""
    if mark.object_id is not None or scene is None or not scene.distinct:
        return mark.name
    best = max(scene.distinct, key=lambda item: mark.box.iou(item.box))
    return f"a box on {scene.name(best.id)}" if mark.box.iou(best.box) >= _ON_AN_OBJECT else "a box on no object"


def named_pick(result: Result[Trace], sample: Sample, scene: Scene | None) -> NamedPick | None:
    mark = result.value.pick
    if mark is None:
        return None
    targets = [scene.by_id[target].box for target in sample.targets if scene and target in scene.by_id]
    return NamedPick(
        run_name=result.run.name,
        mark=mark,
        name=_name(mark, scene),
        iou=max(map(mark.box.iou, targets), default=None),
        agrees=result.value.agrees(sample.targets, scene),
        is_approximate=scene is not None and scene.has_approximate_box(sample.targets),
    )


@dataclass(frozen=True, eq=False)
class Case:
    """One sample with its scene, every run's result for it, and its decisions."""

    state: State
    scene: Scene | None
    verdicts: tuple[Result[Verdict], ...] = ()  # newest run first
    traces: tuple[Result[Trace], ...] = ()
    history: tuple[Decision, ...] = ()
    wordings: Wordings = field(default_factory=Wordings)  # of the scene's samples
    engine: LiveEngine | None = None  # None without a scene, and for a hidden sample
    record: SourceRecord | None = None
    may: blind.Permissions = blind.REVEALED

    @property
    def sample(self) -> Sample:
        return self.state.sample

    @property
    def verdict(self) -> Result[Verdict] | None:
        """The verdict whose score the queue shows."""
        return next((result for result in self.verdicts if result.run.id == self.state.jury_run), None)

    @property
    def trace(self) -> Result[Trace] | None:
        return next((result for result in self.traces if result.run.id == self.state.ground_run), None)

    @property
    def last_words(self) -> list[Decision]:
        """The decisions that stand, ordered by their random ids so that the order reveals neither who nor when."""
        return last_words(self.history)

    @property
    def agreed_name(self) -> AgreedName | None:
        """The name that the target's writers suggest for it."""
        targets = self.sample.targets
        return self.engine.agreed_name(targets[0]) if self.engine and len(targets) == 1 else None

    def is_decided_by_others(self, curator: str) -> bool:
        return bool(first_decisions(self.history).keys() - {curator})

    @property
    def blind_misses(self) -> list[Decision]:
        """The blind answers that missed the target and wait for a second look."""
        return [decision for decision in standing(self.history) if decision.is_blind_miss]

    def names_of(self, object_ids: Iterable[int]) -> str:
        known = self.scene.by_id if self.scene else {}
        return listed(f"{known[each].label} #{each}" if each in known else f"#{each}" for each in object_ids)

    def pick_of(self, result: Result[Trace]) -> NamedPick | None:
        return named_pick(result, self.sample, self.scene)

    def check(self, sample: Sample) -> Verdict | None:
        """Judge a version of the sample with the geometry engine. This is fast enough to run on each keystroke."""
        return self.engine.check(self.wordings.with_twins(sample)) if self.engine else None

    def cautions(self, wanted: Sample) -> list[str]:
        """Return the warnings to show before the sample is edited into `wanted`."""
        cautions = self.record.cautions(wanted, self.scene) if self.record else []
        if other := self.wordings.repeated_by(wanted):
            cautions.append(f"It would duplicate {other}, which has this sentence for this target.")
        return cautions

    def objection(self, wanted: Sample) -> str:
        """Return a sentence if an edit would newly leave the text about another kind of thing than its target."""
        noun = self.engine.wrong_noun(wanted) if self.engine else None
        if self.scene is None or noun is None or (self.engine and self.engine.wrong_noun(self.sample)):
            return ""
        labels = listed(self.scene.by_id[target].label for target in wanted.targets)
        return f"The sentence is about a {noun}, and the target would be a {labels}."

    def reason_for(self, wanted: Sample) -> str:
        """Work out the reason code for editing the source into `wanted`."""
        source = self.state.source
        check = self.check(source)
        cause = check.cause if check else None
        if self.state.cause and not self.state.score_stale and not self.state.edit:
            cause = self.state.cause
        return reason_for_edit(source, wanted, cause, check)

    def _rewrites(self) -> list[Repair]:
        """Return the rewrites that models drafted for the sample as it is now, and then verified by a blind reading."""
        repairs = []
        for result in self.verdicts:
            if result.value.rewrite and not result.stale:
                engine = result.run.name
                explanation = f"Drafted by {engine}. Read blind, it led to the target and to nothing else."
                repairs.append(Repair(explanation, result.value.rewrite, kind="rewrite", engine=engine))
        return repairs

    def _allowed(self, repairs: list[Repair], sample: Sample) -> list[Repair]:
        """Drop the repairs that would duplicate a row or leave the split, and give the others their cautions."""
        allowed = []
        for repair in repairs:
            repaired = repair.applied(sample)
            leaves_its_split = bool(repair.targets) and not (self.record and self.record.holds_several_targets)
            if not (leaves_its_split or self.wordings.repeated_by(repaired)):
                allowed.append(replace(repair, cautions=tuple(self.cautions(repaired))))
        return sorted(allowed, key=lambda repair: (repair.text is None, bool(repair.cautions)))

    def repairs_naming(self, landmark: int, sample: Sample | None = None) -> list[Repair]:
        """Return repairs that add a clause about `landmark` which is true of the target and of no rival.

        If `sample` is given, they build on that draft instead of the stored sample.
        """
        if self.engine is None or landmark not in self.engine.scene.by_id:
            raise ReviewerError(f"Scene {self.sample.scene_id} has no object #{landmark}.")
        sample = self.wordings.with_twins(sample or self.sample)
        return self._allowed(self.engine.repairs_naming(sample, landmark), sample)

    def ask_the_engine_for_repairs(self) -> list[Repair]:
        """Return the geometry engine's repairs. It caches them, so an early call speeds up a later Case."""
        return self.engine.repairs(self.wordings.with_twins(self.sample)) if self.engine else []

    @cached_property
    def repairs(self) -> list[Repair]:
        """Models' rewrites and the geometry engine's repairs: new texts, the best first, and then any new target."""
        return self._allowed([*self._rewrites(), *self.ask_the_engine_for_repairs()], self.sample)

    @property
    def rewordings(self) -> list[Repair]:
        """The repairs that keep the target. The first is the one to take by default."""
        return [repair for repair in self.repairs if repair.text]

    @cached_property
    def is_beyond_words(self) -> bool:
        """Whether the sample is doubtful, and nothing that could be said singles out its target."""
        if self.engine is None or len(self.sample.targets) != 1 or self.repairs:
            return False
        check = self.check(self.sample)
        is_doubtful = check is not None and check.score is not None and check.score < SOUND_FROM
        return is_doubtful and self.engine.is_beyond_words(self.sample.targets[0])


def hidden_case(state: State, scene: Scene | None, read: Edit) -> Case:
    return Case(blind.concealed(state, read), scene, may=blind.HIDDEN)


def _worth_showing(results: Sequence[Result[T]], in_use: str | None) -> tuple[Result[T], ...]:
    """Drop the results of hidden runs, and stale ones from an earlier version of a built-in engine."""
    shown: list[Result[T]] = []
    for result in results:
        is_replaced = result.stale and any(later.run.replaces(result.run) for later in shown)
        if result.run.id == in_use or not (result.run.is_hidden or is_replaced):
            shown.append(result)
    return tuple(shown)


def open_cases(
    project: Project, states: Sequence[State], scene: Scene | None, engine: LiveEngine | None = None
) -> Iterator[Case]:
    """Read the results and decisions of samples of one scene. They share `engine`, and so its cache."""
    wordings = project.states.wordings(states[0].source.scene_id)
    engine = engine or live_engine(project, scene)
    for state in states:
        yield Case(
            state,
            scene,
            verdicts=_worth_showing(project.runs.results(state, Verdict), state.jury_run),
            traces=_worth_showing(project.runs.results(state, Trace), state.ground_run),
            history=tuple(project.decisions.of(state.source.key)),
            wordings=wordings,
            engine=engine,
            record=SourceRecord(project, state.source),
        )


def open_case(project: Project, state: State, scene: Scene | None, engine: LiveEngine | None = None) -> Case:
    return next(open_cases(project, [state], scene, engine))


def about(project: Project, scene_id: str, targets: Collection[int]) -> list[State]:
    """Return the descriptions of any of these objects."""
    outlines = project.states.outlines([scene_id], None)
    return list(project.states.read([each.id for each in outlines if not set(each.targets).isdisjoint(targets)]))


def siblings(project: Project, case: Case) -> list[State]:
    """Return the other descriptions of the same object."""
    return [state for state in about(project, case.sample.scene_id, case.sample.targets) if state.id != case.state.id]
