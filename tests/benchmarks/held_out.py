"""The geometry engine, fitted five times, so that each room is read by a fit that never saw it.

`python -m tests.benchmarks.held_out` fits it to all rooms instead, and writes the shipped weights in assets/.
"""

import json
import os
from pathlib import Path

from reviewer.core.resources import ASSETS
from reviewer.core.results.run import Progress
from reviewer.engines.geometry.check.match import match
from reviewer.engines.geometry.fit import Example, best_weights, measure
from reviewer.engines.geometry.score.assess import Assessment
from reviewer.engines.geometry.score.scoring import appraise, is_toxic_by_logic
from reviewer.engines.geometry.score.signs import Sign, signs_of
from reviewer.engines.geometry.score.standard import Labels, fit_standard
from reviewer.engines.geometry.weights import write_weights
from reviewer.formats.descriptions.annotations import dataset_of
from tests.benchmarks.corpus import FITTED, FOLDS, Corpus, fold_of
from tests.benchmarks.labelled import SETTINGS, SOURCES
from tests.benchmarks.subject import all_choices, fit_subject

START = {Sign.UNTRUE: -4.0, Sign.FITS_BUT_FOR_THE_NOUN: -4.0}  # the labels hold too few misnamed rows to teach that


def _examples(corpus, fold):
    rows = []
    for name in FITTED:
        weight = dataset_of(corpus.file(name).source).fitting_weight
        rows += [(sample, weight) for sample in corpus.samples(name) if fold_of(sample.scene_id) == fold]
    for sample, weight in sorted(rows, key=lambda row: row[0].scene_id):
        target = corpus.scene(sample.scene_id).original(sample.targets[0])
        yield Example(sample.key, corpus.room(sample.scene_id), sample.description, target, weight)


class HeldOutEngine:
    """It uses for each sample the weights and the standard that were fitted without its room."""

    def __init__(self, corpus):
        self.corpus = corpus
        self._columns = {}
        self._blocks = [measure(_examples(corpus, fold), self._columns, Progress()) for fold in range(FOLDS)]
        self.weights = [self.weights_without(fold) for fold in range(FOLDS)]
        self._labelled = {source: self._signs(source) for source in SOURCES}
        self.standards = [self.standard_without(fold) for fold in range(FOLDS)]

    def weights_without(self, left_out):
        kept = [block for fold, blocks in enumerate(self._blocks) if fold != left_out for block in blocks]
        return best_weights(kept, self._columns)

    def _signs(self, source):
        assessed = ((sample, self.assess(sample, SETTINGS[source]), toxic) for sample, toxic in source(self.corpus))
        return [
            (fold_of(sample.scene_id), signs_of(assessment), toxic)
            for sample, assessment, toxic in assessed
            if not is_toxic_by_logic(assessment)
        ]

    def standard_without(self, left_out):
        sources = []
        for source, rows in self._labelled.items():
            _, signs, toxic = zip(*(row for row in rows if row[0] != left_out), strict=True)
            sources.append(Labels(signs, toxic, **SOURCES[source]))
        return fit_standard(sources, START)

    def _weights_for(self, sample):
        return self.weights[fold_of(sample.scene_id)]

    def pick(self, sample, objects_from="tables"):
        """As the agent, which is given no candidates."""
        matched = match(self.corpus.room(sample.scene_id, objects_from), sample.description, self._weights_for(sample))
        return matched.candidate(matched.scores.argmax())

    def assess(self, sample, setting):
        scene = self.corpus.scene(sample.scene_id)
        among = scene.shown_to_writer(sample)
        matched = match(
            self.corpus.jury_room(scene.id, setting), sample.description, self._weights_for(sample), among=among
        )
        target = scene.original(sample.targets[0])
        return Assessment(matched, [target], [twin for twin in sample.twins if scene.original(twin) != target])

    def appraise(self, sample, setting):
        return appraise(self.assess(sample, setting), self.standards[fold_of(sample.scene_id)])


if __name__ == "__main__":
    corpus = Corpus(Path(os.environ["REVIEWER_REAL_DATA"]))
    subject_weights = fit_subject([row for rows in all_choices(corpus).values() for row in rows])
    (ASSETS / "subject.json").write_text(json.dumps(subject_weights, indent=0) + "\n")
    engine = HeldOutEngine(corpus)
    write_weights(engine.weights_without(None), ASSETS / "weights.json")
    (ASSETS / "standard.json").write_text(json.dumps(engine.standard_without(None), indent=1) + "\n")
