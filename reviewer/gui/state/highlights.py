"""What to draw in the scene, for a sample, a repair, a trace step or a clause."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from reviewer.core.box import Box, Vector
from reviewer.core.results.trace import Mark, Step
from reviewer.core.results.verdict import Fit, SpanRole, Verdict
from reviewer.core.sample import Sample
from reviewer.core.scenes.scene import Scene, SceneObject
from reviewer.core.scenes.view import Gaze
from reviewer.curation.cases.case import Case, NamedPick
from reviewer.engines.geometry.repair.repairs import Repair

ShapeRole: TypeAlias = Literal[
    "target",
    "candidate",  # an object that a clause or a trace step is checked on
    "rival",
    "pick",  # what the agent chose
    "landmark",
    "chosen",  # what a blind curator says fits
    "proposed",  # what the repair in focus names
    "peer",  # any other object on a number key
    "object",  # any other, when all are labelled or it is lit
]
LineRole: TypeAlias = Literal["landmark", "rival"]  # to a landmark, from the target or from a rival

_RIVALS_DRAWN = 5
_RIVALS_FRAMED = 3
_MOST_RIVALS_FRAMED_WITH_LANDMARKS = 1
_CLOSE_LANDMARK = 1.0  # metres of gap within which a landmark is framed with the target
_FRAMED_OF_A_LANDMARK = 0.4  # metres
_TOUCHING = 0.05  # metres

_VIEWPOINT_PREFIXES: dict[SpanRole, str] = {"facing": "facing: ", "standing": "seen from: "}


@dataclass(frozen=True, slots=True)
class Shape:
    """An object or a box to mark, with its tag."""

    box: Box
    role: ShapeRole
    text: str
    object_id: int | None = None

    @property
    def is_in_question(self) -> bool:
        """Whether the curator chooses among this and others. A landmark is such an object if it has a number key."""
        if self.role in ("landmark", "proposed"):
            return self.text[:1].isdigit()
        return self.role != "object"


@dataclass(frozen=True, slots=True)
class Line:
    """A line from an object to its landmark, labelled with the gap between them."""

    start: Vector
    end: Vector
    text: str
    role: LineRole = "landmark"


@dataclass(frozen=True, slots=True)
class Drawing:
    """All that is drawn over the scene."""

    shapes: tuple[Shape, ...] = ()
    lines: tuple[Line, ...] = ()
    subjects: tuple[Box, ...] = ()  # what the camera should show, the most important first
    needed: tuple[Box, ...] = ()  # what must be in view for the camera to stay where it is
    gaze: Gaze | None = None  # the direction to look in, if the description gives one


def _gap_text(metres: float) -> str:
    return f"{metres:.1f} m apart" if metres >= _TOUCHING else "touching"


def _shapes(scene: Scene, object_ids: Iterable[int], role: ShapeRole, prefix: str = "") -> list[Shape]:
    """Return a shape for each of these objects that the scene has."""
    objects = [scene.by_id[object_id] for object_id in object_ids if object_id in scene.by_id]
    return [Shape(item.box, role, prefix + item.label, item.id) for item in objects]


def _landmark_shapes(scene: Scene, fit: Fit, clauses: Iterable[int]) -> list[Shape]:
    """Return one candidate's landmarks for the clauses with these indices."""
    object_ids = dict.fromkeys(object_id for clause in clauses for object_id in fit.landmarks[clause])
    object_ids.pop(fit.object_id, None)
    return _shapes(scene, object_ids, "landmark")


def _lines_to(landmarks: Iterable[Shape], scene: Scene, fit: Fit, role: LineRole = "landmark") -> list[Line]:
    box = scene.by_id[fit.object_id].box
    return [Line(box.center, shape.box.center, _gap_text(box.gap(shape.box)), role) for shape in landmarks]


def _not_yet_drawn(wanted: Iterable[Shape], drawn: Sequence[Shape]) -> list[Shape]:
    drawn_ids = {shape.object_id for shape in drawn}
    return [shape for shape in wanted if shape.object_id not in drawn_ids]


def _part_near(target: Box, landmark: Box) -> Box:
    """Return the part of a landmark to frame, so that a long desk does not shrink the laptop on it."""
    reach = landmark.gap(target) + _FRAMED_OF_A_LANDMARK
    return Box.between(landmark.low.clip(target.low - reach, None), landmark.high.clip(None, target.high + reach))


def _viewpoint_shapes(scene: Scene, verdict: Verdict, target: Box) -> list[Shape]:
    """Return the objects that the reader is told to face or stand at. Of several, the nearest to the target is used."""
    shapes = []
    for span in verdict.spans:
        if span.role in _VIEWPOINT_PREFIXES:
            named = _shapes(scene, span.object_ids, "landmark", _VIEWPOINT_PREFIXES[span.role])
            if named:
                shapes.append(min(named, key=lambda shape: shape.box.gap(target)))
    return shapes


def _deciding_clause(check: Verdict, rival: Fit | None) -> list[int]:
    """Return the index of the clause with a landmark on which the verdict turns most, if there is such a clause."""
    target = check.fits[0]

    def weight(clause: int) -> tuple[bool, float]:
        truth = target.truths[clause] or 0
        return clause in check.comparisons, abs(truth - (rival.truths[clause] or 0)) if rival else -truth

    with_a_landmark = [
        clause for clause in range(len(check.clauses)) if set(target.landmarks[clause]) - {target.object_id}
    ]
    return sorted(with_a_landmark, key=weight, reverse=True)[:1]


def _evidence(scene: Scene, check: Verdict, target: Box, rivals: Sequence[int], *, is_crowded: bool) -> Drawing:
    """Draw the viewpoint and the deciding clause of the first of `check.fits`, which is a target's.

    "Closest to the door" is settled by seeing the door, and the best rival's distance beside the target's. So the
    landmark of a comparison is always framed. Another is framed where it is close and the view is not crowded.
    """
    target_fit = check.fits[0]
    rival_fit = next((fit for fit in check.fits if fit.object_id in rivals), None)
    clause = _deciding_clause(check, rival_fit)
    shapes = _landmark_shapes(scene, target_fit, clause)
    framed = [shape for shape in shapes if not is_crowded and shape.box.gap(target) < _CLOSE_LANDMARK]
    lines = []
    if set(clause) & set(check.comparisons):
        framed = list(shapes)
        lines = _lines_to(shapes, scene, target_fit)
        if rival_fit:
            rival_landmarks = _landmark_shapes(scene, rival_fit, clause)
            lines += _lines_to(rival_landmarks, scene, rival_fit, "rival")
            shapes += _not_yet_drawn(rival_landmarks, shapes)
    shapes += _not_yet_drawn(_viewpoint_shapes(scene, check, target), shapes)
    return Drawing(tuple(shapes), tuple(lines), tuple(_part_near(target, shape.box) for shape in framed))


def _rivals(case: Case, sample: Sample, check: Verdict | None) -> tuple[int, ...]:
    """Return the stored verdict's rivals if it is about this exact sample, or else those of `check`."""
    if case.verdict and not case.verdict.stale and sample == case.sample:
        return case.verdict.value.rivals
    return check.rivals if check else ()


def _pick(case: Case) -> NamedPick | None:
    """Return the agent's pick, or None if it is stale."""
    return case.pick_of(case.trace) if case.trace and not case.trace.stale else None


def _pick_shape(pick: NamedPick) -> Shape:
    return Shape(pick.mark.box, "pick", pick.label, pick.mark.object_id)


def _add_label(shapes: list[Shape], wanted: Shape, remark: str) -> None:
    """Append a shape or, if its object is drawn already, append `remark` to that shape's label."""
    for index, shape in enumerate(shapes):
        if wanted.object_id is not None and shape.object_id == wanted.object_id:
            shapes[index] = replace(shape, text=f"{shape.text} · {remark}")
            return
    shapes.append(wanted)


def with_numbers(drawing: Drawing, scene: Scene, numbers: Mapping[int, str]) -> Drawing:
    """Add each object that is on a number key, and tag it with that number alone."""
    shapes = [*drawing.shapes, *_not_yet_drawn(_shapes(scene, numbers, "peer"), drawing.shapes)]
    for index, shape in enumerate(shapes):
        if shape.object_id is not None and shape.object_id in numbers:
            text = shape.text.replace(scene.by_id[shape.object_id].label, numbers[shape.object_id], 1)
            shapes[index] = replace(shape, text=text)
    return replace(drawing, shapes=tuple(shapes))


def with_pick(drawing: Drawing, case: Case) -> Drawing:
    """Add the agent's pick, if it is none of the objects that are drawn."""
    pick = _pick(case)
    if pick is None or pick.agrees:
        return drawing
    wanted = replace(_pick_shape(pick), text="agent's pick")
    added = [wanted] if wanted.object_id is None else _not_yet_drawn([wanted], drawing.shapes)
    return replace(drawing, shapes=(*drawing.shapes, *added))


def with_picks(drawing: Drawing, picks: Sequence[NamedPick]) -> Drawing:
    """Add a labelled shape for each pick, and frame them all."""
    targets = [shape for shape in drawing.shapes if shape.role == "target"]
    others = [shape for shape in drawing.shapes if shape.role != "target"]
    return replace(
        drawing,
        shapes=(*targets, *map(_pick_shape, picks), *others),
        subjects=(*drawing.subjects, *(pick.mark.box for pick in picks)),
    )


def _with_blind_picks(drawing: Drawing, case: Case) -> Drawing:
    """Add the objects that were chosen in the blind answers that wait for a second look."""
    assert case.scene is not None
    chosen = dict.fromkeys(object_id for miss in case.blind_misses for object_id in miss.fits or ())
    picks = _shapes(case.scene, chosen, "chosen", "chosen blind: ")
    shapes = [shape for shape in drawing.shapes if shape.role == "target" or shape.object_id not in chosen]
    for pick in picks:
        _add_label(shapes, pick, "chosen blind")
    boxes = tuple(pick.box for pick in picks)
    return replace(drawing, shapes=tuple(shapes), subjects=drawing.subjects + boxes, needed=drawing.needed + boxes)


def with_repair(drawing: Drawing, scene: Scene, repair: Repair) -> Drawing:
    """Draw a repair's landmarks in place of the deciding clause's, or its new targets. The camera does not move."""
    landmarks = _shapes(scene, repair.landmarks, "proposed")
    new_targets = _shapes(scene, repair.new_targets, "proposed")
    if not landmarks:
        return replace(drawing, shapes=(*drawing.shapes, *_not_yet_drawn(new_targets, drawing.shapes)))
    kept = [shape for shape in drawing.shapes if shape.role != "landmark"]
    return replace(drawing, shapes=(*kept, *_not_yet_drawn(landmarks, kept)), lines=())


def object_drawing(item: SceneObject) -> Drawing:
    """Draw only the object that is being corrected."""
    return Drawing((Shape(item.box, "target", f"{item.label} #{item.id}", item.id),), subjects=(item.box,))


def sample_drawing(case: Case, sample: Sample, check: Verdict | None) -> Drawing:
    """Draw the targets, their rivals and their landmarks.

    `sample` may be the case's sample with a draft applied, and `check` is a fresh verdict on it.
    """
    scene = case.scene
    assert scene is not None
    target_ids = [scene.original(target) for target in sample.targets]
    targets = _shapes(scene, target_ids, "target")
    if sample.box:
        targets = [replace(shape, box=sample.box) for shape in targets]
    rival_ids = _rivals(case, sample, check)
    drawn_rival_ids = [rival for rival in rival_ids if rival not in target_ids][:_RIVALS_DRAWN]
    rivals = _shapes(scene, drawn_rival_ids, "rival")
    subjects = tuple(shape.box for shape in [*targets, *rivals[:_RIVALS_FRAMED]])

    evidence = Drawing()
    if check and check.fits and check.fits[0].object_id in target_ids:
        is_crowded = len(rivals) > _MOST_RIVALS_FRAMED_WITH_LANDMARKS
        evidence = _evidence(scene, check, targets[0].box, rival_ids, is_crowded=is_crowded)

    shapes = [*targets, *rivals]
    shapes += _not_yet_drawn(evidence.shapes, shapes)
    drawing = Drawing(
        shapes=tuple(shapes),
        lines=evidence.lines,
        subjects=subjects + evidence.subjects,
        needed=subjects,
        gaze=check.gaze if check else None,
    )
    return _with_blind_picks(drawing, case)


def pick_drawing(case: Case) -> Drawing | None:
    """Draw only the agent's pick, for the split view."""
    pick = _pick(case)
    return Drawing((_pick_shape(pick),), subjects=(pick.mark.box,)) if pick else None


def chosen_drawing(scene: Scene, ids: Iterable[int]) -> Drawing:
    """Draw the objects that a blind curator has chosen so far."""
    return Drawing(tuple(_shapes(scene, ids, "chosen", "fits: ")))


def clause_drawing(scene: Scene, verdict: Verdict, fit: Fit, column: int | None) -> Drawing:
    """Draw one candidate with the landmarks of the clause in one column of the table, or of all clauses."""
    if fit.object_id not in scene.by_id:
        return Drawing()
    landmarks = _landmark_shapes(scene, fit, range(len(verdict.clauses)) if column is None else [column])
    text = scene.by_id[fit.object_id].label
    if column is not None and fit.truths[column] is not None:
        text += f": “{verdict.clauses[column]}” {fit.truths[column]:.0%}"
    shapes = (Shape(scene.by_id[fit.object_id].box, "candidate", text, fit.object_id), *landmarks)
    return Drawing(shapes, tuple(_lines_to(landmarks, scene, fit)), tuple(shape.box for shape in shapes))


def _mark_shape(mark: Mark, role: ShapeRole) -> Shape:
    text = mark.name if mark.score is None else f"{mark.name}  {mark.score:.0%}"
    return Shape(mark.box, role, text, mark.object_id)


def step_drawing(step: Step) -> Drawing:
    """Draw the candidates and landmarks of one step of a trace."""
    shapes = [_mark_shape(mark, "pick" if step.kind == "choice" else "candidate") for mark in step.candidates]
    shapes += [_mark_shape(mark, "landmark") for mark in step.landmarks]
    lines = []
    for link in step.links:
        candidate = step.candidates[link.candidate]
        landmark = step.landmarks[link.landmark]
        lines.append(Line(candidate.box.center, landmark.box.center, _gap_text(link.metres)))
    return Drawing(tuple(shapes), tuple(lines), tuple(shape.box for shape in shapes))
