"""How many first repairs a reader with pictures of the room would sign.

    python -m tests.benchmarks.repair_trial PROJECT FOLDER

The first run draws repairs from a judged project, mixes sound rows by people among them, and writes FOLDER/rows.json,
which does not say which is which. The reader writes FOLDER/verdicts.json: for each row's number, "sign", "tweak",
"never" or "unclear". A second run prints the figures. docs/background/measurements.md has the standard.
"""

import json
import random
import sys
from collections import Counter, defaultdict
from pathlib import Path

from reviewer import Project
from reviewer.cli.output import print_tables
from reviewer.core.choices import DEFAULT_THRESHOLD
from reviewer.core.decisions.estimates import wilson
from reviewer.core.differences import stretches
from reviewer.core.results.verdict import SOUND_FROM
from reviewer.reports.table import Table, percent

REPAIRS_DRAWN = 150
SOUND_DRAWN = 50
BY_PEOPLE = "people's own rows"
SEED = 0


def draw(rows):
    """Rows for the reader, each with its kind. The repairs of flags are drawn before those of doubtful rows."""
    rng = random.Random(SEED)
    rows = [row for row in rng.sample(rows, len(rows)) if row["score"] is not None]
    repaired = sorted((row for row in rows if row["repairs"]), key=lambda row: row["score"] > DEFAULT_THRESHOLD)
    drawn = [(row, row["repairs"][0]) for row in repaired[:REPAIRS_DRAWN]]
    sound = [row for row in rows if row["score"] >= SOUND_FROM][:SOUND_DRAWN]
    drawn += [(row, {"text": row["description"], "deletes": [], "kind": BY_PEOPLE}) for row in sound]
    rng.shuffle(drawn)
    return sorted(drawn, key=lambda pair: (pair[0]["scene_id"], pair[0]["object_ids"]))


def deletions_in_place(description, repair):
    """The writer's text with what the repair deletes in brackets, or None if it deletes nothing."""
    if not repair["deletes"]:
        return None
    kept = (each for each in stretches(description, repair["text"]) if each.change != "added")
    return "".join(f"[-{each.text}-]" if each.change == "removed" else each.text for each in kept)


def write_rows(path, folder):
    with Project(path) as project:
        drawn = dict(enumerate(draw(project.samples(repairs=True)), start=1))
    rows = {
        number: {
            "scene": row["scene_id"],
            "target": row["object_ids"][0],
            "text": repair["text"],
            "deleted": deletions_in_place(row["description"], repair),
        }
        for number, (row, repair) in drawn.items()
    }
    folder.mkdir(parents=True)
    (folder / "rows.json").write_text(json.dumps(rows, indent=1))
    kinds = {number: {"key": row["key"], "kind": repair["kind"]} for number, (row, repair) in drawn.items()}
    (folder / "not-for-the-reader.json").write_text(json.dumps(kinds, indent=1))


def table(folder):
    verdicts = json.loads((folder / "verdicts.json").read_bytes())
    counts = defaultdict(Counter)
    for number, drawn in json.loads((folder / "not-for-the-reader.json").read_bytes()).items():
        counts[drawn["kind"]][verdicts[number]] += 1
        if drawn["kind"] != BY_PEOPLE:
            counts["all repairs"][verdicts[number]] += 1

    def share(of_kind, verdict):
        rate = of_kind[verdict] / of_kind.total()
        return percent(rate, wilson(rate, of_kind.total()))

    rows = [
        (kind, str(each.total()), share(each, "sign"), share(each, "never")) for kind, each in sorted(counts.items())
    ]
    return Table("First repairs, read with pictures", ("Kind", "Rows", "Signed", "Unusable"), rows)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    project_path, trial_folder = map(Path, sys.argv[1:])
    if trial_folder.exists():
        print_tables([table(trial_folder)])
    else:
        write_rows(project_path, trial_folder)
