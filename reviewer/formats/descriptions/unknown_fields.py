"""Telling from a file's rows which of its unknown fields may depend on a row's text, target or label."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from reviewer.core.sample import Sample
from reviewer.formats.tables.cells import Fields

# Fields that say where a row came from, or how its first readers fared. No edit changes that.
_OF_THE_ROWS_ORIGIN = re.compile(
    r"id|index|idx|uid|uuid|qid|key|assignmentid|(ann|item|prompt|pair|row|sample|speaker|listener|worker|annotator)_id"
    r"|annotator|author|worker|dataset|source|split|is_train|is_valid|date|time|timestamp|correct_guess"
)


class Dependence(NamedTuple):
    """The names of the fields that may follow from the text, from the target, and from the target's label."""

    on_the_text: frozenset[str]
    on_the_target: frozenset[str]
    on_the_label: frozenset[str]


@dataclass
class _Grouping:
    """Rows grouped in one way, and the fields that differ within some group."""

    first_rows: dict[Hashable, tuple[Hashable, dict[str, int]]] = field(default_factory=dict)
    varying: set[str] = field(default_factory=set)
    has_a_pair: bool = False  # whether two rows of one group differ in their text or target

    def add(self, group: Hashable, sample: Sample, values: dict[str, int]) -> None:
        content = hash((sample.description, sample.scene_id, sample.targets))
        first_content, first_values = self.first_rows.setdefault(group, (content, values))
        self.has_a_pair |= content != first_content
        self.varying.update(name for name, value in values.items() if value != first_values[name])

    def settles(self, name: str) -> bool:
        """Return whether the rows show that the group alone gives the field's value."""
        return self.has_a_pair and name not in self.varying


def dependence(rows: Iterable[tuple[Sample, Fields]], names: Collection[str]) -> Dependence:
    """Find which of `names` vary with the text, target or label. Where the rows cannot clear a field, it may."""
    names = [name for name in names if not _OF_THE_ROWS_ORIGIN.fullmatch(name)]
    by: dict[str, _Grouping] = defaultdict(_Grouping)
    for sample, fields in rows if names else ():
        values = {name: hash(str(fields.get(name))) for name in names}
        by["scene"].add(sample.scene_id, sample, values)
        by["target"].add((sample.scene_id, sample.targets), sample, values)
        by["text"].add(hash(sample.description), sample, values)
        if sample.label:
            by["label"].add(sample.label, sample, values)
    varying = [name for name in names if not by["scene"].settles(name)]
    on_the_target = frozenset(name for name in varying if by["target"].settles(name) or not by["text"].settles(name))
    return Dependence(
        on_the_text=frozenset(name for name in varying if not by["target"].settles(name)),
        on_the_target=on_the_target,
        on_the_label=on_the_target - by["label"].varying,
    )
