"""A description as a row of terms: each the longest run of words that the lexicon knows."""

import re
from dataclasses import dataclass

from reviewer.spatial.lexicon import Words, corrected, lexicon, noun_list, singular

MAX_WORDS = 400  # beyond these a description is left unchecked

_TOKEN = re.compile(r"[^\W_]+|[.!?;,:()]")
_BEFORE_A_NOUN = frozenset(
    {
        "definite",
        "indefinite",
        "other",
        "colour",
        "size",
        "shape",
        "noun",
        "modifier",
        "unknown",
        "appearance",
        "number",
        "side",
        "place",
        "ordinal",
    }
)
_INTENSIFIED = frozenset(
    {
        "near",
        "at",
        "against",
        "on",
        "above",
        "under",
        "inside",
        "between",
        "opposite",
        "front",
        "behind",
        "middle_of",
    }
)


@dataclass(slots=True)
class Term:
    kind: str
    value: str
    start: int
    end: int
    words: Words = ()
    plural: bool = False


def _longest(words: list[str], stems: list[str], at: int, extra: frozenset[Words]) -> tuple[int, str, str]:
    """The length, kind and value of the longest term that starts at a word."""
    known = lexicon()
    best = (1, "unknown", "")
    for length in range(1, len(words) - at + 1):
        phrase, noun = tuple(words[at : at + length]), tuple(stems[at : at + length])
        meaning = known.phrases.get(phrase)
        kind = "noun" if noun in extra else known.nouns.get(noun)
        if meaning and not (kind and meaning[0] == "appearance"):
            best = (length, *meaning)
        elif kind:
            best = (length, kind, "")
        if phrase not in known.beginnings and noun not in known.beginnings and not (extra and length < 4):
            break
    return best


def _in_context(before: Term, term: Term, after: Term) -> None:
    """Settle words whose part depends on their neighbours."""
    if term.kind == "noun":
        if term.words == ("light",) and after.kind == "colour":
            term.kind, term.value = "colour", "pale"
        elif term.words in noun_list("doubtful") and before.kind not in _BEFORE_A_NOUN:
            term.kind = "filler"
    elif term.kind == "side" and term.words == ("right",):  # "right next to"
        follows = after.kind == "when" or (after.kind == "relation" and after.value in _INTENSIFIED)
        if follows and before.kind not in ("definite", "viewer", "relation", "link", "size"):
            term.kind = "filler"
    elif term.words == ("top",) and before.kind in ("colour", "appearance", "part"):  # "a white top"
        term.kind = "part"
    elif term.words == ("closet", "to") and before.kind in _BEFORE_A_NOUN - {"noun"}:
        term.kind, term.words = "noun", ("closet",)
    elif term.words == ("its",) and after.kind in ("indefinite", "definite"):
        term.kind = "is"


def read_terms(text: str, extra: frozenset[Words] = frozenset()) -> list[Term]:
    """`extra` holds a scene's labels that the lexicon lacks."""
    tokens = list(_TOKEN.finditer(text))
    own = {word for label in extra for word in label}
    words = [token[0].lower() for token in tokens[:MAX_WORDS]]
    words = [word if singular(word) in own else corrected(word) for word in words]
    stems = [singular(word) for word in words]
    terms, at = [], 0
    while at < len(words):
        if words[at] in ".!?;,:()":
            length, kind, value = 1, "stop" if words[at] in ".!?;" else "comma", ""
        else:
            length, kind, value = _longest(words, stems, at, extra)
        last = at + length - 1
        spelt = tuple((stems if kind in ("noun", "modifier") else words)[at : last + 1])
        terms.append(Term(kind, value, tokens[at].start(), tokens[last].end(), spelt, words[last] != stems[last]))
        at += length
    edge = Term("stop", "", 0, 0)
    for before, term, after in zip([edge, *terms], terms, [*terms[1:], edge], strict=False):
        _in_context(before, term, after)
    if len(tokens) > MAX_WORDS:
        terms.append(Term("unknown", "", tokens[MAX_WORDS].start(), len(text)))
    return [term for term in terms if term.kind != "filler"]
