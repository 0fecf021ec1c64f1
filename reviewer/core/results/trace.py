"""What a grounding run did, step by step."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from reviewer.core.box import Box
from reviewer.core.scenes.scene import Scene
from reviewer.core.scenes.view import View

StepKind: TypeAlias = Literal["plan", "thought", "targets", "landmarks", "relation", "look", "error", "choice"]
Outcome: TypeAlias = Literal["chosen", "several_fit", "nothing_fits", "failed"]

AGREEING_IOU = 0.25  # the least IoU at which a box counts as the target
MAX_RANKING = 5  # boxes that a trace keeps in its ranking


@dataclass(frozen=True, slots=True)
class Mark:
    """A named box that a step points out: a candidate, a landmark or the pick."""

    name: str
    box: Box
    object_id: int | None = None  # only where the box is one of the scene's true objects
    score: float | None = None


@dataclass(frozen=True, slots=True)
class Link:
    """A distance between a step's candidate and one of its landmarks, both by index."""

    candidate: int
    landmark: int
    metres: float


@dataclass(frozen=True, slots=True)
class Step:
    """One thing that a grounder thought or did, with the boxes that it was about."""

    kind: StepKind
    text: str
    candidates: tuple[Mark, ...] = ()
    landmarks: tuple[Mark, ...] = ()
    links: tuple[Link, ...] = ()
    phrase: str | None = None  # what the finder was asked for
    views: tuple[View, ...] = ()


@dataclass(frozen=True, slots=True)
class Trace:
    """A grounder's steps on one description, and its ranking of boxes, best first."""

    outcome: Outcome
    steps: tuple[Step, ...] = ()
    ranking: tuple[Mark, ...] = ()

    @property
    def pick(self) -> Mark | None:
        return self.ranking[0] if self.ranking else None

    @classmethod
    def failed(cls, reason: str) -> "Trace":
        return cls("failed", (Step("error", reason),))

    @property
    def failure(self) -> str | None:
        """The reason why the grounder failed, or None if it did not."""
        if self.outcome != "failed":
            return None
        return self.steps[-1].text if self.steps else "No reason was given."

    def agrees(self, targets: Sequence[int], scene: Scene | None) -> bool:
        """Return whether the pick is a target: the same object, or a box with an IoU of AGREEING_IOU or more."""
        if scene is None or self.pick is None or not targets:
            return self.outcome == "nothing_fits" and not targets
        if self.pick.object_id is not None:
            return self.pick.object_id in map(scene.original, targets)
        boxes = [scene.by_id[target].box for target in targets if target in scene.by_id]
        return any(self.pick.box.iou(box) >= AGREEING_IOU for box in boxes)
