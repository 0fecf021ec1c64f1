"""Comparing a sample's target with the other candidates: which of them fit too, and what is wrong."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reviewer.core.box import Array
from reviewer.core.results.verdict import Cause
from reviewer.engines.geometry.check.checker import ClauseCheck
from reviewer.engines.geometry.check.match import Match
from reviewer.engines.geometry.clause_names import SIDED, ClauseName
from reviewer.engines.geometry.clauses import Clause, Phrase
from reviewer.engines.geometry.name_match import NameMatch
from reviewer.engines.geometry.score.logic import contradiction, paradox

# Truths.
HOLDS = 0.4  # a clause at least this true is shown as holding
FAILS = 0.15  # a clause below this is shown as false
_PLAINLY_FAILS = FAILS / 3
_TOLD_APART = 0.3  # by which a clause is truer of one candidate than of another

# Leads, in log-odds.
CLEAR_LEAD = 1.0  # at which a target is singled out
GREATEST_LEAD = 8.0  # the lead of a sole candidate; a target that is not a candidate is this far behind
_PARADOX_BROKEN = 2.0  # at which the room tells two objects apart, though the words could not
_OUT_OF_THE_RUNNING = 2.5  # a candidate this far behind the best is not a rival, even of a target far behind
_MOST_FROM_A_CLAUSE = 3.0  # another candidate's advantage on one clause is discounted beyond this
_MOST_FROM_AN_UNSURE_CLAUSE = 1.5

# Shares.
_EXCESS_DISCOUNT = 0.5
_LABEL_EXCUSED = 0.8  # of what a target loses to a candidate with a better label

# Boxes are such weak evidence for these that they are never called false.
_NEVER_FALSE: frozenset[ClauseName] = frozenset({
    "mention", "off_wall", "group", "middle", "end", "alone", "facing", "facing_away", "backs", "opposite",
    "tucked", "pulled_out", "front_row", "back_row", "ordinal_row",
})  # fmt: skip
# These fail for sound samples too: small things go unlabelled, and the writer may have stood elsewhere.
_OFTEN_MISTAKEN: frozenset[ClauseName] = frozenset({"has", "supporting", "inside", "corner", *SIDED})


class Weakest(NamedTuple):
    """The clause that is least true of a candidate, and its truth. With no such clause, the truth is 1."""

    truth: float = 1.0
    check: ClauseCheck | None = None


def _can_be_called_false(check: ClauseCheck) -> bool:
    clause = check.clause
    is_beyond_boxes = clause.name in _NEVER_FALSE or clause.family == "direction"
    return not is_beyond_boxes and not clause.loose and not check.is_doubtful


def is_from_a_viewpoint(check: ClauseCheck) -> bool:
    return check.clause.name in SIDED or check.clause.family == "direction"


def _undiscounted_advantage(check: ClauseCheck) -> float:
    is_unsure = check.is_doubtful or check.clause.name in _OFTEN_MISTAKEN
    return _MOST_FROM_AN_UNSURE_CLAUSE if is_unsure else _MOST_FROM_A_CLAUSE


def _least_true(options: list[Weakest]) -> Weakest:
    return min(options, key=lambda option: option.truth, default=Weakest())


@dataclass(frozen=True, eq=False)
class Assessment:
    """A match, compared with the targets that a sample lists. Candidates are given by their positions."""

    match: Match
    targets: Sequence[int]  # object ids
    twins: Sequence[int] = ()  # the ids of other objects that were given the very same description
    clear_lead: float = CLEAR_LEAD

    @cached_property
    def target_positions(self) -> list[int]:
        """The positions of the targets that are candidates."""
        positions = map(self.match.position, self.targets)
        return [position for position in positions if position is not None]

    @cached_property
    def _name_matches(self) -> list[int]:
        """The name matches as a list, which is several times faster to compare than an array."""
        return list(self.match.name_matches.tolist())

    @property
    def all_targets_are_candidates(self) -> bool:
        return len(self.target_positions) == len(self.targets)

    @cached_property
    def scores(self) -> Array:
        """The match's scores, with the benefit of the doubt given to the targets."""
        scores = self.match.scores.copy()
        if self.target_positions:
            self._excuse_labels(scores)
            self._discount_single_clauses(scores)
        return scores

    def _excuse_labels(self, scores: Array) -> None:
        """Refund most of what a target loses for its label, since writers and labellers often use different names."""
        noun_scores = self.match.noun_scores
        name_matches = self._name_matches
        for position in self.target_positions:
            if NameMatch.RELATED <= name_matches[position] < max(name_matches):
                scores[position] += _LABEL_EXCUSED * (noun_scores.max() - noun_scores[position])

    def _discount_single_clauses(self, scores: Array) -> None:
        """Discount a large advantage on any one clause, so that a misread clause cannot condemn a sample alone."""
        checks = [check for check in self.match.checks if check.support is not None]
        if not checks:
            return
        supports = np.array([check.support for check in checks])
        most = supports[:, self.target_positions].min(axis=1) + list(map(_undiscounted_advantage, checks))
        excess = np.maximum(supports - most[:, None], 0).sum(axis=0)
        excess[self.target_positions] = 0
        scores -= _EXCESS_DISCOUNT * excess

    @cached_property
    def target_score(self) -> float:
        """The score of the weakest target. At least one target must be a candidate."""
        return float(self.scores[self.target_positions].min())

    @cached_property
    def others(self) -> list[int]:
        """The other candidates, likeliest first."""
        ranked = np.argsort(-self.scores, kind="stable").tolist()
        return [position for position in ranked if position not in self.target_positions]

    @cached_property
    def look_alikes(self) -> list[int]:
        """The other candidates that have a target's label, or that the noun names about as well."""
        matched = self.match
        if not self.target_positions:
            return []
        if matched.has_given_candidates:
            return self.others
        name_matches = self._name_matches
        labels = matched.room.label_numbers[matched.rows].tolist()
        target = self.target_positions[0]
        least = min(NameMatch.SYNONYM, max(name_matches[target], NameMatch.RELATED))
        return [other for other in self.others if name_matches[other] >= least or labels[other] == labels[target]]

    @cached_property
    def lead(self) -> float:
        """How far the weakest target is ahead of the strongest other candidate."""
        if not self.target_positions or not self.all_targets_are_candidates:
            return -GREATEST_LEAD
        if not self.others:
            return GREATEST_LEAD
        return self.target_score - float(self.scores[self.others[0]])

    @cached_property
    def rivals(self) -> list[int]:
        """The candidates that fit about as well as a target, or better. With no target, those that fit."""
        scores = self.scores
        in_the_running = scores.max() - _OUT_OF_THE_RUNNING
        if not self.target_positions:
            return [other for other in self.others if scores[other] > in_the_running and self.fits(other)]
        least_score = self.target_score - self.clear_lead
        if self.lead <= -CLEAR_LEAD:
            least_score = max(least_score, in_the_running)
        name_matches = self._name_matches
        least_name_match = min(NameMatch.SIBLING, *(name_matches[position] for position in self.target_positions))
        close = [other for other in self.others if scores[other] > least_score]
        return [other for other in close if self._is_named(other) and name_matches[other] >= least_name_match]

    @property
    def runners_up(self) -> list[int]:
        """The other candidates of the right kind that no clause rules out."""
        name_matches = self._name_matches
        return [other for other in self.others if name_matches[other] >= NameMatch.SYNONYM and self.fits(other)]

    def _is_named(self, position: int) -> bool:
        """Return whether the noun could mean this candidate. Without a noun, any candidate could be meant."""
        matched = self.match
        if matched.has_given_candidates or not matched.parse.names_its_target:
            return True
        return self._name_matches[position] >= NameMatch.RELATED

    @cached_property
    def _refutable(self) -> list[ClauseCheck]:
        return list(filter(_can_be_called_false, self.match.checks))

    def _is_own_landmark(self, check: ClauseCheck, position: int) -> bool:
        """Return whether a candidate is its own landmark. The words then mean a part: "a unit with five shelves"."""
        return check.landmarks is not None and check.landmarks[position, 0] == self.match.rows[position]

    def _weakest_for(self, position: int) -> Weakest:
        options = [
            Weakest(float(check.truth[position]), check)
            for check in self._refutable
            if check.truth is not None and not self._is_own_landmark(check, position)
        ]
        return _least_true(options)

    def fits(self, position: int) -> bool:
        return self._is_named(position) and self._weakest_for(position).truth >= FAILS

    @cached_property
    def weakest(self) -> Weakest:
        """The clause that is least true of any target, among those reliable enough to be called false."""
        return _least_true([self._weakest_for(position) for position in self.target_positions])

    @property
    def false_check(self) -> ClauseCheck | None:
        """The weakest clause, where it is false of a target."""
        return self.weakest.check if self.weakest.truth < FAILS else None

    @property
    def is_plainly_false(self) -> bool:
        """Whether a clause of a kind that the engine seldom gets wrong is far from true of a target."""
        check = self.false_check
        if check is None or check.clause.name in _OFTEN_MISTAKEN:
            return False
        return check.clause.family == "colour" or self.weakest.truth < _PLAINLY_FAILS

    @cached_property
    def paradox(self) -> Clause | None:
        return paradox(self.match.parse)

    @cached_property
    def contradiction(self) -> tuple[Clause, Clause] | None:
        return contradiction(self.match.parse)

    @cached_property
    def missing(self) -> list[Phrase]:
        """The landmarks that the room lacks. One that is only mentioned does not count."""
        return [check.missing for check in self.match.checks if check.missing and check.clause.name != "mention"]

    @cached_property
    def unchecked(self) -> list[str]:
        """The words that could not be read, and the clauses that could not be checked."""
        parsed = self.match.parse
        spans = [*parsed.unchecked, *(check.clause.span for check in self.match.checks if check.truth is None)]
        longest_by_start = {span.start: span for span in sorted(spans)}
        return list(dict.fromkeys(map(parsed.quote, longest_by_start.values())))

    @cached_property
    def is_misnamed(self) -> bool:
        """Whether the description's noun cannot mean some target."""
        if not self.match.parse.names_its_target:
            return False
        if self.match.has_given_candidates and max(self._name_matches) <= NameMatch.FAINT:
            return False  # the writer knew that the reader would see only these, and could call them anything
        is_faint = (self._name_matches[position] <= NameMatch.FAINT for position in self.target_positions)
        return not self.all_targets_are_candidates or any(is_faint)

    def has_a_settled_view(self, check: ClauseCheck) -> bool:
        """Return whether the text, a wall behind the peers or a landmark's front says where the reader stands."""
        if self.match.gaze is not None:
            return True
        if check.landmarks is None:
            return False
        return bool(self.match.room.has_a_front[check.landmarks[self.target_positions[0], 0]])

    @cached_property
    def rests_on_viewpoint(self) -> bool:
        """Whether left, right or a direction singles out the target from some viewpoint, but nothing says which."""
        matched = self.match
        sided = [check for check in matched.checks if is_from_a_viewpoint(check) and check.support is not None]
        if not (self.rivals and self.target_positions and matched.truths_by_view) or all(
            map(self.has_a_settled_view, sided)
        ):
            return False
        without_sides = self.scores - sum(check.support for check in sided if check.support is not None)
        if without_sides[self.target_positions].min() <= without_sides[self.rivals].max() - CLEAR_LEAD:
            return False
        by_view = np.prod(matched.truths_by_view, axis=0)
        margins = by_view[:, self.target_positions].min(axis=1) - by_view[:, self.rivals].max(axis=1)
        return bool(margins.max() > _TOLD_APART)

    @property
    def is_illogical(self) -> bool:
        if len(self.targets) != 1:
            return False
        if self.contradiction:
            return True
        return self.paradox is not None and self.lead < _PARADOX_BROKEN and self.false_check is None

    @cached_property
    def cause(self) -> Cause:
        """The first fault that applies, or "sound"."""
        if not self.targets:
            return self._cause_without_target()
        return self.fault_of_the_words or self.ambiguity or self.untruth or "sound"

    def _cause_without_target(self) -> Cause:
        """Return the cause for a sample that lists no target, and so claims that nothing fits."""
        if self.missing or not self.rivals:
            return "sound"
        return "cannot_tell" if self.unchecked else "another_fits_better"

    @cached_property
    def fault_of_the_words(self) -> Cause | None:
        target = self.match.parse.target
        if not (target.noun or target.clauses):
            return "cannot_tell" if self.unchecked else "nothing_fits"
        if self.is_misnamed:
            return "wrong_class" if max(self._name_matches) >= NameMatch.RELATED else "nothing_fits"
        if self.is_illogical:
            return "paradox"
        return "several_fit" if self.twins else None

    @cached_property
    def ambiguity(self) -> Cause | None:
        """How the description fails to tell the target from its rivals, if it has any."""
        if not self.rivals:
            return None
        if not (self.match.parse.target.noun or self.match.has_given_candidates):
            return "cannot_tell"
        if self.rests_on_viewpoint:
            return "depends_on_viewpoint"
        if self.lead <= -CLEAR_LEAD:
            return "another_fits_better"
        return "cannot_tell" if self.unchecked else "several_fit"

    @cached_property
    def untruth(self) -> Cause | None:
        """How the description is untrue of the target, if it is."""
        if self.false_check:
            return "false_attribute" if self.false_check.clause.is_attribute else "false_relation"
        return "missing_landmark" if self.missing else None
