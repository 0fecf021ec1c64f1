"""Finds what is missing or odd in samples and scenes. Findings are only listed; nothing is dropped for them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from reviewer.core.sample import Sample, Wordings
from reviewer.core.scenes.frame_check import frame_faults
from reviewer.core.scenes.scene import Finding, FindingKind, Scene
from reviewer.core.words import counted, numbered
from reviewer.curation.imports.importing import Import
from reviewer.formats.descriptions.annotations import repeated_key
from reviewer.formats.scenes.reading import UNREAD_KINDS
from reviewer.formats.scenes.scene_sources import has_coarse_labels
from reviewer.store.project import Project

# The project may not keep such a scene, so only its import can name it.
LEFT_OUT_KINDS: tuple[FindingKind, ...] = (*UNREAD_KINDS, "incomplete scan")
# These keep samples from being judged or loaded, or open them again.
SERIOUS_KINDS: tuple[FindingKind, ...] = (
    *LEFT_OUT_KINDS,
    "missing scene",
    "another up axis",
    "not in metres",
    "unknown object id",
    "duplicate key",
    "objects renumbered",
)


def _check_scan(scene: Scene) -> Iterator[Finding]:
    yield from scene.findings
    for fault in frame_faults(scene):
        yield replace(fault, detail=f"{fault.detail}. Until then it gets no scores")
    if count := sum(item.is_approximate for item in scene.distinct):
        detail = (
            f"instance_id_to_loc gives the mean of the points, not the box's middle, for {counted(count, 'object')}; "
            "import the scan or pcd_with_global_alignment too"
        )
        yield Finding("approximate boxes", scene.id, detail)
    if scene.files.geometry and not Path(scene.files.geometry).exists():
        yield Finding("scan is gone", scene.id, f"{scene.files.geometry}; see `reviewer relocate`")


def _check_description(sample: Sample, wordings: Wordings, *, is_repeat: bool) -> Iterator[Finding]:
    if not sample.description:
        yield Finding("empty description", sample.key)
    elif twins := wordings.with_twins(sample).twins:
        yield Finding("same text on two objects", sample.key, f"also on {numbered(twins)}")
    elif is_repeat:
        yield Finding("repeated description", sample.key)


def _check_targets(sample: Sample, scene: Scene) -> Iterator[Finding]:
    if unknown := [target for target in sample.targets if target not in scene.by_id]:
        yield Finding("unknown object id", sample.key, f"{scene.id} has no {numbered(unknown)}")
    elif sample.label and len(sample.targets) == 1 and not has_coarse_labels(scene.origin):
        label = scene.by_id[sample.targets[0]].label
        if label != sample.label:
            yield Finding("name mismatch", sample.key, f"{sample.label} in the file, {label} in the scene")


def _check_scene(scene_id: str, scene: Scene | None, samples: Sequence[Sample]) -> Iterator[Finding]:
    """Check one scene, and all the samples about it."""
    if scene is None:
        yield Finding("missing scene", scene_id, f"{counted(len(samples), 'sample')} cannot be judged")
    else:
        yield from _check_scan(scene)
    wordings = Wordings.of(samples)
    seen = set()
    for sample in samples:
        first_key = repeated_key(sample.key)
        if first_key is not None:
            yield Finding("duplicate key", first_key, f"kept as {sample.key}")
        content = (sample.description, sample.targets)
        yield from _check_description(sample, wordings, is_repeat=content in seen)
        seen.add(content)
        if scene is not None:
            yield from _check_targets(sample, scene)


def check_import(plan: Import, project: Project | None = None) -> list[Finding]:
    """Check what an import brings. `project` has the scenes of earlier imports."""
    by_scene: dict[str, list[Sample]] = defaultdict(list)
    for sample in dict.fromkeys(sample for annotations in plan.files for sample in annotations.samples):
        by_scene[sample.scene_id].append(sample)
    findings = list(plan.findings)
    for scene_id in sorted({*by_scene, *plan.scenes}):
        scene = plan.scenes.get(scene_id)
        if scene is None and project:
            scene = project.scenes.as_imported(scene_id)
        findings += _check_scene(scene_id, scene, by_scene[scene_id])
    return findings


def check_project(project: Project) -> list[Finding]:
    """Test the project's file, and check its samples as they were imported."""
    project.db.check()
    states = project.states.read(project.states.by_scene(project.states.select()))
    findings: list[Finding] = []
    for scene_id, of_scene in groupby(states, key=lambda state: state.source.scene_id):
        samples = [state.source for state in of_scene]
        findings += _check_scene(scene_id, project.scenes.as_imported(scene_id), samples)
    return findings


def by_kind(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    """Group findings by kind, with the serious kinds first."""
    groups: dict[str, list[Finding]] = {kind: [] for kind in SERIOUS_KINDS}
    for finding in findings:
        groups.setdefault(finding.kind, []).append(finding)
    return {kind: group for kind, group in groups.items() if group}
