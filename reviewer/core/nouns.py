"""Object names and their synonyms, from the vocabulary in assets/lexicon."""

import tomllib
from functools import cache, lru_cache
from typing import Any, Literal, TypeAlias

from reviewer.core.resources import ASSETS
from reviewer.core.words import WORD

Words: TypeAlias = tuple[str, ...]

_SHORTEST_PLURAL = 4  # letters; "gas" and "its" are not plurals


@cache
def lexicon_file(name: Literal["nouns", "phrases"]) -> dict[str, Any]:
    return tomllib.loads((ASSETS / "lexicon" / f"{name}.toml").read_text(encoding="utf-8"))


def entries(text: str) -> list[str]:
    """Split one of the lexicon's lists at its commas."""
    return [" ".join(entry.split()) for entry in text.split(",")]


@lru_cache(maxsize=1 << 16)
def singular(word: str) -> str:
    irregular = lexicon_file("nouns")["plurals"]
    if word in irregular:
        return str(irregular[word])
    if len(word) < _SHORTEST_PLURAL or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith(("xes", "ches", "shes", "sses")):
        return word.removesuffix("es")
    return word.removesuffix("s")


@lru_cache(maxsize=1 << 14)
def noun_words(text: str) -> Words:
    """Return a name or label as the lexicon holds it: lower-case words in the singular."""
    return tuple(singular(word) for word in WORD.findall(text.lower()))


@cache
def noun_groups(name: Literal["synonyms", "general", "related"]) -> list[list[Words]]:
    return [list(map(noun_words, entries(group))) for group in lexicon_file("nouns")[name]]
