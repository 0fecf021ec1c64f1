"""Drawing an audit."""

import random
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise

from reviewer.core.audit import UNSCORED, Audit, Stratum
from reviewer.core.errors import ReviewerError
from reviewer.core.selection import Selection
from reviewer.core.words import digest
from reviewer.store.project import Project

_STRATUM_TOPS = (5.0, 7.5, 10.0)


def _edges(threshold: float, *, stratified: bool, everything: bool) -> list[float]:
    tops = _STRATUM_TOPS if stratified else _STRATUM_TOPS[-1:]
    edges = [threshold, *(top for top in tops if top > threshold)]
    return [2 * UNSCORED, UNSCORED, *edges] if everything else edges


def draw_strata(
    scores: Mapping[str, float], size: int, threshold: float, seed: int, *, stratified: bool, everything: bool = False
) -> tuple[Stratum, ...]:
    """Draw about `size` samples, split in proportion between strata so that each has about the same chance."""
    edges = _edges(threshold, stratified=stratified, everything=everything)
    total = sum(score > edges[0] for score in scores.values())
    rng = random.Random(seed)
    strata = []
    for low, high in pairwise(edges):
        keys = sorted(key for key, score in scores.items() if low < score <= high)
        if not keys:
            continue
        share = max(1, round(size * len(keys) / total))
        drawn = rng.sample(keys, min(len(keys), share))
        strata.append(Stratum(low, high, population=len(keys), keys=tuple(drawn), members=tuple(keys)))
    return tuple(strata)


def draw_audit(
    project: Project, size: int, threshold: float, seed: int, *, stratified: bool = False, everything: bool = False
) -> Audit:
    """Draw an audit from the undecided samples above `threshold`, or from all of them. The caller stores it."""
    run = project.runs.find(None, "jury")
    pending = project.states.each(Selection(statuses=("pending",)))
    scores = {state.source.key: UNSCORED if state.score is None else state.score for state in pending}
    strata = draw_strata(scores, size, threshold, seed, stratified=stratified, everything=everything)
    if not strata:
        which = "is left" if everything else f"scores above {threshold:g}"
        raise ReviewerError(f"No pending sample {which}, so there is nothing to audit.")
    return Audit(
        id=digest(threshold, seed, tuple(replace(stratum, members=()) for stratum in strata))[:10],
        time=datetime.now(UTC).isoformat(),
        run_id=run.id,
        threshold=threshold,
        seed=seed,
        strata=strata,
        scored_by=project.runs.scoring_in_words(),
        of_everything=everything,
    )
