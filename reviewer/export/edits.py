"""What a curator's edit changes in a source record."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from reviewer.core.decisions.correction import CorrectedObject
from reviewer.core.errors import ReviewerError
from reviewer.core.sample import Sample, Source
from reviewer.formats.descriptions.annotations import dataset_of
from reviewer.formats.descriptions.dataset import Retarget
from reviewer.formats.descriptions.dependents import EditedRow, follow, is_known, with_labels
from reviewer.formats.descriptions.unknown_fields import Dependence, dependence
from reviewer.formats.tables import records
from reviewer.formats.tables.cells import Changes, Fields, is_blank, written_like
from reviewer.store.project import Project
from reviewer.store.tables.states import State

_SCENES_CACHED = 16


@dataclass(frozen=True)
class EditedRecord:
    """An edited record's new values, with any warnings about them."""

    changes: Changes
    new_key: str | None  # None where the record keeps its key
    warnings: list[str]


class RecordEditor:
    """Applies the edits of one export. It remembers the ids that it has given out."""

    def __init__(self, project: Project, objects: Sequence[CorrectedObject]) -> None:
        self._project = project
        self._relabelled_scenes = {item.scene_id for item in objects if item.label}
        self._corrected = lru_cache(_SCENES_CACHED)(project.scenes.get)
        self._claimed: dict[str, int] = {}  # by key, so that a sample has the same new id in every file
        self._scene = lru_cache(_SCENES_CACHED)(project.scenes.as_imported)  # as the loaders will find them
        self._wordings = lru_cache(_SCENES_CACHED)(project.states.wordings)
        self._dependence: dict[tuple[str, frozenset[str]], Dependence] = {}
        self._values: dict[tuple[str, str], list[str]] = {}

    def apply(self, state: State, source: Source) -> EditedRecord:
        dataset = dataset_of(source)
        edit = state.edit
        raw = self._project.samples.record(state.source.key, source.name)
        before = records.fields_of(source.layout, raw)
        after = dict(before)
        new_key = None
        retarget = None
        warnings = []
        if edit.text is not None:
            after |= dataset.with_text(after, edit.text)
        if edit.targets is not None:
            retarget = self._retarget(state, source, edit.targets)
            after |= dataset.with_target(after, retarget)
            new_key = dataset.key_after_retarget(after)
            warnings += dataset.target_warnings(retarget.scene, edit.targets)
        followed = follow(EditedRow(state.source, before, after, retarget))
        after |= followed.changes
        names = self._corrected_names(state.sample, source, after)
        if names:
            after |= names.changes
            warnings += names.warnings
        after |= dataset.settled(before, after, followed.stale)
        warnings += [f"{name} could not be brought fully up to date with the edit" for name in followed.stale]
        warnings += [f"{name} may be out of date with the edit" for name in self._maybe_stale(state, source, before)]
        if edit.box:
            warnings.append("edited boxes are in changes/boxes.json; the usual loaders ignore them")
        changes = _changes(before, after)
        if changes:
            _require_writable(state.source.key, source, records.rewritten(source.layout, raw, changes))
            warnings += dataset.record_warnings(after)
        return EditedRecord(changes, new_key, warnings + self._repeat_warnings(state))

    def _unknown_fields(self, source: Source, fields: Fields) -> Dependence:
        """Return what the fields that Reviewer does not know may depend on."""
        dataset = dataset_of(source)
        own = dataset.own_fields(fields)
        unknown = frozenset(name for name in fields if name and name not in own and not is_known(name))
        if (source.name, unknown) not in self._dependence:
            rows = (records.fields_of(source.layout, raw) for raw in self._project.samples.records(source.name))
            self._dependence[source.name, unknown] = dependence(((dataset.sample(row), row) for row in rows), unknown)
        return self._dependence[source.name, unknown]

    def _maybe_stale(self, state: State, source: Source, fields: Fields) -> list[str]:
        """Return the fields that Reviewer does not know, and that vary with what the edit has changed."""
        found = self._unknown_fields(source, fields)
        names = set(found.on_the_text if state.edit.text is not None else ())
        names.update(found.on_the_target if state.edit.targets is not None else ())
        return _filled(fields, names)

    def _corrected_names(self, sample: Sample, source: Source, fields: Fields) -> EditedRecord | None:
        """Return the new names in a record, if a curator has corrected the label of its target."""
        dataset = dataset_of(source)
        scene = self._corrected(sample.scene_id) if sample.scene_id in self._relabelled_scenes else None
        followed = with_labels(fields, dataset, scene, sample.targets) if scene else None
        if followed is None:
            return None
        maybe_stale = _filled(fields, self._unknown_fields(source, fields).on_the_label)
        warnings = list(dataset.label_warnings) if followed.changes else []
        warnings += [f"{name} could not be brought up to date with the corrected label" for name in followed.stale]
        warnings += [f"{name} may be out of date with the corrected label" for name in maybe_stale]
        return EditedRecord(followed.changes, None, warnings)

    def relabel(self, sample: Sample, source: Source) -> EditedRecord | None:
        """Apply the corrected label of its target, if there is one, to an unedited record."""
        if sample.scene_id not in self._relabelled_scenes:
            return None
        raw = self._project.samples.record(sample.key, source.name)
        before = records.fields_of(source.layout, raw)
        names = self._corrected_names(sample, source, before)
        if names is None:
            return None
        after = {**before, **names.changes}
        changes = _changes(before, after | dataset_of(source).settled(before, after, ()))
        if changes:
            _require_writable(sample.key, source, records.rewritten(source.layout, raw, changes))
        return EditedRecord(changes, None, names.warnings)

    def _retarget(self, state: State, source: Source, targets: tuple[int, ...]) -> Retarget:
        scene = self._scene(state.source.scene_id)
        if scene is None or any(target not in scene.by_id for target in targets):
            raise ReviewerError(
                f"{state.source.key}: its new target is not in this project's scenes. Import the scans."
            )
        return Retarget(
            scene,
            targets,
            free_id=lambda: self._claim_id(state.source.key, f"{scene.id}/{targets[0]}"),
            values_in=lambda column: self._values_in(source, column),
        )

    def _values_in(self, source: Source, column: str) -> Iterator[object]:
        """Yield the distinct texts of a column. The file is read lazily, and the result is cached."""
        if (source.name, column) not in self._values:
            rows = (records.fields_of(source.layout, raw) for raw in self._project.samples.records(source.name))
            texts = (value for fields in rows if isinstance(value := fields.get(column), str))
            self._values[source.name, column] = list(dict.fromkeys(texts))
        yield from self._values[source.name, column]

    @cached_property
    def _highest_ids(self) -> dict[str, int]:
        """The highest `ann_id` in use for each `scene/object_id`."""
        highest: dict[str, int] = {}
        for key in self._project.samples.keys():  # noqa: SIM118 (not a dict)
            target, _, ann_id = key.rpartition("/")
            if ann_id.isdecimal():
                highest[target] = max(highest.get(target, 0), int(ann_id))
        return highest

    def _claim_id(self, key: str, target: str) -> int:
        """Return an `ann_id` that no source row has under this target, so that no old key names a new sentence."""
        if key not in self._claimed:
            self._highest_ids[target] = self._highest_ids.get(target, -1) + 1
            self._claimed[key] = self._highest_ids[target]
        return self._claimed[key]

    def _repeat_warnings(self, state: State) -> list[str]:
        if state.edit.text is None and state.edit.targets is None:
            return []
        if self._wordings(state.source.scene_id).repeated_by(state.sample):
            return ["an edit made some rows duplicates of others"]
        if state.twins:
            return ["an edit gave some rows a sentence that another object has too"]
        return []


def _filled(fields: Fields, names: Iterable[str]) -> list[str]:
    return sorted(name for name in names if not is_blank(fields[name]))


def _changes(before: Fields, after: Fields) -> Changes:
    """Return the values that differ, each in the type and spelling that its field had."""
    written = {name: written_like(before[name], after[name]) for name in before if after[name] != before[name]}
    return {name: value for name, value in written.items() if value != before[name]}


def _require_writable(key: str, source: Source, raw: str) -> None:
    if character := records.unwritable_character(source.layout, raw):
        raise ReviewerError(
            f"{key}: its edit has {character!r} (U+{ord(character):04X}), which {source.name} cannot hold in its "
            f"encoding, {source.layout.encoding}. Edit the sample again without that character, or undo the edit."
        )
