"""Whether a few hundred decisions move the flags to a team's standard, with real labels standing in for the team."""

import random

import numpy as np

from reviewer.engines.geometry.score.scoring import is_toxic_by_logic
from reviewer.engines.geometry.score.signs import signs_of
from reviewer.engines.geometry.score.standard import Labels, chances_by, fit_standard, shipped_standard
from reviewer.engines.geometry.score.verdict import assess
from reviewer.reports.statistics import share
from reviewer.reports.table import Table, percent
from tests.benchmarks import labelled
from tests.benchmarks.corpus import FOLDS, Corpus, fold_of

DECISIONS = 300
TEAMS = {"Beacon3D's annotators": labelled.by_beacon3d, "Nr3D's listeners": labelled.by_listeners}


def rows_of(corpus, source):
    """For each sample: its fold, its signs, and whether the team finds it toxic."""
    for sample, toxic in source(corpus):
        assessment = assess(sample, corpus.scene(sample.scene_id), corpus.room(sample.scene_id))
        if not is_toxic_by_logic(assessment):
            yield fold_of(sample.scene_id), signs_of(assessment), toxic


def chance(standard, row):
    return chances_by(standard, row[1]).toxic


def at_random(rows):
    return random.Random(0).sample(rows, DECISIONS)


def worst_first(rows):
    return sorted(rows, key=lambda row: -chance(shipped_standard(), row))[:DECISIONS]


def held_out_chances(rows, choose):
    standards = []
    for left_out in range(FOLDS):
        _, signs, toxic = zip(*choose([row for row in rows if row[0] != left_out]), strict=True)
        standards.append(fit_standard([Labels(signs, toxic)], shipped_standard()))
    return np.array([chance(standards[row[0]], row) for row in rows])


def measure(data, folder):
    corpus = Corpus(data)
    table = []
    for team, source in TEAMS.items():
        rows = list(rows_of(corpus, source))
        toxic = np.array([row[2] for row in rows])
        for name, chances in {
            "none": np.array([chance(shipped_standard(), row) for row in rows]),
            f"{DECISIONS}, worst first": held_out_chances(rows, worst_first),
            f"{DECISIONS}, at random": held_out_chances(rows, at_random),
        }.items():
            flagged = chances >= 0.5
            figures = (
                chances.mean(),
                flagged.mean(),
                share((flagged & toxic).sum(), flagged.sum()),
                (flagged == toxic).mean(),
            )
            table.append((f"{team} ({percent(toxic.mean())} toxic)", name, *map(percent, figures)))
    columns = ("Team", "Decisions", "Expected toxic", "Flagged", "Flags that are right", "Agreement")
    yield Table("The score, fitted to a team's decisions in other rooms", columns, table)
