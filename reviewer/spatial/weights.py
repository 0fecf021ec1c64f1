"""How much each cue counts. The shipped values are in assets/weights.json; `reviewer fit` makes them."""

import json
from functools import cache
from typing import TypeAlias

from reviewer import __version__
from reviewer.core.resources import ASSETS
from reviewer.core.words import digest

Weights: TypeAlias = dict[str, dict[str, float]]  # by clause, then by cue

_NOUN_PRIORS = {
    "mentioned": 1.0,
    "faint": 2.0,
    "related": 4.0,
    "sibling": 5.0,
    "synonym": 6.5,
    "broader": 6.5,
    "narrower": 6.5,
    "number": 7.5,
    "exact": 8.0,
    "confidence": 1.5,
    "structure": -3.0,
}


def prior(group: str, cue: str) -> float:
    """Where a weight starts, and where it stays when no example speaks to it."""
    if group == "noun":
        return _NOUN_PRIORS.get(cue, 0.0)
    sign = -1 if group.startswith("not ") else 0 if group.startswith("any ") else 1
    return sign * {"truth": 2.0, "best": 0.5}.get(cue, 0.0)


@cache
def engine_version() -> str:
    """Changes with the release, the vocabulary and the weights, so that old and new results are separate runs."""
    files = sorted((ASSETS / "lexicon").glob("*.toml"))
    return digest(__version__, [file.read_text(encoding="utf-8") for file in files], shipped())[:8]


@cache
def shipped() -> Weights:
    weights: Weights = json.loads((ASSETS / "weights.json").read_text(encoding="utf-8"))
    return weights
