"""The geometry engine's word on samples that are on screen, which is never stored."""

from functools import cached_property, lru_cache

from reviewer.core.sample import Sample
from reviewer.core.scene import Scene
from reviewer.core.verdict import Verdict
from reviewer.jury.geometry import assess, judge_or_fail, unjudgeable
from reviewer.spatial.repair import Repair, propose, propose_with
from reviewer.spatial.room import Room
from reviewer.spatial.scoring import appraise
from reviewer.spatial.standard import Standard

_SAMPLES_KEPT = 1000


class LiveEngine:
    """For one room. It remembers its answers, since a line-up comes back to each row."""

    def __init__(self, scene: Scene, standard: Standard) -> None:
        self.scene = scene
        self.standard = standard
        # Samples that differ only in their twins are equal, so the twins are a second part of the key.
        self._checks = lru_cache(_SAMPLES_KEPT)(lambda sample, twins: self._check(sample))
        self._repairs = lru_cache(_SAMPLES_KEPT)(lambda sample, twins: self._propose(sample))

    @cached_property
    def _room(self) -> Room:
        return Room(self.scene.distinct)

    def _check(self, sample: Sample) -> Verdict:
        return judge_or_fail(sample, self.scene, self._room, self.standard)

    def _propose(self, sample: Sample, landmark: int | None = None) -> list[Repair]:
        if unjudgeable(sample, self.scene):
            return []
        try:
            assessment = appraise(assess(sample, self.scene, self._room), self.standard).assessment
            return propose(assessment) if landmark is None else propose_with(assessment, landmark)
        except Exception:  # such a sample has no opinion either, and `check` gives the reason
            return []

    def check(self, sample: Sample) -> Verdict:
        return self._checks(sample, sample.twins)

    def repairs(self, sample: Sample) -> list[Repair]:
        """Best first."""
        if self.check(sample).cause == "sound":
            return []
        return list(self._repairs(sample, sample.twins))

    def repairs_naming(self, sample: Sample, landmark: int) -> list[Repair]:
        return self._propose(sample, self.scene.original(landmark))
