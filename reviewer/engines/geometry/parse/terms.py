"""Tokenising a description into terms, each the longest run of words that the lexicon knows."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from reviewer.core.nouns import Words, singular
from reviewer.engines.geometry.clause_names import ATTRIBUTES, CLAUSE_NAMES, SIDEMOST, ClauseName
from reviewer.engines.geometry.clauses import Span
from reviewer.engines.geometry.lexicon import TermKind, corrected, lexicon, noun_list

MAX_WORDS = 400  # the rest of a longer description is left unchecked

_TOKEN = re.compile(r"[^\W_]+|[.!?;,:()]")
_STOPS = ".!?;"
_COMMAS = ",:()"
_BEFORE_A_NOUN: frozenset[TermKind] = frozenset({
    "definite", "indefinite", "other", "number", "ordinal", "side", "direction", "place", *ATTRIBUTES,
    "noun", "modifier", "unknown", "appearance",
})  # fmt: skip
# "Right" before one of these relations only adds emphasis, as in "right next to".
_STRESSED_BY_RIGHT: frozenset[ClauseName] = frozenset(
    {"near", "at", "against", "on", "above", "under", "inside", "between", "opposite", "front", "behind", "middle_of"}
)
_IN_A_PICTURE = {"top": "upper", "upper": "upper", "bottom": "lower", "lower": "lower"}
_DEPTHS: dict[Words, str] = {("back",): "room_back", ("rear",): "room_back", ("front",): "room_front"}
_OTHERS = (("other",), ("others",), ("another",))


@dataclass(slots=True)
class Term:
    """A run of words with one meaning, and its span in the description."""

    kind: TermKind
    value: str  # a clause's name, a number, or a stance; empty for nouns and grammar words
    span: Span
    words: Words = ()  # with their spelling corrected, and nouns in the singular
    plural: bool = False

    @property
    def clause_name(self) -> ClauseName:
        return CLAUSE_NAMES[self.value]


class _Meaning(NamedTuple):
    """A term without its place in the text."""

    kind: TermKind
    words: Words
    value: str = ""
    plural: bool = False


@lru_cache(maxsize=1 << 16)
def _look_up(words: Words, extra: frozenset[Words]) -> tuple[_Meaning | None, bool]:
    """Return the meaning of a run of words, if any, and whether it is a prefix of a longer known run."""
    if words[0] in _STOPS:
        return _Meaning("stop", words), False
    if words[0] in _COMMAS:
        return _Meaning("comma", words), False
    vocabulary = lexicon()
    noun = tuple(map(singular, words))
    begins_a_label = any(label[: len(noun)] == noun for label in extra)
    may_go_on = begins_a_label or words in vocabulary.beginnings or noun in vocabulary.beginnings
    sense = vocabulary.phrases.get(words)
    noun_kind = "noun" if noun in extra else vocabulary.nouns.get(noun)
    if noun_kind and (sense is None or sense.kind == "appearance"):
        return _Meaning(noun_kind, noun, plural=noun[-1] != words[-1]), may_go_on
    if sense:
        return _Meaning(sense.kind, words, sense.value), may_go_on
    return None, may_go_on


def _longest_meaning(words: Words, start: int, extra: frozenset[Words]) -> _Meaning:
    longest = None
    for end in range(start + 1, len(words) + 1):
        meaning, may_go_on = _look_up(words[start:end], extra)
        longest = meaning or longest
        if not may_go_on:
            break
    return longest or _Meaning("unknown", (words[start],))


def _reread_noun(before: Term, term: Term, after: Term) -> None:
    if term.words == ("light",) and after.kind == "colour":  # "light brown"
        term.kind = "colour"
        term.value = "pale"
    elif after.words in (("shaped",), ("like",)) and before.kind in _BEFORE_A_NOUN:  # "a box shaped basket"
        term.kind = "appearance"
    elif term.words == ("light",) and before.kind == "is":
        term.kind = "colour"
        term.value = "pale"
    elif term.words == ("light",) and before.kind == "stop":
        pass
    elif term.words in noun_list("doubtful") and (before.kind not in _BEFORE_A_NOUN or after.words == ("also",)):
        term.kind = "filler"  # "you can see", "the desk can also be seen"


def _reread_side(before: Term, term: Term, after: Term) -> None:
    stresses = after.kind == "when" or (after.kind == "relation" and after.value in _STRESSED_BY_RIGHT)
    if term.words == ("right",) and stresses and before.kind not in ("definite", "viewer", "relation", "link", "size"):
        term.kind = "filler"


def _reread_size(before: Term, term: Term, after: Term) -> None:
    is_in_a_picture = after.kind == "side" or after.value in SIDEMOST  # "top right" need not be a height
    if term.words[0] in _IN_A_PICTURE and is_in_a_picture:
        term.kind = "direction"
        term.value = _IN_A_PICTURE[term.words[0]]
    elif term.words == ("top",) and before.kind in ("colour", "appearance", "part"):  # "a white top"
        term.kind = "part"


def _reread_appearance(before: Term, term: Term, after: Term) -> None:
    """Reclassify "back" as a direction in "the back left" but not "a curved back", and merge "second row"."""
    is_of_a_place = after.kind in ("side", "place") or after.words == ("wall",)
    if term.words in _DEPTHS and (is_of_a_place or (before.kind == "definite" and after.kind not in ("is", "has"))):
        term.kind = "direction"
        term.value = _DEPTHS[term.words]
    elif term.words == ("row",) and before.kind == "ordinal":
        term.kind = "filler"
        before.kind = "nth_row"
        before.span = before.span.through(term.span)


def _reread_row(before: Term, term: Term, after: Term) -> None:
    if term.words[0] == "row" and before.kind == "ordinal":  # "the second row of chairs"
        before.kind = "nth_row"


def _reread_other(before: Term, term: Term, after: Term) -> None:
    """Reclassify "other" as a generic noun in "between two others" and "left of another"."""
    if term.words in _OTHERS and after.kind not in _BEFORE_A_NOUN and after.kind not in ("generic", "part", "row"):
        term.kind = "generic"
        term.plural = term.words == ("others",)


def _reread_relation(before: Term, term: Term, after: Term) -> None:
    """Reclassify "closet to" as a noun in "the closet to the left". The lexicon reads it as "closest to"."""
    if term.words == ("closet", "to") and before.kind in _BEFORE_A_NOUN and before.kind != "noun":
        term.kind = "noun"
        term.words = ("closet",)


def _reread_view(before: Term, term: Term, after: Term) -> None:
    if term.words[0] == "stand" and before.kind in ("definite", "indefinite", *ATTRIBUTES):
        term.kind = "noun"
        term.words = ("stand",)
    elif len(term.words) == 1 and before.kind in _BEFORE_A_NOUN and before.kind != "noun" and after.kind == "noun":
        term.kind = "filler"  # "the white standing fan"


def _reread_filler(before: Term, term: Term, after: Term) -> None:
    if term.words == ("looking",) and before.kind == "when" and after.kind == "definite":  # "when looking the bed"
        term.kind = "view"
        term.value = "facing"


def _reread_pronoun(before: Term, term: Term, after: Term) -> None:
    if term.words == ("its",) and after.kind in ("indefinite", "definite"):  # "its a chair"
        term.kind = "is"


# These reclassify the terms whose kind depends on their neighbours.
_REREADERS: dict[TermKind, Callable[[Term, Term, Term], None]] = {
    "noun": _reread_noun,
    "side": _reread_side,
    "size": _reread_size,
    "appearance": _reread_appearance,
    "row": _reread_row,
    "other": _reread_other,
    "relation": _reread_relation,
    "view": _reread_view,
    "filler": _reread_filler,
    "pronoun": _reread_pronoun,
}


def _corrected_words(tokens: list[re.Match[str]], extra: frozenset[Words]) -> Words:
    """Return the tokens in lower case with typos corrected. Words of the scene's own labels are not corrected."""
    label_words = {word for label in extra for word in label}
    typed = (token[0].lower() for token in tokens)
    return tuple(word if label_words and singular(word) in label_words else corrected(word) for word in typed)


def read_terms(text: str, extra: frozenset[Words] = frozenset()) -> list[Term]:
    """Split a description into terms, without fillers. `extra` holds a scene's labels that the lexicon lacks."""
    tokens = list(_TOKEN.finditer(text))
    words = _corrected_words(tokens[:MAX_WORDS], extra)
    terms = []
    start = 0
    while start < len(words):
        meaning = _longest_meaning(words, start, extra)
        end = start + len(meaning.words)
        span = Span(tokens[start].start(), tokens[end - 1].end())
        terms.append(Term(meaning.kind, meaning.value, span, words=meaning.words, plural=meaning.plural))
        start = end
    edge = Term("stop", "", Span(0, 0))
    for before, term, after in zip([edge, *terms], terms, [*terms[1:], edge], strict=False):
        if reread := _REREADERS.get(term.kind):
            reread(before, term, after)
    if len(tokens) > MAX_WORDS:
        terms.append(Term("unknown", "", Span(tokens[MAX_WORDS].start(), len(text))))
    return [term for term in terms if term.kind != "filler"]
