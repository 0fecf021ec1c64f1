"""Writing the cleaned split. The same project and options give the same bytes."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import Progress
from reviewer.core.sample import Source
from reviewer.core.system.files import MANIFEST, write_file
from reviewer.export import sidecars
from reviewer.export.companions import Companion, paired_with
from reviewer.export.manifest import Manifest, export_folder, fingerprints, manifest_of
from reviewer.export.origins import origin_counts
from reviewer.export.patch import FilePatch, Patch, sha256
from reviewer.export.plan import ExportPlan, PlannedFile, Policy, object_entry, plan_export
from reviewer.formats.descriptions.annotations import dataset_of
from reviewer.formats.tables.cells import Changes
from reviewer.store.project import Project

# Each file's name within the export, and its content. They are made one at a time, since each may be large.
_Files: TypeAlias = Iterator[tuple[str, bytes]]

_FLIPPED = "some kept rows flip between unique and multiple; changes/rows.csv has their original flags"


@dataclass(frozen=True)
class Extras:
    """What an export writes only when it is asked to."""

    subsets: bool = False  # toxic/ and control/
    seed: int = 0  # of the control split
    tables: bool = False  # tables/
    box_arrays: Path | None = None  # the folder of box arrays, of which patched copies go to boxes/
    companions: Sequence[Path] = ()  # files with an entry for each row of a source


def _patch(source: Source, drop: list[int], change: dict[int, Changes]) -> FilePatch:
    encoding = source.layout.source_encoding
    return FilePatch(name=source.name, source_sha256=source.sha256, encoding=encoding, drop=drop, change=change)


def _patched(project: Project, source: Source, patch: FilePatch) -> bytes:
    return patch.applied(source.layout, project.samples.records(source.name))


def _cleaning_patch(file: PlannedFile) -> FilePatch:
    drop = [number for number, row in enumerate(file.rows) if not row.is_kept]
    change = {number: row.changes for number, row in enumerate(file.rows) if row.changes}
    return _patch(file.source, drop, change)


def _subsets(project: Project, file: PlannedFile, companions: Sequence[Companion], seed: int) -> _Files:
    """Yield the toxic split (the dropped rows) and the control split (as many rows dropped at random)."""
    source, rows = file
    kept = [number for number, row in enumerate(rows) if row.is_kept]
    at_random = random.Random(f"{seed} {source.sha256}").sample(range(len(rows)), len(rows) - len(kept))
    for folder, drop in (("toxic", kept), ("control", at_random)):
        yield f"{folder}/{source.name}", _patched(project, source, _patch(source, drop=drop, change={}))
        yield from ((f"{folder}/{companion.name}", companion.without(drop)) for companion in companions)


def _companions_by_source(plan: ExportPlan, paths: Sequence[Path]) -> dict[str, list[Companion]]:
    samples = {file.source.name: [row.sample for row in file.rows] for file in plan.files} if paths else {}
    by_source = defaultdict(list)
    for companion in map(Companion, paths):
        by_source[paired_with(companion, samples)].append(companion)
    return by_source


def _cut_companions(plan: ExportPlan, file: PlannedFile, companions: Sequence[Companion], drop: list[int]) -> _Files:
    edited = [row.key for row in file.rows if row.changes and row.is_edited]
    for companion in companions:
        yield companion.name, companion.without(drop)
        if edited:
            warning = (
                f"edited rows need their entries in {companion.name} made again; changes/rows.csv has their numbers"
            )
            plan.warnings[warning] = edited


def _splits(project: Project, plan: ExportPlan, extras: Extras) -> _Files:
    """Yield the cleaned files, and the patch that rebuilds them."""
    patches = []
    companions = _companions_by_source(plan, extras.companions)
    for file in plan.files:
        source = file.source
        patch = _cleaning_patch(file)
        cleaned = _patched(project, source, patch)
        patch.sha256 = sha256(cleaned)
        patch.origins = dict(origin_counts(row.origin for row in file.rows))
        patches.append(patch)
        yield source.name, cleaned
        scene_ids = {row.sample.scene_id for row in file.rows if row.is_kept}
        yield from dataset_of(source).side_files(source.name, scene_ids).items()
        yield from _cut_companions(plan, file, companions[source.name], patch.drop)
        if extras.subsets:
            yield from _subsets(project, file, companions[source.name], extras.seed)
    objects = [object_entry(item, project.scenes.frame_of(item.scene_id)) for item in plan.objects]
    whole_patch = Patch(reviewer_patch=1, files=patches, objects=objects)
    yield "changes/patch.json", sidecars.json_bytes(whole_patch.as_json())
    yield from whole_patch.object_files().items()


def _files(project: Project, plan: ExportPlan, extras: Extras) -> _Files:
    """Yield every file except the manifest. Warnings that arise meanwhile are added to the plan."""
    yield from _splits(project, plan, extras)
    row_map = sidecars.row_map(project, plan)
    yield "changes/rows.csv", row_map.content
    if row_map.flipped:
        plan.warnings[_FLIPPED] = row_map.flipped
    if boxes := sidecars.edited_boxes(project, plan):
        yield "changes/boxes.json", sidecars.json_bytes(boxes)
    if converted := sidecars.as_multi3drefer(project, plan):
        yield "changes/multi3drefer.json", sidecars.json_bytes(converted)
    if extras.box_arrays:
        for name, content in sidecars.patched_box_arrays(project, plan, extras.box_arrays).items():
            yield f"boxes/{name}", content
    if extras.tables and plan.files:
        yield "tables/scores.csv", sidecars.as_csv(project)
        yield "tables/scores.jsonl", sidecars.as_json_lines(project)


def export_split(
    project: Project, folder: Path, policy: Policy, extras: Extras | None = None, *, progress: Progress | None = None
) -> Manifest:
    """Write the cleaned split, and return its manifest."""
    extras = extras or Extras()
    progress = progress or Progress()
    plan = plan_export(project, policy)
    progress.raise_if_cancelled()
    if inside := [path for path in extras.companions if path.resolve().is_relative_to(folder.resolve())]:
        raise ReviewerError(f"{folder} holds the companion file {inside[0].name}. Give the original, from elsewhere.")
    with export_folder(folder, [file.source for file in plan.files]) as staged:
        for name, content in _files(project, plan, extras):
            progress.raise_if_cancelled()
            if name == MANIFEST or (staged / name).exists():
                raise ReviewerError(
                    f"Two files of the export would be called {name}. Import the source under another name."
                )
            write_file(staged / name, content)
        control_seed = extras.seed if extras.subsets else None
        manifest = manifest_of(project, plan, fingerprints(staged), control_seed)
        write_file(staged / MANIFEST, sidecars.json_bytes(manifest))
        progress.raise_if_cancelled()
    return manifest
