"""Counting how ScanRefer's and Nr3D's writers tell objects apart, for assets/phrasing.json.

`python -m tests.benchmarks.phrasing` writes that file. REVIEWER_REAL_DATA names the data.
"""

import json
import os
import re
from collections import Counter, defaultdict
from pathlib import Path

from reviewer.core.resources import ASSETS
from reviewer.engines.geometry.repair.phrasing import WORDINGS
from reviewer.engines.geometry.score.assess import CLEAR_LEAD
from reviewer.engines.geometry.score.verdict import assess
from tests.benchmarks.accuracy import linked_objects
from tests.benchmarks.corpus import SCANREFER_TRAIN, Corpus
from tests.benchmarks.subject import NR3D_TRAIN

CLAUSES_OF_A_KIND = {
    "next to": "near at against",
    "stacked": "on under above supporting",
    "between": "between",
    "closest": "closest",
    "farthest": "farthest far",
    "side": "left right leftmost rightmost",
    "order": "ordinal ordinal_left ordinal_right",
    "middle": "middle",
    "corner": "corner",
    "height": "high low upper lower",
    "size": "big biggest small smallest tall short long",
}
KINDS = {name: kind for kind, names in CLAUSES_OF_A_KIND.items() for name in names.split()}
AT_HAND = 2.0  # metres from the target
LEAST_AT_HAND = 40  # for a count to be kept
EVERY = 4  # of the descriptions, one in so many is checked


def telling_kind(corpus, sample):
    """The kind of the clause that does most to tell a sound sample's target from the likeliest look-alike."""
    assessment = assess(sample, corpus.scene(sample.scene_id), corpus.room(sample.scene_id))
    checks = [check for check in assessment.match.checks if check.support is not None]
    if not (checks and assessment.look_alikes) or assessment.lead < CLEAR_LEAD:
        return None
    target, other = assessment.target_positions[0], assessment.look_alikes[0]
    clause = max(checks, key=lambda check: check.support[target] - check.support[other]).clause
    kind = KINDS.get(clause.name)
    if kind == "side" and assessment.match.parse.facing:
        return "facing"
    return "side of" if kind == "side" and clause.landmarks else kind


def landmark_counts(corpus):
    """By the target's kind and the landmark's: how often ScanEnts3D links one, and how often one is at hand."""
    links = corpus.json("full/scanents_train_links.json")
    named = defaultdict(Counter)
    at_hand = defaultdict(Counter)
    for sample in corpus.samples(SCANREFER_TRAIN):
        room = corpus.room(sample.scene_id)
        target = room.index[corpus.target(sample).id]
        linked = linked_objects(corpus.scene(sample.scene_id), links.get(sample.key, []))
        near = [row for row in range(room.size) if row != target and room.gap[target, row] < AT_HAND]
        for group in ("any", room.kinds[target]):
            at_hand[group].update({room.kinds[row] for row in near})
            named[group].update({room.kinds[row] for row in near if room.objects[row].id in linked})
    counts = {
        group: {kind: [named[group][kind], count] for kind, count in sorted(kinds.items()) if count >= LEAST_AT_HAND}
        for group, kinds in sorted(at_hand.items())
    }
    return {group: kinds for group, kinds in counts.items() if kinds}


def wording_counts(corpus):
    text = "\n".join(sample.description for sample in corpus.samples(SCANREFER_TRAIN))
    wordings = [wording for options in WORDINGS.values() for wording in options]
    after_a_stop = {wording: r"\. +" if wording in WORDINGS["subject"] else r"\b" for wording in wordings}
    return {each: len(re.findall(after_a_stop[each] + each.format(r"\w+") + r"\b", text)) for each in wordings}


if __name__ == "__main__":
    corpus = Corpus(Path(os.environ["REVIEWER_REAL_DATA"]))
    samples = [*corpus.samples(SCANREFER_TRAIN), *corpus.samples(NR3D_TRAIN)][::EVERY]
    kinds = Counter(filter(None, (telling_kind(corpus, sample) for sample in samples)))
    parts = {"kinds": dict(kinds.most_common()), "wordings": wording_counts(corpus)}
    lines = [f" {json.dumps(name)}: {json.dumps(counts)}" for name, counts in parts.items()]
    groups = [f"  {json.dumps(group)}: {json.dumps(counts)}" for group, counts in landmark_counts(corpus).items()]
    lines.append(' "landmarks": {\n' + ",\n".join(groups) + "\n }")
    (ASSETS / "phrasing.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
