"""Finding the samples that results from other programs are about, where those do not have Reviewer's keys."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

from reviewer.core.sample import Sample
from reviewer.core.words import WORD
from reviewer.formats.results.predictions import Wording
from reviewer.store.project import Project

_SCENE_ID = re.compile(r"scene\d{4}_\d\d")


def letters(text: str) -> str:
    """Return a text's letters and digits, which are the same whether or not it was split into tokens."""
    return "".join(WORD.findall(text.lower().replace("'", "")))


def _in_its_scene(samples: Collection[Sample], wording: Wording) -> list[Sample]:
    """Keep the samples of the scene that a row or its file names. If neither does, they must be of one scene."""
    scene_ids = {sample.scene_id for sample in samples}
    if wording.scene_id:
        scene_ids &= {wording.scene_id}
    elif _SCENE_ID.search(wording.file_stem) or len(scene_ids) > 1:
        scene_ids = {scene_id for scene_id in scene_ids if scene_id in wording.file_stem}
    return [sample for sample in samples if sample.scene_id in scene_ids] if len(scene_ids) == 1 else []


class WordingMatcher:
    """Finds the keys of results that name a sample only by its words and target."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._taken: Counter[str] = Counter()  # by the first key of some samples that are alike
        self._keys: dict[Wording, list[str]] = {}

    @cached_property
    def _samples(self) -> dict[tuple[int, str], list[Sample]]:
        samples = defaultdict(list)
        stored = self._project.samples
        for sample in dict.fromkeys(sample for file in stored.sources() for sample in stored.of_source(file.name)):
            if len(sample.targets) == 1:
                samples[sample.targets[0], letters(sample.description)].append(sample)
        return samples

    @cached_property
    def _texts(self) -> dict[tuple[str, int], set[str]]:
        """The letters of each object's descriptions, by scene and target."""
        texts = defaultdict(set)
        for (target, text), samples in self._samples.items():
            for sample in samples:
                texts[sample.scene_id, target].add(text)
        return texts

    def _text_in(self, wording: Wording) -> str:
        """Return the letters of a row's text or, for a prompt, of the longest description that it quotes."""
        text = letters(wording.text)
        if not wording.is_a_prompt:
            return text
        of_the_object = self._texts.get((wording.scene_id or wording.file_stem, wording.target), ())
        return max((each for each in sorted(of_the_object) if each and each in text), key=len, default=text)

    def __call__(self, wording: Wording) -> list[str]:
        wording = wording._replace(text=self._text_in(wording))
        if wording not in self._keys:
            alike = self._samples.get((wording.target, wording.text), [])
            self._keys[wording] = [sample.key for sample in _in_its_scene(alike, wording)]
        keys = self._keys[wording]
        if not keys:
            return []
        taken = self._taken[keys[0]]
        self._taken[keys[0]] += 1
        return [keys[min(taken, len(keys) - 1)]] if taken else keys


def prefix_of(keys: Iterable[str], project: Project) -> str:
    """Return what most of these keys lack to be the project's: the name of an Nr3D or Multi3DRefer file, or nothing."""
    known = project.samples.keys()
    keys = list(keys)
    prefixes = ["", *(f"{Path(source.name).stem}/" for source in project.samples.sources())]
    return max(prefixes, key=lambda prefix: sum(prefix + key in known for key in keys))
