"""A random sample, drawn once and kept, from which the toxic rate of unreviewed samples is estimated."""

from dataclasses import dataclass

UNSCORED = -1.0  # used as the score of an unscored sample, and as a lower bound that includes 0


@dataclass(frozen=True, slots=True)
class Stratum:
    """One band of scores: how many samples it had, and those that were drawn from it."""

    low: float  # exclusive
    high: float
    population: int
    keys: tuple[str, ...]
    members: tuple[str, ...] = ()  # the keys of the whole population, if known


@dataclass(frozen=True, slots=True)
class Audit:
    """A stratified random draw from the undecided samples: either the unflagged ones, or all of them."""

    id: str
    time: str
    run_id: str  # the first of the runs that gave the scores
    threshold: float
    seed: int
    strata: tuple[Stratum, ...]
    scored_by: str = ""  # those runs, described for display
    of_everything: bool = False  # whether the strata include flagged and unscored samples

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(key for stratum in self.strata for key in stratum.keys)

    @property
    def title(self) -> str:
        return f"{self.id}, of all undecided" if self.of_everything else f"{self.id}, above {self.threshold:g}"
