"""The vocabulary in assets/lexicon, ready for look-up."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product
from typing import Literal, NamedTuple, TypeAlias, get_args

from reviewer.core.nouns import Words, entries, lexicon_file, noun_groups, noun_words, singular

# The role of a term in a sentence.
TermKind: TypeAlias = Literal[
    # The tables of phrases.toml.
    "relation", "own", "side", "direction", "place", "size", "shape", "colour", "ordinal", "number", "view",
    # The entries of its `grammar` table.
    "definite", "indefinite", "other", "generic", "pronoun", "viewer", "when", "room", "is", "has", "lacks", "not",
    "that", "there", "and", "link", "of", "row", "choose", "filler", "appearance",
    # From nouns.toml.
    "noun", "modifier", "part",
    # An ordinal before "row".
    "nth_row",
    # Punctuation, and words that neither file has.
    "stop", "comma", "unknown",
]  # fmt: skip
_TERM_KINDS: dict[str, TermKind] = {kind: kind for kind in get_args(TermKind)}  # validates a kind given as a str

# The lists of nouns.toml.
NounList: TypeAlias = Literal[
    "others", "modifiers", "materials", "doubtful", "parts", "parts_too", "commonplace", "seats", "backed", "surfaces",
    "bearers", "in_rows", "fronts", "doubled",
]  # fmt: skip

_SHORTEST_CORRECTED = 4  # letters; a shorter word is one typo away from too many others
_LONGEST_CORRECTED = 20  # letters


class Sense(NamedTuple):
    """What a phrase means: "next to" is the relation `near`. Grammar words have no value."""

    kind: TermKind
    value: str = ""


@dataclass(frozen=True)
class Lexicon:
    """All the words that the engine knows."""

    phrases: dict[Words, Sense]
    nouns: dict[Words, TermKind]  # in the singular; each is a `noun`, a `modifier` or a `part`
    kinds: dict[Words, Words]  # for each name of an object, the first of its synonyms
    general: frozenset[tuple[Words, Words]]  # a general kind, and a kind that it covers
    related: frozenset[tuple[Words, Words]]  # kinds that people confuse, in both orders
    beginnings: frozenset[Words]  # every proper prefix of a phrase or noun
    known: frozenset[str]  # every single word
    noun_words: frozenset[str]  # those of nouns
    misspelt: dict[str, str]  # from a word with at most one letter dropped to the whole word


def _expanded(pattern: str) -> Iterator[Words]:
    """Yield every word sequence that a pattern allows: `a|b` is a choice, and `(a)` is optional."""
    choices = []
    for part in pattern.split():
        options = part.strip("()").split("|")
        if part.startswith("("):
            options.append("")
        choices.append(options)
    for chosen in product(*choices):
        if words := tuple(filter(None, chosen)):
            yield words


def plural(noun: str) -> str:
    if noun.endswith("shelf"):
        return f"{noun.removesuffix('f')}ves"
    return f"{noun}es" if noun.endswith(("x", "ch", "sh", "ss")) else f"{noun}s"


@cache
def noun_list(name: NounList) -> frozenset[Words]:
    return frozenset(map(noun_words, entries(lexicon_file("nouns")[name])))


def room_landmark(room: str) -> Words:
    """Return the object that marks a kind of room, such as a stove for "kitchen", or () if there is none."""
    return noun_words(lexicon_file("nouns")["rooms"].get(room, ""))


def noun_for_use(word: str) -> Words:
    """Return the object that an activity implies, such as a bed for "sleeping", or () for most words."""
    return _uses().get(word, ())


@cache
def _uses() -> dict[str, Words]:
    return {word: noun_words(noun) for noun, words in lexicon_file("nouns")["uses"].items() for word in entries(words)}


def _read_phrases() -> dict[Words, Sense]:
    """Expand phrases.toml into a table of senses. Where two patterns allow the same words, the first wins."""
    phrases: dict[Words, Sense] = {}
    for kind, table in lexicon_file("phrases").items():
        for value, patterns in table.items():
            sense = Sense(_TERM_KINDS[value]) if kind == "grammar" else Sense(_TERM_KINDS[kind], value)
            for pattern in entries(patterns):
                for words in _expanded(pattern):
                    phrases.setdefault(words, sense)
    return phrases


def _read_kinds() -> dict[Words, Words]:
    kinds = {name: name for name in noun_list("others")}
    for group in noun_groups("related"):
        kinds |= {name: name for name in group}
    for group in noun_groups("synonyms"):
        kinds |= dict.fromkeys(group, group[0])
    return kinds


def _first_with_each_other(groups: list[list[Words]], kinds: dict[Words, Words]) -> frozenset[tuple[Words, Words]]:
    return frozenset((kinds[first], kinds[other]) for first, *others in groups for other in others)


def _dropping_a_letter(word: str) -> list[str]:
    return [word[:index] + word[index + 1 :] for index in range(len(word))]


def _misspellings(phrases: dict[Words, Sense], kinds: dict[Words, Words]) -> dict[str, str]:
    """Map each one-letter deletion to its word. On a collision the later word wins, so nouns are added last."""
    meaningful = [word for words, sense in phrases.items() if sense.kind != "appearance" for word in words]
    for name in reversed(kinds):
        for word in name:
            meaningful += [word + "s", word]
    misspelt = {}
    for word in meaningful:
        if len(word) >= _SHORTEST_CORRECTED:
            for slip in [word, *_dropping_a_letter(word)]:
                misspelt[slip] = word
    return misspelt


@cache
def lexicon() -> Lexicon:
    phrases = _read_phrases()
    kinds = _read_kinds()
    nouns: dict[Words, TermKind] = {}
    nouns.update(dict.fromkeys(noun_list("modifiers"), "modifier"))
    nouns.update(dict.fromkeys(noun_list("parts"), "part"))
    nouns.update(dict.fromkeys(kinds, "noun"))
    related = _first_with_each_other(noun_groups("related"), kinds)
    terms = [*phrases, *nouns]
    return Lexicon(
        phrases=phrases,
        nouns=nouns,
        kinds=kinds,
        general=_first_with_each_other(noun_groups("general"), kinds),
        related=related | {(second, first) for first, second in related},
        beginnings=frozenset(words[:count] for words in terms for count in range(1, len(words))),
        known=frozenset(word for words in terms for word in words),
        noun_words=frozenset(word for words in nouns for word in words),
        misspelt=_misspellings(phrases, kinds),
    )


def _could_be_a_slip(typed: str, guess: str) -> bool:
    """People seldom mistype the first letter, and a participle ("hanged") is no slip for a noun ("hanger")."""
    is_a_participle = typed.endswith(("ed", "ing")) and not guess.endswith(typed[-2:])
    return guess[0] == typed[0] and not (is_a_participle and singular(guess) in lexicon().noun_words)


@lru_cache(maxsize=1 << 16)
def corrected(word: str) -> str:
    """Correct an unknown word to a known one that is one typo away. Return any other word unchanged."""
    vocabulary = lexicon()
    is_known = word in vocabulary.known or singular(word) in vocabulary.known
    if is_known or not _SHORTEST_CORRECTED <= len(word) <= _LONGEST_CORRECTED:
        return word
    slips = [word]
    if len(word) > _SHORTEST_CORRECTED:
        slips += _dropping_a_letter(word)
    for slip in slips:
        guess = vocabulary.misspelt.get(slip)
        if guess and _could_be_a_slip(word, guess):
            return guess
    return word
