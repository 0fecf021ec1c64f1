"""Correcting what a description says that is shown to be false of its target, by the smallest change."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewer.engines.geometry.check.checker import ClauseCheck
from reviewer.engines.geometry.clause_names import SIDED
from reviewer.engines.geometry.clauses import Parse, Span
from reviewer.engines.geometry.lexicon import noun_list
from reviewer.engines.geometry.name_match import kind_of
from reviewer.engines.geometry.repair.landmark_choice import is_plural
from reviewer.engines.geometry.repair.rewording import replaced, without
from reviewer.engines.geometry.score.assess import FAILS, Assessment

# Words that a writer may have put for one another.
_MISTAKEN_FOR = (
    ("left", "right"),
    ("leftmost", "rightmost"),
    ("above", "below"),
    ("closest to", "farthest from"),
    ("first", "second", "third", "fourth"),
    ("larger", "smaller"),
    ("largest", "smallest"),
)
_BEFORE_A_SUBJECT = re.compile(r"\s*((this|there|it|the (object|item)) is )?((an?|the|this) )?", re.IGNORECASE)


class Mended(NamedTuple):
    """A text with one thing corrected, and a sentence that says what."""

    text: str
    explanation: str
    changes_a_word: bool = False  # which is a guess, unless the text then singles out the target


def _is_false(assessment: Assessment, check: ClauseCheck) -> bool:
    if check.truth is None or check.truth[assessment.target_positions[0]] >= FAILS or check.clause.loose:
        return False
    if check.clause.name in SIDED:
        return assessment.has_a_settled_view(check)
    return check is assessment.false_check


def false_checks(assessment: Assessment) -> list[ClauseCheck]:
    """Return the clauses that fail for the target, and that a repair therefore must not keep."""
    return [check for check in assessment.match.checks if _is_false(assessment, check)]


def _with_another_word(parsed: Parse, span: Span) -> Iterator[Mended]:
    for words in _MISTAKEN_FOR:
        found = re.compile(rf"\b({'|'.join(words)})\b").search(parsed.text, span.start, span.end)
        for other in words if found else ():
            if found and other != found[0]:
                text = replaced(parsed.text, Span(*found.span()), other)
                yield Mended(text, f"Says “{other}” for “{found[0]}”.", changes_a_word=True)


def _may_mean_its_own_side(check: ClauseCheck) -> bool:
    """Return whether a writer's left could be the landmark's own, as it can for a bed and cannot for a window."""
    kinds = [kind_of(landmark.noun) for landmark in check.clause.landmarks]
    return check.clause.name in SIDED and any(kind in noun_list("backed") | noun_list("bearers") for kind in kinds)


def corrections(assessment: Assessment, check: ClauseCheck) -> Iterator[Mended]:
    """Yield the text with one word of a false clause changed, and then without that clause."""
    parsed = assessment.match.parse
    if check.clause.name in SIDED and (parsed.facing or parsed.standing_at or parsed.unchecked):
        return  # the engine may have put the reader in the wrong place
    room = assessment.match.room
    has_sure_landmarks = all(len(room.named(landmark.noun)) == 1 for landmark in check.clause.landmarks)
    if has_sure_landmarks and not _may_mean_its_own_side(check):
        yield from _with_another_word(parsed, check.clause.span)
    is_shown_false = assessment.is_plainly_false or check.clause.name in SIDED
    is_among_peers = check.clause.name in SIDED and not check.clause.landmarks  # the writer may mean a few of them
    if is_shown_false and not is_among_peers and (text := without(parsed, check.clause)):
        yield Mended(text, f"Leaves out “{parsed.wording(check.clause)}”.")


def renamed(assessment: Assessment) -> Mended | None:
    """Return the text with the target's label for its noun, unless the engine may have taken the wrong noun."""
    room = assessment.match.room
    parsed = assessment.match.parse
    row = room.index[assessment.targets[0]]
    label = room.objects[row].label
    is_named_later = any(row in room.named(phrase.noun) for phrase in parsed.mentions)
    is_a_compound = len(parsed.target.noun) > 1 and parsed.target.noun[0] in label.split()
    is_introduced = _BEFORE_A_SUBJECT.fullmatch(parsed.text[: parsed.target.start])
    if room.is_unnamed[row] or room.kinds[row] == "furniture" or is_named_later or is_a_compound or not is_introduced:
        return None
    if parsed.target.plural != is_plural(label):
        return None
    noun = parsed.quote(parsed.target.span)
    text = replaced(parsed.text, parsed.target.span, label)
    text = re.sub(rf"\b(the|this) {re.escape(noun)}(?= is\b| has\b)", lambda found: f"{found[1]} {label}", text)
    is_left_over = noun not in label and re.search(rf"\b{re.escape(noun.split()[-1])}\b", text)
    return None if is_left_over else Mended(text, f"Says “{label}” for “{noun}”.")
