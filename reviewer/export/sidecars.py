"""The extra files of an export, which hold what the datasets' own formats have no field for."""

import csv
import io
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from reviewer.core.box import Box
from reviewer.core.decisions.decision import NO_EDIT, last_words
from reviewer.core.errors import ReviewerError
from reviewer.core.sample import Sample
from reviewer.core.scenes.frame import Frame
from reviewer.export.difficulty import unique_flags
from reviewer.export.origins import Origin
from reviewer.export.plan import ExportPlan
from reviewer.formats.descriptions import multi3drefer
from reviewer.formats.descriptions.annotations import dataset_of
from reviewer.formats.scenes.preprocessed import array_bytes, read_array
from reviewer.formats.tables.csv_records import as_text
from reviewer.store.project import Project
from reviewer.store.tables import meta

_ROW_MAP_COLUMNS = ("file", "key", "source_row", "outcome", "row", "new_key", "unique_in_source")
_CHANGE_COLUMNS = ("new_text", "new_target", *Origin._fields)
# A row of ScanRefer's box arrays is a box of six numbers, a class and an object id.
_BOX_ARRAY_ENDING = "_aligned_bbox.npy"
_BOX_ARRAY_COLUMNS = 8
_OBJECT_ID_COLUMN = 7


@dataclass(frozen=True)
class RowMap:
    """`changes/rows.csv`, which tells what became of every source row."""

    content: bytes
    flipped: list[str]  # the keys that a loader will now call unique instead of multiple, or the other way round


def json_bytes(value: object) -> bytes:
    return (json.dumps(value, indent=1) + "\n").encode()


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(as_text, row) for row in rows)
    return text.getvalue().encode()


def _with_new_labels(project: Project, plan: ExportPlan) -> dict[str, Sample]:
    """Return, by key, the samples that have a new target or whose target has a new label, with that label."""
    scene_of = cache(project.scenes.get)
    samples = {}
    for row in plan.rows():
        state = plan.edited.get(row.key)
        sample = state.sample if state else row.sample
        scene = scene_of(sample.scene_id) if row.changes and sample.targets else None
        item = scene.by_id.get(sample.targets[0]) if scene else None
        if scene and item:
            is_relabelled = item.label != scene.as_imported().by_id[item.id].label
            if is_relabelled or sample.targets != row.sample.targets:
                samples[row.key] = replace(sample, label=item.label)
    return samples


def row_map(project: Project, plan: ExportPlan) -> RowMap:
    label_map = project.meta.get(meta.LABEL_MAP)
    changed = _with_new_labels(project, plan)
    flipped: list[str] = []

    def lines() -> Iterator[Sequence[object]]:
        yield *_ROW_MAP_COLUMNS, *_CHANGE_COLUMNS
        for source, rows in plan.files:
            kept = [row for row in rows if row.is_kept]
            was_unique = unique_flags((row.sample for row in rows), label_map)
            if dataset_of(source).derives_unique_flags:
                is_unique = unique_flags((changed.get(row.key, row.sample) for row in kept), label_map)
                flipped.extend(key for key in is_unique if is_unique[key] != was_unique[key])
            new_numbers = {row.key: number for number, row in enumerate(kept)}
            for number, row in enumerate(rows):
                new_key = row.exported_key if row.is_kept else None
                place = (source.name, row.key, number, row.outcome, new_numbers.get(row.key), new_key)
                edit = plan.edited[row.key].edit if row.key in plan.edited else NO_EDIT
                new_target = " ".join(map(str, edit.targets or ()))
                yield *place, was_unique[row.key], edit.text, new_target, *row.origin

    return RowMap(csv_bytes(lines()), flipped)


def edited_boxes(project: Project, plan: ExportPlan) -> list[dict[str, object]]:
    """Return the records of `changes/boxes.json`, with the up axis and the unit of the user's scans."""
    records: list[dict[str, object]] = []
    for sample in (state.sample for state in plan.edited.values()):
        if sample.box:
            box = project.scenes.frame_of(sample.scene_id).from_standard(sample.box)
            records.append(
                {"key": sample.key, "scene_id": sample.scene_id, "object_id": sample.targets[0], "box": box.numbers}
            )
    return records


def as_multi3drefer(project: Project, plan: ExportPlan) -> list[dict[str, object]]:
    """Return Multi3DRefer records for samples that now have several targets or none, which their format forbids."""
    keys = {row.key for row in plan.rows() if row.outcome == "not one target"}
    next_ann_ids: Counter[str] = Counter()
    converted = []
    for state in plan.edited.values():
        sample = state.sample
        if sample.key in keys and (scene := project.scenes.get(sample.scene_id)):
            record = multi3drefer.record(sample, scene, next_ann_ids[scene.id])
            converted.append(record | {"source_key": sample.key})
            next_ann_ids[scene.id] += 1
    return converted


def _boxes_by_scene(plan: ExportPlan) -> dict[str, dict[int, Box]]:
    """Return the edited boxes by scene and object id. A correction of the object outranks a sample's edit."""
    by_scene: dict[str, dict[int, Box]] = defaultdict(dict)
    corrected = {(item.scene_id, item.object_id): item.box for item in plan.objects if item.box}
    for (scene_id, object_id), box in corrected.items():
        by_scene[scene_id][object_id] = box
    for state in plan.edited.values():
        sample = state.sample
        if sample.box is None or (sample.scene_id, sample.targets[0]) in corrected:
            continue
        first_box = by_scene[sample.scene_id].setdefault(sample.targets[0], sample.box)
        if first_box != sample.box:
            raise ReviewerError(f"{sample.key}: another sample gives this object a different box. Make them agree.")
    return by_scene


def _patched_box_array(path: Path, boxes: dict[int, Box], frame: Frame) -> bytes:
    table = np.array(read_array(path))
    has_right_shape = table.ndim == 2 and table.shape[1] == _BOX_ARRAY_COLUMNS
    for object_id, box in boxes.items():
        if not has_right_shape or object_id not in table[:, _OBJECT_ID_COLUMN]:
            raise ReviewerError(f"{path}: expected {_BOX_ARRAY_COLUMNS} columns, and a row for object {object_id}.")
        table[table[:, _OBJECT_ID_COLUMN] == object_id, :6] = frame.from_standard(box).numbers
    return array_bytes(table)


def patched_box_arrays(project: Project, plan: ExportPlan, folder: Path) -> dict[str, bytes]:
    """Return, by name, copies of ScanRefer's `_aligned_bbox.npy` files that hold the edited boxes."""
    # Looked up among the folder's files, so that a scene id cannot cause path traversal.
    files = {path.name: path for path in folder.glob(f"*{_BOX_ARRAY_ENDING}")}
    patched = {}
    for scene_id, boxes in _boxes_by_scene(plan).items():
        name = scene_id + _BOX_ARRAY_ENDING
        if name not in files:
            raise ReviewerError(f"{folder} has no {name} to patch.")
        patched[name] = _patched_box_array(files[name], boxes, project.scenes.frame_of(scene_id))
    return patched


def _score_rows(project: Project) -> Iterator[dict[str, object]]:
    """Yield a row for each sample, with every jury's score of it as imported. Curators are numbered, not named."""
    juries = sorted(project.runs.all("jury"), key=lambda run: run.id)
    scores_by_column = {f"score_{run.engine}_{run.id}": project.runs.scores(run) for run in juries}
    histories = project.decisions.by_key()
    curators = sorted({decision.curator for history in histories.values() for decision in history})
    numbers = {curator: number for number, curator in enumerate(curators, 1)}
    for state in project.states.each():
        source = state.source
        sample = state.sample
        decisions = last_words(histories.get(source.key, []))
        actions = [f"curator {numbers[decision.curator]}: {decision.action}" for decision in decisions]
        reasons = {decision.reason for decision in decisions if decision.reason}
        yield {
            "key": source.key,
            "scene_id": source.scene_id,
            "source_object_ids": " ".join(map(str, source.targets)),
            "source_description": source.description,
            "object_ids": " ".join(map(str, sample.targets)),
            "description": sample.description,
            "status": state.status,
            "decisions": "; ".join(sorted(actions)),
            "reasons": " ".join(sorted(reasons)),
            "score": state.score,
            "cause": state.cause or "",
            "grounded_id": state.grounded_id,
            **{column: scores.get(source.key) for column, scores in scores_by_column.items()},
            "stale": state.score_stale is not None,
        }


def _header_and_values(project: Project) -> Iterator[Sequence[object]]:
    for number, row in enumerate(_score_rows(project)):
        if number == 0:
            yield list(row)
        yield list(row.values())


def as_csv(project: Project) -> bytes:
    return csv_bytes(_header_and_values(project))


def as_json_lines(project: Project) -> bytes:
    return b"".join(f"{json.dumps(row)}\n".encode() for row in _score_rows(project))
