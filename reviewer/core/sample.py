"""Samples, which are descriptions with their targets, and the files that they come from."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Self, TypeAlias

from reviewer.core.box import Box
from reviewer.core.choices import Listener
from reviewer.core.words import WORD

MAX_DESCRIPTION = 10_000  # characters


@dataclass(frozen=True, slots=True)
class Stimulus:
    """The objects that the writer was shown, the target among them, and how the listener did."""

    candidates: tuple[int, ...] = ()
    listener: Listener | None = None


@dataclass(frozen=True, slots=True)
class Query:
    """All that a grounder may know of a sample. It has no field that could hold the target."""

    scene_id: str
    description: str


@dataclass(frozen=True, slots=True)
class Sample:
    """A description and its targets: none, one or several object ids."""

    key: str
    scene_id: str
    description: str
    targets: tuple[int, ...]
    label: str = ""  # the class that the source record names
    box: Box | None = None  # a curator's correction of the target's box
    # The other objects that samples of this scene describe in exactly the same words.
    twins: tuple[int, ...] = field(default=(), compare=False)
    # The objects that the writer had to distinguish, including the target, if the dataset lists them.
    candidates: tuple[int, ...] = field(default=(), compare=False)

    @property
    def query(self) -> Query:
        return Query(self.scene_id, self.description)

    @property
    def version(self) -> str:
        """A hash of the text and targets, so that a verdict or trace of another version shows as stale."""
        return _short_hash(f"{self.targets}{self.description}")


class Described(NamedTuple):
    """A description as it was imported, with the objects that it was written for."""

    key: str
    targets: tuple[int, ...]
    text: str


def wording_of(description: str) -> str:
    """Hash a description, ignoring case, spacing and punctuation."""
    return _short_hash(" ".join(WORD.findall(description.lower())))


def _short_hash(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()


def twins_among(own_targets: Iterable[int], worded_alike: Iterable[Iterable[int]]) -> tuple[int, ...]:
    """Return a sample's twins, given the targets of all the samples that share its scene and wording."""
    described = {target for targets in worded_alike for target in targets}
    return tuple(sorted(described.difference(own_targets)))


class Wordings:
    """An index of samples by wording, which finds twins (other objects given the same sentence) and duplicates."""

    def __init__(self, entries: Iterable[tuple[str, str, tuple[int, ...]]] = ()) -> None:
        """Index entries of (key, wording, targets)."""
        self._keys: dict[str, dict[frozenset[int], list[str]]] = defaultdict(lambda: defaultdict(list))
        for key, wording, targets in entries:
            self._keys[wording][frozenset(targets)].append(key)

    @classmethod
    def of(cls, samples: Iterable[Sample]) -> Self:
        return cls((sample.key, wording_of(sample.description), sample.targets) for sample in samples)

    def with_twins(self, sample: Sample) -> Sample:
        alike = self._keys.get(wording_of(sample.description), {})
        others = (targets for targets, keys in alike.items() if any(key != sample.key for key in keys))
        return replace(sample, twins=twins_among(sample.targets, others))

    def repeated_by(self, sample: Sample) -> str | None:
        """Return the key of another sample with the same wording and targets, if there is one."""
        keys = self._keys.get(wording_of(sample.description), {}).get(frozenset(sample.targets), ())
        return next((key for key in keys if key != sample.key), None)


Container: TypeAlias = Literal["json", "jsonl", "csv", "xlsx"]


@dataclass(frozen=True, slots=True)
class Layout:
    """Everything about a file except its records, so that it can be written back in the same form."""

    container: Container
    head: str = ""  # the text before the first record
    separator: str = "\n"  # the text between two records
    tail: str = ""  # the text after the last record
    encoding: str = "utf-8"  # used to write the file back
    delimiter: str = ","  # between the cells of delimited text
    columns: tuple[str, ...] = ()
    json_code_page: str | None = None  # of a JSON file that was not in Unicode; it is written back as UTF-8

    @property
    def is_json(self) -> bool:
        return self.container in ("json", "jsonl")

    @property
    def source_encoding(self) -> str | None:
        """The encoding in which to read the source file again. None for a workbook, and for JSON in Unicode."""
        return self.encoding if self.container == "csv" else self.json_code_page


@dataclass(frozen=True, slots=True)
class Source:
    """A file of descriptions that was imported."""

    name: str
    path: str
    sha256: str
    dataset: str  # the name of a Dataset
    layout: Layout
    rows: int
