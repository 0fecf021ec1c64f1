"""The parser's entry point, which turns a description into a target phrase and its clauses.

People write these sentences in a few shapes, so a small state machine reads them better than a grammar would: it
follows what each sentence is about, and attaches each relation to that subject. The text becomes `terms`, and the
terms are grouped into `phrases`. `read_phrases`, `read_subjects` and `read_words` then take one item at a time and
update the state in `reading`. Last, `tidy` puts the clauses into the forms that the engine checks. `subject`
may then choose another noun as the target, for a second reading.
"""

from functools import lru_cache

from reviewer.core.nouns import Words
from reviewer.core.scenes.scene import STRUCTURE
from reviewer.engines.geometry.clauses import Clause, Parse, Phrase, Span
from reviewer.engines.geometry.name_match import same_kind
from reviewer.engines.geometry.parse.choose_target import is_singled_out, named_target, noun_by_use
from reviewer.engines.geometry.parse.phrases import Item, group_into_phrases
from reviewer.engines.geometry.parse.read_phrases import read_phrase
from reviewer.engines.geometry.parse.read_words import read_word
from reviewer.engines.geometry.parse.reading import Reading
from reviewer.engines.geometry.parse.subject import (
    BY_THE_RULES,
    Subject,
    SubjectWeights,
    likeliest,
    possible_subjects,
    shipped_subject_weights,
    with_the_rules_choice,
)
from reviewer.engines.geometry.parse.terms import read_terms
from reviewer.engines.geometry.parse.tidy import merged_spans, tidy


@lru_cache(maxsize=4096)
def parse(text: str, extra: frozenset[Words] = frozenset()) -> Parse:
    """Parse a description. `extra` holds scene labels that the lexicon lacks. Do not mutate the cached result."""
    return parse_with(shipped_subject_weights(), text, extra)


def parse_with(weights: SubjectWeights, text: str, extra: frozenset[Words]) -> Parse:
    """Parse by the rules, and then again if the weights prefer another noun as the target."""
    parsed, subjects = parse_by_the_rules(text, extra)
    if not (subjects and parsed.target.noun):
        return parsed
    subject = likeliest(subjects, weights)
    if BY_THE_RULES in subject.features:
        return parsed
    unchecked: list[Span] = []
    items = group_into_phrases(text, read_terms(text, extra), unchecked)
    if not subject.noun:
        return _read(text, items, unchecked, None, is_unnamed=True)
    named = items[subject.position]
    assert isinstance(named, Phrase)
    return _read(text, items, unchecked, named)


def parse_by_the_rules(text: str, extra: frozenset[Words]) -> tuple[Parse, list[Subject]]:
    """Return the rules' parse, and the nouns that could be its target."""
    unchecked: list[Span] = []
    items = group_into_phrases(text, read_terms(text, extra), unchecked)
    named = named_target(items)
    subjects = (
        [] if is_singled_out(named, items) else possible_subjects(text, items)
    )  # before reading changes the phrases
    parsed = _read(text, items, unchecked, named)
    return parsed, with_the_rules_choice(subjects, parsed.target.noun)


def _read(
    text: str, items: list[Item], unchecked: list[Span], named: Phrase | None, *, is_unnamed: bool = False
) -> Parse:
    """Read the items from left to right. `named` names the target, where that is not the first subject."""
    phrases = [item for item in items if isinstance(item, Phrase)]
    reading = Reading(items, unchecked, is_unnamed=is_unnamed)
    if named:
        reading.name_target(named)
        reading.target.plural &= not named.count
    for index, item in enumerate(items):
        reading.index = index
        if isinstance(item, Phrase):
            read_phrase(reading, item)
        else:
            read_word(reading, item)
    reading.end_sentence()
    _mention_unrelated_objects(reading, phrases)

    target = reading.target
    facing = reading.viewpoints.get("facing")
    standing_at = reading.viewpoints.get("standing")
    if not (target.noun or is_unnamed):
        _borrow_noun(target, facing, standing_at)
    target.noun = target.noun or noun_by_use(text)
    if facing and not facing.noun:  # "the left chair when facing them"
        facing.noun = target.noun
    tidy(target, unchecked)
    for viewpoint in reading.viewpoints.values():
        tidy(viewpoint, unchecked, (target,))
    return Parse(text, target, facing=facing, standing_at=standing_at, unchecked=merged_spans(text, unchecked))


def _is_another_object(reading: Reading, phrase: Phrase) -> bool:
    if phrase.kind != "noun" or phrase.name in STRUCTURE or reading.could_be_target(phrase):
        return False
    return not any(span.start <= phrase.span.start < span.end for span in reading.unchecked)


def _mention_unrelated_objects(reading: Reading, phrases: list[Phrase]) -> None:
    """Add a "mention" clause for each object that is named without a relation: it is probably near the target."""
    target = reading.target
    others = [phrase for phrase in phrases if _is_another_object(reading, phrase)]
    for phrase in [*reading.bystanders, *others]:
        related = list(target.landmarks())
        for viewpoint in reading.viewpoints.values():
            related += [viewpoint, *viewpoint.landmarks()]
        names_the_target_again = same_kind(phrase.noun, target.noun) and not (phrase.other or phrase.clauses)
        if all(phrase.noun != known.noun for known in related) and not names_the_target_again:
            target.clauses.append(Clause("relation", "mention", phrase.whole_span, landmarks=[phrase]))


def _borrow_noun(target: Phrase, facing: Phrase | None, standing_at: Phrase | None) -> None:
    """Name the target in "facing the beds, the one on the left" and "of the chairs, the tallest".

    "It is surrounded by chairs" does not describe a chair, so other landmarks give their noun only to "the one".
    """
    lenders = []
    for viewpoint in filter(None, (facing, standing_at)):
        lenders += [phrase for phrase in (viewpoint, *viewpoint.landmarks()) if phrase.plural or phrase.count]
    for clause in target.clauses:
        if target.is_a_one or clause.name in ("mention", "middle_of"):
            lenders += [landmark for landmark in clause.landmarks if landmark.plural]
    if facing and facing.name not in STRUCTURE:
        lenders.append(facing)
    for phrase in lenders:
        if phrase.noun:
            target.noun = phrase.noun
            target.span = phrase.span
            target.start = phrase.start
            return
