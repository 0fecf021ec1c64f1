"""Reasons as the window gives them: in a few words or whole, with each object called by its tag."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from reviewer.core.results.run import GEOMETRY
from reviewer.core.results.verdict import Cause
from reviewer.core.scenes.scene import Scene
from reviewer.core.words import numbered
from reviewer.engines.geometry.repair.repairs import Repair
from reviewer.gui.state.colouring import Words, WordsRole, change_in_brief

_MOST_RIVALS = 3  # that a brief reason names
_BRIEFLY: dict[Cause | None, str] = {
    "several_fit": "others fit too",
    "another_fits_better": "another fits better",
    "cannot_tell": "others may fit too",
    "depends_on_viewpoint": "depends on where one stands",
    "paradox": "cannot single one out",
    "nothing_fits": "nothing fits",
    "wrong_class": "names another kind of thing",
    "false_attribute": "its looks differ",
    "false_relation": "its place differs",
    "missing_landmark": "a landmark is missing",
}
_OF_RIVALS: dict[Cause | None, tuple[str, str]] = {  # of one, and of several
    "several_fit": ("fits too", "fit too"),
    "another_fits_better": ("fits better", "fit better"),
    "cannot_tell": ("may fit too", "may fit too"),
}


@dataclass(frozen=True)
class Tags:
    """The numbers that a scene's objects have on screen, and which of them are one sample's targets and rivals."""

    scene: Scene | None
    numbers: Mapping[int, str]
    targets: Collection[int] = ()
    rivals: Sequence[int] = ()

    def of(self, object_id: int) -> Words:
        """Return an object's number as a tag, or else its label."""
        if object_id not in self.numbers:
            item = self.scene.by_id.get(object_id) if self.scene else None
            return Words(f"the {item.label}" if item else f"#{object_id}", object_ids=(object_id,))
        role: WordsRole = "rival tag" if object_id in self.rivals else "peer tag"
        return Words(
            f"\u00a0{self.numbers[object_id]}\u00a0", "target tag" if object_id in self.targets else role, (object_id,)
        )

    def whole(self, text: str) -> list[Words]:
        """Put tags in place of names such as "chair #12"."""
        text = re.sub(r"(#\d+ and) \d+ more", r"\1 others", text)  # a count would pass for a tag
        parts = []
        start = 0
        for found in re.finditer(r"#(\d+)\b", text):
            object_id = int(found[1])
            item = self.scene.by_id.get(object_id) if self.scene else None
            before = text[start : found.start()]
            if item is None:
                continue
            is_about_its_kind = before.endswith(f"the target is {item.label} ") and object_id in self.numbers
            if before.lower().endswith(f"{item.label} ".lower()) and not is_about_its_kind:
                before = before[: -len(item.label) - 1]
            parts += [Words(before), self.of(object_id)]
            start = found.end()
        parts = [part for part in [*parts, Words(text[start:])] if part.text]
        if parts and not parts[0].role:
            parts[0] = Words(parts[0].text[:1].upper() + parts[0].text[1:], object_ids=parts[0].object_ids)
        return parts

    def briefly(self, cause: Cause | None) -> list[Words]:
        rivals = self.rivals[:1] if cause == "another_fits_better" else self.rivals
        if cause not in _OF_RIVALS or not 0 < len(rivals) <= _MOST_RIVALS or not set(rivals) <= self.numbers.keys():
            return [Words(_BRIEFLY.get(cause, "doubtful"), "reason")]
        parts = []
        for object_id in sorted(rivals, key=self.numbers.__getitem__):
            parts += [self.of(object_id), Words(" ")]
        return [*parts, Words(_OF_RIVALS[cause][len(rivals) > 1], "reason")]

    def repair(self, repair: Repair, description: str) -> list[Words]:
        """Summarise a repair, with where its words come from and any caution."""
        if repair.text is None:
            ending = "the targets" if repair.targets else "the target"
            parts = self.whole(f"Make {numbered(repair.new_targets)} {ending}")
        else:
            parts = change_in_brief(description, repair.text)
        if repair.source:
            parts.append(Words("  from another writer", "aside"))
        elif repair.engine not in (GEOMETRY, None):
            parts.append(Words(f"  by {repair.engine}, checked blind", "aside"))
        return [*parts, *(Words(f"  {caution}", "caution") for caution in repair.cautions)]
