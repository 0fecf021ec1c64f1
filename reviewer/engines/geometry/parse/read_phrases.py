"""Reading a noun phrase: it is a landmark, a viewpoint, a part, the room, or the subject of its sentence."""

from dataclasses import replace

from reviewer.core.scenes.scene import STRUCTURE
from reviewer.engines.geometry.clause_names import ATTRIBUTES, COMPARISONS, ClauseName
from reviewer.engines.geometry.clauses import Clause, Phrase, Span
from reviewer.engines.geometry.lexicon import noun_list
from reviewer.engines.geometry.name_match import same_kind
from reviewer.engines.geometry.parse.read_subjects import read_subject
from reviewer.engines.geometry.parse.reading import WEAK_RELATIONS, Attached, Reading, Stance
from reviewer.engines.geometry.parse.terms import Term

# With the room for its landmark, a relation is a place.
_PLACES_IN_THE_ROOM: dict[ClauseName, ClauseName] = {
    "end_of": "room_side",
    "corner_of": "corner",
    "middle_of": "room_middle",
    "side_of": "room_side",
}


def read_phrase(reading: Reading, phrase: Phrase) -> None:
    if _is_a_part(reading, phrase):
        _read_part(reading, phrase)
    elif reading.stance:
        _read_viewpoint(reading, reading.stance, phrase)
    elif phrase.kind == "room":
        _read_room(reading, phrase)
    elif reading.pending:
        _read_landmark(reading, reading.pending, phrase)
    elif phrase.kind == "viewer" or _only_sets_the_scene(reading, phrase):
        pass
    elif reading.kind_at(-1) == "and" and (between := _unfinished_between(reading)):
        _read_further_landmark(reading, between, phrase)
    elif reading.latest and _continues_a_list(reading, reading.latest.clause, phrase):
        _read_further_landmark(reading, reading.latest, phrase)
    else:
        read_subject(reading, phrase)


def _is_a_part(reading: Reading, phrase: Phrase) -> bool:
    """Return whether a phrase names a part: a door does in "a cabinet with a door", not in "a door beside it"."""
    if phrase.kind == "part":
        return True
    if reading.pending is None or reading.pending.name != "has" or phrase.noun not in noun_list("parts_too"):
        return False
    following = reading.item_at(1)
    if not isinstance(following, Term) or following.kind not in ("relation", "own"):
        return True
    return bool(phrase.count) and following.value in ("on", "inside")  # "a dresser with three drawers in it"


def _read_part(reading: Reading, phrase: Phrase) -> None:
    """Mark a part as unchecked, and give its colours to its owner as loose clauses."""
    reading.unchecked.append(phrase.whole_span)
    is_denied = reading.negated or (reading.pending is not None and reading.pending.negated)
    if reading.owner and not is_denied:
        reading.owner.clauses += [replace(clause, loose=True) for clause in phrase.clauses if clause.family == "colour"]
    reading.pending = None
    reading.negated = False


def _only_sets_the_scene(reading: Reading, phrase: Phrase) -> bool:
    """Return whether to skip a wall, floor or entrance door, because another noun is more likely the target."""
    entered_by = reading.viewpoints.get("standing")
    is_the_way_in = entered_by is not None and entered_by.noun == phrase.noun and reading.kind_at(-1) == "unknown"
    return not reading.target.noun and reading.has_several_nouns and (phrase.name in STRUCTURE or is_the_way_in)


def _read_viewpoint(reading: Reading, stance: Stance, phrase: Phrase) -> None:
    if phrase.kind == "pronoun" and reading.latest:  # "left of the desk when facing it"
        phrase.noun = reading.latest.clause.landmarks[0].noun
    if phrase.noun or (stance == "facing" and phrase.kind in ("pronoun", "generic")):
        reading.viewpoints.setdefault(stance, phrase)
    if phrase.kind != "viewer":
        reading.stance = None
    if phrase.noun and reading.kind_at(1) in ("has", "that", "of"):  # "facing the wall with the windows"
        reading.nested = phrase


def _read_room(reading: Reading, phrase: Phrase) -> None:
    if pending := reading.pending:
        span = pending.span.through(phrase.span)
        if pending.name in _PLACES_IN_THE_ROOM:
            reading.attach(Clause("place", _PLACES_IN_THE_ROOM[pending.name], span), reading.subject)
        elif phrase.noun and phrase.definite:  # "in the kitchen" is somewhere near the stove
            reading.attach(Clause("relation", "mention", span, landmarks=[phrase]), reading.subject)
    reading.pending = None
    reading.unchecked.extend(clause.span for clause in phrase.clauses)


def _read_landmark(reading: Reading, clause: Clause, phrase: Phrase) -> None:
    """Complete the pending clause with `phrase` as its landmark."""
    clause.span = clause.span.through(phrase.span)
    if clause.name in COMPARISONS and phrase.kind == "generic" and reading.kind_at(1) == "link":
        return  # "furthest one from the table": the landmark is still to come
    reading.pending = None
    landmark = _resolve_reference(reading, clause, phrase) if _refers_back(reading, clause, phrase) else phrase
    if landmark is None:
        return
    if _means_another_of_its_kind(reading, landmark):
        landmark.noun = reading.target.noun
        landmark.other = True
    if landmark.noun or landmark.kind == "viewer" or landmark is reading.target:
        clause.landmarks.append(landmark)
        reading.attach(clause, reading.owner)
        reading.latest = Attached(reading.owner, clause)
        if _needs_telling_apart(reading, landmark):
            reading.nested = landmark
    elif clause.name == "middle_of":  # "in the middle of the objects"
        reading.attach(Clause("place", "middle", clause.span), reading.owner)
    else:
        if landmark.kind != "pronoun":
            reading.unchecked.append(clause.span)
        reading.negated = False


def _needs_telling_apart(reading: Reading, landmark: Phrase) -> bool:
    """Return whether the next words describe the landmark, as in "the chair by the chair in the corner"."""
    is_alike = landmark is not reading.target and same_kind(landmark.noun, reading.target.noun)
    return is_alike and landmark.definite and not landmark.clauses and reading.kind_at(1) in ("relation", "place")


def _refers_back(reading: Reading, clause: Clause, phrase: Phrase) -> bool:
    """Return whether a landmark is "it", or is "the chair" where the target is a chair."""
    target = reading.target
    if clause.name == "has" or not (target.noun or target.clauses):
        return False
    return phrase.kind == "pronoun" or (phrase.definite and bool(phrase.noun) and reading.could_be_target(phrase))


def _says_nothing_new(reading: Reading, phrase: Phrase) -> bool:
    """Return whether a phrase only repeats the target's attributes: "The red bin. Left of the red bin is ..."."""
    said: set[ClauseName] = set()
    if reading.subject is not reading.target:
        said = {clause.name for clause in reading.target.clauses if clause.family in ATTRIBUTES}
    return all(clause.name in said for clause in phrase.clauses)


def _resolve_reference(reading: Reading, clause: Clause, phrase: Phrase) -> Phrase | None:
    """Return the landmark that a phrase refers back to, or None if the clause is now attached or must be dropped."""
    if phrase.kind == "pronoun" or _says_nothing_new(reading, phrase):
        if reading.attach_inverted(clause):
            return None
        if reading.owner is None:
            return reading.target
    if phrase.kind != "pronoun":
        return phrase
    named_earlier = [*reading.viewpoints.values(), *reading.target.landmarks()]
    if not named_earlier or clause.name in WEAK_RELATIONS:
        return None
    meant = named_earlier[-1]  # "facing the bed, the lamp to the left of it"
    return Phrase("noun", meant.span, noun=meant.noun, plural=meant.plural)


def _means_another_of_its_kind(reading: Reading, phrase: Phrase) -> bool:
    """Return whether a phrase means others of the target's kind: "the other one", "two things", "the red one"."""
    if phrase.kind != "generic":
        return False
    is_one = bool(reading.target.noun) and phrase.is_a_one
    return phrase.other or phrase.count > 0 or is_one


def _unfinished_between(reading: Reading) -> Attached | None:
    """Return a "between" that lacks its second landmark, as after "between the table with the lamp"."""
    for clause in reading.subject.clauses[-1:] if reading.subject else []:
        if clause.name == "between" and len(clause.landmarks) == 1 and clause.landmarks[0].clauses:
            return None if clause.landmarks[0].plural else Attached(reading.subject, clause)
    return None


def _continues_a_list(reading: Reading, clause: Clause, phrase: Phrase) -> bool:
    """Return whether the phrase is another landmark of `clause`, like the door in "near the bed and the door"."""
    if reading.kind_at(-1) not in ("and", "comma"):
        return False
    joins_two = clause.name == "between" or (clause.name == "middle_of" and reading.kind_at(1) in ("stop", "comma"))
    if joins_two and len(clause.landmarks) == 1:
        return bool(phrase.noun or (phrase.kind == "generic" and reading.target.noun))
    is_subject = reading.kind_at(1) in ("is", "has") or reading.subject is None
    is_target = phrase.definite and reading.could_be_target(phrase)
    if clause.name == "has" and reading.latest and reading.latest.owner in reading.viewpoints.values():
        return False  # "facing the wall with the clock, the chair on the left"
    return bool(phrase.noun) and not is_subject and not is_target


def _read_further_landmark(reading: Reading, latest: Attached, phrase: Phrase) -> None:
    clause = latest.clause
    if clause.name in ("between", "middle_of") and len(clause.landmarks) == 1:
        clause.name = "between"
        clause.span = clause.span.through(phrase.span)
        phrase.noun = phrase.noun or reading.target.noun  # "between the desk and the other one"
        clause.landmarks.append(phrase)
        return
    shared_words = clause.shared_words or _words_before_landmark(clause)
    repeated = replace(clause, span=phrase.whole_span, landmarks=[phrase], shared_words=shared_words, loose=False)
    reading.attach(repeated, latest.owner)
    reading.latest = Attached(latest.owner, repeated)


def _words_before_landmark(clause: Clause) -> Span | None:
    words = Span(clause.span.start, clause.landmarks[0].start)
    return words if words.length > 0 else None
