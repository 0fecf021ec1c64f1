"""The geometry engine as a curator meets it: one room, with answers on each keystroke."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from reviewer.core.results.verdict import SOUND_FROM, Verdict
from reviewer.core.sample import Described, Sample
from reviewer.core.scenes.scene import Scene
from reviewer.engines.geometry.repair import repairs
from reviewer.engines.geometry.repair.contrast import TrueClause
from reviewer.engines.geometry.repair.repairs import Repair, Telling
from reviewer.engines.geometry.room import Room
from reviewer.engines.geometry.score.assess import Assessment
from reviewer.engines.geometry.score.scoring import appraise
from reviewer.engines.geometry.score.standard import Standard, standard_with
from reviewer.engines.geometry.score.verdict import assess, judge_or_fail, room_for_a_jury, unjudgeable
from reviewer.engines.geometry.testimony import AgreedName
from reviewer.store.project import Project
from reviewer.store.tables import meta

_SAMPLES_CACHED = 1000


class LiveEngine:
    """The geometry engine for one room. It caches its answers, since a line-up returns to each row."""

    def __init__(self, scene: Scene, standard: Standard, described: Sequence[Described]) -> None:
        self._described = described
        self.scene = scene
        self.standard = standard
        # Samples that differ only in their twins are equal, so the twins are a second part of the cache key.
        self._checks = lru_cache(_SAMPLES_CACHED)(lambda sample, twins: self._check(sample))
        self._repairs = lru_cache(_SAMPLES_CACHED)(lambda sample, twins: self._propose(sample))

    @cached_property
    def _room(self) -> Room:
        return room_for_a_jury(self.scene, self._described)

    def agreed_name(self, object_id: int) -> AgreedName | None:
        """Return what several writers call an object, if its label and its other names do not cover that."""
        return self._room.testimony.agreed_names.get(self.scene.original(object_id))

    def _check(self, sample: Sample) -> Verdict:
        return judge_or_fail(sample, self.scene, self._room, self.standard)

    def check(self, sample: Sample) -> Verdict:
        return self._checks(sample, sample.twins)

    def _assess(self, sample: Sample) -> Assessment:
        return assess(sample, self.scene, self._room)

    def wrong_noun(self, sample: Sample) -> str | None:
        """Return the description's noun, if it cannot mean the target."""
        if not sample.targets or self.check(sample).score is None:
            return None
        assessment = self._assess(sample)
        return assessment.match.parse.target.name if assessment.is_misnamed else None

    def _propose(self, sample: Sample, landmark: int | None = None) -> list[Repair]:
        if unjudgeable(sample, self.scene):
            return []
        try:
            appraisal = appraise(self._assess(sample), self.standard)
            if landmark is not None:
                return repairs.propose_with(appraisal.assessment, landmark)
            return repairs.propose(appraisal.assessment) if appraisal.score < SOUND_FROM else []
        except Exception:  # such a sample has no opinion either, and `check` gives the reason
            return []

    def repairs(self, sample: Sample) -> list[Repair]:
        """Return the proposed repairs, best first. A sample that scores as sound gets none."""
        return list(self._repairs(sample, sample.twins))

    def repairs_naming(self, sample: Sample, landmark: int) -> list[Repair]:
        return self._propose(sample, self.scene.original(landmark))

    def clauses_for(self, object_id: int) -> list[TrueClause]:
        return repairs.clauses_for(self._room, self.scene.original(object_id))

    def is_beyond_words(self, object_id: int) -> bool:
        return repairs.is_beyond_words(self._room, self.scene.original(object_id))

    def landmarks_in(self, clause: TrueClause | str, sample: Sample) -> tuple[int, ...]:
        """Return the ids of the objects that a clause names, or a curator's words about a sample's target."""
        if isinstance(clause, TrueClause):
            return tuple(self._room.objects[row].id for row in clause.landmarks)
        bare = replace(sample, description=f"the {self.scene.by_id[sample.targets[0]].label}.")
        fits = self.check(self.tell_apart(bare, clause).repair.applied(bare)).fits
        return tuple(object_id for fit in fits[:1] for of_clause in fit.landmarks for object_id in of_clause)

    def tell_apart(self, sample: Sample, clause: TrueClause | str) -> Telling:
        return repairs.tell_apart(self._assess(sample), clause)


def live_engine(project: Project, scene: Scene | None) -> LiveEngine | None:
    if scene is None:
        return None
    return LiveEngine(scene, standard_with(project.meta.get(meta.STANDARD)), project.states.described(scene.id))
