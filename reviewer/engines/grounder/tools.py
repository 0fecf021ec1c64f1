"""The agent's tools: find candidates and landmarks, check a relation, and look."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from reviewer.core.box import Array, Box
from reviewer.core.results.trace import Link, Mark, Step
from reviewer.core.scenes.scene import SceneObject
from reviewer.core.scenes.view import Tag
from reviewer.core.words import counted, listed
from reviewer.engines.geometry.check import relation_truths
from reviewer.engines.geometry.room import Room
from reviewer.engines.grounder.finders.finder import Finder, mark_of
from reviewer.engines.grounder.replies import MAX_LANDMARK_PHRASES, MAX_LOOKED_AT, Command
from reviewer.engines.runs.tasks import picture_of
from reviewer.llm.question import Picture
from reviewer.pictures.scene_pictures import ScenePictures
from reviewer.pictures.view_chooser import ViewChooser

RELATIONS = (
    "near",
    "far",
    "on",
    "supporting",
    "above",
    "under",
    "inside",
    "between",
    "left",
    "right",
    "front",
    "behind",
    "facing",
    "opposite",
)
MAX_CANDIDATES = 40  # and as many landmarks for each phrase
PAPER_DIGITS = 1  # decimal places in the boxes that the original agent sees
_DIGITS = 2
_MAX_LABELS = 60  # that are named after an empty find
_SAME_BOX = 0.5  # the IoU from which two detections are of one object
_FRAGMENT = 0.9  # the share of a box that lies within a better one's, from which it is only a part of that object


def _is_part_of(box: Box, better: Box) -> bool:
    iou = box.iou(better)
    shared = iou * (box.volume + better.volume) / (1 + iou)
    return iou >= _SAME_BOX or shared > _FRAGMENT * box.volume


def merged_detections(best_first: Sequence[SceneObject]) -> list[SceneObject]:
    """Merge the detections of each object into its best box, and join their labels: "desk or table"."""
    labels: dict[SceneObject, list[str]] = {}
    for item in best_first:
        better = next((kept for kept in labels if _is_part_of(item.box, kept.box)), item)
        labels.setdefault(better, []).append(item.label)
    return [replace(item, label=" or ".join(dict.fromkeys(names))) for item, names in labels.items()]


class ToolError(ValueError):
    """An error that is sent back to the model, which may try again."""


@dataclass(frozen=True)
class ToolResult:
    """A tool's output, as message parts for the model and as steps for the trace."""

    for_model: list[str | Picture]
    steps: list[Step]


def _nearest(item: SceneObject, landmarks: Sequence[SceneObject]) -> tuple[int, float] | None:
    """Return the index of the landmark with the nearest centre, and the distance. The item itself is skipped."""
    by_distance = {}
    for index, landmark in enumerate(landmarks):
        if landmark.box != item.box:
            by_distance[math.dist(item.box.center, landmark.box.center)] = index
    if not by_distance:
        return None
    distance = min(by_distance)
    return by_distance[distance], distance


@dataclass
class Tools:
    """The tools for one description. The model refers to the latest `candidates` by their indices."""

    finder: Finder
    scene_pictures: ScenePictures
    keeps_to_paper: bool = False
    most_pictures: int = 0  # in one request
    candidates: list[SceneObject] = field(default_factory=list)

    def use(self, command: Command) -> ToolResult:
        """Run a command. Raise ToolError if it cannot be carried out."""
        tools = {"find": self._find, "check": self._check, "look": self._look}
        return tools[command.name](command)

    def marks(self, scores: Sequence[float] = ()) -> tuple[Mark, ...]:
        """Return the candidates as trace marks, named with the ids that the model uses."""
        marks = []
        for number, item in enumerate(self.candidates):
            mark = mark_of(self.finder, item, scores[number] if scores else None)
            marks.append(replace(mark, name=f"{number}: {mark.name}"))
        return tuple(marks)

    def require_ids(self, ids: Sequence[int]) -> None:
        self._require_candidates()
        if not ids or any(not 0 <= number < len(self.candidates) for number in ids):
            raise ToolError(f"name candidates by their ids, 0 to {len(self.candidates) - 1}")

    def _require_candidates(self) -> None:
        if not self.candidates:
            raise ToolError("there are no candidates yet; look for the target first")

    def _landmarks(self, phrase: str) -> list[SceneObject]:
        found = self.finder.find(phrase, landmark=True)
        return found[:1] if self.keeps_to_paper else self._distinct(found)

    def _distinct(self, found: Sequence[SceneObject]) -> list[SceneObject]:
        """Merge duplicate detections and cap their number. True objects are never merged, even if they are nested."""
        if self.keeps_to_paper or self.finder.has_true_objects:
            return list(found[:MAX_CANDIDATES])
        return merged_detections(found)[:MAX_CANDIDATES]

    def _nothing_found(self, phrase: str) -> str:
        """Word an empty result. It lists the finder's labels, so the model can tell a wrong word from a miss."""
        labels = Counter(item.label for item in self.finder.room([]).objects if item.label)
        if self.keeps_to_paper or not labels:
            return f"nothing was found for {phrase!r}; try another word for it"
        known = ", ".join(label for label, _ in labels.most_common(_MAX_LABELS))
        return f"nothing was found for {phrase!r}. The finder has these labels in this room: {known}"

    def _landmark_marks(self, landmarks: Sequence[SceneObject]) -> tuple[Mark, ...]:
        return tuple(mark_of(self.finder, item) for item in landmarks)

    def _rounded(self, values: Sequence[float]) -> list[float]:
        digits = PAPER_DIGITS if self.keeps_to_paper else _DIGITS
        return [round(value, digits) for value in values]

    def _described(self, item: SceneObject) -> dict[str, object]:
        facts: dict[str, object] = {
            "centroid": self._rounded(item.box.center),
            "extent": self._rounded(item.box.size),
            "volume": round(item.box.volume, 3),
        }
        if not self.keeps_to_paper:
            more = {"label": item.label, "mean_rgb": item.rgb, "confidence": round(item.score or 0, _DIGITS)}
            facts |= {name: value for name, value in more.items() if value}
        return facts

    def _links_to(self, landmarks: Sequence[SceneObject]) -> tuple[Link, ...]:
        """Return a link from each candidate to its nearest landmark."""
        links = []
        for number, item in enumerate(self.candidates):
            if nearest := _nearest(item, landmarks):
                index, distance = nearest
                links.append(Link(number, index, round(distance, _DIGITS)))
        return tuple(links)

    def _landmarks_in_words(self, phrase: str, landmarks: Sequence[SceneObject]) -> dict[str, object]:
        if self.keeps_to_paper:
            centroids = [self._rounded(item.box.center) for item in landmarks]
            return {f"centroids of {phrase}": centroids or "none was found"}
        described = {number: self._described(item) for number, item in enumerate(landmarks)}
        return {f"landmarks for {phrase}": described or self._nothing_found(phrase)}

    def _find(self, command: Command) -> ToolResult:
        """Run the paper's Target Finder, then its Landmark Finder."""
        if not command.target:
            raise ToolError("give a target phrase")
        found = self._distinct(self.finder.find(command.target))
        if not found:
            raise ToolError(self._nothing_found(command.target))
        self.candidates = found
        marks = self.marks()
        facts = {number: self._described(item) for number, item in enumerate(found)}
        report: dict[str, object] = {"candidates": facts}
        if not self.keeps_to_paper:
            bounds = self.scene_pictures.scene.bounds
            report["room"] = {"from": self._rounded(bounds.low.tolist()), "to": self._rounded(bounds.high.tolist())}
        text = f"{counted(len(found), 'candidate')} for “{command.target}”."
        steps = [Step("targets", text, marks, phrase=command.target)]
        for phrase in command.landmarks[:MAX_LANDMARK_PHRASES]:
            landmarks = self._landmarks(phrase)
            links = self._links_to(landmarks)
            for link in links:
                facts[link.candidate][f"distance to {phrase}"] = link.metres
                if not self.keeps_to_paper:
                    gap = found[link.candidate].box.gap(landmarks[link.landmark].box)
                    facts[link.candidate][f"gap to {phrase}"] = round(gap, _DIGITS)
                    facts[link.candidate][f"nearest {phrase}"] = link.landmark
            report |= self._landmarks_in_words(phrase, landmarks)
            text = f"{counted(len(landmarks), 'landmark')} for “{phrase}”."
            steps.append(Step("landmarks", text, marks, self._landmark_marks(landmarks), links=links, phrase=phrase))
        return ToolResult([json.dumps(report)], steps)

    def _landmarks_to_check(self, command: Command) -> list[list[SceneObject]]:
        """Validate a `check` command, and return the objects found for each of its landmark phrases."""
        needed = 2 if command.relation == "between" else 1
        if command.relation not in RELATIONS or len(command.landmarks) != needed:
            raise ToolError(f"give one landmark (two for between) and one of these relations: {', '.join(RELATIONS)}")
        groups = []
        for phrase in command.landmarks:
            landmarks = self._landmarks(phrase)
            if not landmarks:
                raise ToolError(self._nothing_found(phrase))
            groups.append(landmarks)
        return groups

    def _check(self, command: Command) -> ToolResult:
        """Ask the geometry engine how true a relation is of each candidate."""
        self._require_candidates()
        groups = self._landmarks_to_check(command)
        relation = command.relation or ""
        landmarks = [item for group in groups for item in group]
        rest = self.finder.room([]).objects  # these give the room its walls
        room = Room([*self.candidates, *landmarks, *rest])
        # The rows in that room of the candidates, and of the landmarks for the first and the second phrase.
        rows = np.arange(len(self.candidates))
        first = len(rows) + np.arange(len(groups[0]))
        second = len(rows) + np.arange(len(first), len(landmarks))

        truths: Array  # candidates by the first phrase's landmarks
        if relation == "between":
            truths = relation_truths.between(room, rows, first, second).max(axis=2)
        else:
            truths = relation_truths.holds(room, relation)[rows][:, first]
        # "Far from the door" must hold of every door. Other relations need hold of only one.
        deciding = truths.argmin(axis=1) if relation == "far" else truths.argmax(axis=1)
        scores = truths[rows, deciding].round(_DIGITS).tolist()
        gaps = room.gap[rows, first[deciding]].tolist()
        links = tuple(Link(row, int(deciding[row]), round(gap, _DIGITS)) for row, gap in enumerate(gaps))

        question = f"{relation} {listed(command.landmarks)}"
        text = f"Asked the geometry engine about “{question}”."
        step = Step("relation", text, self.marks(scores), self._landmark_marks(landmarks), links=links)
        return ToolResult([json.dumps({question: dict(enumerate(scores))})], [step])

    def _look(self, command: Command) -> ToolResult:
        """Show the model the best view of each of a few candidates."""
        ids = list(dict.fromkeys(command.candidates))[:MAX_LOOKED_AT]
        self.require_ids(ids)
        pictures = self.scene_pictures
        if not self.most_pictures:
            raise ToolError("there are no pictures to look at")
        chooser = ViewChooser(pictures, [replace(item, id=number) for number, item in enumerate(self.candidates)])
        for_model: list[str | Picture] = []
        if len(ids) > self.most_pictures:
            ids = ids[: self.most_pictures]
            for_model.append(f"Only {self.most_pictures} can be shown at a time.")
        views = []
        for number in ids:
            chosen = chooser.views_of(number)
            if not chosen:
                for_model.append(f"No view shows candidate {number}.")
                continue
            view = chosen[0].tagged([Tag(number, str(number), self.candidates[number].box)])
            views.append(view)
            for_model.append(f"Candidate {number}, outlined in yellow:")
            for_model.append(picture_of(pictures, view))
        marks = self.marks()
        step = Step("look", f"Looked at {listed(ids)}.", tuple(marks[number] for number in ids), views=tuple(views))
        return ToolResult(for_model, [step])
