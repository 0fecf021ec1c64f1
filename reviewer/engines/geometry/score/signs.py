"""The signs: features of an assessment that predict whether its sample is toxic."""

import math
from enum import StrEnum
from typing import TypeAlias

import numpy as np

from reviewer.core.words import WORD
from reviewer.engines.geometry.check.checker import ClauseCheck
from reviewer.engines.geometry.check.match import match
from reviewer.engines.geometry.clause_names import COMPARISONS, DISTANT
from reviewer.engines.geometry.name_match import NameMatch
from reviewer.engines.geometry.score.assess import HOLDS, Assessment, is_from_a_viewpoint

_MOST_LEAD = 4.0  # log-odds; the lead is clipped to this either way
_LEAST_ODDS = -5.0
_MOST_ODDS = 3.0
_TRUTH_FLOOR = 0.05  # so that two truths near 0 count as equal
_LEAST_TRUTH = 0.005
_THE_SAME = 0.15  # log-odds
_TELLING = 2.0  # log-odds
_FEWEST_WORDS = 8
_USUAL_WORDS = 18
_MOST_WORDS = 40
_MOST_GAP = 3.0  # metres
_TIE_FADE = 0.5  # log-odds
_SIZE_SCALE = 0.5  # in the log of a size


class Sign(StrEnum):
    """One feature of a sample. The enum's value is its key in a standard. A sign that is absent counts as 0."""

    # Signs that the description does not single out the target.
    AMBIGUOUS = "ambiguous"  # always 1, so that its weight is the intercept
    BEHIND = "behind"  # how far the target is behind the best other candidate
    OTHERS_ODDS = "odds of the others"  # of all other candidates together, against the target

    GIVEN_CANDIDATES = (
        "given candidates"  # its writer was shown the look-alikes, and the engine may have misread the text
    )
    NO_NOUN = "no noun"
    # More signs of ambiguity, where the target has look-alikes.
    LOOK_ALIKES = "look-alikes"  # the log of their number
    ONE_FITS_TOO = "one fits too"  # 1 where every clause holds of one of them as well as of the target
    ONE_FITS_FROM_ANYWHERE = "one fits from anywhere"  # the same for clauses that need no viewpoint
    LENGTH = "length"  # the log of its number of words, against a usual description's
    TELLING_CLAUSE = "telling clause"  # from 0 to 1: the target's best advantage on one clause over the runner-up
    UNCHECKED = "unchecked"  # some words could not be checked
    NEAR_TIE = "near tie"  # 1 with no lead either way; a target that is far behind has more often been misread
    OTHER_SIZE = "other size"  # from 0 to 1: how much the likeliest look-alike differs in size
    NEEDS_A_VIEWPOINT = "needs a viewpoint"  # the target is singled out from some viewpoint, which nothing settles

    # Signs that the description is untrue of the target.
    UNTRUE = "untrue"  # always 1
    FALSE_COLOUR = "false colour"  # the log of how far the weakest clause, if a colour, is below HOLDS
    FALSE_RELATION = "false relation"  # 1 where the weakest clause is a plainly false relation or place
    FAR_FROM_ITS_LANDMARK = "far from its landmark"  # the gap, where a relation to a plainly named one is false
    MISSING_LANDMARK = "missing landmark"
    MISNAMED = "misnamed"  # the noun cannot mean the target
    NO_CANDIDATE = "no candidate"  # nor does any other word, while the noun can mean another object
    NAMES_NOTHING = "names nothing"  # the noun means no object, so a reader goes by the other words
    FITS_BUT_FOR_THE_NOUN = "fits but for the noun"  # from 0 to 1: its relations hold, and of nothing so named


OF_UNTRUTH = frozenset(
    {
        Sign.UNTRUE,
        Sign.FALSE_COLOUR,
        Sign.FALSE_RELATION,
        Sign.FAR_FROM_ITS_LANDMARK,
        Sign.MISSING_LANDMARK,
        Sign.MISNAMED,
        Sign.NO_CANDIDATE,
        Sign.NAMES_NOTHING,
        Sign.FITS_BUT_FOR_THE_NOUN,
    }
)

Signs: TypeAlias = dict[Sign, float]


def _needs_no_viewpoint(check: ClauseCheck) -> bool:
    return check.clause.family != "ordinal" and not is_from_a_viewpoint(check)


def _look_alike_signs(assessment: Assessment) -> Signs:
    look_alikes = assessment.look_alikes
    if not look_alikes:
        return {}
    matched = assessment.match
    checks = [check for check in matched.checks if check.truth is not None]
    truths = np.array([check.truth for check in checks]).reshape(len(checks), len(matched.rows)) + _TRUTH_FLOOR
    against_target = truths[:, look_alikes] / truths[:, assessment.target_positions].min(axis=1, keepdims=True)
    from_anywhere = against_target[np.array(list(map(_needs_no_viewpoint, checks)), bool)]
    target = assessment.target_positions[0]
    advantages = [
        check.support[target] - check.support[look_alikes[0]] for check in checks if check.support is not None
    ]
    words = len(WORD.findall(matched.parse.text))
    bulk = matched.room.bulk[matched.rows]
    return {
        Sign.LOOK_ALIKES: math.log1p(len(look_alikes)),
        Sign.ONE_FITS_TOO: float(against_target.min(axis=0, initial=1).max()),
        Sign.ONE_FITS_FROM_ANYWHERE: float(from_anywhere.min(axis=0, initial=1).max()),
        Sign.LENGTH: math.log(min(max(words, _FEWEST_WORDS), _MOST_WORDS) / _USUAL_WORDS),
        Sign.TELLING_CLAUSE: math.tanh(max([0, *advantages]) / _TELLING),
        Sign.UNCHECKED: float(bool(assessment.unchecked)),
        Sign.NEAR_TIE: math.exp(-abs(assessment.lead) / _TIE_FADE),
        Sign.OTHER_SIZE: math.tanh(abs(bulk[target] - bulk[look_alikes[0]]) / _SIZE_SCALE),
        Sign.NEEDS_A_VIEWPOINT: float(assessment.rests_on_viewpoint),
    }


def _may_be_misread(assessment: Assessment) -> bool:
    """Return False if every word was checked, and the words rule the target out or fit a rival just as well."""
    checks = assessment.match.checks
    if assessment.unchecked or any(map(is_from_a_viewpoint, checks)) or not assessment.rivals:
        return True
    pair = [assessment.target_positions[0], assessment.rivals[0]]
    differences = [np.ptp(check.support[pair]) for check in checks if check.support is not None]
    return max(differences, default=0) > _THE_SAME and not assessment.is_plainly_false


def _lead_signs(assessment: Assessment) -> Signs:
    """Return the signs of the target's lead. A target that is not a candidate is misnamed, and so has no rival."""
    matched = assessment.match
    behind = -_MOST_LEAD
    odds = _LEAST_ODDS
    if assessment.others and assessment.all_targets_are_candidates:
        behind = -assessment.lead
        odds = float(np.logaddexp.reduce(assessment.scores[assessment.others])) - assessment.target_score
    return {
        Sign.AMBIGUOUS: 1.0,
        Sign.GIVEN_CANDIDATES: float(matched.has_given_candidates and _may_be_misread(assessment)),
        Sign.NO_NOUN: float(not (matched.parse.target.noun or matched.has_given_candidates)),
        Sign.BEHIND: min(max(behind, -_MOST_LEAD), _MOST_LEAD),
        Sign.OTHERS_ODDS: min(max(odds, _LEAST_ODDS), _MOST_ODDS),
    }


def _gap_to_a_plain_landmark(assessment: Assessment, check: ClauseCheck) -> float:
    """Return the target's gap to its landmark, or 0 if the label differs, as an unlabelled object may be meant."""
    matched = assessment.match
    if check.landmarks is None or check.clause.name in (*COMPARISONS, *DISTANT) or check.clause.negated:
        return 0.0
    phrase = check.clause.landmarks[0]
    target = assessment.target_positions[0]
    row = check.landmarks[target, 0]
    is_plain = phrase.definite and matched.room.name_matches(phrase.noun, plural=phrase.plural)[row] >= NameMatch.NUMBER
    return min(float(matched.room.gap[matched.rows[target], row]), _MOST_GAP) if is_plain else 0.0


def _fit_but_for_the_noun(assessment: Assessment) -> float:
    """Return how much truer the relations are of a misnamed target than of any object that the noun names."""
    room = assessment.match.room
    parsed = assessment.match.parse
    target = assessment.targets[0]
    named = [room.objects[row].id for row in room.named(parsed.target.noun)]
    matched = match(room, parsed.text, among=[target, *named])
    relations = [check for check in matched.checks if check.landmarks is not None and check.clause.name != "mention"]
    if not relations:
        return 0.0
    truths = np.min([check.truth for check in relations if check.truth is not None], axis=0)
    is_target = matched.rows == room.index[target]
    return max(float(truths[is_target].min() - truths[~is_target].max(initial=0)), 0)


def _untruth_signs(assessment: Assessment) -> Signs:
    signs = {Sign.UNTRUE: 1.0, Sign.MISSING_LANDMARK: float(bool(assessment.missing))}
    truth, check = assessment.weakest
    if check and truth < HOLDS:
        falsity = math.log(HOLDS / max(truth, _LEAST_TRUTH))
        if check.clause.family == "colour":
            signs[Sign.FALSE_COLOUR] = falsity
        elif assessment.is_plainly_false and not check.clause.is_attribute:
            signs[Sign.FALSE_RELATION] = 1.0
            signs[Sign.FAR_FROM_ITS_LANDMARK] = _gap_to_a_plain_landmark(assessment, check)
    if assessment.is_misnamed:
        signs[Sign.MISNAMED] = 1.0
        signs[Sign.NO_CANDIDATE] = float(not assessment.all_targets_are_candidates)
        signs[Sign.NAMES_NOTHING] = float(assessment.match.name_matches.max() < NameMatch.RELATED)
        signs[Sign.FITS_BUT_FOR_THE_NOUN] = _fit_but_for_the_noun(assessment)
    return signs


def signs_of(assessment: Assessment) -> Signs:
    """Measure all the signs of an assessment. The sample must list a target."""
    return _lead_signs(assessment) | _look_alike_signs(assessment) | _untruth_signs(assessment)
