"""How much each cue counts. The shipped values are in assets/weights.json; `reviewer fit` makes them."""

import json
import os
from functools import cache
from pathlib import Path
from typing import TypeAlias

from reviewer.core.errors import ReviewerError
from reviewer.core.files import write_file
from reviewer.core.resources import ASSETS
from reviewer.core.version import __version__
from reviewer.core.words import digest
from reviewer.formats.cells import number
from reviewer.formats.text import read_json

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
    sign = -1 if group.startswith("not ") else 0 if group.startswith("any ") or group.endswith("for a seat") else 1
    return sign * {"truth": 2.0, "best": 0.5}.get(cue, 0.0)


@cache
def engine_version() -> str:
    """Changes with the release, the vocabulary and the weights, so that old and new results are separate runs."""
    files = sorted((ASSETS / "lexicon").glob("*.toml"))
    return digest(__version__, [file.read_text(encoding="utf-8") for file in files], shipped())[:8]


@cache
def shipped() -> Weights:
    """Or the user's own, where REVIEWER_WEIGHTS names a file."""
    path = Path(os.environ.get("REVIEWER_WEIGHTS") or ASSETS / "weights.json")
    try:
        return {
            group: {cue: number(value, cue) for cue, value in cues.items()} for group, cues in read_json(path).items()
        }
    except (AttributeError, ValueError):
        raise ReviewerError(f"{path}: not a file of weights. Make one with `reviewer fit`.") from None


def write_weights(weights: Weights, path: Path) -> None:
    """A line for each kind of clause, so that the file can be read and compared."""
    if path.exists() and path.suffix != ".json":
        raise ReviewerError(f"{path} exists and is not a .json file. Choose another name.")
    lines = ",\n".join(f" {json.dumps(group)}: {json.dumps(cues)}" for group, cues in weights.items())
    write_file(path, f"{{\n{lines}\n}}\n".encode())
