"""When a sample is flagged, and the names for what is wrong with it: a jury's causes and a curator's reasons."""

from typing import Literal, TypeAlias

DEFAULT_THRESHOLD = 3.0
SOUND_FROM = 6  # a score between the threshold and this is shown as doubtful

Cause: TypeAlias = Literal[
    "sound",
    "paradox",
    "several_fit",
    "another_fits_better",
    "nothing_fits",
    "wrong_class",
    "false_attribute",
    "false_relation",
    "missing_landmark",
    "depends_on_viewpoint",
    "cannot_tell",
]

CAUSES: dict[Cause, str] = {
    "sound": "The description singles out the target.",
    "paradox": "The description could not single out one object in any room.",
    "several_fit": "Other objects fit as well as the target.",
    "another_fits_better": "Another object fits better than the target.",
    "nothing_fits": "No object fits.",
    "wrong_class": "The target is not the kind of object described.",
    "false_attribute": "The target lacks a stated colour, size or shape.",
    "false_relation": "The target is not where the description puts it.",
    "missing_landmark": "A landmark is not in the scene.",
    "depends_on_viewpoint": "Which object fits depends on where one stands.",
    "cannot_tell": "The evidence does not settle it.",
}

# The guideline's. A script may record a reason of its own, so these are not a closed type.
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


def cause_named(name: str) -> Cause | None:
    """For a name that a model or a file gave."""
    return next((cause for cause in CAUSES if cause == name), None)
