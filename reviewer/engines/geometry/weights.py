"""The weight of each cue. The shipped values are in assets/weights.json; `reviewer fit` makes them."""

import json
import os
from functools import cache
from pathlib import Path
from typing import TypeAlias

import numpy as np

from reviewer.core.box import Array
from reviewer.core.errors import ReviewerError
from reviewer.core.resources import ASSETS
from reviewer.core.system.files import FileKind, head_of, write_output
from reviewer.core.words import shortened
from reviewer.engines.geometry.cues import (
    NEGATIONS,
    Context,
    Cue,
    Group,
    GroupedCues,
    GroupName,
    is_a_group,
    is_an_adjustment,
)
from reviewer.formats.tables.cells import number
from reviewer.formats.text import read_bytes

Weights: TypeAlias = dict[GroupName, dict[Cue, float]]

_CUES = {cue.value: cue for cue in Cue}

# In log-odds. Every other cue starts at 0.
_CLAUSE_PRIORS = {Cue.TRUTH: 2.0, Cue.BEST: 0.5}
_VIEW_PRIORS = {Cue.TRUTH: 0.5, Cue.STATED: 2.0, Cue.OUTWARD: 0.5}
_NOUN_PRIORS = {
    Cue.MENTIONED: 1.0,
    Cue.FAINT: 2.0,
    Cue.RELATED: 4.0,
    Cue.SIBLING: 5.0,
    Cue.SYNONYM: 6.5,
    Cue.BROADER: 6.5,
    Cue.NARROWER: 6.5,
    Cue.NUMBER: 7.5,
    Cue.EXACT: 8.0,
    Cue.IN_SCOPE: 3.0,
    Cue.CONFIDENCE: 1.5,
    Cue.STRUCTURE: -3.0,
}


@cache
def prior(group: GroupName, cue: Cue) -> float:
    """Return a weight's starting value, which it keeps if no example uses it."""
    if is_an_adjustment(group):
        return 0.0
    if group.endswith(Context.IN_A_VIEW):
        return _VIEW_PRIORS.get(cue, 0.0)
    if group in NEGATIONS:
        return -_CLAUSE_PRIORS.get(cue, 0.0)
    priors = _NOUN_PRIORS if group == Group.NOUN else _CLAUSE_PRIORS
    return priors.get(cue, 0.0)


def _read_numbers(path: Path) -> dict[str, dict[str, float]]:
    numbers = {}
    try:
        for group, cues in json.loads(read_bytes(path)).items():
            numbers[group] = {cue: number(value, cue) for cue, value in cues.items()}
    except (AttributeError, ValueError):
        raise ReviewerError(f"{path}: not a file of weights. Make one with `reviewer fit`.") from None
    return numbers


def read_weights(path: Path) -> Weights:
    """Read a file of weights. An unknown name is an error, since a misspelt weight would silently get its prior."""
    weights: Weights = {}
    for group, cues in _read_numbers(path).items():
        unknown = [cue for cue in cues if cue not in _CUES] if is_a_group(group) else [group]
        if unknown:
            raise ReviewerError(
                f"{path}: no weight is named {shortened(unknown[0])}. Correct it, or run `reviewer fit`."
            )
        weights[group] = {_CUES[cue]: weight for cue, weight in cues.items()}
    return weights


@cache
def shipped() -> Weights:
    """Return the weights from the file that REVIEWER_WEIGHTS names, or else the shipped ones."""
    return read_weights(Path(os.environ.get("REVIEWER_WEIGHTS") or ASSETS / "weights.json"))


def _holds_weights(path: Path) -> bool:
    if not head_of(path).lstrip().startswith(b"{"):
        return False
    try:
        numbers = _read_numbers(path)
    except ReviewerError:
        return False
    return Group.NOUN in numbers or not numbers


WEIGHTS_FILE = FileKind("a file of weights", _holds_weights)


def write_weights(weights: Weights, path: Path) -> None:
    """Write the weights as JSON with one line for each group, so that the file is easy to read and diff."""
    lines = ",\n".join(f" {json.dumps(group)}: {json.dumps(cues)}" for group, cues in weights.items())
    write_output(path, f"{{\n{lines}\n}}\n".encode(), WEIGHTS_FILE)


def weigh(cues: GroupedCues, weights: Weights) -> Array:
    """Return the weighted sum of the cues. They must all have the same shape, which the sum has too."""
    factors: list[float] = []
    values: list[Array] = []
    for group, of_group in cues.items():
        fitted = weights.get(group, {})
        factors += [fitted[cue] if cue in fitted else prior(group, cue) for cue in of_group]
        values += of_group.values()
    stacked = np.array(values)
    total: Array = np.dot(factors, stacked.reshape(len(factors), -1)).reshape(stacked.shape[1:])
    return total
