"""Repairs that the engine has checked. They are proposals: nothing here changes a sample."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from reviewer.core.results.run import GEOMETRY
from reviewer.core.sample import Sample
from reviewer.core.words import listed, numbered
from reviewer.engines.geometry.check.match import match
from reviewer.engines.geometry.clause_names import COMPARISONS
from reviewer.engines.geometry.lexicon import plural
from reviewer.engines.geometry.name_match import NameMatch
from reviewer.engines.geometry.repair.borrowing import borrowed_clauses, sound_descriptions
from reviewer.engines.geometry.repair.contrast import TrueClause
from reviewer.engines.geometry.repair.mending import corrections, false_checks, renamed
from reviewer.engines.geometry.repair.rewording import BY_DISTANCE, sounds_repeated, with_clause, with_own_words
from reviewer.engines.geometry.repair.true_clauses import clauses_naming, true_clauses
from reviewer.engines.geometry.room import Room
from reviewer.engines.geometry.score.assess import CLEAR_LEAD, Assessment, is_from_a_viewpoint
from reviewer.engines.geometry.score.scoring import appraise
from reviewer.engines.geometry.score.standard import shipped_standard

MOST_REPAIRS = 3
OWN_WORDS = "own words"  # the kind of a repair whose new clause is a curator's
# The kinds that a reader with pictures signed at least nine times in ten. Only these are taken in bulk.
TRUSTED = frozenset({"closest", "farthest", "next to"})

_MOST_CHANCE_LEFT = 0.55  # that a repaired sample is toxic, by the engine, which doubts counted places
_CLAUSES_TRIED = 6
_MOST_TARGETS = 6
_RULED_OUT = 0.3  # the truth of a clause for a look-alike, as a share of its truth for the target
_NOT_COMPARING = ("next to", "stacked", "between", "side of", "corner")
_COMPARING = re.compile(r"^the |est\b|most\b|er (to|from)\b|\b(first|second|third|last)\b")
# In log-odds.
_MOST_COST = 7.0  # the floor: a clause that people would say more seldom is not offered
_GROUP_COST = 1.0
_ABOUT_EQUAL = 0.7
_LEAST_LEAD = 0.3  # of a repaired target


@dataclass(frozen=True)
class Repair:
    """A proposed change to a sample: a new text, another target, or several targets."""

    explanation: str
    text: str | None = None
    target: int | None = None
    kind: str = ""  # of its new clause, or else "in a group", "correction", "target", or a model's "rewrite"
    source: str | None = None  # the key of the description that its new words come from
    engine: str | None = GEOMETRY  # the engine that proposes it; None for a curator's own words
    targets: tuple[int, ...] = ()  # set where the repair lists several targets
    landmarks: tuple[int, ...] = ()  # the ids of the objects that the new words name
    cautions: tuple[str, ...] = ()  # what it would do to the row in its split, such as break a loader

    @property
    def new_targets(self) -> tuple[int, ...]:
        """The proposed targets, or () if the repair leaves them unchanged."""
        return self.targets if self.target is None else (self.target,)

    @property
    def is_trusted(self) -> bool:
        """Whether it may be taken with others by one key."""
        return self.kind in TRUSTED and not self.cautions

    def applied(self, sample: Sample) -> Sample:
        if self.new_targets:
            return replace(sample, targets=self.new_targets, box=None)
        return replace(sample, description=self.text or sample.description)


class Telling(NamedTuple):
    """A description with words that were chosen for its object, and the reason to look at it twice, if any."""

    repair: Repair
    doubt: str = ""


def _peer_positions(assessment: Assessment) -> list[int]:
    """Return the candidates that a reader would compare the target with: its look-alikes and rivals."""
    name_matches = assessment.match.name_matches
    alike = {*assessment.look_alikes, *assessment.rivals}
    return sorted(other for other in assessment.others if other in alike or name_matches[other] >= NameMatch.SIBLING)


def _rows(assessment: Assessment, positions: Iterable[int]) -> tuple[int, ...]:
    return tuple(int(assessment.match.rows[position]) for position in positions)


def _left_by(assessment: Assessment, families: Sequence[str]) -> tuple[int, ...]:
    """Return the rows of the peers that no clause of these families plainly rules out."""
    target = assessment.target_positions[0]
    checks = [each for each in assessment.match.checks if each.clause.family in families and not each.clause.loose]
    truths = [each.truth for each in checks if each.truth is not None and not is_from_a_viewpoint(each)]
    peers = _peer_positions(assessment)
    return _rows(assessment, (peer for peer in peers if all(each[peer] > _RULED_OUT * each[target] for each in truths)))


def _among_the_named_group(assessment: Assessment, peers: tuple[int, ...]) -> Iterator[TrueClause]:
    """Yield clauses that need only tell the target from the peers that the text's own words leave."""
    room = assessment.match.room
    parsed = assessment.match.parse
    target = room.index[assessment.targets[0]]
    left = _left_by(assessment, ("colour", "relation", "place"))
    if left != peers:
        clauses = [*true_clauses(room, target, left), *borrowed_clauses(room, target, left)]
        yield from (each for each in clauses if each.kind in _NOT_COMPARING or _is_a_borrowed_place(each))
    colours = [parsed.wording(each) for each in parsed.target.clauses if each.family == "colour" and not each.loose]
    of_its_colour = _left_by(assessment, ("colour",))
    if of_its_colour != peers and len(colours) == 1 and " " not in colours[0] and not parsed.target.plural:
        group = f"of the {colours[0]} {plural(parsed.quote(parsed.target.span))}".lower()
        for clause in true_clauses(room, target, of_its_colour):
            if clause.kind not in _NOT_COMPARING and not clause.opening:
                yield replace(clause, opening=group, cost=clause.cost + _GROUP_COST)


def _is_a_borrowed_place(clause: TrueClause) -> bool:
    return clause.kind == "borrowed" and not _COMPARING.search(clause.words)


def _varied(clauses: Iterable[TrueClause]) -> list[TrueClause]:
    """Return the clauses above the floor, likeliest first, with one for each landmark so that there is a choice."""
    by_landmarks: dict[object, TrueClause] = {}
    for clause in sorted(clauses, key=lambda clause: clause.cost):
        if clause.cost <= _MOST_COST:
            by_landmarks.setdefault(clause.landmarks or clause.kind, clause)
    return list(by_landmarks.values())


def _look_alikes(room: Room, object_id: int) -> tuple[int, ...]:
    assessment = Assessment(match(room, f"the {room.objects[room.index[object_id]].label}"), [object_id])
    return _rows(assessment, _peer_positions(assessment))


def clauses_for(room: Room, object_id: int) -> list[TrueClause]:
    """Return the clauses that tell an object from all others of its kind, whatever else a description says."""
    target = room.index[object_id]
    peers = _look_alikes(room, object_id)
    return _varied([*true_clauses(room, target, peers), *borrowed_clauses(room, target, peers)])


def is_beyond_words(room: Room, object_id: int) -> bool:
    """Return whether an object has look-alikes from which no clause tells it, however rare, and no writer has."""
    target = room.index[object_id]
    peers = _look_alikes(room, object_id)
    return bool(peers) and not true_clauses(room, target, peers) and not sound_descriptions(room, target)


def _kind_of(clause: TrueClause) -> str:
    return "in a group" if clause.opening.startswith("of the") else clause.kind


def _what_may_be_false(assessment: Assessment) -> str:
    parsed = assessment.match.parse
    if assessment.is_misnamed:
        return f"The target may not be a “{parsed.target.noun}”."
    clauses = [f"“{parsed.wording(check.clause)}”" for check in false_checks(assessment)]
    return f"{listed(clauses)} may be false." if clauses else "Some of it may be false."


def _singles_out(assessment: Assessment) -> bool:
    """Return whether the engine would pick the target, call nothing false of it, and doubt it little."""
    if assessment.lead < _LEAST_LEAD or assessment.is_misnamed or assessment.is_illogical or false_checks(assessment):
        return False
    return appraise(assessment, shipped_standard()).chances.toxic < _MOST_CHANCE_LEFT


class _RepairFinder:
    """Finds the repairs for one sample that has one target."""

    def __init__(self, assessment: Assessment) -> None:
        (self._target,) = assessment.targets
        self._original = assessment
        matched = assessment.match
        self._room = matched.room
        self._among = [self._room.objects[row].id for row in matched.rows] if matched.has_given_candidates else []

    def _assess(self, text: str, target: int | None = None) -> Assessment:
        return Assessment(match(self._room, text, among=self._among), [self._target if target is None else target])

    def _true_text(self) -> tuple[Assessment, list[str]] | None:
        """Return the text with nothing false in it, and what was changed; None if no small change gets there."""
        base = self._original
        done = []
        if base.is_misnamed:
            mended = renamed(base)
            if mended is None:
                return None
            base = self._assess(mended.text)
            done.append(mended.explanation)
        if not base.target_positions or base.contradiction or not base.match.parse.target.noun:
            return None
        failing = false_checks(base)
        if not failing:
            return base, done
        for mended in corrections(base, failing[0]) if len(failing) == 1 and not done else ():
            corrected = self._assess(mended.text)
            is_a_guess = mended.changes_a_word and not _singles_out(corrected)
            if corrected.target_positions and not false_checks(corrected) and not is_a_guess:
                return corrected, [mended.explanation]
        return None

    def _clauses(self, base: Assessment, landmark: int | None) -> list[TrueClause]:
        target = self._room.index[self._target]
        peers = _rows(base, _peer_positions(base))
        if landmark is not None:
            return clauses_naming(self._room, target, peers, landmark)
        clauses = [*true_clauses(self._room, target, peers), *borrowed_clauses(self._room, target, peers)]
        if _left_by(base, ("colour",)) != peers:  # a reader of "a blue chair" counts only the blue ones
            clauses = [clause for clause in clauses if clause.kind not in ("order", "middle")]
        clauses += _among_the_named_group(base, peers)
        if base.match.parse.facing or base.match.parse.standing_at:  # a second viewpoint would confuse the first
            clauses = [clause for clause in clauses if not clause.names_a_side]
        if any(clause.name in COMPARISONS for clause in base.match.parse.target.clauses):  # one is enough
            clauses = [clause for clause in clauses if not BY_DISTANCE.match(clause.words)]
        return _varied(
            clause for clause in clauses if not sounds_repeated(base.match.parse, clause, self._nouns(clause))
        )

    def _nouns(self, clause: TrueClause) -> set[str]:
        """Return the last words of its landmarks' labels and kinds, but not the target's own."""
        room = self._room
        names = [name for row in clause.landmarks for name in (room.objects[row].label, room.kinds[row])]
        return {name.split()[-1] for name in names if name} - set(self._original.match.parse.target.noun)

    def _with_clause(self, base: Assessment, done: list[str], clause: TrueClause) -> Repair:
        text = with_clause(base.match.parse, clause)
        reason = f"The writer of {clause.source} says so." if clause.source else f"Only the target is {clause}."
        return Repair(
            " ".join([*done, reason]),
            text,
            kind="correction" if done else _kind_of(clause),
            source=clause.source or None,
            landmarks=tuple(self._room.objects[row].id for row in clause.landmarks),
        )

    def texts(self, landmark: int | None = None) -> Iterator[Repair]:
        """Yield the rewordings, the smallest first. `landmark` is the row of an object that they must name."""
        found = self._true_text()
        if found is None:
            return
        base, done = found
        if done and landmark is None and _singles_out(base):
            yield Repair(" ".join(done), base.match.parse.text, kind="correction")
            return
        for clause in self._clauses(base, landmark)[:_CLAUSES_TRIED]:
            repair = self._with_clause(base, done, clause)
            if _singles_out(self._assess(repair.text or "")):
                yield repair

    def telling(self, clause: TrueClause | str) -> Telling:
        """Work in a clause that was chosen for the object, or a curator's own words."""
        found = self._true_text()
        base, done = found or (self._original, [])
        if isinstance(clause, str):
            text = with_own_words(base.match.parse, clause)
            repair = Repair(" ".join(done), text, kind=OWN_WORDS, engine=GEOMETRY if done else None)
        else:
            repair = self._with_clause(base, done, clause)
        if found is None:
            return Telling(repair, doubt=_what_may_be_false(base))
        if isinstance(clause, str) or _singles_out(self._assess(repair.text or "")):
            return Telling(repair)
        return Telling(repair, doubt="It may still be unclear.")

    def other_target(self) -> Repair | None:
        original = self._original
        if original.lead > -CLEAR_LEAD or not original.others or not original.is_plainly_false:
            return None  # a target that only fits less well is usually the engine's mistake
        matched = original.match
        if original.unchecked or any(is_from_a_viewpoint(each) or each.clause.number for each in matched.checks):
            return None
        better = matched.candidate(original.others[0])
        # Writers often compare only among objects with the same label: "the door nearer the piano" ignores any "doors".
        is_alike = all(matched.candidate(position).label == better.label for position in original.target_positions)
        if not (is_alike and _singles_out(self._assess(matched.parse.text, better.id))):
            return None
        return Repair(f"{better.label} #{better.id} fits best.", target=better.id, kind="target")

    def all_that_fit(self) -> Repair | None:
        original = self._original
        if original.cause not in ("several_fit", "paradox") or original.twins or original.lead < -_ABOUT_EQUAL:
            return None
        fitting = [original.match.candidate(rival).id for rival in original.rivals if original.fits(rival)]
        targets = tuple(sorted([self._target, *fitting]))
        if not 1 < len(targets) <= _MOST_TARGETS:
            return None
        return Repair(f"The description fits {numbered(targets)}.", targets=targets, kind="target")


def propose(assessment: Assessment) -> list[Repair]:
    """Return up to three repairs for a sample with one target: new texts, the best first, and last a new target."""
    if len(assessment.targets) != 1:
        return []
    finder = _RepairFinder(assessment)
    retargeting = list(filter(None, [finder.other_target() or finder.all_that_fit()]))
    return [*islice(finder.texts(), MOST_REPAIRS - len(retargeting)), *retargeting]


def propose_with(assessment: Assessment, landmark: int) -> list[Repair]:
    """Return the repairs whose new clause names the object with the id `landmark`."""
    if len(assessment.targets) != 1:
        return []
    return list(_RepairFinder(assessment).texts(assessment.match.room.index[landmark]))


def tell_apart(assessment: Assessment, clause: TrueClause | str) -> Telling:
    """Return a sample that has one target, with one of `clauses_for` that target or a curator's own words."""
    return _RepairFinder(assessment).telling(clause)
