"""The values that a user chooses among. It imports nothing heavy, since `reviewer --help` lists them."""

from typing import Literal, TypeAlias, get_args

DEFAULT_THRESHOLD = 3.0

Action: TypeAlias = Literal["accept", "edit", "discard", "unsure", "undo", "check"]
Status: TypeAlias = Literal["pending", "accepted", "edited", "discarded", "unsure", "conflict"]
Listener: TypeAlias = Literal["found", "missed"]  # whether a person who was given the description chose its target
Preset: TypeAlias = Literal["default", "paper"]  # of the grounding agent

ACTIONS: tuple[Action, ...] = ("accept", "edit", "discard", "unsure", "undo")  # those that a curator chooses
STATUSES: tuple[Status, ...] = get_args(Status)
LISTENERS: tuple[Listener, ...] = get_args(Listener)

# The guideline's reasons for a decision. A script may record its own, so they are not a Literal type.
REASONS = {
    "several_fit": "Several objects fit",
    "wrong_target": "Wrong target",
    "false_attribute": "False attribute",
    "false_relation": "False relation",
    "depends_on_viewpoint": "Depends on viewpoint",
    "missing_object": "Object missing from the scan",
    "bad_mask": "Bad instance mask",
    "wrong_class": "Wrong class",
    "nonsense": "Nonsense",
    "typo": "Typo only",
    "nothing_fits": "Nothing fits",
}

UpAxis: TypeAlias = Literal["z", "y", "x", "-z", "-y", "-x"]
UP_AXES: tuple[UpAxis, ...] = get_args(UpAxis)
