"""Finding the noun that names a description's target: its fit, and its accuracy in rooms left out of that."""

from collections import Counter

import numpy as np
from scipy import optimize, sparse

from reviewer.engines.geometry.name_match import NameMatch, object_match
from reviewer.engines.geometry.parse.description import parse_by_the_rules
from reviewer.engines.geometry.parse.subject import BY_THE_RULES, likeliest
from reviewer.reports.table import Table
from tests.benchmarks.corpus import FOLDS, SCANREFER_TRAIN, Corpus, fold_of, share_of

NR3D_TRAIN = "full/nr3d_train.csv"
RESTRAINT = 1.0  # the strength of the L2 penalty
LEAST_USES = 15  # of a feature that gets a weight
LEAST_WEIGHT = 0.1  # that is kept


def choices(corpus, name):
    """Each sample that names its target's class and another, with its subjects and which of them is right."""
    found = []
    for sample in corpus.samples(name):
        parsed, subjects = parse_by_the_rules(sample.description, corpus.room(sample.scene_id).unknown_labels)
        matches = np.array([object_match(subject.noun, corpus.target(sample)) for subject in subjects])
        if len(subjects) > 1 and parsed.target.noun and matches.max() >= NameMatch.SIBLING:
            found.append((sample, subjects, matches >= NameMatch.RELATED))
    return found


def fit_subject(rows):
    """Maximise the softmax probability of the right nouns."""
    subjects = [subject for _, of_row, _ in rows for subject in of_row]
    uses = Counter(feature for subject in subjects for feature in subject.features)
    columns = {feature: column for column, feature in enumerate(sorted(f for f in uses if uses[f] >= LEAST_USES))}
    cells = [(row, columns[f]) for row, subject in enumerate(subjects) for f in subject.features if f in columns]
    features = sparse.csr_array((np.ones(len(cells)), tuple(zip(*cells, strict=True))), (len(subjects), len(columns)))
    owner = np.repeat(np.arange(len(rows)), [len(of_row) for _, of_row, _ in rows])
    is_right = np.concatenate([right for _, _, right in rows])

    def loss(weights):
        odds = np.exp(features @ weights)
        of_all = np.bincount(owner, odds)
        of_right = np.bincount(owner, odds * is_right)
        slope = features.T @ (odds / of_all[owner] - odds * is_right / of_right[owner])
        return np.log(of_all / of_right).sum() + RESTRAINT * weights @ weights, slope + 2 * RESTRAINT * weights

    weights = optimize.minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B").x.round(2).tolist()
    return {feature: weights[column] for feature, column in columns.items() if abs(weights[column]) >= LEAST_WEIGHT}


def all_choices(corpus):
    return {name: choices(corpus, name) for name in (SCANREFER_TRAIN, NR3D_TRAIN)}


def measure(data, folder):
    by_file = all_choices(Corpus(data))
    every = [row for rows in by_file.values() for row in rows]
    fitted = [fit_subject([row for row in every if fold_of(row[0].scene_id) != fold]) for fold in range(FOLDS)]
    table = []
    for name, rows in by_file.items():
        samples = [sample for sample, _, _ in rows]
        shares = []
        for weights_by_fold in ([{BY_THE_RULES: 1}] * FOLDS, fitted):
            hits = [
                right[subjects.index(likeliest(subjects, weights_by_fold[fold_of(sample.scene_id)]))]
                for sample, subjects, right in rows
            ]
            shares.append(f"{share_of(samples, hits)}, {len(hits) - sum(hits)} wrong")
        table.append((name, f"{len(rows):,}", *shares))
    yield Table("The right noun, where several are named", ("File", "Rows", "By the rules", "Fitted"), table)
