"""The data of the overview's four charts. Each bar carries the queue of the samples that it counts."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from reviewer.core.results.verdict import TOP_SCORE
from reviewer.core.selection import Selection
from reviewer.core.words import spoken
from reviewer.curation.queues import QueueSpec
from reviewer.reports.bands import COMPLEXITY, Band, band_name
from reviewer.reports.team import Team, team_figures
from reviewer.store.project import Project

BIN = 0.5  # of the score histogram; a bin holds its upper edge, as a threshold does
_JUST_ABOVE = 0.001


@dataclass(frozen=True)
class Bar:
    """A count or a share, and the queue that a click on it leads to."""

    value: float
    queue: QueueSpec


@dataclass(frozen=True)
class Overview:
    """A project's figures at one threshold."""

    threshold: float
    engines: str
    flagged: int
    scored: int
    histogram: dict[float, Bar]  # by a bin's upper edge
    causes: dict[str, Bar]  # among the flagged
    complexity: dict[str, Bar]  # the flagged share
    statuses: dict[str, Bar]
    team: Team


def _histogram(project: Project, threshold: float) -> dict[float, Bar]:
    counts: Counter[float] = Counter()
    for score, count in project.states.count_scores().items():
        if score is not None:
            counts[max(1, math.ceil(score / BIN)) * BIN] += count
    bars = {}
    for top in sorted(counts):
        bottom = 0.0 if top == BIN else top - BIN + _JUST_ABOVE
        selection = Selection(order="score", min_score=bottom, max_score=top)
        bars[top] = Bar(counts[top], QueueSpec(selection=selection, threshold=threshold, flagged_only=False))
    return bars


def _causes(project: Project, threshold: float) -> dict[str, Bar]:
    counts = Counter(project.states.count_causes(Selection(max_score=threshold)))
    bars = {}
    for cause, count in counts.most_common():
        if cause:
            selection = Selection(order="score", causes=(cause,))
            bars[spoken(cause)] = Bar(count, QueueSpec(selection=selection, threshold=threshold))
    return bars


def _complexity(project: Project, threshold: float, flagged: Mapping[str, int]) -> dict[str, Bar]:
    sizes = project.scenes.sizes()
    scored = project.states.count_scenes(Selection(max_score=TOP_SCORE))

    def total_in(band: Band, by_scene: Mapping[str, int]) -> int:
        low, high = band
        return sum(count for scene_id, count in by_scene.items() if low <= sizes.get(scene_id, 0) <= high)

    bars = {}
    for band in COMPLEXITY:
        if total := total_in(band, scored):
            queue = QueueSpec(selection=Selection(order="score", objects=band), threshold=threshold)
            bars[f"{band_name(band)} objects"] = Bar(total_in(band, flagged) / total, queue)
    return bars


def _statuses(team: Team, threshold: float) -> dict[str, Bar]:
    bars: dict[str, Bar] = {}
    for status, count in team.statuses.items():
        selection = Selection(order="score", statuses=(status,))
        bars[status] = Bar(count, QueueSpec(selection=selection, threshold=threshold, flagged_only=False))
    return bars


def overview(project: Project, threshold: float) -> Overview:
    flagged = project.states.count_scenes(Selection(max_score=threshold))
    histogram = _histogram(project, threshold)
    team = team_figures(project, threshold)
    return Overview(
        threshold=threshold,
        engines=project.runs.scoring_in_words(),
        flagged=sum(flagged.values()),
        scored=int(sum(bar.value for bar in histogram.values())),
        histogram=histogram,
        causes=_causes(project, threshold),
        complexity=_complexity(project, threshold, flagged),
        statuses=_statuses(team, threshold),
        team=team,
    )
