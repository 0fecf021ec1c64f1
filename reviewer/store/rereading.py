"""Replacing the text of a file that was imported in the wrong encoding. Nothing else changes imported samples."""

from collections.abc import Sequence

from reviewer.core.sample import Sample, Source
from reviewer.store import codec
from reviewer.store.project import Project


def replace_texts(project: Project, source: Source, samples: Sequence[Sample], records: Sequence[str]) -> None:
    """Replace a source's texts. `samples` must have the stored keys. Decisions stay, and old results become stale."""
    db = project.db
    with db.rewriting("samples", "records", "copies"):
        changed = [new for old, new in zip(project.samples.of_source(source.name), samples, strict=True) if old != new]
        db.execute("UPDATE sources SET body = ? WHERE name = ?", [codec.dump(source), source.name])
        db.execute_many(
            "UPDATE samples SET description = ?, label = ?, version = ? WHERE key = ?",
            [(sample.description, sample.label, sample.version, sample.key) for sample in changed],
        )
        db.execute_many(
            "UPDATE states SET label = ? WHERE sample_id = (SELECT id FROM samples WHERE key = ?)",
            [(sample.label, sample.key) for sample in changed],
        )
        source_id = db.value("SELECT id FROM sources WHERE name = ?", [source.name])
        db.execute_many(
            "UPDATE records SET text = ? WHERE sample_id = (SELECT id FROM samples WHERE key = ? AND source_id = ?)",
            [(record, sample.key, source_id) for record, sample in zip(records, samples, strict=True)],
        )
        db.execute_many(
            "UPDATE copies SET text = ? WHERE position = ? AND source_id = ?",
            [(record, position, source_id) for position, record in enumerate(records)],
        )
        project.decisions.replay(sample.key for sample in changed)
