"""Turning an assessment into the probability that its sample is toxic, and that into a score from 0 to 10."""

import math
from dataclasses import dataclass, replace

from reviewer.core.choices import DEFAULT_THRESHOLD
from reviewer.core.results.verdict import SOUND_FROM, TOP_SCORE, Cause
from reviewer.engines.geometry.score.assess import Assessment
from reviewer.engines.geometry.score.signs import signs_of
from reviewer.engines.geometry.score.standard import Chances, Standard, chances_by

_CURVE = math.log(DEFAULT_THRESHOLD / TOP_SCORE, 0.5)  # so that what is flagged is likelier toxic than not
_BEYOND_DOUBT = 0.9  # the chance for a fault that follows from logic, which leaves room for a misreading
_CLOSE_BEHIND = 0.5  # log-odds behind the runner-up of a flagged target, within which a candidate is a rival

# A sample without a target claims that nothing fits. These chances are not fitted to labels.
_WITHOUT_A_TARGET: dict[Cause, float] = {"sound": 0.05, "cannot_tell": 0.35, "another_fits_better": 0.75}


def score_of(chance: float) -> float:
    return float(TOP_SCORE * (1 - chance) ** _CURVE)


def chance_of(score: float) -> float:
    """Return the probability that a sample with this geometry score is toxic. It is the inverse of `score_of`."""
    return float(1 - (score / TOP_SCORE) ** (1 / _CURVE))


@dataclass(frozen=True)
class Appraisal:
    """How likely a sample is to be toxic, and why."""

    assessment: Assessment
    chances: Chances

    @property
    def score(self) -> float:
        return score_of(self.chances.toxic)

    @property
    def is_flagged(self) -> bool:
        return self.score <= DEFAULT_THRESHOLD

    @property
    def cause(self) -> Cause:
        """The fault that weighs most in the score. A flagged sample has one; a high score allows only the mildest."""
        assessment = self.assessment
        if not assessment.targets:
            return assessment.cause
        if self.score >= SOUND_FROM:
            return "missing_landmark" if assessment.missing else "sound"
        faults = [assessment.ambiguity, assessment.untruth]
        if self.chances.untrue > self.chances.ambiguous:
            faults.reverse()
        without_one: Cause = "cannot_tell" if self.is_flagged else "sound"
        return assessment.fault_of_the_words or faults[0] or faults[1] or without_one

    @property
    def confidence(self) -> float:
        """The confidence in the verdict, from 0 at an even chance to 1 at certainty."""
        return abs(2 * self.chances.toxic - 1)


def is_toxic_by_logic(assessment: Assessment) -> bool:
    """Return whether the text cannot single out the target: it has a twin, is illogical, or says nothing."""
    target = assessment.match.parse.target
    says_nothing = not (target.noun or target.clauses or assessment.unchecked)
    return bool(assessment.twins) or assessment.is_illogical or says_nothing


def _chances(assessment: Assessment, standard: Standard) -> Chances:
    if not assessment.targets:
        return Chances(ambiguous=_WITHOUT_A_TARGET[assessment.cause], untrue=0.0)
    chances = chances_by(standard, signs_of(assessment))
    if is_toxic_by_logic(assessment):
        return chances._replace(ambiguous=_BEYOND_DOUBT + (1 - _BEYOND_DOUBT) * chances.ambiguous)
    return chances


def appraise(assessment: Assessment, standard: Standard) -> Appraisal:
    appraisal = Appraisal(assessment, _chances(assessment, standard))
    is_ambiguous = appraisal.chances.ambiguous > appraisal.chances.untrue
    if appraisal.is_flagged and is_ambiguous and assessment.targets and not assessment.rivals:
        wider = replace(assessment, clear_lead=assessment.lead + _CLOSE_BEHIND)
        return replace(appraisal, assessment=wider)
    return appraisal
