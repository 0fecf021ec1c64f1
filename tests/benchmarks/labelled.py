"""Samples that are known to be toxic or sound. Each function returns pairs of a sample and whether it is toxic."""

import random
from dataclasses import replace

from reviewer.engines.geometry.parse.description import parse
from tests.benchmarks.corpus import BEACON3D, NR3D, SCANENTS, SCANREFER, SCANREFER_TRAIN, Setting

COLOURS = ("white", "black", "brown", "red", "green", "blue", "yellow")


def by_the_blind_reader(corpus):
    """Model-labelled: toxic unless the reader found the target and nothing else to fit."""
    readings = corpus.json("full/blind_reader.json")
    samples = {sample.key: sample for name in (SCANREFER, SCANENTS, SCANREFER_TRAIN) for sample in corpus.samples(name)}
    return [(samples[key], reading["fits"] != list(samples[key].targets)) for key, reading in sorted(readings.items())]


def by_the_reader_with_pictures(corpus):
    """Model-labelled, from pictures of five scans, with the target known."""
    labels = {key: reading["label"] for key, reading in corpus.json("full/seen_reader.json").items()}
    samples = [sample for sample in corpus.samples(SCANREFER_TRAIN) if labels.get(sample.key, "unclear") != "unclear"]
    return [(sample, labels[sample.key] == "toxic") for sample in samples]


def by_beacon3d(corpus):
    """Its annotators listed every object that fits. A sample keeps the first, and is toxic if there were more."""
    samples = [sample for sample in corpus.samples(BEACON3D) if sample.targets]
    return [(replace(sample, targets=sample.targets[:1], twins=()), len(sample.targets) > 1) for sample in samples]


def by_listeners(corpus):
    stimuli = corpus.stimuli(NR3D)
    return [(sample, stimuli[sample.key].listener == "missed") for sample in corpus.samples(NR3D)]


def _planted(corpus, spoil):
    """Each sample that can be spoilt counts twice: as it is, and spoilt."""
    rng = random.Random(0)
    pairs = []
    for sample in corpus.samples(SCANREFER):
        sample = replace(sample, twins=())
        if spoilt := spoil(sample, rng):
            pairs += [(sample, False), (spoilt, True)]
    return pairs


def with_swapped_targets(corpus):
    def swap(sample, rng):
        look_alikes = corpus.scene(sample.scene_id).classmates(sample.targets[0])
        return replace(sample, targets=(rng.choice(look_alikes).id,)) if look_alikes else None

    return _planted(corpus, swap)


def _reworded(sample, span, words):
    text = sample.description
    return replace(sample, description=f"{text[: span.start]}{words}{text[span.end :]}")


def with_falsehoods(corpus):
    """A target of another class, another colour, or another landmark."""

    def falsify(sample, rng):
        others = [item for item in corpus.scene(sample.scene_id).distinct if item.label != corpus.target(sample).label]
        clauses = parse(sample.description).target.clauses
        spoilt = [replace(sample, targets=(rng.choice(others).id,))]
        for clause in clauses:
            if clause.name in COLOURS:
                spoilt.append(_reworded(sample, clause.span, rng.choice([c for c in COLOURS if c != clause.name])))
            elif clause.landmarks and clause.landmarks[0].definite:
                spoilt.append(_reworded(sample, clause.landmarks[0].span, rng.choice(others).label))
        return rng.choice(spoilt)

    return _planted(corpus, falsify)


def with_missed_targets_twice(corpus):
    """A listener who must guess is right about half the time, so there are two toxic samples to each miss."""
    pairs = by_listeners(corpus)
    return sorted([*pairs, *(pair for pair in pairs if pair[1])], key=lambda pair: pair[0].scene_id)


# A sample that was spoilt here is judged without the other writers, among whom its own words would count.
SETTINGS = {
    by_the_reader_with_pictures: Setting((SCANREFER_TRAIN,), with_points=True),
    by_the_blind_reader: Setting((SCANREFER_TRAIN, SCANENTS, SCANREFER)),
    by_listeners: Setting((NR3D,)),
    with_missed_targets_twice: Setting((NR3D,)),
    by_beacon3d: Setting((BEACON3D,)),
    with_swapped_targets: Setting(),
    with_falsehoods: Setting(),
}

# How each counts in a fit of the standard.
SOURCES = {
    by_the_reader_with_pictures: {"importance": 1.5},
    by_the_blind_reader: {"importance": 1.0},
    with_missed_targets_twice: {"importance": 0.03},
    by_beacon3d: {"importance": 0.2, "has_own_rate": True},
    with_swapped_targets: {"importance": 0.03, "has_own_rate": True},
    with_falsehoods: {"importance": 0.05, "has_own_rate": True},
}
