"""What a grounder picked, told in the scene's own terms."""

from dataclasses import dataclass

from reviewer.core.sample import Sample
from reviewer.core.scene import Scene
from reviewer.core.trace import Mark, Trace
from reviewer.store.runs import Result

_ON_AN_OBJECT = 0.1  # the IoU from which a box is named after an object


@dataclass(frozen=True)
class NamedPick:
    """One run's pick, beside a sample's target."""

    run_name: str
    mark: Mark
    name: str
    iou: float | None  # with the target, where the scene has that
    agrees: bool

    @property
    def label(self) -> str:
        return self.run_name if self.iou is None else f"{self.run_name}: IoU {self.iou:.2f}"


def _name(mark: Mark, scene: Scene | None) -> str:
    """A detector's box, or an imported one, is named after the object that it covers best."""
    if mark.object_id is not None or scene is None or not scene.distinct:
        return mark.name
    best = max(scene.distinct, key=lambda item: mark.box.iou(item.box))
    return f"a box on {scene.name(best.id)}" if mark.box.iou(best.box) >= _ON_AN_OBJECT else "a box on no object"


def named_pick(result: Result[Trace], sample: Sample, scene: Scene | None) -> NamedPick | None:
    mark = result.value.pick
    if mark is None:
        return None
    targets = [scene.by_id[target].box for target in sample.targets if scene and target in scene.by_id]
    return NamedPick(
        run_name=result.run.name,
        mark=mark,
        name=_name(mark, scene),
        iou=max(map(mark.box.iou, targets), default=None),
        agrees=result.value.agrees(sample.targets, scene),
    )
