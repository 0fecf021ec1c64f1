"""A blind reading, compared with a sample's target: an ordinary verdict, and an ordinary trace."""

from collections.abc import Sequence
from dataclasses import replace

from reviewer.core.choices import DEFAULT_THRESHOLD
from reviewer.core.nouns import noun_words
from reviewer.core.results.trace import MAX_RANKING, Mark, Step, Trace
from reviewer.core.results.verdict import TOP_SCORE, Cause, Deliberation, Fit, Opinion, Verdict
from reviewer.core.scenes.scene import Scene
from reviewer.core.scenes.view import Tag, View
from reviewer.core.words import as_sentence, listed
from reviewer.engines.geometry.name_match import NameMatch, name_match
from reviewer.engines.lineup.reader import Reading
from reviewer.engines.lineup.replies import Fault
from reviewer.pictures.crops import sheet_view
from reviewer.pictures.floor_plan import plan_view

_LEAST_SOUND = 5  # the score of a sample whose target alone fits, but has no chance
_MOST_CROPPED = 6  # objects whose crops a verdict shows again
_MOST_NAMED = 4

_FAULTS: dict[Fault, str] = {
    "paradox": "It could not single out one object in any room.",
    "contradiction": "Its claims cannot all be true.",
    "nonsense": "It describes no object.",
}


def _names(scene: Scene, object_ids: Sequence[int]) -> str:
    return listed(map(scene.name, object_ids), _MOST_NAMED)


def _fit_in_words(scene: Scene, object_ids: Sequence[int]) -> str:
    if not object_ids:
        return "Nothing fits."
    return as_sentence(f"{_names(scene, object_ids)} {'fits' if len(object_ids) == 1 else 'fit'}")


def _is_of_another_kind(scene: Scene, target: int, fits: Sequence[int]) -> bool:
    noun = noun_words(scene.by_id[target].label)
    return all(name_match(noun, scene.by_id[object_id].label) < NameMatch.RELATED for object_id in fits)


def _cause(reading: Reading, targets: Sequence[int], scene: Scene) -> Cause:
    fits = set(reading.fits)
    if reading.fault in ("paradox", "contradiction"):
        return "paradox"
    if fits == set(targets):
        return "sound"
    if not fits:
        return "nothing_fits"
    if targets and fits > set(targets):
        return "several_fit"
    if fits < set(targets):  # of several targets, some do not fit
        return "false_attribute"
    if targets and _is_of_another_kind(scene, targets[0], reading.fits):
        return "wrong_class"
    return "another_fits_better"


def _chance_of(reading: Reading, targets: Sequence[int]) -> float:
    """Return the chance that the description means the targets or, if there are none, that it means nothing."""
    if not targets:
        return 0.0 if reading.fits else 1.0
    return min(1.0, sum(reading.chances.get(target, 0) for target in targets))


def _score(chance: float, *, is_sound: bool) -> float:
    """Map the target's chance to a score: under the default threshold if toxic, and well above it if sound."""
    if is_sound:
        return round(_LEAST_SOUND + (TOP_SCORE - _LEAST_SOUND) * chance, 2)
    return round(DEFAULT_THRESHOLD * chance, 2)


def _opinions(reading: Reading, targets: Sequence[int], scene: Scene, chance: float) -> tuple[Opinion, ...]:
    """Express one reading as the opinions of the four jurors."""
    logic = Opinion("logic", TOP_SCORE, "No logical fault was reported.")
    consistency = Opinion("consistency", TOP_SCORE, "No contradiction was reported.")
    if reading.fault == "contradiction":
        consistency = Opinion("consistency", 0, _FAULTS[reading.fault])
    elif reading.fault:
        logic = Opinion("logic", 0, _FAULTS[reading.fault])

    unfitting = [target for target in targets if target not in reading.fits]
    if unfitting:
        reason = f"The description is not true of {_names(scene, unfitting)}."
        existence = Opinion("distinguishability", _score(chance, is_sound=False), reason)
    else:
        reason = f"The description is true of {_names(scene, targets)}." if targets else "No target is listed."
        existence = Opinion("distinguishability", TOP_SCORE, reason)

    rivals = [object_id for object_id in reading.fits if object_id not in targets]
    if rivals:
        uniqueness = Opinion("ambiguity", _score(chance, is_sound=False), _fit_in_words(scene, rivals))
    else:
        uniqueness = Opinion("ambiguity", _score(1 if unfitting else chance, is_sound=True), "Nothing else fits.")
    return logic, consistency, existence, uniqueness


def _views(scene: Scene, targets: Sequence[int], others: Sequence[int]) -> tuple[View, ...]:
    """Choose the crops that matter to this sample, and the plan."""
    tags = [Tag(target, scene.name(target), scene.by_id[target].box, "target") for target in targets]
    tags += [Tag(other, scene.name(other), scene.by_id[other].box, "rival") for other in others]
    if not tags:
        return (plan_view(scene),)
    return sheet_view(tags[:_MOST_CROPPED]), plan_view(scene)


def among(reading: Reading, candidates: Sequence[int]) -> Reading:
    """Restrict a reading to the candidates that the writer was shown, provided that one of them fits."""
    fits = tuple(object_id for object_id in reading.fits if object_id in candidates)
    chances = {object_id: chance for object_id, chance in reading.chances.items() if object_id in candidates}
    total = sum(chances.values())
    if not fits or not total or len(chances) == len(reading.chances):
        return reading
    return replace(reading, fits=fits, chances={object_id: chance / total for object_id, chance in chances.items()})


def verdict_of(reading: Reading, targets: Sequence[int], scene: Scene, *, had_pictures: bool) -> Verdict:
    """Turn a reading into a verdict. A sample is sound only if exactly its targets fit."""
    cause = _cause(reading, targets, scene)
    is_sound = cause == "sound"
    chance = _chance_of(reading, targets)
    score = _score(chance, is_sound=is_sound)
    others = [object_id for object_id in reading.chances if object_id not in targets]
    finding = _FAULTS[reading.fault] if reading.fault else _fit_in_words(scene, reading.fits)
    views = _views(scene, targets, others) if had_pictures else ()
    return Verdict(
        score=score,
        cause=cause,
        rationale=f"{finding} {reading.reason}".strip(),
        rivals=tuple(object_id for object_id in others if object_id in reading.fits),
        opinions=_opinions(reading, targets, scene, chance),
        confidence=round(chance if is_sound else 1 - chance, 2),
        fits=tuple(Fit(object_id, reading.chances.get(object_id, 0), (), ()) for object_id in [*targets, *others]),
        views=views,
        steps=(Deliberation("line-up", (), reading.reason, score, views=tuple(range(len(views)))),),
        evidence=reading.evidence,
    )


def trace_of(reading: Reading, scene: Scene) -> Trace:
    """Turn a reading into a trace. It picks the likeliest object that fits, or else the model's best guess."""
    marks = [
        Mark(scene.name(object_id), scene.by_id[object_id].box, object_id, chance)
        for object_id, chance in reading.chances.items()
    ]
    fitting = tuple(mark for mark in marks if mark.object_id in reading.fits)
    ranking = (*fitting, *(mark for mark in marks if mark not in fitting))
    steps = [Step("thought", reading.reason or "No reason was given.")]
    if ranking:
        steps.append(Step("targets", f"It weighed {listed(mark.name for mark in ranking)}.", ranking))
    finding = _fit_in_words(scene, reading.fits)
    if not fitting:
        guess = f" The best guess is {ranking[0].name}." if ranking else ""
        return Trace("nothing_fits", (*steps, Step("choice", f"{finding}{guess}", ranking[:1])), ranking[:MAX_RANKING])
    steps.append(Step("choice", f"{finding} Chose {fitting[0].name}.", fitting))
    return Trace("chosen" if len(fitting) == 1 else "several_fit", tuple(steps), ranking[:MAX_RANKING])
