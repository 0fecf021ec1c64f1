"""Warns of what an edit would do to a row of its split, while the edit can still be changed."""

from functools import cached_property

from reviewer.core.sample import Sample
from reviewer.core.scenes.scene import Scene
from reviewer.core.words import as_sentence
from reviewer.formats.descriptions.annotations import dataset_of
from reviewer.formats.descriptions.dataset import Dataset
from reviewer.formats.tables.cells import Fields
from reviewer.formats.tables.records import fields_of
from reviewer.store.project import Project


class SourceRecord:
    """The record of a sample as it was imported, which is read when an edit is first tried on it."""

    def __init__(self, project: Project, source: Sample) -> None:
        self._project = project
        self._source = source

    @cached_property
    def _read(self) -> tuple[Dataset, Fields]:
        samples = self._project.samples
        file = samples.source_of(self._source.key)
        return dataset_of(file), fields_of(file.layout, samples.record(self._source.key, file.name))

    @property
    def holds_several_targets(self) -> bool:
        """Whether a row of its split may list more than one target."""
        return self._read[0].several_targets

    def cautions(self, wanted: Sample, scene: Scene | None) -> list[str]:
        """Return the warnings that an edit causes, without those that applied to the row before it."""
        has_new_text = wanted.description != self._source.description
        has_new_targets = set(wanted.targets) != set(self._source.targets)
        if not (has_new_text or has_new_targets):
            return []
        dataset, fields = self._read
        if has_new_targets and len(wanted.targets) != 1 and not dataset.several_targets:
            return ["It would leave its split, whose rows have exactly one target."]
        warnings = []
        if has_new_targets and scene:
            warnings += dataset.target_warnings(scene.as_imported(), wanted.targets)
        if has_new_text:
            before = dataset.record_warnings(fields)
            after = dataset.record_warnings({**fields, **dataset.with_text(fields, wanted.description)})
            warnings += [warning for warning in after if warning not in before]
        return list(map(as_sentence, warnings))
