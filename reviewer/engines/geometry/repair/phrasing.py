"""How often people use each kind of clause, landmark and wording. The counts are in assets/phrasing.json.

A cost is minus the log of a frequency, so that what people say most often costs least.
"""

import json
import math
import random
from functools import cache
from typing import Any, Literal, TypeAlias

from reviewer.core.resources import ASSETS

ClauseKind: TypeAlias = Literal[
    "next to", "stacked", "between", "closest", "farthest", "side", "side of", "facing", "order", "middle", "corner",
    "height", "size",
]  # fmt: skip

# Wordings that mean the same. The counts choose among them.
WORDINGS = {
    "next to": ("next to", "beside"),
    "near": ("near", "by", "close to"),
    "under": ("under", "below", "underneath", "beneath"),
    "on": ("sitting on", "on top of"),
    "closest to": ("closest to", "nearest to"),
    "farthest from": ("farthest from", "furthest from"),
    "subject": ("it is", "the {} is", "this {} is"),
}
_PRIOR_CHANCES = 30  # how many times a landmark must have been at hand for a class's own rate to count half
_RARE = 0.01


@cache
def _counts() -> dict[str, Any]:
    return dict(json.loads((ASSETS / "phrasing.json").read_bytes()))


def cost_of_kind(kind: ClauseKind) -> float:
    kinds = _counts()["kinds"]
    return math.log(max(kinds.values()) / kinds[kind])


@cache
def cost_of_landmark(kind: str, target_kind: str) -> float:
    """Return the cost of a landmark, from how often writers name one of its kind that is near such a target."""
    landmarks = _counts()["landmarks"]
    named, at_hand = landmarks["any"].get(kind, (0, 1))
    usual = max(named / at_hand, _RARE)
    named, at_hand = landmarks.get(target_kind, {}).get(kind, (0, 0))
    return -math.log((named + _PRIOR_CHANCES * usual) / (at_hand + _PRIOR_CHANCES))


def one_of(meaning: str, seed: str) -> str:
    """Choose a wording as often as writers do, and the same one each time for one seed."""
    options = WORDINGS[meaning]
    weights = [_counts()["wordings"][option] for option in options]
    return random.Random(f"{meaning}{seed}").choices(options, weights)[0]
