"""How many toxic rows to expect among those that nobody has reviewed, from their scores and the audits' answers.

Decisions say nothing here, since curators choose what they review.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from reviewer.core.decisions.audit import UNSCORED, answer_in
from reviewer.core.decisions.estimates import Count, Part, toxic_rows
from reviewer.core.decisions.records import in_force
from reviewer.core.results.verdict import TOP_SCORE
from reviewer.core.selection import Selection
from reviewer.core.words import counted
from reviewer.engines.geometry.score.scoring import chance_of
from reviewer.store.project import Project

BAND_TOPS = (UNSCORED, 1, 2, 3, 5, 7.5, TOP_SCORE)
_RATE_WITHOUT_A_SCORE = 0.3
_WORTH_OF_A_SCORE = 3  # answers that the scores' own promise counts for, in each band


def expected_rate(low: float, high: float) -> float:
    """Return the toxic share that a band of scores promises, by the geometry engine's scale."""
    return _RATE_WITHOUT_A_SCORE if high == UNSCORED else chance_of((max(low, 0) + high) / 2)


def _band(score: float | None) -> int:
    return bisect_left(BAND_TOPS, UNSCORED if score is None else score)


@dataclass(frozen=True)
class Forecast:
    """For each band of scores, the answers that stand for it: how many were misses, and how many there were."""

    bands: tuple[tuple[float, float], ...]
    answers: int

    @staticmethod
    def of(answers: Iterable[tuple[float | None, bool, float]]) -> "Forecast":
        """Make a forecast from each answer's score, whether it was a miss, and how many rows it stands for."""
        by_band = defaultdict(list)
        for score, is_miss, weight in answers:
            by_band[_band(score)].append((is_miss, weight))
        bands = []
        for band, top in enumerate(BAND_TOPS):
            toxic = _WORTH_OF_A_SCORE * expected_rate(BAND_TOPS[band - 1], top)
            worth = 0.0
            if found := by_band[band]:
                rows = sum(weight for _, weight in found)
                worth = rows**2 / sum(weight**2 for _, weight in found)  # Kish's effective sample size
                toxic += worth * sum(weight for is_miss, weight in found if is_miss) / rows
            bands.append((toxic, _WORTH_OF_A_SCORE + worth))
        return Forecast(tuple(bands), sum(map(len, by_band.values())))

    def chance(self, score: float | None) -> float:
        toxic, answers = self.bands[_band(score)]
        return toxic / answers

    def toxic_among(self, scores: Mapping[float | None, int]) -> Count:
        """Estimate the toxic rows among some, given how many have each score."""
        rows: Counter[int] = Counter()
        for score, count in scores.items():
            rows[_band(score)] += count
        return toxic_rows(Part(count, *self.bands[band]) for band, count in rows.items())

    @property
    def basis(self) -> str:
        return f"by {counted(self.answers, 'blind answer')}" if self.answers else "by the scores alone"


def forecast_of(project: Project, run: str | None = None) -> Forecast:
    """Gather the audits' answers about rows in their source wording. `run`, if set, gives the scores."""
    weights: dict[str, float] = {}
    for audit in reversed(project.audits.all()):
        for stratum in audit.strata:
            if stratum.group in ("source", "unreviewed"):
                weights |= dict.fromkeys(stratum.keys, stratum.population / len(stratum.keys))
    if not weights:
        return Forecast.of(())
    histories = project.decisions.by_key(list(weights))
    answers = []
    for row in project.states.standings(Selection(keys=tuple(weights), run=run)):
        history = histories.get(row.key, [])
        if answer := answer_in(history, of_an_edit=False):
            score = in_force(history)[0].score if row.is_edited else row.score
            answers.append((score, answer.is_upheld, weights[row.key]))
    return Forecast.of(answers)
