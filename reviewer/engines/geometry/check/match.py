"""Scoring every candidate for a description. Verdicts and traces both come from this."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from reviewer.core.box import Array
from reviewer.core.scenes.scene import SceneObject
from reviewer.engines.geometry.check.candidates import Candidates
from reviewer.engines.geometry.check.checker import Checker, ClauseCheck
from reviewer.engines.geometry.check.shared_view import Views, read_in_views
from reviewer.engines.geometry.check.vouching import with_testimony
from reviewer.engines.geometry.clauses import Clause, Parse
from reviewer.engines.geometry.cues import Cue, Cues, Group, GroupedCues
from reviewer.engines.geometry.maths import Threshold
from reviewer.engines.geometry.name_match import STRENGTH, NameMatch
from reviewer.engines.geometry.parse.description import parse
from reviewer.engines.geometry.room import Room
from reviewer.engines.geometry.testimony import NO_TESTIMONY
from reviewer.engines.geometry.weights import Weights, shipped, weigh

_LEAST_FIT = 0.01  # of a candidate whose label does not match at all
_INEXACT_WHEN_TERSE = 0.5  # multiplies the fit of a candidate whose label is not exactly the noun
_WITHIN_A_SCOPE = Threshold(0.6, softness=0.07)  # of the truth of the best candidate

_LABEL_CUES = {
    NameMatch.NONE: Cue.NONE,
    NameMatch.MENTIONED: Cue.MENTIONED,
    NameMatch.FAINT: Cue.FAINT,
    NameMatch.RELATED: Cue.RELATED,
    NameMatch.SIBLING: Cue.SIBLING,
    NameMatch.SYNONYM: Cue.SYNONYM,
    NameMatch.BROADER: Cue.BROADER,
    NameMatch.NARROWER: Cue.NARROWER,
    NameMatch.NUMBER: Cue.NUMBER,
    NameMatch.EXACT: Cue.EXACT,
}


@dataclass(frozen=True, eq=False)
class Match:
    """The result of matching a description against a room. Each array has one entry for each candidate."""

    room: Room
    parse: Parse
    rows: Array
    name_matches: Array  # of each label with the target's noun
    noun_cues: Cues
    checks: list[ClauseCheck]  # one for each of the target's clauses
    view_cues: GroupedCues  # views by candidates; empty where no clause depends on the view
    truths_by_view: list[Array]  # likewise, for each such clause
    scores: Array
    noun_scores: Array  # the part of the scores that comes from the label
    has_given_candidates: bool = False  # whether the dataset listed the candidates
    gaze: Array | None = None  # the direction in which the reader looks, by the description or by the room

    def position(self, object_id: int) -> int | None:
        """Return an object's index among the candidates, or None if it is not a candidate."""
        rows = self.rows.tolist()
        row = self.room.index.get(object_id)
        return rows.index(row) if row in rows else None

    def candidate(self, position: int) -> SceneObject:
        return self.room.objects[int(self.rows[position])]

    def landmarks(self, check: ClauseCheck, position: int) -> list[SceneObject]:
        """Return the landmarks that suit one candidate best for one clause."""
        if check.landmarks is None:
            return []
        return [self.room.objects[row] for row in check.landmarks[position].tolist()]


def chances_of(scores: Array) -> Array:
    """Return the softmax of the scores: each candidate's probability of being the one meant."""
    odds = np.exp(scores - scores.max())
    return np.asarray(odds / odds.sum())


def _candidate_rows(room: Room, parsed: Parse, among: Sequence[int]) -> tuple[Array, Array]:
    """Return the rows of the objects that the target phrase could mean, and each one's NameMatch.

    Where the noun is a guess, or no label comes close to it, every object is a candidate.
    """
    name_matches = room.name_matches(parsed.target.noun, plural=parsed.target.plural).copy()
    if among:
        rows = np.array(sorted(room.index[object_id] for object_id in among))
        return rows, name_matches[rows]
    names_something = parsed.names_its_target and int(name_matches.max()) >= NameMatch.RELATED
    for phrase in parsed.mentions:  # in case the wrong noun was taken for the target
        for row in room.named(phrase.noun, plural=phrase.plural):
            if not name_matches[row] and not room.is_structure[row]:
                name_matches[row] = NameMatch.MENTIONED
    rows = name_matches.nonzero()[0] if names_something else np.arange(room.size)
    return rows, name_matches[rows]


def _label_fit(room: Room, parsed: Parse, rows: Array, name_matches: Array) -> Array:
    fit: Array = (STRENGTH[name_matches] ** 2 + _LEAST_FIT) * np.sqrt(room.confidence[rows])
    if parsed.is_terse:
        is_exact = name_matches == NameMatch.EXACT
        if is_exact.sum() > 1:
            return np.where(is_exact, fit, fit * _INEXACT_WHEN_TERSE)
    return fit


def _is_only_landmark(room: Room, parsed: Parse) -> Array:
    """Mark each object that alone fits a landmark, and so is not the target: the desk in "the table by the desk"."""
    found = np.zeros(room.size, bool)
    for phrase in parsed.target.landmarks():
        best_named = room.best_named(phrase.noun, plural=phrase.plural)
        if len(best_named) == 1:
            found[best_named[0]] = True
    return found


def _noun_cues(room: Room, parsed: Parse, rows: Array, name_matches: Array) -> Cues:
    cues = {_LABEL_CUES[level]: (name_matches == level).astype(float) for level in set(name_matches.tolist())}
    if not parsed.target.noun and Cue.MENTIONED in cues:
        cues[Cue.NAMED_AS_A_LANDMARK] = cues.pop(Cue.MENTIONED)
    if not parsed.target.plural and Cue.NUMBER in cues:
        cues[Cue.ONE_OF_A_SET] = cues[Cue.NUMBER]
    cues[Cue.ONLY_LANDMARK] = _is_only_landmark(room, parsed)[rows].astype(float)
    cues[Cue.CONFIDENCE] = np.log(room.confidence[rows])
    cues[Cue.BULK] = room.bulk[rows]
    cues[Cue.UNNAMED] = room.is_unnamed[rows].astype(float)
    cues[Cue.STRUCTURE] = room.is_structure[rows].astype(float)
    shares_its_label = room.shares_its_label[rows].astype(float)
    if parsed.is_terse:  # its writer names the class with care, and gives a relation because there are look-alikes
        cues[Cue.EXACT_WHEN_TERSE] = (name_matches == NameMatch.EXACT).astype(float)
        cues[Cue.SEVERAL_WHEN_TERSE] = shares_its_label
    cues[Cue.SEVERAL] = shares_its_label
    return cues


def _in_scope(checks: Iterable[ClauseCheck]) -> Array | None:
    """Return how surely each candidate is one of "those at the table", or None if there is no scope."""
    truths = [check.truth for check in checks if check.truth is not None]
    if not truths:
        return None
    together = np.prod(truths, axis=0) + _LEAST_FIT
    return np.asarray(_WITHIN_A_SCOPE.above(together / together.max()) + _LEAST_FIT)


def _with_views(checks: list[ClauseCheck], views: Views, weights: Weights) -> list[ClauseCheck]:
    """Split the views' score evenly among the clauses that depend on the view, and update their truths.

    A direction's truth is averaged over views, weighted for each candidate. A stated viewpoint gives one view for all.
    """
    scores = weigh(views.cues, weights)
    total = np.logaddexp.reduce(scores)
    changed = []
    for check in checks:
        if check in views.truths and check.support is not None:
            truth = check.truth
            if views.is_stated and check.clause.family in ("side", "direction"):
                truth = views.truths[check][np.logaddexp.reduce(scores, axis=1).argmax()]
            elif check.clause.family == "direction":
                truth = (np.exp(scores - total) * views.truths[check]).sum(axis=0)
            check = replace(check, truth=truth, support=check.support + total / len(views.truths))
        changed.append(check)
    return changed


def match(room: Room, description: str, weights: Weights | None = None, *, among: Sequence[int] = ()) -> Match:
    """Score each candidate. The room must not be empty. `among` has the candidates' ids, if a dataset gives them."""
    if weights is None:
        weights = shipped()
    parsed = parse(description, room.unknown_labels)
    rows, name_matches = _candidate_rows(room, parsed, among)
    candidates = Candidates(room, rows, _label_fit(room, parsed, rows, name_matches))
    checker = Checker(room, parsed, weights)
    checker.place_reader(candidates)
    label_fit = candidates.fit
    scope: dict[Clause, ClauseCheck] = {}
    in_scope = None
    for clause in filter(attrgetter("scoping"), parsed.target.clauses):  # each narrows the peers of the next
        scope[clause] = checker.check(clause, candidates)
        in_scope = _in_scope(scope.values())
        if in_scope is not None:
            candidates = Candidates(room, rows, label_fit * in_scope)
    checks = [scope.get(clause) or checker.check(clause, candidates) for clause in parsed.target.clauses]
    views = read_in_views(checker, candidates, checks)
    if views:
        checks = _with_views(checks, views, weights)
    if room.testimony is not NO_TESTIMONY:
        checks = [with_testimony(check, candidates) for check in checks]
    noun_cues = _noun_cues(room, parsed, rows, name_matches)
    if in_scope is not None:
        noun_cues[Cue.IN_SCOPE] = in_scope
    noun_scores = weigh({Group.NOUN: noun_cues}, weights)
    scores = sum((check.support for check in checks if check.support is not None), noun_scores)
    return Match(
        room=room,
        parse=parsed,
        rows=rows,
        name_matches=name_matches,
        noun_cues=noun_cues,
        checks=checks,
        view_cues=views.cues if views else {},
        truths_by_view=list(views.truths.values()) if views else [],
        scores=scores,
        noun_scores=noun_scores,
        has_given_candidates=bool(among),
        gaze=checker.gaze,
    )
