"""Samples and corrected objects as plain values, for scripts. Fields may be added here, but never removed."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import TypedDict

from reviewer.core.choices import Listener, Status
from reviewer.core.decisions.correction import Aspect, CorrectedObject, Correction, settle_objects
from reviewer.core.results.run import Staleness
from reviewer.core.results.verdict import Cause
from reviewer.core.scenes.frame import STANDARD_FRAME, Frame
from reviewer.core.selection import Selection
from reviewer.core.words import listed
from reviewer.store.project import Project
from reviewer.store.tables.states import State


class ListedSample(TypedDict):
    """A line of `reviewer list --json`."""

    key: str
    scene_id: str
    object_ids: list[int]
    description: str
    status: Status
    score: float | None
    cause: Cause | None
    engine: str | None
    stale: bool
    stale_because: str | None
    grounded_id: int | None
    grounded_box: list[float] | None
    grounded_by: str | None
    grounded_stale: bool
    listener: Listener | None


def name_of(stale: Staleness | None) -> str | None:
    return stale.value if stale else None


def run_names(project: Project) -> dict[str | None, str]:
    return {run.id: run.name for run in project.runs.all()}


def listed_sample(state: State, names: Mapping[str | None, str], frame: Frame) -> ListedSample:
    sample = state.sample
    return {
        "key": sample.key,
        "scene_id": sample.scene_id,
        "object_ids": list(sample.targets),
        "description": sample.description,
        "status": state.status,
        "score": state.score,
        "cause": state.cause,
        "engine": names.get(state.jury_run),
        "stale": state.score_stale is not None,
        "stale_because": name_of(state.score_stale),
        "grounded_id": state.grounded_id,
        "grounded_box": frame.from_standard(state.grounded_box).numbers if state.grounded_box else None,
        "grounded_by": names.get(state.ground_run),
        "grounded_stale": state.pick_stale is not None,
        "listener": state.listener,
    }


def listing(project: Project, selection: Selection) -> Iterator[ListedSample]:
    names = run_names(project)
    frame_of = cache(project.scenes.frame_of)
    return (listed_sample(state, names, frame_of(state.source.scene_id)) for state in project.states.each(selection))


class ListedObject(TypedDict):
    """A line of `reviewer corrections --json`. A part that stands as it was imported is null or empty."""

    scene_id: str
    object_id: int
    box: list[float] | None
    label: str | None
    other_names: list[str]
    conflicts: list[Aspect]


def listed_object(item: CorrectedObject, frame: Frame = STANDARD_FRAME) -> ListedObject:
    return {
        "scene_id": item.scene_id,
        "object_id": item.object_id,
        "box": frame.from_standard(item.box).numbers if item.box else None,
        "label": item.label,
        "other_names": list(item.names),
        "conflicts": sorted({correction.aspect for correction in item.conflicts}),
    }


def object_now(project: Project, scene_id: str, object_id: int) -> ListedObject:
    scene = project.scenes.get(scene_id)
    object_id = scene.original(object_id) if scene else object_id
    settled = settle_objects(project.corrections.of_object(scene_id, object_id))
    item = settled[0] if settled else CorrectedObject(scene_id, object_id)
    return listed_object(item, project.scenes.frame_of(scene_id))


def changes_in_words(item: ListedObject) -> str:
    parts = []
    if item["label"]:
        parts.append(f"labelled {item['label']}")
    if item["other_names"]:
        parts.append(f"also called {listed(item['other_names'])}")
    if item["box"]:
        parts.append("box corrected")
    if item["conflicts"]:
        parts.append(f"in conflict over its {listed(item['conflicts'])}")
    return "; ".join(parts) or "as imported"


def correction_in_words(correction: Correction) -> str:
    if correction.label:
        return f"labelled {correction.label}"
    if correction.names:
        return f"also called {listed(correction.names)}"
    if correction.box:
        centre = ", ".join(f"{value:.2f}" for value in correction.box.center)
        size = " × ".join(f"{value:.2f}" for value in correction.box.size)
        return f"a box of {size} m at ({centre})"
    return f"{correction.aspect} as imported"


def object_line(item: ListedObject) -> str:
    return f"{item['scene_id']} #{item['object_id']}: {changes_in_words(item)}"
