"""Finding the samples that results mean, where those name them by scene, target and wording."""

import re
from collections import Counter, defaultdict
from functools import cached_property

from reviewer.core.sample import Sample
from reviewer.core.words import WORD
from reviewer.formats.predictions import Wording
from reviewer.store.project import Project

_SCENE_ID = re.compile(r"scene\d{4}_\d\d")


def _letters(text: str) -> str:
    """The same whether or not a text was split into tokens."""
    return "".join(WORD.findall(text.lower().replace("'", "")))


class WordingMatcher:
    """A Matcher for one file or folder of results. The samples are read when it is first asked."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._taken: Counter[str] = Counter()  # by the first key of some samples that are alike

    @cached_property
    def _samples(self) -> dict[tuple[int, str], list[Sample]]:
        samples = defaultdict(list)
        stored = self._project.samples
        for sample in dict.fromkeys(sample for file in stored.sources() for sample in stored.of_source(file.name)):
            if len(sample.targets) == 1:
                samples[sample.targets[0], _letters(sample.description)].append(sample)
        return samples

    def __call__(self, wording: Wording) -> list[str]:
        alike = self._samples.get((wording.target, _letters(wording.text)), [])
        scene_ids = {sample.scene_id for sample in alike}
        if wording.scene_id:
            scene_ids &= {wording.scene_id}
        elif _SCENE_ID.search(wording.file_stem) or len(scene_ids) > 1:
            scene_ids = {scene_id for scene_id in scene_ids if scene_id in wording.file_stem}
        keys = [sample.key for sample in alike if sample.scene_id in scene_ids] if len(scene_ids) == 1 else []
        if not keys:
            return []
        self._taken[keys[0]] += 1
        return keys[min(self._taken[keys[0]], len(keys)) - 1 :]
