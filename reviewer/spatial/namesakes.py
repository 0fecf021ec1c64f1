"""The same sentence given to different objects of one scene."""

from collections import defaultdict
from collections.abc import Iterable

from reviewer.core.sample import Sample
from reviewer.spatial.lexicon import WORD


class Namesakes:
    def __init__(self, samples: Iterable[Sample]) -> None:
        self._targets: dict[str, dict[str, tuple[int, ...]]] = defaultdict(dict)
        for sample in samples:
            self._targets[self._wording(sample)][sample.key] = sample.targets

    @staticmethod
    def _wording(sample: Sample) -> str:
        return " ".join(WORD.findall(sample.description.lower()))

    def of(self, sample: Sample) -> list[int]:
        alike = self._targets.get(self._wording(sample), {})
        others = {target for key, targets in alike.items() if key != sample.key for target in targets}
        return sorted(others.difference(sample.targets))
