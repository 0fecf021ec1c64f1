"""What a dataset's module provides: how to read a record, what an edit changes in it, and what its loaders expect."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from reviewer.core.sample import Sample, Stimulus
from reviewer.core.scenes.scene import STRUCTURE, Scene
from reviewer.formats.tables.cells import Changes, Fields

_LOADED_BOXES = 128  # ScanRefer's loader, and those built on it, read no more of a scene
# The words by which ReferIt3D calls a description view-dependent.
_VIEW_WORDS = frozenset(
    {"front", "behind", "back", "right", "left", "facing", "leftmost", "rightmost", "looking", "across"}
)


def has_view_word(description: str) -> bool:
    return not _VIEW_WORDS.isdisjoint(re.findall(r"[a-z]+", description.lower()))


def is_easy(distractors: Collection[int]) -> bool:
    """Return whether ReferIt3D calls a sample easy: it has at most one distractor."""
    return len(distractors) <= 1


def _is_structure(label: str) -> bool:
    """Return whether a label's NYU40 class is wall, floor or ceiling. "shower walls" counts as a wall."""
    return label.rpartition(" ")[2].removesuffix("s") in STRUCTURE


def warn_of_unloaded_box(scene: Scene, targets: Sequence[int]) -> list[str]:
    loaded = [item.id for item in scene.objects if not _is_structure(item.label)][:_LOADED_BOXES]
    if all(target in loaded for target in targets):
        return []
    return [
        f"the new target is a wall, floor or ceiling, or past box {_LOADED_BOXES}; usual loaders have no box for it"
    ]


@dataclass(frozen=True, slots=True)
class Retarget:
    """The objects that an edit makes a sample's targets."""

    scene: Scene
    targets: tuple[int, ...]
    free_id: Callable[[], int]  # claims an `ann_id` that is unused under the new target
    values_in: Callable[[str], Iterable[object]] = lambda column: ()  # a column's values, to copy the file's style

    @property
    def labels(self) -> list[str]:
        return [self.scene.by_id[target].label for target in self.targets]

    @property
    def distractors(self) -> list[int]:
        """The other objects of the targets' classes."""
        others = {other.id for target in self.targets for other in self.scene.classmates(target)}
        return sorted(others.difference(self.targets))

    @property
    def stimulus_id(self) -> str:
        """ReferIt3D's name for a lone target among its distractors."""
        (target,) = self.targets
        parts = [self.scene.id, underscored(self.labels[0]), len(self.distractors) + 1, target, *self.distractors]
        return "-".join(str(part).replace("-", "_") for part in parts)


@dataclass(frozen=True, kw_only=True)
class Dataset:
    """The rules for reading and editing one dataset's records. Each is registered in `annotations.DATASETS`."""

    name: str

    # Reading
    recognises: Callable[[Collection[str]], bool]  # by a file's column names
    fits: Callable[[Fields, str], bool] = lambda first, name: True  # and then by its first record and its name
    sample: Callable[[Fields], Sample]  # with as much of the key as the record gives
    has_global_keys: bool = False  # if not, keys start with the file's name
    has_row_ids: bool = True  # if not, keys end with a count of the earlier rows that have the same key
    stimulus: Callable[[Fields], Stimulus] | None = None  # what cannot be read is left empty

    # Editing
    own_fields: Callable[[Fields], Collection[str]]  # of a record, that it reads or keeps up to date
    with_text: Callable[[Fields, str], Changes]
    with_target: Callable[[Fields, Retarget], Changes]
    # The changes that make a changed record agree with itself, given the source, it, and its stale fields.
    settled: Callable[[Fields, Fields, Collection[str]], Changes] = lambda before, after, stale: {}
    several_targets: bool = False  # whether a record can hold several targets, or none
    key_after_retarget: Callable[[Fields], str | None] = lambda fields: None  # None: it keeps its key

    # What an export must know of the dataset's loaders
    record_warnings: Callable[[Fields], list[str]] = lambda fields: []  # about an edited record
    target_warnings: Callable[[Scene, Sequence[int]], list[str]] = warn_of_unloaded_box  # about new targets
    label_warnings: tuple[str, ...] = ()  # about a record that takes a corrected label
    # The files that loaders read beside a split, by name, given the split's name and the ids of its scenes.
    side_files: Callable[[str, Collection[str]], dict[str, bytes]] = lambda name, scene_ids: {}
    derives_unique_flags: bool = False  # whether loaders work out unique and multiple from the remaining rows

    # Figures and fitting
    is_view_dependent: Callable[[str], bool] = has_view_word  # of a description
    fitting_weight: float = 1.0  # of one sample, when the geometry engine is fitted


def underscored(label: str) -> str:
    return "_".join(label.split())
