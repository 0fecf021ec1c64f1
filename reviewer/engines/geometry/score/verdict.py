"""The geometry engine as the jury: it writes an assessment as four opinions that a curator can check."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from reviewer.core.errors import reason_for
from reviewer.core.results.verdict import SOUND_FROM, TOP_SCORE, Cause, Fit, Juror, Opinion, Verdict
from reviewer.core.sample import Described, Sample
from reviewer.core.scenes.frame_check import why_unusable
from reviewer.core.scenes.scene import Scene
from reviewer.core.scenes.view import Gaze
from reviewer.core.words import listed, numbered
from reviewer.engines.geometry.check.checker import ClauseCheck
from reviewer.engines.geometry.check.match import Match, chances_of, match
from reviewer.engines.geometry.clause_names import COMPARISONS
from reviewer.engines.geometry.name_match import NameMatch
from reviewer.engines.geometry.room import Room
from reviewer.engines.geometry.score.assess import FAILS, Assessment
from reviewer.engines.geometry.score.located import located_landmarks, text_spans
from reviewer.engines.geometry.score.scoring import Appraisal, appraise, score_of
from reviewer.engines.geometry.score.standard import Standard, shipped_standard
from reviewer.engines.geometry.testimony import NO_TESTIMONY, Testimony

MAX_ROWS = 8  # of the candidates-by-clauses table, the targets aside
_WORTH_SHOWING = 0.2  # the chance from which a candidate of another kind gets a row

# How many things a rationale names before it says "and 2 more".
_MOST_QUOTED = 3
_MOST_RUNNERS_UP = 3
_MOST_RIVALS = 4

# The scores of the two jurors that read only the text.
_ILLOGICAL = 0
_CONTRADICTORY = 1
_WITHOUT_A_NOUN = 6
_ONLY_A_NOUN = 7

_UNTRUE_OF_THE_TARGET: frozenset[Cause] = frozenset(
    {"wrong_class", "false_attribute", "false_relation", "missing_landmark"}
)


def _quoted(words: Sequence[str]) -> str:
    return listed((f"“{text}”" for text in words), _MOST_QUOTED)


def _logic(assessment: Assessment) -> Opinion:
    parsed = assessment.match.parse
    target = parsed.target
    if assessment.paradox:
        words = parsed.wording(assessment.paradox)
        reason = f"“{words}” works both ways: if it is true of one {target.name}, it is true of the other."
        return Opinion("logic", _ILLOGICAL, reason)
    if not (target.noun or target.clauses):
        score = None if assessment.unchecked else _ILLOGICAL
        return Opinion("logic", score, "No object and no place could be read from it.")
    if not target.noun:
        return Opinion("logic", _WITHOUT_A_NOUN, "It does not say what kind of object is meant.")
    if not target.clauses and not assessment.unchecked:
        return Opinion("logic", _ONLY_A_NOUN, f"It only names a {target.name}, which is enough in a room with one.")
    return Opinion("logic", TOP_SCORE, f"It could single out one {target.name}.")


def _consistency(assessment: Assessment) -> Opinion:
    if assessment.contradiction:
        both = _quoted([assessment.match.parse.wording(clause) for clause in assessment.contradiction])
        return Opinion("consistency", _CONTRADICTORY, f"{both} cannot both be true.")
    return Opinion("consistency", TOP_SCORE, "No two of its claims contradict each other.")


def _why_false(assessment: Assessment, check: ClauseCheck, scene: Scene) -> str:
    """Return a sentence saying that a clause fails for the target it suits least, with the measurement."""
    matched = assessment.match
    clause = check.clause
    truth = check.truth
    assert truth is not None
    position = min(assessment.target_positions, key=lambda position: truth[position])
    target = matched.candidate(position)
    sentence = f"“{matched.parse.wording(clause)}” does not hold of {scene.name(target.id)}"
    if landmarks := matched.landmarks(check, position):
        landmark = landmarks[0]
        gap = target.box.gap(landmark.box)
        if clause.name in COMPARISONS and not clause.negated:
            best = int(truth.argmax())
            winner = matched.candidate(best)
            winning_gap = winner.box.gap(matched.landmarks(check, best)[0].box)
            return f"{sentence}, which is {gap:.1f} m away; {scene.name(winner.id)} is {winning_gap:.1f} m away."
        if matched.room.is_walled_off[matched.rows[position], matched.room.index[landmark.id]]:
            return f"{sentence}: {scene.name(landmark.id)} is on the other side of a wall."
        if landmark is not target:
            return f"{sentence}: {scene.name(landmark.id)} is {gap:.1f} m from it."
    if clause.family == "colour":
        return f"{sentence}, whose mean colour is RGB {target.rgb}."
    return f"{sentence}."


def _existence_reason(assessment: Assessment, scene: Scene) -> str:
    """Return the rationale for whether the description is true of the target."""
    if not assessment.targets:
        return "No target is listed."
    noun = assessment.match.parse.target.name
    targets = listed(map(scene.name, assessment.targets))
    if assessment.is_misnamed:
        reason = f"The description is of a {noun}, but the target is {targets}"
        if assessment.cause == "nothing_fits":
            reason += f", and no {noun} is labelled in this scene"
        return f"{reason}."
    if assessment.false_check:
        return _why_false(assessment, assessment.false_check, scene)
    if assessment.missing:
        missing = dict.fromkeys(phrase.name for phrase in assessment.missing)
        return f"No {listed(missing)} is labelled in this scene."
    agreed = assessment.match.room.testimony.agreed_names.get(assessment.targets[0])
    if agreed and agreed.name == noun:
        return f"Its writers agree in calling {targets} a {noun}."
    for check in assessment.match.checks:
        if check.truth is not None and (check.truth[assessment.target_positions] < FAILS).any():
            return f"{_why_false(assessment, check, scene)} That reading is too unsure to call it false."
    if any(check.truth is not None for check in assessment.match.checks):
        return f"No clause that was checked is false of {targets}."
    return f"Only the kind of object could be checked; the target is {targets}."


def _distinguishability(assessment: Assessment, scene: Scene, score: float) -> Opinion:
    reason = _existence_reason(assessment, scene)
    if score >= SOUND_FROM and (assessment.untruth or assessment.is_misnamed):
        reason += " A reader would probably find the target even so."
    return Opinion("distinguishability", score, reason)


def _most_telling_clause(assessment: Assessment) -> str | None:
    """Return the words of the clause on which the target loses most to the best other candidate."""
    rival = assessment.others[0]
    target = assessment.target_positions[0]
    losses = {
        check.clause: check.support[rival] - check.support[target]
        for check in assessment.match.checks
        if check.support is not None
    }
    if not losses:
        return None
    return assessment.match.parse.wording(max(losses, key=lambda clause: losses[clause]))


def _rivals_reason(assessment: Assessment, scene: Scene, rivals: Sequence[int]) -> tuple[str, bool]:
    """Return a sentence that compares the rivals with the target, and whether the engine can decide."""
    names = listed(map(scene.name, rivals), _MOST_RIVALS)
    rivals_fit = f"{names} fits" if len(rivals) == 1 else f"{names} fit"
    target = f"the target, {numbered(assessment.targets)}" if len(assessment.targets) == 1 else "the listed targets"
    if not assessment.targets:
        return f"No target is listed, yet {rivals_fit}.", True
    if assessment.ambiguity == "depends_on_viewpoint":
        return f"It gives a direction but no viewpoint, and from another {rivals_fit} too.", True
    if assessment.is_misnamed:
        return f"{rivals_fit} the description, in place of {target}.", True
    if assessment.ambiguity == "another_fits_better":
        reason = f"{scene.name(rivals[0])} fits better than {target}"
        clause = _most_telling_clause(assessment)
        if clause is not None:
            reason += f", above all on “{clause}”"
        return f"{reason}.", True
    if assessment.unchecked:
        unchecked = _quoted(assessment.unchecked)
        return f"{rivals_fit} the checked words as well as {target}; {unchecked} may decide it.", False
    return f"{rivals_fit} about as well as {target}.", True


def _ambiguity(assessment: Assessment, scene: Scene, rivals: Sequence[int], score: float) -> Opinion:
    if assessment.twins:
        twins = listed(map(scene.name, assessment.twins))
        return Opinion("ambiguity", score, f"The same sentence is also given to {twins}.")
    if rivals and assessment.targets and score >= SOUND_FROM and not assessment.rests_on_viewpoint:
        names = listed(map(scene.name, rivals), _MOST_RIVALS)
        return Opinion("ambiguity", score, f"The description probably tells the target from {names}, though narrowly.")
    if rivals:
        reason, can_tell = _rivals_reason(assessment, scene, rivals)
        return Opinion("ambiguity", score if can_tell else None, reason[0].upper() + reason[1:])
    runners_up = [scene.name(assessment.match.candidate(other).id) for other in assessment.runners_up]
    if runners_up:
        reason = f"The target fits clearly better than {listed(runners_up, _MOST_RUNNERS_UP)}."
        return Opinion("ambiguity", score, reason)
    return Opinion("ambiguity", score, "Nothing else in the scene fits.")


def _deciding_juror(appraisal: Appraisal) -> Juror:
    """Return the juror whose rationale explains the cause."""
    assessment = appraisal.assessment
    cause = appraisal.cause
    if cause == "paradox":
        return "logic" if assessment.paradox else "consistency"
    if cause == "nothing_fits":
        return "distinguishability" if assessment.is_misnamed else "logic"
    if cause == "cannot_tell" and not (assessment.rivals or assessment.twins):
        return "distinguishability" if assessment.match.parse.target.noun else "logic"
    return "distinguishability" if cause in _UNTRUE_OF_THE_TARGET else "ambiguity"


def _fit(matched: Match, position: int, chance: float) -> Fit:
    truths = [None if check.truth is None else round(float(check.truth[position]), 2) for check in matched.checks]
    objects = matched.room.objects
    landmarks = [
        tuple(objects[row].id for _, row in located_landmarks(matched, check, position)) for check in matched.checks
    ]
    return Fit(matched.candidate(position).id, round(chance, 3), tuple(truths), tuple(landmarks))


def _fits(assessment: Assessment) -> tuple[Fit, ...]:
    """Return the table's rows. Their chances ignore the target, so the likeliest is the geometry grounder's pick."""
    matched = assessment.match
    chances = chances_of(matched.scores).tolist()
    ranked = sorted(assessment.others, key=lambda other: (-chances[other], other))
    name_matches = matched.name_matches.tolist()
    least_shown = min(_WORTH_SHOWING, max(chances))
    worth_showing = [
        other
        for other in ranked[:MAX_ROWS]
        if other in assessment.rivals or name_matches[other] >= NameMatch.SIBLING or chances[other] >= least_shown
    ]
    shown = [*assessment.target_positions, *worth_showing]
    return tuple(_fit(matched, position, chances[position]) for position in shown)


def unjudgeable(sample: Sample, scene: Scene) -> Verdict | None:
    """Return a failed verdict if the scene is empty, is not z up in metres, or lacks a target."""
    if not scene.objects:
        return Verdict.failed(f"Scene {sample.scene_id} has no objects in this project.")
    if reason := why_unusable(scene):
        return Verdict.failed(reason)
    if unknown := [target for target in sample.targets if target not in scene.by_id]:
        return Verdict.failed(f"Scene {scene.id} has no object {numbered(unknown)}.")
    return None


def room_for_a_jury(scene: Scene, described: Iterable[Described]) -> Room:
    """Return the scene's distinct objects, with what its descriptions say of them. A grounder must never have it."""
    return Room(scene.distinct, Testimony(scene, described))


@lru_cache(maxsize=1)  # a sample's repairs are asked for right after its verdict
def _matched(room: Room, description: str, among: tuple[int, ...]) -> Match:
    return match(room, description, among=among)


def assess(sample: Sample, scene: Scene, room: Room) -> Assessment:
    """Match and assess a sample, which must not be `unjudgeable`. `room` holds the scene's distinct objects."""
    targets = list(dict.fromkeys(map(scene.original, sample.targets)))
    twins = [other for other in sample.twins if scene.original(other) not in targets]
    return Assessment(_matched(room, sample.description, tuple(scene.shown_to_writer(sample))), targets, twins)


def _evidence(matched: Match) -> str:
    colours = "the colours and shapes of points" if any(item.tones for item in matched.room.objects) else "mean colours"
    writers = "" if matched.room.testimony is NO_TESTIMONY else ", and the room's other descriptions"
    among = "; only the candidates that the writer was shown" if matched.has_given_candidates else ""
    return f"boxes, labels and {colours}{writers}; no picture{among}"


def _gaze(matched: Match) -> Gaze | None:
    if matched.gaze is None or not matched.gaze.any():
        return None
    x, y = matched.gaze.round(2).tolist()
    return x, y


def judge(sample: Sample, scene: Scene, room: Room, standard: Standard | None = None) -> Verdict:
    """Return the verdict on a sample, under `standard` or else the shipped standard."""
    if failure := unjudgeable(sample, scene):
        return failure
    appraisal = appraise(assess(sample, scene, room), standard or shipped_standard())
    assessment = appraisal.assessment
    matched = assessment.match
    twins = assessment.twins
    rivals = tuple(dict.fromkeys([*twins, *(matched.candidate(rival).id for rival in assessment.rivals)]))
    existence = round(score_of(appraisal.chances.untrue), 1)
    uniqueness = round(score_of(appraisal.chances.ambiguous), 1)
    if assessment.is_misnamed and rivals:  # the noun leads a reader to them, as surely as away from the target
        uniqueness = min(uniqueness, existence)
    opinions = (
        _logic(assessment),
        _consistency(assessment),
        _distinguishability(assessment, scene, existence),
        _ambiguity(assessment, scene, rivals, uniqueness),
    )
    rationales = {opinion.juror: opinion.rationale for opinion in opinions}
    clauses = matched.parse.target.clauses
    first_target = assessment.target_positions[0] if assessment.target_positions else None
    return Verdict(
        score=round(appraisal.score, 2),
        cause=appraisal.cause,
        rationale=rationales[_deciding_juror(appraisal)],
        rivals=rivals,
        opinions=opinions,
        confidence=round(appraisal.confidence, 2),
        clauses=tuple(map(matched.parse.wording, clauses)),
        fits=_fits(assessment),
        unchecked=tuple(assessment.unchecked),
        evidence=_evidence(matched),
        spans=text_spans(matched, first_target),
        comparisons=tuple(index for index, clause in enumerate(clauses) if clause.name in COMPARISONS),
        gaze=_gaze(matched),
    )


def judge_or_fail(sample: Sample, scene: Scene, room: Room, standard: Standard | None = None) -> Verdict:
    """Call `judge`, and turn any exception into a failed verdict that gives the reason, as a run does."""
    try:
        return judge(sample, scene, room, standard)
    except Exception as error:
        return Verdict.failed(reason_for(error))
