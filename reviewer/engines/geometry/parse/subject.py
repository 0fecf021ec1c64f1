"""Choosing which noun of a description names its target, by a log-linear model over the words around each noun.

The rules in `choose_target` and `read_subjects` make a first choice, which is the strongest feature. The weights are in
assets/subject.json. They were fitted to descriptions whose target's label is known.
"""

import json
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple, TypeAlias

from reviewer.core.nouns import Words
from reviewer.core.resources import ASSETS
from reviewer.engines.geometry.clauses import Phrase
from reviewer.engines.geometry.name_match import kind_of
from reviewer.engines.geometry.parse.phrases import Item

SubjectWeights: TypeAlias = Mapping[str, float]

BY_THE_RULES = "chosen by the rules"
_HEAD_START = 0.7  # log-odds
_TELLING_WORDS = frozenset({"can", "is", "are", "has", "that", "with"})  # "a curtain can be seen behind the table"
_LOOKED_AHEAD = 8  # characters
_OPENING = 4  # items
_MOST_COUNTED = 3  # mentions of a noun, or nouns before it


class Subject(NamedTuple):
    """A kind of object that a description names, and so might be about. With no noun, the target goes unnamed."""

    noun: Words
    position: int  # of its first phrase among the items
    features: list[str]


@cache
def shipped_subject_weights() -> SubjectWeights:
    return dict(json.loads((ASSETS / "subject.json").read_bytes()))


def _role(item: Item) -> str:
    """Name an item for a feature: a grammar word by its kind, and a phrase by its kind and whether it is pointed at."""
    if isinstance(item, Phrase):
        return f"this {item.kind}" if item.pointed else item.kind
    return "quality" if item.kind in ("colour", "size", "shape", "appearance") else item.kind


def _features_of_a_mention(phrase: Phrase, roles: list[str], which: str) -> list[str]:
    """Describe one phrase. `roles` holds those of the two items before it, its own, and the two after it."""
    two_before, before, own, after, two_after = roles
    article = "the" if phrase.definite else "a"
    form = f"{article} {own}{'s' if phrase.plural else ''}"
    patterns = (
        f"{two_before} {before} _",
        f"_ {after} {two_after}",
        f"{before} {form} {after}",
        f"{form} with {min(len(phrase.clauses), 2)} adjectives",
    )
    return [f"{which}: {pattern}" for pattern in patterns]


def possible_subjects(text: str, items: list[Item]) -> list[Subject]:
    """List the kinds of object that the items name, in the order of their first mention, each with its features."""
    mentions: dict[Words, list[tuple[int, Phrase]]] = defaultdict(list)
    for index, item in enumerate(items):
        if isinstance(item, Phrase) and item.kind == "noun":
            mentions[kind_of(item.noun)].append((index, item))
    roles = ["stop", "stop", *map(_role, items), "stop", "stop"]
    subjects = []
    for place, (kind, of_kind) in enumerate(mentions.items()):
        first, first_phrase = of_kind[0]
        features = [
            f"kind: {' '.join(kind)}, before {roles[first + 3]}",
            f"nouns before: {min(place, _MOST_COUNTED)}",
            f"mentions: {min(len(of_kind), _MOST_COUNTED)}",
        ]
        when_first = "first" if place else "opening"
        for index, phrase in of_kind:
            which = "later" if index > first else when_first
            features += _features_of_a_mention(phrase, roles[index : index + 5], which)
            next_words = text[phrase.span.end : phrase.span.end + _LOOKED_AHEAD].lower().split()
            features += [f"{which}: before the word {word}" for word in next_words[:1] if word in _TELLING_WORDS]
        subjects.append(Subject(first_phrase.noun, first, features))
    return [*subjects, _unnamed(roles)] if subjects else []


def _unnamed(roles: list[str]) -> Subject:
    """Describe how the text opens, which shows whether its target has a noun: "It is under the desk"."""
    opening = roles[2:]
    features = [f"unnamed: {' '.join(opening[:count])}" for count in range(_OPENING + 1)]
    first_sentence = opening[: opening.index("stop")]
    if "noun" not in first_sentence and "this noun" not in first_sentence:
        features.append("unnamed in the first sentence")
    return Subject((), 0, features)


def with_the_rules_choice(subjects: list[Subject], noun: Words) -> list[Subject]:
    chosen = kind_of(noun)
    return [
        subject._replace(features=[*subject.features, BY_THE_RULES]) if kind_of(subject.noun) == chosen else subject
        for subject in subjects
    ]


def likeliest(subjects: list[Subject], weights: SubjectWeights) -> Subject:
    """Return the subject that the weights prefer. The rules' choice stands unless another is clearly ahead."""

    def score(subject: Subject) -> float:
        head_start = _HEAD_START if BY_THE_RULES in subject.features else 0
        return head_start + sum(weights.get(feature, 0) for feature in subject.features)

    return max(subjects, key=score)
