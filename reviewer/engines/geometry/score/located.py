"""Linking a description's words to objects, for a verdict or a trace to highlight.

Much that writers name is a part, or was never labelled. The nearest object of that name is then across the room, and
to draw it would mislead. The limits are where about half of ScanEnts3D's annotators' links agree.
"""

from reviewer.core.results.verdict import SpanRole, TextSpan
from reviewer.engines.geometry.check.checker import ClauseCheck
from reviewer.engines.geometry.check.match import Match
from reviewer.engines.geometry.clause_names import ClauseName
from reviewer.engines.geometry.clauses import Phrase, Span
from reviewer.engines.geometry.name_match import NameMatch
from reviewer.engines.geometry.room import Room

_AT_ANY_DISTANCE: frozenset[ClauseName] = frozenset(
    {"far", "farthest", "closest", "row_closest", "row_farthest", "opposite", "facing", "facing_away", "backs"}
)
# The greatest gap, in metres.
_LOOSELY_NAMED = 0.3
_ONE_OF_SEVERAL = 1.0
_ONE_OF_SEVERAL_AT_A_DISTANCE = 1.5


def _is_located(matched: Match, check: ClauseCheck, phrase: Phrase, pair: tuple[int, int]) -> bool:
    row, landmark = pair
    if phrase.kind == "room" or row == landmark:
        return False
    room = matched.room
    named = room.named(phrase.noun, plural=phrase.plural)
    gap = float(room.gap[pair])
    if landmark not in named:
        return gap < _LOOSELY_NAMED
    is_sole = len(named) == 1 or (phrase.plural and room.best_named(phrase.noun, plural=True) == [landmark])
    if is_sole and check.clause.name != "has":
        return True
    if check.clause.name in _AT_ANY_DISTANCE or check.clause.negated:
        return gap < _ONE_OF_SEVERAL_AT_A_DISTANCE or check.clause.name in ("far", "farthest")
    return gap < _ONE_OF_SEVERAL


def located_landmarks(matched: Match, check: ClauseCheck, position: int) -> list[tuple[Phrase, int]]:
    """Return the clause's landmark phrases that can be located for one candidate, each with its object's row."""
    if check.landmarks is None or (check.is_unlabelled is not None and check.is_unlabelled[position]):
        return []
    row = int(matched.rows[position])
    chosen = zip(check.clause.landmarks, check.landmarks[position].tolist(), strict=False)
    return [(phrase, landmark) for phrase, landmark in chosen if _is_located(matched, check, phrase, (row, landmark))]


def text_spans(matched: Match, target_position: int | None) -> tuple[TextSpan, ...]:
    """Return the spans to highlight. A clause's landmark links to the target's best; other phrases to all they name."""
    parsed = matched.parse
    clause_spans = _clause_spans(matched, target_position)
    settled = {Span(span.start, span.end) for span in clause_spans}
    spans = [
        _naming(matched.room, phrase, "landmark")
        for phrase in parsed.target.landmarks()
        if phrase.noun and phrase.span not in settled
    ]
    if parsed.facing and parsed.facing.noun:
        spans.append(_naming(matched.room, parsed.facing, "facing"))
    if parsed.standing_at and parsed.standing_at.noun:
        spans.append(_naming(matched.room, parsed.standing_at, "standing"))
    spans += clause_spans
    spans += [TextSpan(*span, "unchecked") for span in parsed.unchecked]
    if parsed.target.span.length:
        spans.append(TextSpan(*parsed.target.span, "target"))
    return tuple(spans)


def _clause_spans(matched: Match, target_position: int | None) -> list[TextSpan]:
    spans = []
    for check in matched.checks:
        clause = check.clause
        if not clause.landmarks:
            spans.append(TextSpan(*clause.span, "attribute"))
        elif target_position is not None:
            for phrase, row in located_landmarks(matched, check, target_position):
                spans.append(TextSpan(*phrase.span, "landmark", (matched.room.objects[row].id,)))
    return spans


def _naming(room: Room, phrase: Phrase, role: SpanRole) -> TextSpan:
    """Return a span that links the phrase to every object that it names, or an "unchecked" span if it names none."""
    is_named = room.name_matches(phrase.noun, plural=phrase.plural) >= NameMatch.SIBLING
    object_ids = tuple(room.objects[row].id for row in is_named.nonzero()[0].tolist())
    return TextSpan(*phrase.span, role if object_ids else "unchecked", object_ids)
