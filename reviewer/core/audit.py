"""A random sample, drawn once and kept, from which the toxic rate of unreviewed samples is estimated."""

from dataclasses import dataclass

UNSCORED = -1.0  # stands for the score of a sample that has none; so 0 is above it too


@dataclass(frozen=True, slots=True)
class Stratum:
    """One band of scores: how many samples it had, and those that were drawn from it."""

    low: float  # its scores are above this
    high: float
    population: int
    keys: tuple[str, ...]
    members: tuple[str, ...] = ()  # all that it had, where that is known


@dataclass(frozen=True, slots=True)
class Audit:
    """Samples drawn from the undecided ones: those that were not flagged, or all."""

    id: str
    time: str
    run_id: str  # the first of those that gave the scores
    threshold: float
    seed: int
    strata: tuple[Stratum, ...]
    scored_by: str = ""  # in words
    of_everything: bool = False  # flagged and unscored samples are among its strata

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(key for stratum in self.strata for key in stratum.keys)

    @property
    def title(self) -> str:
        return f"{self.id}, of all undecided" if self.of_everything else f"{self.id}, above {self.threshold:g}"
