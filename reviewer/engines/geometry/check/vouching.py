"""Correcting a clause's check by what the scene's other writers agree on: a colour, or an unlabelled neighbour."""

from dataclasses import replace

import numpy as np

from reviewer.engines.geometry.check.candidates import Candidates
from reviewer.engines.geometry.check.checker import ClauseCheck
from reviewer.engines.geometry.clause_names import COMPARISONS
from reviewer.engines.geometry.maths import UNSETTLED
from reviewer.engines.geometry.testimony import claim_of

_VOUCHED = 0.85  # the truth of what writers agree on
_WEIGHT = 2.0  # log-odds for each unit of truth, where nothing could be measured
_OUT_OF_REACH = 1.2  # metres; writers who agree on a neighbour do not mean a labelled one that is further off


def with_testimony(check: ClauseCheck, candidates: Candidates) -> ClauseCheck:
    """Let a clause hold of each candidate whose writers agree on it, where the scan shows otherwise or nothing.

    Against a measurement this only draws the candidate level. Writers agree on what is true of its look-alikes too.
    """
    room = candidates.room
    clause = check.clause
    claim = claim_of(clause)
    is_of_a_neighbour = clause.family == "relation" and len(clause.landmarks) == 1 and clause.name not in COMPARISONS
    if claim is None or not (is_of_a_neighbour or clause.family == "colour" or clause.name == "round"):
        return check
    agreed = np.array([room.testimony.agrees(room.objects[row].id, claim) for row in candidates.rows.tolist()])
    if not agreed.any():
        return check
    if check.truth is None:
        truth = np.where(agreed, _VOUCHED, UNSETTLED)
        return replace(check, truth=truth, support=_WEIGHT * truth, missing=None)
    excused = agreed & (check.truth < UNSETTLED)
    if check.landmarks is not None:
        pairs = (candidates.rows, check.landmarks[:, 0])
        excused &= (room.gap[pairs] > _OUT_OF_REACH) | room.is_walled_off[pairs]
    if not excused.any():
        return check
    assert check.support is not None
    return replace(
        check,
        truth=np.where(excused, _VOUCHED, check.truth),
        support=np.where(excused, check.support[candidates.is_peer].max(), check.support),
        is_unlabelled=excused,
    )
