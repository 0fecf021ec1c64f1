"""EmbodiedScan's and MMScan's rows, whose `scan_id` begins with the dataset that the scan comes from."""

import re
from collections.abc import Collection
from dataclasses import replace

from reviewer.core.sample import Sample
from reviewer.formats.descriptions import plain
from reviewer.formats.tables import cells
from reviewer.formats.tables.cells import Changes, Fields


def _sample(fields: Fields) -> Sample:
    """Read a sample. Its label lets the import notice a scene that has ScanNet's ids instead of EmbodiedScan's."""
    sample = plain.DATASET.sample(fields)
    _, *names = sample.scene_id.split("/")
    label = cells.label(fields, "target") if isinstance(fields.get("target"), str) else sample.label
    return replace(sample, scene_id="_".join(names) or sample.scene_id, label=label)


def _is_in_the_text(name: object, fields: Fields) -> bool:
    return isinstance(name, str) and all(word in str(fields["text"]) for word in name.split())


def _with_target_in_the_text(before: Fields, after: Fields, stale: Collection[str]) -> Changes:
    """Keep `target` to words of the text, since the loader looks for them there when it rebuilds `tokens_positive`."""
    if "tokens_positive" not in after:
        return {}
    if not _is_in_the_text(before.get("target"), before) or _is_in_the_text(after["target"], after):
        return {}
    spans = after.get("tokens_positive")
    if spans and isinstance(spans, list) and "tokens_positive" not in stale:
        return {"target": " ".join(dict.fromkeys(after["text"][start:end] for start, end in spans))}
    return {"target": before["target"]} if _is_in_the_text(before["target"], after) else {}


def _with_a_span_for_each_target(before: Fields, after: Fields) -> Changes:
    """Replace spans that could not follow the text. The loader takes one for each target, and raises without."""
    text = str(after["text"])
    nouns = [noun for fields in (after, before) for noun in re.findall(r"\w+", str(fields.get("target", "")))[-1:]]
    found = next(filter(None, (re.search(rf"\b{noun}\w*", text, re.IGNORECASE) for noun in nouns)), None)
    span = list(found.span()) if found else [0, len(text)]
    return {"tokens_positive": [span] * len(cells.integers(after, "target_id"))}


def _settled(before: Fields, after: Fields, stale: Collection[str]) -> Changes:
    changes = _with_target_in_the_text(before, after, stale)
    if "tokens_positive" in stale and str(after["tokens_positive"]).lstrip().startswith("["):
        changes |= _with_a_span_for_each_target(before, after)
    return changes


def _warnings(fields: Fields) -> list[str]:
    is_rebuilt = "tokens_positive" in fields and isinstance(fields.get("target"), str)
    if is_rebuilt and not _is_in_the_text(fields["target"], fields):
        return ["EmbodiedScan's loader looks for `target` in the text, which lacks it"]
    return []


DATASET = replace(
    plain.DATASET,
    name="embodiedscan",
    recognises={"scan_id", "target_id", "text"}.issubset,
    fits=lambda first, file_name: "/" in str(first.get("scan_id")),
    sample=_sample,
    settled=_settled,
    record_warnings=_warnings,
    target_warnings=lambda scene, targets: [],
)
