"""EmbodiedScan's and MMScan's rows, whose `scan_id` begins with the dataset that the scan comes from."""

from dataclasses import replace

from reviewer.core.sample import Sample
from reviewer.formats.descriptions import plain
from reviewer.formats.tables import cells
from reviewer.formats.tables.cells import Fields


def _sample(fields: Fields) -> Sample:
    """Read a sample. Its label lets the import notice a scene that has ScanNet's ids instead of EmbodiedScan's."""
    sample = plain.DATASET.sample(fields)
    _, *names = sample.scene_id.split("/")
    label = cells.label(fields, "target") if isinstance(fields.get("target"), str) else sample.label
    return replace(sample, scene_id="_".join(names) or sample.scene_id, label=label)


DATASET = replace(
    plain.DATASET,
    name="embodiedscan",
    recognises={"scan_id", "target_id", "text"}.issubset,
    fits=lambda first, file_name: "/" in str(first.get("scan_id")),
    sample=_sample,
    target_warnings=lambda scene, targets: [],
)
