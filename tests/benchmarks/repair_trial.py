"""Whether a model that is not told the target finds it, alone, from the geometry engine's repairs.

    python -m tests.benchmarks.repair_trial FOLDER --model NAME [other options of `reviewer judge`]

With --batch, run it again whenever results have come. REVIEWER_REAL_DATA names the data.
"""

import json
import os
import random
import sys
from itertools import islice
from pathlib import Path

from reviewer import Project
from reviewer.cli import main
from reviewer.engines.geometry.repair.repairs import propose
from reviewer.engines.geometry.score.scoring import appraise
from reviewer.engines.geometry.score.standard import shipped_standard
from reviewer.engines.geometry.score.verdict import assess
from tests.benchmarks.corpus import SCANREFER_TRAIN, Corpus

REPAIRS_DRAWN = 100
SEED = 0


def repaired_samples(corpus):
    """The flagged rows of ScanRefer train in a random order, each with its first repair that leaves one target."""
    samples = corpus.samples(SCANREFER_TRAIN)
    for sample in random.Random(SEED).sample(samples, len(samples)):
        assessment = assess(sample, corpus.scene(sample.scene_id), corpus.room(sample.scene_id))
        appraisal = appraise(assessment, shipped_standard())
        if appraisal.is_flagged:
            repairs = [repair for repair in propose(appraisal.assessment) if not repair.targets]
            if repairs:
                yield repairs[0].applied(sample)


def write_rows(corpus, path):
    rows = [
        {
            "scene_id": sample.scene_id,
            "object_id": str(sample.targets[0]),
            "ann_id": str(number),
            "description": sample.description,
        }
        for number, sample in enumerate(islice(repaired_samples(corpus), REPAIRS_DRAWN))
    ]
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(rows))


def run_trial(data, folder, options):
    rows = folder / "repaired.json"
    path = folder / "repaired.reviewer"
    if not folder.exists():
        write_rows(Corpus(data), rows)
    with Project(path) as project:
        project.import_files(rows, scans=[data / "tables", data / "full/tables"])
        main(["judge", str(path), "--lineup", "--no-rewrites", *options], standalone_mode=False)
        causes = [row["cause"] for row in project.samples() if row["score"] is not None]
    print(
        f"{len(causes)} of {REPAIRS_DRAWN} repairs were read. From {causes.count('sound')} the target alone was found."
    )


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    run_trial(Path(os.environ["REVIEWER_REAL_DATA"]), Path(sys.argv[1]), sys.argv[2:])
