"""Repairs that the engine has checked. They are proposals: nothing here changes a sample."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from reviewer.core.run import GEOMETRY
from reviewer.core.sample import Sample
from reviewer.core.words import listed, numbered
from reviewer.engines.geometry.check.checker import ClauseCheck
from reviewer.engines.geometry.check.match import match
from reviewer.engines.geometry.clauses import Clause
from reviewer.engines.geometry.name_match import NameMatch
from reviewer.engines.geometry.repair.contrast import TrueClause
from reviewer.engines.geometry.repair.rewording import Style, introduction, with_sentence, without
from reviewer.engines.geometry.repair.true_clauses import true_clauses
from reviewer.engines.geometry.room import Room
from reviewer.engines.geometry.score.assess import CLEAR_LEAD, HOLDS, Assessment, is_from_a_viewpoint
from reviewer.engines.geometry.score.scoring import appraise
from reviewer.engines.geometry.score.standard import shipped_standard

MOST_REPAIRS = 3
_MOST_CHANCE_LEFT = 0.4  # the highest allowed chance that a repaired sample is toxic
_CLAUSES_TRIED = 10
_MOST_TARGETS = 6
# In log-odds.
_MISLEADING = 1.0  # how much a misleading clause favours another candidate over the target
_ABOUT_EQUAL = 0.7
_LEAST_LEAD = 0.5  # of a repaired target


@dataclass(frozen=True)
class Repair:
    """A proposed change to a sample: a new text, another target, or several targets."""

    explanation: str
    text: str | None = None
    target: int | None = None
    addition: str = ""  # the appended sentence, if the old text is otherwise unchanged
    repeats: str | None = None  # the key of a sample that the repaired one would be a copy of
    engine: str = GEOMETRY  # the engine that proposes it
    targets: tuple[int, ...] = ()  # set where the repair lists several targets
    landmarks: tuple[int, ...] = ()  # the ids of the objects that the new words name
    cautions: tuple[str, ...] = ()  # what it would do to the row in its split, such as duplicate another

    @property
    def new_targets(self) -> tuple[int, ...]:
        """The proposed targets, or () if the repair leaves them unchanged."""
        return self.targets if self.target is None else (self.target,)

    def applied(self, sample: Sample) -> Sample:
        if self.new_targets:
            return replace(sample, targets=self.new_targets, box=None)
        return replace(sample, description=self.text or sample.description)


def peers_of(assessment: Assessment) -> list[int]:
    """Return the rows of the objects that a reader would compare the target with: its look-alikes and rivals."""
    return [int(assessment.match.rows[peer]) for peer in _peer_positions(assessment)]


def _peer_positions(assessment: Assessment) -> list[int]:
    name_matches = assessment.match.name_matches
    alike = {*assessment.look_alikes, *assessment.rivals}
    return [other for other in assessment.others if other in alike or name_matches[other] >= NameMatch.SIBLING]


def singles_out(room: Room, text: str, target: int, among: Sequence[int] = ()) -> bool:
    """Return whether the engine would pick the target, call nothing false of it, and leave the sample unflagged."""
    assessment = Assessment(match(room, text, among=among), [target])
    if assessment.lead < _LEAST_LEAD or assessment.false_check or assessment.is_misnamed or assessment.is_illogical:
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
        self._style = Style.of(matched.parse.text)

    def _assess(self, text: str) -> Assessment:
        return Assessment(match(self._room, text, among=self._among), [self._target])

    def _works(self, text: str, target: int | None = None) -> bool:
        return singles_out(self._room, text, self._target if target is None else target, self._among)

    def _renamed_bases(self) -> Iterator[tuple[Assessment, list[str]]]:
        """Yield bases that name the target by its label: the old text if only its noun was wrong, then a new one."""
        original = self._original
        row = self._room.index[self._target]
        label = self._room.objects[row].label
        if self._room.is_unnamed[row]:
            return
        done = [f"The target is labelled {label}."]
        parsed = original.match.parse
        is_named_later = any(row in self._room.named(phrase.noun) for phrase in parsed.mentions)
        if parsed.target.noun and parsed.target.span.length and not is_named_later and not parsed.unchecked:
            renamed = self._assess(without(parsed, (), noun=label))
            checks = renamed.match.checks
            is_placed = any(check.landmarks is not None for check in checks)
            if renamed.target_positions and is_placed and not any(_misleads(renamed, check) for check in checks):
                yield renamed, done
        yield self._assess(introduction(label, self._style)), done

    def _bases(self) -> Iterator[tuple[Assessment, list[str]]]:
        """Yield texts to add a clause to, from the most of the description kept to the least, with their edits."""
        original = self._original
        matched = original.match
        parsed = matched.parse
        is_named = (matched.name_matches[original.target_positions] >= NameMatch.SYNONYM).any()
        if not (self._among or (is_named and parsed.target.span.length)):
            yield from self._renamed_bases()
            return
        misleading = [check.clause for check in matched.checks if _misleads(original, check)]
        misleading += original.contradiction or ()
        doubtful = [check.clause for check in matched.checks if _rests_on_a_view(check)]
        placing = [clause for clause in parsed.target.clauses if not clause.is_attribute]
        tried = set()
        for dropped in (misleading, [*misleading, *doubtful], [*misleading, *placing]):
            text = without(parsed, dropped) if dropped else parsed.text
            if text and text not in tried:
                tried.add(text)
                yield self._assess(text) if dropped else original, _dropping(original, dropped)
        yield from self._renamed_bases()

    def _with_clause(self, base: Assessment, done: list[str], clause: TrueClause) -> Repair | None:
        sentence = self._style.sentence(clause.statement)
        text = with_sentence(base.match.parse.text, sentence)
        if not self._works(text):
            return None
        return Repair(
            " ".join([*done, f"Only the target is {clause}."]),
            text,
            addition="" if done else sentence,
            landmarks=tuple(self._room.objects[row].id for row in clause.landmarks),
        )

    def _clauses(self, base: Assessment, landmark: int | None) -> list[TrueClause]:
        """Return the clauses to try: viewpoint clauses first if the text needs one, or left out if it has one."""
        clauses = true_clauses(self._room, self._room.index[self._target], peers_of(base), landmark)
        parsed = base.match.parse
        if parsed.facing or parsed.standing_at:
            return [clause for clause in clauses if not clause.viewpoint]
        if any(map(_rests_on_a_view, base.match.checks)):  # a new viewpoint must not turn the old words false
            clauses = [clause for clause in clauses if not clause.viewpoint or _keeps_a_side(base, clause)]
        if self._original.cause == "depends_on_viewpoint":
            clauses.sort(key=lambda clause: not (clause.viewpoint and _keeps_a_side(self._original, clause)))
        return clauses

    def texts(self, landmark: int | None = None) -> Iterator[Repair]:
        """Yield the rewordings of the first base that can be repaired. `landmark` is the row of an object to name."""
        for base, done in self._bases():
            if not base.target_positions:
                continue
            has_any = False
            if done and landmark is None and base.cause == "sound" and not peers_of(base):
                has_any = True
                yield Repair(" ".join(done), base.match.parse.text)
            for clause in _varied(self._clauses(base, landmark))[:_CLAUSES_TRIED]:
                if repair := self._with_clause(base, done, clause):
                    has_any = True
                    yield repair
            if has_any:
                return

    def other_target(self) -> Repair | None:
        original = self._original
        if original.lead > -CLEAR_LEAD or not original.others:
            return None
        matched = original.match
        if original.unchecked or any(map(_rests_on_a_view, matched.checks)):
            return None  # the engine is then more often wrong than the writer
        better = matched.candidate(original.others[0])
        # Writers often compare only among objects with the same label: "the door nearer the piano" ignores any "doors".
        if any(matched.candidate(position).label != better.label for position in original.target_positions):
            return None
        if not self._works(matched.parse.text, better.id):
            return None
        return Repair(f"{better.label} #{better.id} fits, and nothing else does.", target=better.id)

    def all_that_fit(self) -> Repair | None:
        original = self._original
        if original.cause not in ("several_fit", "paradox") or original.twins or original.lead < -_ABOUT_EQUAL:
            return None
        fitting = [original.match.candidate(rival).id for rival in original.rivals if original.fits(rival)]
        targets = tuple(sorted([self._target, *fitting]))
        if not 1 < len(targets) <= _MOST_TARGETS:
            return None
        explanation = f"{numbered(targets)} all fit. A split with one target a row cannot keep such a sample."
        return Repair(explanation, targets=targets)


def _misleads(assessment: Assessment, check: ClauseCheck) -> bool:
    """Return whether a clause is untrue of the target or strongly favours a rival. A mean colour is trusted less."""
    if check.truth is None or check.support is None:
        return False
    (target,) = assessment.target_positions
    if check.clause.family in ("colour", "shape") or check.clause.name == "mention":
        return check is assessment.false_check
    best_of_rivals = max((check.support[rival] for rival in assessment.rivals), default=check.support[target])
    is_unsure = check.clause.loose or check.is_doubtful or check.clause.name in ("has", "supporting")
    return bool((check.truth[target] < HOLDS and not is_unsure) or best_of_rivals - check.support[target] > _MISLEADING)


def _rests_on_a_view(check: ClauseCheck) -> bool:
    return is_from_a_viewpoint(check) or check.clause.family == "ordinal"


def _keeps_a_side(assessment: Assessment, clause: TrueClause) -> bool:
    """Return whether the new clause names the same side, left or right, as the writer did."""
    said = {check.clause.name for check in assessment.match.checks}
    return any(side in clause.words and not said.isdisjoint({side, f"{side}most"}) for side in ("left", "right"))


def _dropping(assessment: Assessment, dropped: Sequence[Clause]) -> list[str]:
    wordings = dict.fromkeys(f"“{assessment.match.parse.wording(clause)}”" for clause in dropped)
    return [f"Leaves out {listed(wordings)}."] if wordings else []


def _varied(clauses: list[TrueClause]) -> list[TrueClause]:
    """Move up the first clause of each kind, if its landmark is new, so that a curator has a real choice."""
    leading: list[TrueClause] = []
    for clause in clauses[: 2 * _CLAUSES_TRIED]:
        if all(clause.kind != other.kind and clause.landmarks != other.landmarks for other in leading):
            leading.append(clause)
    leading = leading[:MOST_REPAIRS]
    return [*leading, *(clause for clause in clauses if clause not in leading)]


def _is_ruled_out(assessment: Assessment) -> bool:
    """Return whether the text excludes the target. One that only fits less well is usually the engine's mistake."""
    if assessment.cause == "wrong_class":
        return not assessment.target_positions
    return assessment.cause == "another_fits_better" and assessment.is_plainly_false


def propose(assessment: Assessment) -> list[Repair]:
    """Return up to three repairs, best first; none unless the sample is faulty, repairable and has one target."""
    if len(assessment.targets) != 1 or assessment.cause == "sound":
        return []
    finder = _RepairFinder(assessment)
    retargeting = finder.other_target() or finder.all_that_fit()
    if retargeting is None:
        return list(islice(finder.texts(), MOST_REPAIRS))
    texts = list(islice(finder.texts(), MOST_REPAIRS - 1))
    return [retargeting, *texts] if _is_ruled_out(assessment) else [*texts, retargeting]


def propose_with(assessment: Assessment, landmark: int) -> list[Repair]:
    """Return the repairs whose new clause names the object with the id `landmark`."""
    if len(assessment.targets) != 1:
        return []
    return list(_RepairFinder(assessment).texts(assessment.match.room.index[landmark]))
