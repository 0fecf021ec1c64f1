"""Reading the patches and manifests that release 1.0 wrote."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace

from reviewer.core.sample import Layout

_MANIFEST_FIELDS = ["reviewer", "policy", "files", "warnings", "unique_rule", "guidelines", "runs", "sha256"]


def is_unsealed_manifest(manifest: Mapping[str, object]) -> bool:
    """That release wrote no hash into a manifest, so only its fields can show that it is unchanged."""
    return manifest["reviewer"] == "1.0.0" and list(manifest) == _MANIFEST_FIELDS


def _with_dates_as_text(raw: str) -> str:
    return json.dumps(json.loads(raw, object_hook=lambda cell: cell.get("text", cell)))


def other_forms(layout: Layout, records: list[str]) -> Iterator[tuple[Layout, list[str]]]:
    """Yield the forms in which that release may have written a file, and which its patches therefore promise.

    It kept a workbook's dates as text, and wrote UTF-8 where an edit did not fit the source's encoding.
    """
    if layout.container == "xlsx":
        yield replace(layout, head=_with_dates_as_text(layout.head)), list(map(_with_dates_as_text, records))
    else:
        yield replace(layout, encoding="utf-8-sig"), records
