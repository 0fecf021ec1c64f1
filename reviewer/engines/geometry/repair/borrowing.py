"""Taking a clause from another writer's description of the same object, where the geometry bears it out."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from reviewer.engines.geometry.check.checker import ClauseCheck
from reviewer.engines.geometry.check.match import match
from reviewer.engines.geometry.clause_names import COMPARISONS, SIDED, ClauseName
from reviewer.engines.geometry.clauses import Clause, Parse, Span
from reviewer.engines.geometry.lexicon import corrected
from reviewer.engines.geometry.repair.contrast import TrueClause
from reviewer.engines.geometry.repair.landmark_choice import landmark_at
from reviewer.engines.geometry.room import Room
from reviewer.engines.geometry.score.assess import Assessment
from reviewer.engines.geometry.score.located import located_landmarks
from reviewer.engines.geometry.score.scoring import appraise
from reviewer.engines.geometry.score.standard import shipped_standard

_LEAST_SCORE = 5  # of the description that lends a clause
_TRUE = 0.6
_FALSE = 0.4  # of the target's truth, for every peer
_MOST_WORDS = 18
_TELLING = 1.5  # log-odds by which a sentence favours the target over every peer
_SENTENCE_COST = 3.5  # since it is longer, and the engine is less sure of it
_COST = 1.5  # about that of "next to" a landmark that writers name one time in five

# The clauses that read well after "it is", and those that do after "it is the".
_AFTER_IS: frozenset[ClauseName] = frozenset(
    {
        "near",
        "at",
        "against",
        "on",
        "under",
        "above",
        "between",
        "front",
        "behind",
        "left",
        "right",
        "end_of",
        "corner_of",
    }
)
_AFTER_THE: frozenset[ClauseName] = frozenset({"ordinal", "ordinal_left", "ordinal_right"})
_OPENINGS = re.compile(
    r"(?:(?:next|close|closest|closer|nearest|adjacent|to the (?:left|right)|in front|on top|(?:fa|fu)rthe(?:r|st)) "
    r"(?:to|of|from)|near|beside|by|at|against|on|under|underneath|beneath|below|above|between|in between|behind"
    r"|(?:first|second|third) \w+ from) (?:the|an?|two) "
)
_NEEDS_ITS_CONTEXT = re.compile(r"\b(it|its|this|that|them|other|another|same|you|your)\b|[.,;()]")
_NEEDS_OTHER_SENTENCES = re.compile(r"\b(this|these|that (?!is|has)|them|the (other|same)|you|your|also)\b|[;()]")


def _whole_span(clause: Clause) -> Span:
    """Return a clause's span with all that is said of its landmarks."""
    nested = [_whole_span(each) for landmark in clause.landmarks for each in landmark.clauses]
    return Span(clause.span.start, max(span.end for span in [clause.span, *nested]))


def _is_spelt(words: str) -> bool:
    return all(corrected(word) == word for word in words.split())


def _words_of(parsed: Parse, clause: Clause) -> str | None:
    """Return a clause as words that can follow "it is", or None if it would not read well alone."""
    span = _whole_span(clause)
    words = parsed.quote(span).lower()
    if clause.name in ("left", "right") and not words.startswith("to the"):
        words = re.sub(r"^(on the )?", "to the ", words)
    has_unchecked = any(each.start < span.end and each.end > span.start for each in parsed.unchecked)
    is_plain = _OPENINGS.match(words) and not _NEEDS_ITS_CONTEXT.search(words) and len(words.split()) <= _MOST_WORDS
    if has_unchecked or not _is_spelt(words) or not is_plain or clause.inverted or clause.negated or clause.loose:
        return None
    if clause.name in COMPARISONS:
        return f"the one {words}"
    if clause.name in _AFTER_THE:
        return f"the {words}"
    return words if clause.name in _AFTER_IS else None


@lru_cache(maxsize=64)
def sound_descriptions(room: Room, target: int) -> dict[str, Assessment]:
    """Return, by key, the descriptions of an object that the engine finds sound."""
    object_id = room.objects[target].id
    parses = room.testimony.parses.get(object_id, {})
    assessed = {key: Assessment(match(room, parsed.text), [object_id]) for key, parsed in parses.items()}
    return {
        key: assessment
        for key, assessment in assessed.items()
        if assessment.target_positions and appraise(assessment, shipped_standard()).score > _LEAST_SCORE
    }


def _is_borne_out(lender: Assessment, check: ClauseCheck) -> bool:
    """Return whether a clause is plainly true of the target, and needs no viewpoint that would be left behind."""
    matched = lender.match
    target = lender.target_positions[0]
    if check.truth is None or check.is_doubtful or check.truth[target] < _TRUE or check.clause.family == "direction":
        return False
    if check.clause.name in SIDED or check.clause.name == "behind":
        is_stated = matched.parse.facing or matched.parse.standing_at
        if is_stated or not lender.has_a_settled_view(check):
            return False
    located = located_landmarks(matched, check, target)
    if check.clause.name in COMPARISONS:  # to a landmark that a reader cannot mistake
        landmarks = (landmark_at(matched.room, row, int(matched.rows[target])) for _, row in located)
        if not all(each and each.gives_a_direction for each in landmarks):
            return False
    return len(located) == len(check.clause.landmarks)


def _tells_apart(lender: Assessment, check: ClauseCheck, peers: Sequence[int]) -> bool:
    assert check.truth is not None
    of_peers = check.truth[np.isin(lender.match.rows, peers)]
    return len(of_peers) == len(peers) and of_peers.max() < _FALSE * check.truth[lender.target_positions[0]]


def _is_in(sentence: re.Match[str], span: Span) -> bool:
    return sentence.start() <= span.start < sentence.end()


def _telling_sentences(lender: Assessment, peers: Sequence[int]) -> Iterator[tuple[str, list[ClauseCheck]]]:
    """Yield what follows "it is" in each sentence whose clauses all hold, and together tell the target apart."""
    matched = lender.match
    parsed = matched.parse
    rows = matched.rows.tolist()
    if parsed.facing or parsed.standing_at or not set(peers) <= set(rows):
        return
    target = lender.target_positions[0]
    others = [rows.index(peer) for peer in peers]
    subject = rf"(?:it|this|(?:the|this) (?:\w+ ){{,2}}{re.escape(parsed.quote(parsed.target.span))})"
    for sentence in re.finditer(
        rf"(?:^|(?<=\.)) *{subject}(?: is| sits| sets| ?'s) (?!an? )([^.]+)", parsed.text, re.IGNORECASE
    ):
        words = " ".join(sentence[1].lower().split())
        checks = [check for check in matched.checks if _is_in(sentence, check.clause.span)]
        is_readable = (
            len(words.split()) <= _MOST_WORDS and not _NEEDS_OTHER_SENTENCES.search(words) and _is_spelt(words)
        )
        if not (is_readable and any(check.clause.landmarks for check in checks)) or any(
            _is_in(sentence, span) for span in parsed.unchecked
        ):
            continue
        if all(_is_borne_out(lender, check) for check in checks):
            support = np.sum([check.support for check in checks if check.support is not None], axis=0)
            if support[target] - support[others].max() > _TELLING:
                yield words, checks


def _lent(lender: Assessment, peers: Sequence[int]) -> Iterator[tuple[str, list[ClauseCheck], float]]:
    for check in lender.match.checks:
        words = _words_of(lender.match.parse, check.clause)
        if words and _is_borne_out(lender, check) and _tells_apart(lender, check, peers):
            yield words, [check], _COST
    for words, checks in _telling_sentences(lender, peers):
        yield words, checks, _SENTENCE_COST


def borrowed_clauses(room: Room, target: int, peers: Sequence[int]) -> Iterator[TrueClause]:
    """Yield the other writers' clauses that hold of the target and of no peer. Objects are rows."""
    for key, lender in sound_descriptions(room, target).items() if peers else ():
        for words, checks, cost in _lent(lender, peers):
            located = (located_landmarks(lender.match, check, lender.target_positions[0]) for check in checks)
            landmarks = tuple(dict.fromkeys(row for of_clause in located for _, row in of_clause))
            yield TrueClause(words, "borrowed", cost, landmarks, source=key)
