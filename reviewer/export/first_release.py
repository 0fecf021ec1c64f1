"""Reading the patches and manifests that release 1.0 wrote."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace

from reviewer.core.sample import Layout

_MANIFEST_FIELDS = ["reviewer", "policy", "files", "warnings", "unique_rule", "guidelines", "runs", "sha256"]


def is_unsealed_manifest(manifest: Mapping[str, object]) -> bool:
    """Return whether a manifest is from release 1.0, which wrote no seal, and has exactly that release's fields."""
    return manifest["reviewer"] == "1.0.0" and list(manifest) == _MANIFEST_FIELDS


def _with_dates_as_text(raw: str) -> str:
    return json.dumps(json.loads(raw, object_hook=lambda cell: cell.get("text", cell)))


def other_forms(layout: Layout, records: list[str]) -> Iterator[tuple[Layout, list[str]]]:
    """Yield the forms in which release 1.0 may have written a file, one of which its patch's hash matches.

    That release kept a workbook's dates as text, and wrote UTF-8 if an edit did not fit the source's encoding.
    """
    if layout.container == "xlsx":
        yield replace(layout, head=_with_dates_as_text(layout.head)), list(map(_with_dates_as_text, records))
    else:
        yield replace(layout, encoding="utf-8-sig"), records
