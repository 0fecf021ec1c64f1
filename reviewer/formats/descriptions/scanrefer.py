"""ScanRefer's records."""

import re
from collections.abc import Collection

from reviewer.core.sample import Sample
from reviewer.formats.descriptions.dataset import Dataset, Retarget, underscored
from reviewer.formats.tables import cells
from reviewer.formats.tables.cells import Changes, Fields

MAX_TOKENS = 126
_CLITIC = r"'(?:s|re|ll|m|ve|d)\b"
_TOKEN = re.compile(
    rf"""
    can(?=not\b)        # "cannot" is two tokens
    | \w+(?=n't\b)      # and so is "don't": "do"
    | n't\b             # and "n't"
    | (?<=\w){_CLITIC}  # the "'s" of "it's"
    | \w+
    | \S                # any other mark stands alone
    """,
    re.VERBOSE,
)
_SPACE_BEFORE_CLITIC = re.compile(rf"(?<=\w) (?={_CLITIC})")


def tokenize(text: str) -> list[str]:
    """Tokenize as ScanRefer did. It published no tokenizer, but this rule reproduces nearly all of its rows."""
    lowered = text.lower().replace("’", "'")
    # Some copies give the description already split, as in "it 's".
    return _TOKEN.findall(_SPACE_BEFORE_CLITIC.sub("", lowered))


def key_of(fields: Fields) -> str:
    scene_id = cells.text(fields, "scene_id")
    object_id = cells.integer(fields, "object_id")
    ann_id = cells.integer(fields, "ann_id")
    return f"{scene_id}/{object_id}/{ann_id}"


def _sample(fields: Fields) -> Sample:
    return Sample(
        key=key_of(fields),
        scene_id=cells.text(fields, "scene_id"),
        description=cells.description(fields, "description"),
        targets=(cells.integer(fields, "object_id"),),
        label=cells.label(fields, "object_name"),
    )


def with_text(fields: Fields, text: str) -> Changes:
    return {"description": text, "token": tokenize(text)}


def _with_target(fields: Fields, retarget: Retarget) -> Changes:
    (target,) = retarget.targets
    return {
        "object_id": cells.id_like(fields["object_id"], target),
        "object_name": underscored(retarget.scene.by_id[target].label),
        "ann_id": cells.id_like(fields["ann_id"], retarget.free_id()),
    }


def _warnings(fields: Fields) -> list[str]:
    if len(tokenize(str(fields["description"]))) > MAX_TOKENS:
        return [f"ScanRefer's loader reads only the first {MAX_TOKENS} tokens"]
    return []


def _scene_list(split_name: str, scene_ids: Collection[str]) -> dict[str, bytes]:
    """Return the scene list `split.txt` that ScanRefer's code reads beside `split.json`."""
    if not split_name.endswith(".json"):
        return {}
    name = split_name.removesuffix(".json") + ".txt"
    lines = "".join(f"{scene_id}\n" for scene_id in sorted(scene_ids))
    return {name: lines.encode()}


DATASET = Dataset(
    name="scanrefer",
    recognises={"scene_id", "object_id", "ann_id", "description"}.issubset,
    sample=_sample,
    has_global_keys=True,
    own_fields=lambda fields: ("scene_id", "object_id", "object_name", "description", "token"),
    with_text=with_text,
    with_target=_with_target,
    key_after_retarget=key_of,
    record_warnings=_warnings,
    side_files=_scene_list,
    derives_unique_flags=True,
)
