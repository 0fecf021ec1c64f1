"""Reading the terms that stand between noun phrases: relations, qualities, stances and grammar words."""

from collections.abc import Callable
from dataclasses import replace

from reviewer.engines.geometry.clause_names import (
    ATTRIBUTES,
    COMPARISONS,
    COUNTED_FROM,
    PARTS_OF_A_LANDMARK,
    SIDE_OF,
    SIDEMOST,
    ClauseName,
)
from reviewer.engines.geometry.clauses import Clause, Phrase, Span
from reviewer.engines.geometry.lexicon import TermKind
from reviewer.engines.geometry.parse.phrases import clause_of
from reviewer.engines.geometry.parse.reading import WEAK_RELATIONS, Reading
from reviewer.engines.geometry.parse.terms import Term

# Before "of" and a landmark, these qualities are relations: "left of the bed", "the corner of the desk".
_RELATIONS_BEFORE_OF: dict[ClauseName, ClauseName] = {
    "left": "left",
    "leftmost": "left",
    "right": "right",
    "rightmost": "right",
    "corner": "corner_of",
    "end": "end_of",
    "middle": "middle_of",
    "high": "on",
    "low": "under",
}
# The relation in "sitting on the desk" or "standing at the foot of the bed". The first word found decides.
_RELATIONS_AFTER_A_POSTURE: dict[str, ClauseName] = {
    "front": "front",
    "foot": "end_of",
    "end": "end_of",
    "behind": "behind",
    "on": "on",
    "in": "inside",
    "at": "at",
}
_LOOKING = ("look", "view", "star")  # verb stems
_ENTERING = ("enter", "walk", "com")
_NEVER_NESTED = ("wall", "floor")  # in "the chair by the wall that is red", the chair is red


def read_word(reading: Reading, term: Term) -> None:
    if read := _READERS.get(term.kind):
        read(reading, term)


def _read_relation(reading: Reading, term: Term) -> None:
    _begin_relation(reading, term.clause_name, term.span)


def _begin_relation(reading: Reading, name: ClauseName, span: Span) -> None:
    pending = reading.pending
    if pending and name in WEAK_RELATIONS and _is_strong_relation(pending):
        return  # "closest in distance to"
    if pending and pending.name == "closest" and name in PARTS_OF_A_LANDMARK:  # "closest to the end of the table"
        reading.pending = None
    ordinal = None  # "second closest to"
    if pending and pending.family == "ordinal" and name in COMPARISONS:
        ordinal = pending
        reading.pending = None
    reading.drop_weak_pending()
    reading.close_pending()
    if reading.stance and reading.kind_at(-1) in ("view", "viewer"):
        return  # the relation is part of the stance
    reading.stance = None
    reading.pending = Clause("relation", name, span, loose=_is_loose(reading, landmark_offset=-1))
    if name == "closest" and (counted := _take_ordinal(reading.subject, least=2)):
        reading.pending = replace(counted, name="nth_closest")  # "the second closest chair to"
    if ordinal and ordinal.number > 1:
        counting: ClauseName = "nth_closest" if name == "closest" else "ordinal"
        reading.pending = Clause("ordinal", counting, ordinal.span, number=ordinal.number)


def _is_strong_relation(clause: Clause) -> bool:
    return clause.family != "ordinal" and clause.name != "has" and clause.name not in WEAK_RELATIONS


def _is_loose(reading: Reading, landmark_offset: int) -> bool:
    """Return whether a relation's subject is ambiguous, as "near" is in "the lamp on the desk near the door"."""
    return reading.nested is None and reading.landmark_at(landmark_offset) is not None


def _take_ordinal(phrase: Phrase | None, least: int) -> Clause | None:
    """Remove and return an ordinal of the phrase that does not yet say where the counting starts."""
    if phrase is None:
        return None
    for clause in phrase.clauses:
        if clause.name == "ordinal" and clause.number >= least and not clause.landmarks:
            phrase.clauses.remove(clause)
            return clause
    return None


def _read_has(reading: Reading, term: Term) -> None:
    reading.close_pending()
    holder = reading.landmark_at(-2 if reading.kind_at(-1) == "that" else -1)
    if holder and reading.latest and holder.name not in _NEVER_NESTED:
        clause = reading.latest.clause
        if clause.name != "has" and not clause.inverted:
            reading.nested = holder  # "near the desk with a lamp"
    reading.pending = Clause("relation", "has", term.span, negated=term.kind == "lacks")


def _read_own_relation(reading: Reading, term: Term) -> None:
    """Read a relation that includes its landmark, such as "to its left"."""
    reading.close_pending()
    clause = Clause("relation", term.clause_name, term.span)
    if not reading.attach_inverted(clause) and reading.subject is None:
        clause.landmarks.append(reading.target)
        reading.before_subject.append(clause)


def _read_quality(reading: Reading, term: Term) -> None:
    """Read a colour, size, shape, side or place that is not part of a noun phrase."""
    if reading.stance == "standing" and term.kind != "side" and reading.kind_at(-1) in ("view", "viewer"):
        if term.value == "room_middle":  # "standing in the middle of the room" is said of the reader
            reading.stance = None
        return
    reading.stance = None
    pending = reading.pending
    name = term.clause_name
    span = term.span
    if pending and pending.name in WEAK_RELATIONS:  # "on the left"
        span = pending.span.through(term.span)
    if pending and pending.family == "ordinal" and name in SIDE_OF:  # "second from the left"
        pending.name = COUNTED_FROM[SIDE_OF[name]]
        pending.span = pending.span.through(term.span)
        reading.close_pending()
    elif name in _RELATIONS_BEFORE_OF and _leads_to_a_landmark(reading, term):
        reading.drop_weak_pending()
        reading.close_pending()
        loose = _is_loose(reading, landmark_offset=-2)
        reading.pending = Clause("relation", _RELATIONS_BEFORE_OF[name], span, loose=loose)
        if name in SIDEMOST:
            reading.attach(clause_of(term), reading.owner)
    elif term.kind == "direction" and _leads_to_a_landmark(reading, term):  # "north of the table"
        _attach_quality(reading, term, span)
        reading.pending = Clause("relation", "side_of", span)
    elif not (term.kind == "side" and _is_within_between(reading)):
        _attach_quality(reading, term, span)


def _is_within_between(reading: Reading) -> bool:
    """Return whether a side is a landmark's ("between a desk on the left and ..."), and if so clear `pending`."""
    follows_a_landmark = reading.landmark_at(-2) or reading.landmark_at(-3)
    if reading.latest is None or reading.latest.clause.name != "between" or not follows_a_landmark:
        return False
    reading.pending = None
    return True


def _leads_to_a_landmark(reading: Reading, term: Term) -> bool:
    is_linked = reading.kind_at(1) == "of" or (reading.kind_at(1) == "link" and term.kind in ("side", "direction"))
    if not is_linked or reading.kind_at(2) not in ("noun", "pronoun", "generic"):
        return False
    # At the start, "the middle of the chairs" names the target and no landmark.
    return bool(reading.target.noun or reading.pending or term.kind == "side")


def _follows_from(reading: Reading) -> bool:
    before = (reading.item_at(-1), reading.item_at(-2))
    return any(isinstance(item, Term) and item.words == ("from",) for item in before)


def _attach_quality(reading: Reading, term: Term, span: Span) -> None:
    pending = reading.pending
    clause = clause_of(term)
    clause.span = span
    if pending and pending.name == "farthest" and _follows_from(reading):  # "farthest from the corner"
        clause.negated = term.kind == "place"
        clause.span = pending.span.through(term.span)
    elif pending and pending.name in COMPARISONS and term.kind == "side":  # "the furthest chair to the right"
        clause = Clause("place", "leftmost" if clause.name == "left" else "rightmost", span)
    if pending and pending.family == "ordinal":
        reading.close_pending()
    reading.pending = None
    if pending and pending.name == "has" and term.kind == "colour":
        clause.loose = True  # in "a chair with black on it", only a part is black
        clause.negated = pending.negated
        reading.attach(clause, reading.owner)
    elif pending and pending.name == "has" and term.kind in ATTRIBUTES:
        reading.unchecked.append(clause.span)
    elif term.kind == "side" and reading.attach_inverted(Clause("relation", term.clause_name, clause.span)):
        pass  # "with a lamp on the left"
    else:
        reading.attach(clause, reading.owner)


def _read_ordinal(reading: Reading, term: Term) -> None:
    reading.close_pending()
    reading.pending = clause_of(term)


def _read_nth_row(reading: Reading, term: Term) -> None:
    reading.drop_weak_pending()
    reading.close_pending()
    reading.attach(Clause("ordinal", "ordinal_row", term.span, number=int(term.value)), reading.subject)


def _read_number(reading: Reading, term: Term) -> None:
    """Read a number without a noun as the size of the target's group: "one of four", "in the row of three"."""
    if reading.kind_at(1) in ("unknown", "appearance", "part") or reading.subject is not reading.target:
        return
    if reading.pending and reading.pending.name not in ("inside", "mention"):  # "between the two"
        return
    reading.pending = None
    reading.attach(Clause("group", "group", term.span, number=int(term.value)), reading.target)


def _read_link(reading: Reading, term: Term) -> None:
    """Read "from", "to" or "of", which joins a landmark to the words before it."""
    if reading.pending or reading.stance:
        return
    if _opens_a_scope(reading, term):
        reading.scope_from = len(reading.target.clauses)
        if _noun_after(reading) is None:
            reading.subject = reading.target
        return
    if reading.nested in reading.viewpoints.values() and _noun_after(reading):  # "facing the wall of windows"
        reading.pending = Clause("relation", "has", term.span)
        return
    is_from = term.words == ("from",)
    if is_from and reading.owner is None:  # "from the door, it is on the left"
        reading.stance = "standing"
    elif is_from and (ordinal := _take_ordinal(reading.owner, least=1)):  # "the second chair from the wall"
        reading.pending = ordinal
    elif _links_another_object(reading, term):
        reading.pending = Clause("relation", "mention", term.span)


def _opens_a_scope(reading: Reading, term: Term) -> bool:
    """Return whether the term starts a scope, as in "Of the chairs by the wall, ..." or "Of those by the wall"."""
    following = reading.item_at(1)
    if term.kind != "of" or reading.kind_at(-1) != "stop" or following is None:
        return False
    if isinstance(following, Term):
        return following.words == ("those",)
    return following.plural and (not reading.target.noun or reading.could_be_target(following))


def _links_another_object(reading: Reading, term: Term) -> bool:
    following = _noun_after(reading)
    if following is None or not reading.target.noun or reading.kind_at(-1) in ("generic", "stop"):
        return False
    return not (term.kind == "of" and reading.could_be_target(following))  # "the largest of the boxes"


def _noun_after(reading: Reading) -> Phrase | None:
    following = reading.item_at(1)
    return following if isinstance(following, Phrase) and following.kind == "noun" else None


def _read_view(reading: Reading, term: Term) -> None:
    """Read a word such as "facing" or "standing at", which may describe the reader or an object."""
    if _is_said_of_the_reader(reading, term):
        reading.close_pending()
        reading.stance = "facing" if term.value == "facing" else "standing"
        if term.words[0].startswith(_ENTERING):
            reading.viewpoints.setdefault("standing", Phrase("noun", term.span, noun=("door",)))
    elif term.value == "facing":
        _begin_relation(reading, "facing", term.span)
    elif len(term.words) > 1:
        _begin_relation(reading, _relation_after_posture(term), term.span)


def _is_said_of_the_reader(reading: Reading, term: Term) -> bool:
    """Return whether a stance is the reader's. "Facing the window" is, until the sentence names its subject."""
    if any(reading.kind_at(offset) in ("when", "viewer") for offset in (-1, -2)):
        return True
    if "your" in term.words or "from" in term.words:
        return True
    if term.value != "facing":
        return term.words[0].startswith(_ENTERING) or (reading.subject is None and not reading.target_introduced)
    if reading.subject is None or term.words[0].startswith(_LOOKING):
        return True
    faced = _noun_after(reading)  # "the left bed, facing the beds"
    return faced is not None and faced.plural and reading.could_be_target(faced)


def _relation_after_posture(term: Term) -> ClauseName:
    for word, relation in _RELATIONS_AFTER_A_POSTURE.items():
        if word in term.words:
            return relation
    return "near"


def _read_that(reading: Reading, term: Term) -> None:
    reading.close_pending()
    landmark = reading.landmark_at(-1)
    if landmark and landmark.name not in _NEVER_NESTED and reading.kind_at(1) != "has":
        reading.nested = landmark


def _begins_a_sentence(reading: Reading) -> bool:
    """Return whether a pause stands for a full stop, as before "to the left of the table is a cabinet"."""
    offset = 1
    while reading.kind_at(offset) in ("relation", "definite", "side", "link", "of"):
        offset += 1
    landmark = reading.item_at(offset)
    if offset == 1 or not isinstance(landmark, Phrase) or reading.kind_at(offset + 1) not in ("is", "there"):
        return False
    refers_back = landmark.definite or landmark.kind == "pronoun"
    return refers_back and reading.target_introduced and reading.could_be_target(landmark)


def _read_pause(reading: Reading, term: Term) -> None:
    """Read a comma or an "and"."""
    if _begins_a_sentence(reading):
        reading.end_sentence()
        return
    landmark_may_follow = term.kind == "and" and reading.kind_at(1) in ("relation", "link")  # "at and near the desk"
    if not landmark_may_follow:
        reading.close_pending()
    if term.kind == "comma" and reading.scope_from is not None:
        for clause in reading.target.clauses[reading.scope_from :]:
            clause.scoping = clause.family != "group"
        reading.scope_from = None
    reading.nested = None
    reading.stance = None


def _read_not(reading: Reading, term: Term) -> None:
    reading.close_pending()
    reading.negated = True
    reading.nested = None


def _read_uncheckable(reading: Reading, term: Term) -> None:
    reading.unchecked.append(term.span)
    ends_a_phrase = reading.kind_at(1) in ("stop", "comma", "and", "is", "relation", "has")
    if ends_a_phrase and reading.kind_at(-1) != "relation":  # the word was the landmark, so drop the clause too
        if reading.pending and reading.pending.family == "ordinal":
            reading.close_pending()
        reading.pending = None
        reading.negated = False


def _read_is(reading: Reading, term: Term) -> None:
    if reading.kind_at(-1) not in ("that", "viewer"):
        reading.close_pending()
        reading.nested = None
        reading.stance = None


def _read_stop(reading: Reading, term: Term) -> None:
    reading.end_sentence()


# Terms of other kinds matter only as the neighbours of these.
_READERS: dict[TermKind, Callable[[Reading, Term], None]] = {
    "relation": _read_relation,
    "own": _read_own_relation,
    "has": _read_has,
    "lacks": _read_has,
    "colour": _read_quality,
    "size": _read_quality,
    "shape": _read_quality,
    "side": _read_quality,
    "direction": _read_quality,
    "place": _read_quality,
    "ordinal": _read_ordinal,
    "nth_row": _read_nth_row,
    "number": _read_number,
    "link": _read_link,
    "of": _read_link,
    "view": _read_view,
    "that": _read_that,
    "and": _read_pause,
    "comma": _read_pause,
    "not": _read_not,
    "unknown": _read_uncheckable,
    "appearance": _read_uncheckable,
    "part": _read_uncheckable,
    "is": _read_is,
    "stop": _read_stop,
}
