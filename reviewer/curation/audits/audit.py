"""Drawing an audit."""

import math
import random
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import NamedTuple

from reviewer.core.decisions.audit import UNSCORED, Audit, Group, Stratum
from reviewer.core.decisions.decision import UNDECIDED
from reviewer.core.decisions.estimates import FEWEST
from reviewer.core.errors import ReviewerError
from reviewer.core.results.verdict import TOP_SCORE
from reviewer.core.selection import Selection
from reviewer.core.words import digest
from reviewer.curation.audits.forecast import BAND_TOPS, expected_rate
from reviewer.formats.descriptions.annotations import dataset_of
from reviewer.store.project import Project
from reviewer.store.tables.states import Standing

_FEWEST_FOR_ALL_BANDS = 60  # rows drawn
_FEW_BANDS = (UNSCORED, 3, 7.5, TOP_SCORE)
_RATES_AFTER_REVIEW = {"accepted": 0.08, "edited": 0.15}  # guesses, which only share out the draw
_SHARE_OF_EDITS = 0.25  # of the draw, at least, so that they get a rate of their own


@dataclass(frozen=True)
class Draw:
    """What an audit is to be drawn from, and how."""

    size: int
    threshold: float | None = None  # of the export
    seed: int = 0
    of_the_source: bool = False
    stratified: bool = True


class _Cell(NamedTuple):
    """The rows of a stratum that is yet to be drawn from."""

    group: Group
    low: float
    high: float


def group_of(row: Standing) -> Group:
    if row.is_edited:
        return "edited"
    return "accepted" if row.status == "accepted" else "unreviewed"


def is_dropped_at(row: Standing, threshold: float | None) -> bool:
    """Return whether a threshold would drop the row, if nobody had decided it."""
    return threshold is not None and row.score is not None and row.score <= threshold


def is_released(row: Standing, threshold: float | None) -> bool:
    is_undecided = row.status in UNDECIDED
    return row.status != "discarded" and not (is_undecided and is_dropped_at(row, threshold))


def rows_by_file(project: Project) -> dict[str, list[Standing]]:
    """Return each file's rows. One whose new targets its file cannot hold counts as discarded, as in an export."""
    files = {}
    for source in project.samples.sources():
        rows = project.states.standings(Selection(sources=(source.name,)))
        if not dataset_of(source).several_targets:
            rows = [
                row._replace(status="discarded") if row.is_edited and len(row.targets) != 1 else row for row in rows
            ]
        files[source.name] = rows
    return files


def _cells(rows: Iterable[Standing], draw: Draw) -> dict[_Cell, list[str]]:
    tops: Sequence[float] = BAND_TOPS if draw.size >= _FEWEST_FOR_ALL_BANDS else _FEW_BANDS
    if not draw.stratified:
        tops = [TOP_SCORE]
    edges = [2 * UNSCORED, *tops]
    cells = defaultdict(list)
    for row in rows:
        group = "source" if draw.of_the_source else group_of(row)
        if group in _RATES_AFTER_REVIEW:
            cells[_Cell(group, edges[0], TOP_SCORE)].append(row.key)
        else:
            band = bisect_left(tops, UNSCORED if row.score is None else row.score)
            cells[_Cell(group, edges[band], edges[band + 1])].append(row.key)
    return dict(sorted(cells.items()))


def _sizes(cells: Mapping[_Cell, Sequence[str]], draw: Draw) -> dict[_Cell, int]:
    """Share out the draw by Neyman's rule, which asks most where the answers will differ most. Each cell gets one."""
    weights = {}
    for cell, keys in cells.items():
        rate = _RATES_AFTER_REVIEW.get(cell.group) or expected_rate(cell.low, cell.high)
        weights[cell] = len(keys) * (math.sqrt(rate * (1 - rate)) if draw.stratified else 1)
    for cell in cells:
        if cell.group == "edited" and draw.stratified:
            others = sum(weights.values()) - weights[cell]
            weights[cell] = max(weights[cell], others * _SHARE_OF_EDITS / (1 - _SHARE_OF_EDITS))
    sizes = dict.fromkeys(cells, 1)
    for cell in cells:
        if cell.group == "edited" and draw.stratified and draw.size >= 2 * FEWEST:
            sizes[cell] = min(FEWEST, len(cells[cell]))  # the fewest that give an interval
    for _ in range(min(draw.size, sum(map(len, cells.values()))) - sum(sizes.values())):
        with_rows_left = (cell for cell in cells if sizes[cell] < len(cells[cell]))
        sizes[max(with_rows_left, key=lambda cell: weights[cell] / (sizes[cell] + 0.5))] += 1
    return sizes


def draw_strata(rows: Iterable[Standing], draw: Draw) -> tuple[Stratum, ...]:
    """Draw from the rows that are released or, for the source, from all."""
    cells = _cells((row for row in rows if draw.of_the_source or is_released(row, draw.threshold)), draw)
    rng = random.Random(draw.seed)
    strata = []
    for cell, size in _sizes(cells, draw).items():
        keys = sorted(cells[cell])
        drawn = tuple(rng.sample(keys, size))
        strata.append(Stratum(cell.low, cell.high, len(keys), keys=drawn, members=tuple(keys), group=cell.group))
    return tuple(strata)


def draw_audit(project: Project, draw: Draw) -> Audit:
    """Draw an audit. The caller stores it."""
    run = next(iter(project.runs.in_use()), None)
    rows = {row.key: row for of_file in rows_by_file(project).values() for row in of_file}
    if draw.of_the_source and run:
        rows |= {key: rows[key]._replace(score=score) for key, score in project.runs.scores(run).items()}
    strata = draw_strata(rows.values(), draw)
    if not strata:
        raise ReviewerError("The export would hold no row, so there is nothing to audit.")
    threshold = None if draw.of_the_source else draw.threshold
    return Audit(
        id=digest(threshold, draw.seed, tuple(replace(stratum, members=()) for stratum in strata))[:10],
        time=datetime.now(UTC).isoformat(),
        run_id=run.id if run else "",
        threshold=threshold,
        seed=draw.seed,
        strata=strata,
        scored_by=project.runs.scoring_in_words(),
        of_everything=threshold is None,
    )
