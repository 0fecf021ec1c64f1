"""Reading a phrase that a sentence is about: the target, or some other object."""

from itertools import takewhile

from reviewer.engines.geometry.clause_names import inverse
from reviewer.engines.geometry.clauses import Clause, Phrase
from reviewer.engines.geometry.name_match import same_kind
from reviewer.engines.geometry.parse.reading import Reading
from reviewer.engines.geometry.parse.terms import Term


def read_subject(reading: Reading, phrase: Phrase) -> None:
    target = reading.target
    if reading.negated and (target.noun or phrase.clauses) and _read_as_denied(reading, phrase):
        return
    if phrase.is_a_one and target.noun and (phrase.other or _is_a_second_of_its_kind(reading, phrase)):
        phrase.noun = target.noun  # "there is a taller one beside it"
    if _means_the_target(reading, phrase):
        _describe_target(reading, phrase)
        _set_subject(reading, target, phrase)
    elif reading.subject is target and reading.kind_at(-1) == "is" and reading.kind_at(-2) != "there":
        target.clauses += phrase.clauses  # "the chair is a black recliner"
        phrase.kind = "generic"
    else:
        _set_subject(reading, _other_subject(reading, phrase), phrase)


def _read_as_denied(reading: Reading, phrase: Phrase) -> bool:
    """Read a phrase after "not", as in "not the one by the door". Return whether the phrase is fully handled."""
    target = reading.target
    if phrase.noun and not (target.noun or reading.is_unnamed):
        reading.name_target(phrase)
    if phrase.noun and not same_kind(phrase.noun, target.noun):  # "by the desk, not the big brown armchair"
        reading.unchecked.append(phrase.whole_span)
        reading.negated = False
        return True
    if phrase.clauses or reading.kind_at(1) in ("relation", "that", "has"):
        for clause in phrase.clauses:
            reading.attach(clause, target)
        return True
    reading.negated = False
    return False


def _only_places_the_reader(reading: Reading, phrase: Phrase) -> bool:
    """Return whether a phrase only orients the reader: "so that the fridge is on your left. The bin is ..."."""
    if phrase.kind != "noun" or reading.kind_at(-1) not in ("that", "and", "viewer"):
        return False
    side = reading.item_at(2)
    if not isinstance(side, Term) or side.kind != "side" or "your" not in side.words:
        return False
    return any(item.kind == "noun" for item in reading.items[reading.index + 1 :])


def _means_the_target(reading: Reading, phrase: Phrase) -> bool:
    if reading.is_unnamed:
        return not phrase.noun
    if not reading.target.noun and _only_places_the_reader(reading, phrase):
        return False
    if not reading.target.noun and not _is_new_beside_unnamed_target(reading, phrase):
        return True
    return reading.could_be_target(phrase) and not _is_a_second_of_its_kind(reading, phrase)


def _is_new_beside_unnamed_target(reading: Reading, phrase: Phrase) -> bool:
    """Return whether a phrase is a new object, like the sink in "It is on the wall. There is a sink under it"."""
    if not phrase.noun or phrase.definite or reading.subject is not None or not reading.target.clauses:
        return False
    rest_of_sentence = takewhile(lambda item: item.kind != "stop", reading.items[reading.index + 1 :])
    return _target_is_landmark(reading) or any(item.kind == "pronoun" for item in rest_of_sentence)


def _is_a_second_of_its_kind(reading: Reading, phrase: Phrase) -> bool:
    """Return whether a phrase is a second such object, as in "This is a chair. There is a chair behind it"."""
    if not reading.target_introduced or not (phrase.noun or phrase.is_a_one) or phrase.definite or phrase.pointed:
        return False
    if reading.kind_at(-2) == "there" or _target_is_landmark(reading):
        return True
    return reading.kind_at(-1) in ("stop", "comma", "and") and _is_related_to_it(reading)


def _is_related_to_it(reading: Reading) -> bool:
    """Return whether the rest of the sentence refers to "it", as in "... is to the right of it"."""
    rest = list(takewhile(lambda item: item.kind not in ("stop", "comma", "noun"), reading.items[reading.index + 1 :]))
    return any(item.kind in ("pronoun", "own") for item in rest[1:])


def _target_is_landmark(reading: Reading) -> bool:
    """Return whether the sentence began with the target as a landmark, as in "To the left of it ..."."""
    return any(reading.target in clause.landmarks for clause in reading.before_subject)


def _describe_target(reading: Reading, phrase: Phrase) -> None:
    target = reading.target
    target.is_a_one |= phrase.is_a_one
    if phrase.noun:
        reading.target_introduced = True
        if not target.noun:
            reading.name_target(phrase)
    if phrase.count > 1:  # "one of three chairs"
        target.clauses.append(Clause("group", "group", phrase.whole_span, number=phrase.count))
        target.plural = False
    target.clauses += phrase.clauses


def _other_subject(reading: Reading, phrase: Phrase) -> Phrase:
    """Return the earlier landmark that "the" refers back to, or else record and return the phrase as a bystander."""
    if phrase.definite:
        for landmark in reading.target.landmarks():
            if landmark.noun == phrase.noun:
                return landmark
    if phrase.noun:
        reading.bystanders.append(phrase)
    return phrase


def _set_subject(reading: Reading, subject: Phrase, phrase: Phrase) -> None:
    """Set the sentence's subject, and attach the clauses that came before it. `phrase` is the words that name it."""
    target = reading.target
    for clause in reading.before_subject:
        if target not in clause.landmarks:
            subject.clauses.append(clause)
        elif subject is target:
            pass  # nothing is its own landmark
        elif clause.family != "relation":  # "second from it is a desk" cannot be said from the target's side
            reading.unchecked.append(clause.span)
        else:  # "to the left of it is a desk"
            span = clause.span.through(phrase.span)
            target.clauses.append(Clause("relation", inverse(clause.name), span, landmarks=[subject], inverted=True))
    reading.subject = subject
    reading.before_subject = []
    reading.latest = None
    reading.nested = None
