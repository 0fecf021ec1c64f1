"""ScanRefer's records."""

import re
from typing import Any

from reviewer.core.sample import Sample
from reviewer.formats import cells
from reviewer.formats.cells import Fields
from reviewer.formats.dataset import Dataset, Retarget, like, underscored

MAX_TOKENS = 126
_TOKEN = re.compile(r"can(?=not\b)|\w+(?=n't\b)|n't\b|(?<=\w)'(?:s|re|ll|m|ve|d)\b|\w+|\S")


def tokenize(text: str) -> list[str]:
    """ScanRefer published no tokenizer; this rule reproduces nearly all of its rows."""
    # Some copies give the description already split, with the clitic standing alone.
    joined = re.sub(r"(?<=\w) (?='(?:s|re|ll|m|ve|d)\b)", "", text.lower().replace("’", "'"))
    return _TOKEN.findall(joined)


def key_of(fields: Fields) -> str:
    return f"{cells.text(fields, 'scene_id')}/{cells.integer(fields, 'object_id')}/{cells.integer(fields, 'ann_id')}"


def _sample(fields: Fields) -> Sample:
    return Sample(
        key_of(fields),
        cells.text(fields, "scene_id"),
        cells.description(fields, "description"),
        (cells.integer(fields, "object_id"),),
        cells.label(fields, "object_name"),
    )


def _with_target(fields: Fields, to: Retarget) -> dict[str, Any]:
    (target,) = to.targets
    return {
        "object_id": like(fields["object_id"], target),
        "object_name": underscored(to.scene.by_id[target].label),
        "ann_id": like(fields["ann_id"], to.free_id()),
    }


def _warnings(fields: Fields) -> list[str]:
    too_long = len(tokenize(str(fields["description"]))) > MAX_TOKENS
    return [f"ScanRefer's loader reads only the first {MAX_TOKENS} tokens"] * too_long


DATASET = Dataset(
    "scanrefer",
    {"scene_id", "object_id", "ann_id", "description"}.issubset,
    _sample,
    lambda fields, text: {"description": text, "token": tokenize(text)},
    _with_target,
    _warnings,
)
