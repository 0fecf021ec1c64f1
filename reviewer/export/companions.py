"""Companion files, whose entry i belongs to row i of a split (like BUTD-DETR's spans), and must be cut to match."""

import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from reviewer.core.errors import ReviewerError
from reviewer.core.sample import Sample
from reviewer.core.words import WORD, counted, listed
from reviewer.formats.scenes.preprocessed import array_bytes, read_array
from reviewer.formats.text import read_bytes, read_json

_TEXT_FIELDS = ("utterance", "description", "text", "caption")
_SHARED_WORDS = 0.8  # the least share of a row's words that a matching entry has
_LEAST_ALIKE = 0.5  # the least share of the entries with a text that must match their rows


class Companion:
    """A JSON list, an .npy array, or a file with a line for each row."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = path.name
        self._kind = path.suffix.lower()
        self.entries: Any
        if self._kind == ".npy":
            self.entries = np.atleast_1d(read_array(path))
        elif self._kind == ".json":
            self.entries = read_json(path)
        elif self._kind in (".jsonl", ".txt"):
            self.entries = read_bytes(path).rstrip(b"\r\n").splitlines()
        else:
            self.entries = None
        if not isinstance(self.entries, list | np.ndarray):
            raise ReviewerError(f"{path}: a companion is a JSON list, an .npy array, or lines in .jsonl or .txt.")

    def without(self, dropped: Collection[int]) -> bytes:
        kept = sorted(set(range(len(self.entries))).difference(dropped))
        if self._kind == ".npy":
            return array_bytes(self.entries[kept])
        entries = [self.entries[row] for row in kept]
        return json.dumps(entries).encode() if self._kind == ".json" else b"".join(line + b"\n" for line in entries)


def _is_alike(text: str, sample: Sample) -> bool:
    """Return whether `text` has most of the sample's words. Loaders change case and punctuation, and add a few."""
    own = set(WORD.findall(sample.description.lower()))
    return len(own.intersection(WORD.findall(text.lower()))) >= _SHARED_WORDS * len(own)


def _matches_rows(companion: Companion, samples: Sequence[Sample]) -> bool:
    if len(companion.entries) != len(samples):
        return False
    alike = []
    for entry, sample in zip(companion.entries, samples, strict=True):
        texts = [entry[name] for name in _TEXT_FIELDS if name in entry] if isinstance(entry, dict) else []
        alike += [_is_alike(str(text), sample) for text in texts[:1]]
    return sum(alike) >= _LEAST_ALIKE * len(alike)


def paired_with(companion: Companion, sources: Mapping[str, Sequence[Sample]]) -> str:
    """Return the name of the one source file whose rows match the entries in number and, if they have any, in text."""
    names = [name for name, samples in sources.items() if _matches_rows(companion, samples)]
    if len(names) == 1:
        return names[0]
    entries = counted(len(companion.entries), "item")
    if names:
        raise ReviewerError(f"{companion.path}: its {entries} could belong to {listed(names)}. Export them separately.")
    sizes = listed(f"{name} has {len(samples):,}" for name, samples in sources.items())
    raise ReviewerError(f"{companion.path}: its {entries} match no source file in number and order ({sizes} rows).")
