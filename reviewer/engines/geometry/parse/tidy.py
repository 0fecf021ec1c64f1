"""Normalising parsed clauses into the forms that the engine checks."""

from itertools import pairwise

from reviewer.engines.geometry.clause_names import ATTRIBUTES, COUNTED_FROM, DISTANT, SIDE_OF, SIDES, ClauseName
from reviewer.engines.geometry.clauses import Clause, Phrase, Span
from reviewer.engines.geometry.name_match import kind_of

MAX_DEPTH = 3  # of landmarks that have landmarks of their own
MAX_CLAUSES = 12  # of one phrase

# With the floor or a wall for a landmark, these relations only say whether the object is there.
_AT_THE_FLOOR: frozenset[ClauseName] = frozenset(
    {"on", "against", "near", "at", "inside", "front", "mention", "side_of", "behind", "closest"}
)
_AT_OR_OFF_A_WALL = _AT_THE_FLOOR | DISTANT | SIDES
_AS_A_ROW: dict[ClauseName, ClauseName] = {"closest": "row_closest", "farthest": "row_farthest"}
_SHADES: frozenset[ClauseName] = frozenset({"dark", "pale", "wooden"})  # these go with another colour


def _is_just_any_wall(landmark: Phrase) -> bool:
    """Return whether a landmark is a plain wall, unlike "the shower wall" or "the red wall"."""
    has_colour = any(clause.family == "colour" and clause.name != "white" for clause in landmark.clauses)
    return kind_of(landmark.noun) == ("wall",) and len(landmark.noun) == 1 and not has_colour


def _structure_as_place(clause: Clause) -> list[Clause]:
    """Rewrite a relation to a wall or the floor as a place. Return the clauses that replace `clause`."""
    if clause.family != "relation" or len(clause.landmarks) != 1:
        return [clause]
    landmark = clause.landmarks[0]
    if clause.name in _AT_THE_FLOOR and kind_of(landmark.noun) == ("floor",):
        return [Clause("place", "floor", clause.span, negated=clause.negated)]
    if clause.name not in _AT_OR_OFF_A_WALL or not _is_just_any_wall(landmark):
        return [clause]
    # In "on the left wall" and "on the wall with the clock", what is said of the wall roughly holds of the object.
    inherited = [of_wall for of_wall in landmark.clauses if of_wall.family not in ATTRIBUTES]
    for of_wall in inherited:
        of_wall.loose = True
        if of_wall.name == "has":
            of_wall.name = "mention"
    if clause.name in SIDES and not clause.inverted:  # "at the top left of the wall"
        return [Clause("side", clause.name, clause.span, negated=clause.negated), *inherited]
    place: ClauseName = "off_wall" if clause.name in DISTANT else "wall"
    return [Clause("place", place, clause.span, negated=clause.negated), *inherited]


def _count_from_side(phrase: Phrase) -> None:
    """Make an ordinal count from the phrase's side, as in "the second chair on the left"."""
    without_landmark = [clause for clause in phrase.clauses if not clause.landmarks]
    side = next((clause for clause in without_landmark if clause.name in SIDE_OF and not clause.negated), None)
    if side is None or any(clause.family == "direction" for clause in without_landmark):
        return
    for clause in without_landmark:
        if clause.name == "ordinal":
            clause.name = COUNTED_FROM[SIDE_OF[side.name]]
            side.name = SIDE_OF[side.name]  # the second from the far left is not the leftmost
            side.family = "side"


def _side_as_a_row(phrase: Phrase) -> None:
    """Read "of the chairs on the side of the table closest to the window" as a row of those at the table."""
    for side, nearness in pairwise(clause for clause in phrase.clauses if clause.scoping):
        if side.name == "side_of" and nearness.name in _AS_A_ROW:
            side.name = "at"
            nearness.name = _AS_A_ROW[nearness.name]


def _share_out_colours(phrase: Phrase) -> None:
    """Give each colour of "a black and white stove" to a part of it."""
    colours = [clause for clause in phrase.clauses if clause.family == "colour" and clause.name not in _SHADES]
    if len({clause.name for clause in colours}) > 1:
        for clause in colours:
            clause.loose = True


def _complete_between(clause: Clause, *, of_target: bool) -> None:
    """Use one phrase as both landmarks in "between the beds" and "in the middle of the beds"."""
    if of_target and clause.name == "middle_of" and clause.landmarks[0].plural:
        clause.name = "between"
    if clause.name == "between" and len(clause.landmarks) == 1:
        clause.landmarks = [clause.landmarks[0], clause.landmarks[0]]


def _detail(clause: Clause) -> int:
    return sum(len(landmark.clauses) for landmark in clause.landmarks)


def tidy(phrase: Phrase, unchecked: list[Span], within: tuple[Phrase, ...] = ()) -> None:
    """Normalise a phrase's clauses in place: drop duplicates, break cycles, and limit their number and depth.

    `within` holds the phrases that lead from the target to this one.
    """
    path = (*within, phrase)
    _count_from_side(phrase)
    _side_as_a_row(phrase)
    _share_out_colours(phrase)
    clauses = [tidied for clause in phrase.clauses for tidied in _structure_as_place(clause)]
    kept: dict[tuple[object, ...], Clause] = {}
    for clause in clauses:
        if any(landmark in path for landmark in clause.landmarks):
            continue
        if len(kept) >= MAX_CLAUSES or (clause.landmarks and len(path) > MAX_DEPTH):
            unchecked.append(clause.span)
            continue
        _complete_between(clause, of_target=not within)
        claim = (clause.name, clause.negated, clause.scoping, *(landmark.noun for landmark in clause.landmarks))
        if claim not in kept or _detail(clause) > _detail(kept[claim]):  # "on the bed. ... on the left bed"
            kept[claim] = clause
    phrase.clauses = list(kept.values())
    for landmark in dict.fromkeys(landmark for clause in phrase.clauses for landmark in clause.landmarks):
        tidy(landmark, unchecked, path)


def merged_spans(text: str, spans: list[Span]) -> tuple[Span, ...]:
    """Sort the spans, and merge those that overlap or have only spaces between them."""
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and not text[merged[-1].end : span.start].strip():
            previous = merged.pop()
            merged.append(Span(previous.start, max(previous.end, span.end)))
        else:
            merged.append(span)
    return tuple(merged)
