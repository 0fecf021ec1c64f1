"""Checking the clauses of one description: finding each one's landmarks, measuring it, and weighing its cues."""

from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from reviewer.core.box import Array
from reviewer.core.nouns import Words
from reviewer.engines.geometry.check import viewpoint
from reviewer.engines.geometry.check.attributes import check_shape, check_size
from reviewer.engines.geometry.check.candidates import Candidates, Finding
from reviewer.engines.geometry.check.colours import check_colour
from reviewer.engines.geometry.check.order import (
    check_direction,
    check_group,
    check_nth_closest,
    check_ordinal,
    check_side,
    counted_from,
)
from reviewer.engines.geometry.check.places import check_place
from reviewer.engines.geometry.check.relations import (
    check_between,
    check_reader_distance,
    check_relation,
    check_row_by_landmark,
    gap_to_nearest,
    sureness,
)
from reviewer.engines.geometry.clause_names import (
    COMPARISONS,
    COMPASS,
    DISTANT,
    ROWS,
    SIDEMOST,
    SIDES,
    TURNED,
    ClauseName,
)
from reviewer.engines.geometry.clauses import Clause, Parse, Phrase
from reviewer.engines.geometry.cues import (
    IN_A_LONGER_TEXT,
    TO_THE_READER,
    Context,
    Cue,
    Cues,
    Group,
    GroupedCues,
    GroupName,
    in_context,
)
from reviewer.engines.geometry.lexicon import noun_list
from reviewer.engines.geometry.name_match import STRENGTH, NameMatch, kind_of, same_kind
from reviewer.engines.geometry.room import Room
from reviewer.engines.geometry.weights import Weights, weigh

_LEAST_STRENGTH = 0.2  # of the label of an object that can be a landmark
_OF_THE_WRONG_NUMBER = 0.5  # the strength of a door for "the doors", where the room has doors too
_NESTED_WEIGHT = 0.5  # how much a landmark's own clauses count, against the target's
_SINGLING_WEIGHT = 1.5  # the same, where its only clause is a comparison: "the table that is closest to the door"

_HEIGHTS: dict[ClauseName, ClauseName] = {"upper": "high", "lower": "low"}  # "top left", of pictures on a wall

# The families that need nothing but the candidates and the clause's name.
_SIMPLE_CHECKS = {"size": check_size, "shape": check_shape, "place": check_place}
_ANY_OF_FAMILY = {"colour": Group.ANY_COLOUR, "place": Group.ANY_PLACE}


@dataclass(frozen=True, eq=False)
class ClauseCheck:
    """One clause's result for each candidate. `truth` and `support` are None if it could not be checked."""

    clause: Clause
    truth: Array | None = None
    support: Array | None = None
    cues: GroupedCues = field(default_factory=dict)
    landmarks: Array | None = None  # for each candidate, the rows of the landmarks that suit it best
    missing: Phrase | None = None  # a landmark that the room lacks
    is_doubtful: bool = False  # a landmark was matched only loosely, as "binder" is by books
    is_unlabelled: Array | None = None  # for each candidate, whether writers mean a landmark that has no label


@lru_cache(maxsize=64)
def _labelled(room: Room, noun: Words, *, plural: bool, with_care: bool) -> Candidates:
    """Return the objects that a landmark's noun could mean. `with_care` keeps only a sole exact match, if any."""
    name_matches = room.name_matches(noun, plural=plural)
    strength = STRENGTH[name_matches]
    is_exact = name_matches == NameMatch.EXACT
    if with_care and is_exact.sum() == 1:
        strength = strength * is_exact
    elif noun in noun_list("doubled") and is_exact.any():
        strength = np.where(is_exact, strength, np.minimum(strength, _OF_THE_WRONG_NUMBER))
    rows = np.flatnonzero(strength > _LEAST_STRENGTH)
    fit = strength[rows] * np.sqrt(room.confidence[rows])
    return Candidates(room, rows, fit / fit.max() if len(rows) else fit)


class Checker:
    """Checks the clauses of one description in one room. It caches the landmarks, and holds the viewpoint."""

    def __init__(self, room: Room, parsed: Parse, weights: Weights) -> None:
        self._room = room
        self._parse = parsed
        self._weights = weights
        self.is_about_a_seat = kind_of(parsed.target.noun) in noun_list("seats")
        self._landmarks: dict[Phrase, Candidates] = {}
        self._reader_position: Array | None = None
        self.faced: Candidates | None = None
        self.gaze: Array | None = None  # None unless the description states a viewpoint, or the room settles one
        self.is_gaze_natural = False

    def place_reader(self, candidates: Candidates) -> None:
        """Work out where the reader stands and looks. Call it once, with the target's candidates, before `check`."""
        facing = self._parse.facing
        if stood_at := self._viewpoint_objects(self._parse.standing_at, candidates):
            self._reader_position = stood_at.average(self._room.xy)
            self.gaze = viewpoint.gaze_from(stood_at, candidates)
        if facing and same_kind(facing.noun, self._parse.target.noun):
            self.gaze = viewpoint.gaze_at(candidates)
            self.faced = candidates
        elif faced := self._viewpoint_objects(facing, candidates):
            self.gaze = viewpoint.gaze_towards(faced, candidates)
            self.faced = faced
        if self.gaze is None and viewpoint.speaks_of_sides(self._parse):
            self.gaze = viewpoint.natural_gaze(candidates)
            self.is_gaze_natural = self.gaze is not None
        if self._reader_position is None:
            self._reader_position = viewpoint.position_for(self.gaze, candidates)

    def check(self, clause: Clause, candidates: Candidates) -> ClauseCheck:
        if clause.name in _HEIGHTS and viewpoint.hang_at_several_heights(candidates):
            clause = replace(clause, family="size", name=_HEIGHTS[clause.name])
        named = [phrase for phrase in clause.landmarks if phrase.noun]
        for phrase in named:
            if not self.find(phrase):
                return ClauseCheck(clause, missing=phrase)
        finding = self._measure(clause, candidates)
        if finding is None:
            return ClauseCheck(clause)
        truth = finding.truth
        if clause.negated:
            group = Group.NOT_RELATION if clause.landmarks else Group.NOT_QUALITY
            cues: GroupedCues = {group: {Cue.TRUTH: truth, Cue.BEST: finding.cues.get(Cue.BEST, truth)}}
            # "Not near the door" still holds in part of a candidate that is near it, where a peer is nearer.
            truth = 1 - truth * np.sqrt(finding.cues.get(Cue.BEST, 1))
        else:
            cues = self._grouped_cues(clause, finding, candidates)
        return ClauseCheck(
            clause,
            truth=truth,
            support=weigh(cues, self._weights),
            cues=cues,
            landmarks=finding.landmarks,
            is_doubtful=any(map(self._is_loosely_matched, named)),
        )

    def _viewpoint_objects(self, phrase: Phrase | None, candidates: Candidates) -> Candidates | None:
        if phrase is None or not self.find(phrase):
            return None
        return viewpoint.meant_among(self.find(phrase), phrase, candidates)

    def _is_loosely_matched(self, phrase: Phrase) -> bool:
        if self._room.named(phrase.noun, plural=phrase.plural):
            return False
        return int(self._room.name_matches(phrase.noun, plural=phrase.plural).max()) < NameMatch.SIBLING

    def find(self, phrase: Phrase) -> Candidates:
        """Return the objects that a landmark's phrase could mean, if any. The best has a fit of 1."""
        if phrase not in self._landmarks:
            self._landmarks[phrase] = self._search(phrase)
        return self._landmarks[phrase]

    def _search(self, phrase: Phrase) -> Candidates:
        by_label = _labelled(
            self._room, phrase.noun, plural=phrase.plural, with_care=self._parse.is_terse and phrase.definite
        )
        if len(by_label) <= 1 or not phrase.clauses:
            return by_label
        checks = [self.check(clause, by_label) for clause in phrase.clauses]
        support = sum((check.support for check in checks if check.support is not None), np.zeros(len(by_label)))
        is_singled_out = len(checks) == 1 and phrase.clauses[0].name in COMPARISONS and not phrase.plural
        fit = by_label.fit * np.exp(
            (_SINGLING_WEIGHT if is_singled_out else _NESTED_WEIGHT) * (support - support.max())
        )
        return Candidates(self._room, by_label.rows, fit / fit.max())

    def _measure(self, clause: Clause, candidates: Candidates) -> Finding | None:
        """Run the check for the clause's family. Return None if the clause cannot be checked."""
        if clause.family == "relation":
            return self._measure_relation(clause, candidates)
        if clause.family == "side" or clause.name in SIDEMOST:
            return check_side(candidates, clause.name, self.gaze)
        if clause.family == "ordinal":
            has_start = clause.landmarks and clause.landmarks[0].noun
            start = self.find(clause.landmarks[0]) if has_start else None
            if start and clause.name == "nth_closest":
                return check_nth_closest(candidates, start, clause.number)
            finding = check_ordinal(candidates, clause, self.gaze, start)
            if start is None and (anchor := self._anchor()):
                finding.cues[Cue.FROM_THE_ANCHOR] = counted_from(candidates, anchor, clause.number)
            return finding
        if clause.family == "colour":
            return check_colour(candidates, clause.name, is_of_a_part=clause.loose)
        if clause.family == "direction":
            return check_direction(candidates)
        if clause.family == "group":
            return check_group(candidates, clause.number)
        return _SIMPLE_CHECKS[clause.family](candidates, clause.name)

    def _anchor(self) -> Candidates | None:
        """Return the objects for the target's first landmark that has no clauses of its own."""
        plain = (landmark for landmark in self._parse.target.landmarks() if not landmark.clauses)
        return next(map(self.find, plain), None)

    def _measure_relation(self, clause: Clause, candidates: Candidates) -> Finding | None:
        landmark = clause.landmarks[0]
        if not landmark.noun:  # it is the reader
            if clause.name not in TO_THE_READER or self._reader_position is None:
                return None
            return check_reader_distance(candidates, clause.name, self._reader_position)
        if clause.name in ROWS:
            return check_row_by_landmark(candidates, clause.name, self.find(landmark))
        if clause.name == "between":
            return check_between(candidates, self.find(landmark), self.find(clause.landmarks[1]))
        return check_relation(candidates, clause, self.find(landmark), None if self.is_gaze_natural else self.gaze)

    def _own_group(self, clause: Clause, finding: Finding) -> GroupName:
        if clause.name in COMPASS:
            return Group.COMPASS
        if clause.name in TURNED:
            return Group.TURNED
        is_seen = self.gaze is not None and not (self.is_gaze_natural and clause.landmarks)
        if clause.family == "side":
            return Group.SIDE_AS_SEEN if is_seen else Group.SIDE
        if clause.name in SIDEMOST:
            return Group.SIDEMOST_AS_SEEN if is_seen else Group.SIDEMOST
        if clause.name in SIDES and clause.inverted:
            return Group.BESIDE_AS_SEEN_INVERTED if is_seen else Group.BESIDE_INVERTED
        if clause.name in SIDES:
            return Group.BESIDE_AS_SEEN if is_seen else Group.BESIDE
        if clause.name in ("ordinal", "ordinal_left", "ordinal_right") and clause.landmarks:
            return Group.ORDINAL_FROM_A_LANDMARK
        if clause.name in ("ordinal_left", "ordinal_right"):
            return Group.ORDINAL_FROM_A_SIDE
        if clause.family == "relation" and finding.landmarks is None:
            return TO_THE_READER[clause.name]
        return clause.name

    def _grouped_cues(self, clause: Clause, finding: Finding, candidates: Candidates) -> GroupedCues:
        """Put the cues under the clause's own group, and some of them again under each adjustment that applies."""
        truth = finding.cues.get(Cue.TRUTH, finding.truth)
        every_cue = {Cue.TRUTH: truth, **finding.cues}
        best = finding.cues.get(Cue.BEST, truth)
        every_cue[Cue.BEST_OF_ITS_LABEL] = candidates.against_its_label(best)
        main_cues = {Cue.TRUTH: truth, Cue.BEST: best}
        own_group = self._own_group(clause, finding)
        cues: GroupedCues = {own_group: every_cue}
        if clause.family == "colour" and clause.loose:
            cues[Group.ANY_COLOUR_OF_A_PART] = main_cues | {Cue.SURE: sureness(truth)}
        if clause.family in _ANY_OF_FAMILY:
            cues[_ANY_OF_FAMILY[clause.family]] = main_cues | {Cue.SURE: sureness(truth)}
        if clause.family == "colour":
            cues[Group.ANY_COLOUR][Cue.BEHIND_THE_BEST] = finding.cues[Cue.BEHIND_THE_BEST]
        if finding.landmarks is not None:
            if clause.name not in DISTANT:
                cues[Group.ANY_RELATION] = every_cue | self._nested_landmark_cues(clause, candidates)
            for group in self._relation_adjustments(clause):
                cues[group] = main_cues | {Cue.GAP: finding.cues[Cue.GAP]}
        if self.is_about_a_seat:
            cues[in_context(own_group, Context.FOR_A_SEAT)] = every_cue
        if self._parse.is_terse and clause in self._parse.target.clauses:
            cues[in_context(own_group, Context.ON_ITS_OWN)] = every_cue
        # The writer of several sentences adds whatever is in view; the writer of one says what decides.
        if self._parse.has_several_sentences and clause.family in IN_A_LONGER_TEXT:
            cues[IN_A_LONGER_TEXT[clause.family]] = main_cues
        return cues

    def _nested_landmark_cues(self, clause: Clause, candidates: Candidates) -> Cues:
        """Measure against the last nested landmark: a lamp "on the desk that is by the door" is near the door too."""
        landmark = clause.landmarks[0]
        cues = {}
        found = [landmarks for landmarks in map(self.find, landmark.landmarks()) if landmarks]
        if found:
            cues[Cue.GAP_TO_ITS_LANDMARK] = gap_to_nearest(candidates, found[-1])
        placing = [said for said in landmark.clauses if said.landmarks and said.name != "has" and not said.negated]
        if (
            placing
            and all(map(self.find, placing[-1].landmarks))
            and (finding := self._measure(placing[-1], candidates))
        ):
            is_the_only_one = len(self.find(landmark)) == 1
            cue = Cue.SAID_OF_ITS_ONLY_LANDMARK if is_the_only_one else Cue.SAID_OF_ITS_LANDMARK
            cues[cue] = finding.cues.get(Cue.BEST, finding.truth)
        return cues

    def _relation_adjustments(self, clause: Clause) -> list[Group]:
        landmark = clause.landmarks[0]
        target = self._parse.target
        groups = []
        if clause.loose:
            groups.append(Group.ANY_RELATION_LOOSELY_ATTACHED)
        if same_kind(landmark.noun, target.noun):
            groups.append(Group.ANY_RELATION_TO_ITS_OWN_KIND)
        if self._is_loosely_matched(landmark):
            groups.append(Group.ANY_RELATION_LOOSELY_MATCHED)
        if landmark.definite:
            groups.append(Group.ANY_RELATION_TO_THE_LANDMARK)
        if self._parse.is_terse and clause in target.clauses:
            groups.append(Group.ANY_RELATION_ON_ITS_OWN)
        return groups
