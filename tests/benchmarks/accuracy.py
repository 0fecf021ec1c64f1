"""The geometry engine's accuracy on real data, with every room left out of the fit that scores it."""

import numpy as np

from reviewer.core.choices import DEFAULT_THRESHOLD
from reviewer.engines.geometry.score.located import located_landmarks
from reviewer.engines.geometry.score.scoring import chance_of
from reviewer.reports.statistics import auc, bootstrap, share
from reviewer.reports.table import Table, decimal, percent
from tests.benchmarks import labelled
from tests.benchmarks.corpus import FOLDS, NR3D, SCANENTS, SCANREFER, SR3D, Corpus, Setting, rooms_of, share_of
from tests.benchmarks.held_out import HeldOutEngine

CHANCE_BANDS = (0, 0.1, 0.3, 0.5, 0.7, 1.01)
MOST_LINKED = 2  # a word that is linked to the floor and to more objects than this means the whole room


class Scored:
    """Labelled samples with their scores."""

    def __init__(self, engine, source):
        samples, toxic = zip(*source(engine.corpus), strict=True)
        self.samples = samples
        self.rooms = rooms_of(samples)
        self.toxic = np.array(toxic)
        self.scores = np.array(
            [round(engine.appraise(sample, labelled.SETTINGS[source]).score, 2) for sample in samples]
        )
        self.flagged = self.scores <= DEFAULT_THRESHOLD

    def figure(self, measure):
        return decimal(measure(slice(None)), bootstrap(measure, self.rooms))

    def auc(self):
        return self.figure(lambda rows: auc(self.scores[rows], self.toxic[rows]))

    def caught_among(self, whole):
        return self.figure(lambda rows: share((self.flagged & self.toxic)[rows].sum(), whole[rows].sum()))


def right_object(engine, name):
    samples = engine.corpus.samples(name)
    return share_of(samples, [engine.pick(sample).id == engine.corpus.target(sample).id for sample in samples])


def linked_objects(scene, entities):
    """All that ScanEnts3D's annotators linked to the words of one description, the whole room aside."""
    linked = set()
    for _, names in entities:
        if len(names) <= MOST_LINKED or not any(name.endswith("floor") for name in names):
            linked |= {scene.original(int(name.partition("_")[0])) for name in names}
    return linked


def landmark_rows(engine):
    corpus = engine.corpus
    fields = corpus.fields(SCANENTS)
    chosen = []  # for each landmark: its sample, whether it is shown, and whether people linked it
    for sample in corpus.samples(SCANENTS):
        assessment = engine.assess(sample, Setting())
        matched = assessment.match
        linked = linked_objects(corpus.scene(sample.scene_id), fields[sample.key]["entities"]) - set(assessment.targets)
        for position in assessment.target_positions:
            for check in matched.checks:
                shown = {matched.room.objects[row].id for _, row in located_landmarks(matched, check, position)}
                chosen += [(sample, item.id in shown, item.id in linked) for item in matched.landmarks(check, position)]
    samples, are_shown, are_linked = zip(*chosen, strict=True)
    shown_samples, _, shown_are_linked = zip(*(row for row in chosen if row[1]), strict=True)
    yield "The target's landmarks, as shown, that people linked too", share_of(shown_samples, shown_are_linked)
    yield "The same, with those that are too doubtful to show", share_of(samples, are_linked)
    yield "Landmarks that are shown", share_of(samples, are_shown)


def flagged_share(engine):
    samples = engine.corpus.samples(SCANREFER)
    return share_of(samples, [engine.appraise(sample, Setting((SCANREFER,))).is_flagged for sample in samples])


def proposal_rows(engine):
    samples = engine.corpus.samples(SCANREFER)
    ious = np.array([engine.pick(sample, "proposals").box.iou(engine.corpus.target(sample).box) for sample in samples])
    yield "ScanRefer with proposals, Acc@0.25", share_of(samples, ious >= 0.25)
    yield "ScanRefer with proposals, Acc@0.5", share_of(samples, ious >= 0.5)


def chances_table(blind):
    chances = np.array(list(map(chance_of, blind.scores)))
    bands = np.digitize(chances, CHANCE_BANDS)
    rows = [
        (percent(chances[bands == band].mean()), percent(blind.toxic[bands == band].mean()), str((bands == band).sum()))
        for band in np.unique(bands)
    ]
    return Table("The score's chances, against the blind reading", ("Said", "Found", "Rows"), rows)


def measure(data, folder):
    engine = HeldOutEngine(Corpus(data))
    blind = Scored(engine, labelled.by_the_blind_reader)
    listeners = Scored(engine, labelled.by_listeners)
    seen = Scored(engine, labelled.by_the_reader_with_pictures)
    rows = [
        ("Against the reading with pictures, at 3 or less: precision", seen.caught_among(seen.flagged)),
        ("The same: recall", seen.caught_among(seen.toxic)),
        ("The same: AUC", seen.auc()),
        ("Against the blind reading, at 3 or less: precision", blind.caught_among(blind.flagged)),
        ("The same: recall", blind.caught_among(blind.toxic)),
        ("The same: AUC", blind.auc()),
        ("ScanRefer, right object", right_object(engine, SCANREFER)),
        ("Nr3D, right object", right_object(engine, NR3D)),
        ("Sr3D, right object", right_object(engine, SR3D)),
        *landmark_rows(engine),
        ("ScanRefer rows that are flagged", flagged_share(engine)),
        ("Nr3D rows that are flagged", share_of(listeners.samples, listeners.flagged)),
        ("AUC, Beacon3D rows where several fit", Scored(engine, labelled.by_beacon3d).auc()),
        ("AUC, Nr3D rows whose listener failed", listeners.auc()),
        ("AUC, ScanRefer rows with a swapped target", Scored(engine, labelled.with_swapped_targets).auc()),
        *proposal_rows(engine),
    ]
    yield Table(
        "Accuracy of the geometry engine",
        ("Measure", "Measured (95% interval)"),
        rows,
        f"{FOLDS}-fold by room; intervals resample rooms. Both readings are model-labelled.",
    )
    yield chances_table(blind)
