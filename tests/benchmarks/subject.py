"""Finding the noun that names a description's target: its fit, and its accuracy in rooms left out of that."""

from collections import Counter

import numpy as np
from scipy import optimize, sparse

from reviewer.core.nouns import noun_words
from reviewer.engines.geometry.name_match import NameMatch, object_match
from reviewer.engines.geometry.parse.description import parse_by_the_rules
from reviewer.engines.geometry.parse.subject import BY_THE_RULES, likeliest
from reviewer.reports.table import Table
from tests.benchmarks.corpus import FOLDS, SCANREFER_TRAIN, Corpus, fold_of, share_of

NR3D_TRAIN = "full/nr3d_train.csv"
RESTRAINT = 1.0  # the strength of the L2 penalty
LEAST_USES = 15  # of a feature that gets a weight
LEAST_WEIGHT = 0.1  # that is kept


def linked_words(corpus):
    """By key: the words of a ScanRefer description that ScanEnts3D's annotators linked to its target."""
    fields = corpus.fields(SCANREFER_TRAIN)
    linked = {}
    for key, links in corpus.json("full/scanents_train_links.json").items():
        tokens = fields[key]["token"]
        target = f"{fields[key]['object_id']}_"
        places = [
            place for places, names in links if len(names) == 1 and names[0].startswith(target) for place in places
        ]
        linked[key] = {word for place in places if place < len(tokens) for word in noun_words(tokens[place])}
    return linked


def choices(corpus, name, linked):
    """Each sample with its subjects, and which are right: those that can mean its target's label, or were linked to it.

    A description has no noun for its target if the annotators linked only other words, such as "it".
    """
    found = []
    for sample in corpus.samples(name):
        parsed, subjects = parse_by_the_rules(sample.description, corpus.room(sample.scene_id).unknown_labels)
        if not (subjects and parsed.target.noun):
            continue
        words = linked.get(sample.key, set())
        target = corpus.target(sample)
        is_right = [
            object_match(subject.noun, target) >= NameMatch.RELATED or not words.isdisjoint(subject.noun)
            for subject in subjects
        ]
        is_right[-1] = bool(words) and not any(is_right)
        if any(is_right):
            found.append((sample, subjects, np.array(is_right)))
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
    linked = linked_words(corpus)
    return {name: choices(corpus, name, linked) for name in (SCANREFER_TRAIN, NR3D_TRAIN)}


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
    yield Table("The right noun for the target", ("File", "Rows", "By the rules", "Fitted"), table)
