"""Another model's predictions, matched with samples and put into their rooms' frames."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from reviewer.core.box import Array, Box
from reviewer.core.errors import ReviewerError
from reviewer.core.scenes.placing import box_around, placed
from reviewer.core.words import counted, digest
from reviewer.engines.matching import WordingMatcher, prefix_of
from reviewer.formats.results.predictions import Prediction, read_predictions
from reviewer.formats.results.proposal_boxes import proposal_boxes
from reviewer.store.project import Project


class OutsideBoxes(NamedTuple):
    """Predicted boxes by key. A miss, or a key that matches no sample, has None."""

    fingerprint: str
    by_key: dict[str, Box | None]
    notes: list[str]


def _corners(
    predictions: Mapping[str, Prediction], scene_ids: Mapping[str, str], path: Path, proposals: Path | None
) -> dict[str, Array]:
    """Return the corners of each sample's box, looking up those that a row only names."""
    corners = {key: predictions[key].boxes[0].corners for key in scene_ids if predictions[key].boxes}
    named = {key: number for key in scene_ids if (number := predictions[key].proposal) is not None}
    if named and proposals is None:
        raise ReviewerError(
            f"{path}: its picks are the numbers of a detector's proposals, not boxes. "
            "Make it a run with `reviewer import-run --proposals`, which looks them up."
        )
    if named and proposals:
        boxes = proposal_boxes(proposals, {scene_ids[key] for key in named})
        corners |= {key: box.corners for key, number in named.items() if (box := boxes[scene_ids[key]].get(number))}
    return corners


def outside_boxes(project: Project, path: Path, proposals: Path | None = None) -> OutsideBoxes:
    """Read a file or a folder of predictions. `proposals` has the boxes, where rows give only their numbers."""
    sha256, as_written = read_predictions(path, WordingMatcher(project))
    prefix = prefix_of(as_written, project)
    predictions = {prefix + key: prediction for key, prediction in as_written.items()}
    states = project.states.read(project.samples.ids(list(predictions)))
    scene_ids = {state.source.key: state.source.scene_id for state in states}
    corners = _corners(predictions, scene_ids, path, proposals)
    boxes: dict[str, Box | None] = dict.fromkeys(predictions) | {key: box_around(each) for key, each in corners.items()}

    scene_of = cache(project.scenes.as_imported)
    scenes = {key: scene for key in corners if (scene := scene_of(scene_ids[key])) and scene.objects}
    in_their_rooms = placed([corners[key] for key in scenes], list(scenes.values()), path)
    boxes |= dict(zip(scenes, in_their_rooms.boxes, strict=True))
    notes = [in_their_rooms.remark] if in_their_rooms.remark else []
    if unknown := sum(predictions[key].proposal is not None and key not in corners for key in scene_ids):
        notes.append(
            f"{proposals} lacks the picks of {counted(unknown, 'row')}, which count as misses. Is it the right file?"
        )
    if several := sum(len(prediction.boxes) > 1 for prediction in predictions.values()):
        notes.append(f"{path}: only the first box counts in {counted(several, 'row')} with several.")
    return OutsideBoxes(digest(sha256, list(boxes.values())) if proposals else sha256, boxes, notes)
