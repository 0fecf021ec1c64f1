"""How well a model reads line-ups, on real ScanRefer rows of which a quarter have a swapped target.

    python -m tests.benchmarks.lineup_trial FOLDER --model NAME [other options of `reviewer judge`]

With --batch, run it again whenever results have come. REVIEWER_REAL_DATA names the data.
"""

import json
import os
import random
import sys
from pathlib import Path

import numpy as np

from reviewer import Project
from reviewer.cli import main
from reviewer.cli.output import print_tables
from reviewer.formats.scenes.object_table import read_object_table
from reviewer.reports.statistics import auc, bootstrap
from reviewer.reports.table import Table, decimal, percent

MESH_ROOMS = ("scene0000_00", "scene0050_00", "scene0081_00", "scene0702_00")
BOXES_ONLY_ROOMS = 16
ROWS_OF_A_BOXES_ONLY_ROOM = 35
SWAPPED_SHARE = 0.25
REWRITES_DRAWN = 40
SCANS = ("scans", "more-scans", "tables", "full/tables")


def draw_rows(data, rng):
    """All rows of the rooms with meshes, and some of rooms that are drawn by lot."""
    by_scene = {}
    for file in ("annotations/ScanRefer_filtered_val.json", "full/ScanRefer_filtered_train.json"):
        for row in json.loads((data / file).read_text()):
            by_scene.setdefault(row["scene_id"], []).append(row)
    rows = [row for scene_id in MESH_ROOMS for row in by_scene.pop(scene_id)]
    for scene_id in rng.sample(sorted(by_scene), BOXES_ONLY_ROOMS):
        rows += rng.sample(by_scene[scene_id], min(ROWS_OF_A_BOXES_ONLY_ROOM, len(by_scene[scene_id])))
    return rows


def look_alikes_of(data, row):
    table = next(path for folder in SCANS for path in (data / folder).rglob(f"{row['scene_id']}.objects.json"))
    objects = read_object_table(table)
    (target,) = [item for item in objects if item.id == int(row["object_id"])]
    return [item.id for item in objects if item.label == target.label and item is not target and item.copy_of is None]


def write_files(data, folder):
    """The same rows twice: with some targets swapped, and as they are."""
    rng = random.Random(0)
    rows = draw_rows(data, rng)
    true = [{**row, "ann_id": f"{number}", "look_alikes": look_alikes_of(data, row)} for number, row in enumerate(rows)]
    swapped = [{**row, "ann_id": f"1{row['ann_id']:0>4}", "meant": int(row["object_id"])} for row in true]
    for has_mesh in (True, False):
        part = [row for row in swapped if (row["scene_id"] in MESH_ROOMS) == has_mesh]
        for row in rng.sample([row for row in part if row["look_alikes"]], round(SWAPPED_SHARE * len(part))):
            row["object_id"] = str(rng.choice(row["look_alikes"]))
    folder.mkdir(parents=True)
    (folder / "swapped.json").write_text(json.dumps(swapped))
    (folder / "true.json").write_text(json.dumps(true))


def figures_of(engine, rows, listed):
    """A row without an opinion counts as a miss, and as a score in the middle."""
    results = [listed[f"{row['scene_id']}/{row['object_id']}/{row['ann_id']}"] for row in rows]
    hits = np.array([result["grounded_id"] == row["meant"] for row, result in zip(rows, results, strict=True)])
    scores = np.array([5 if result["score"] is None else result["score"] for result in results])
    is_swapped = np.array([int(row["object_id"]) != row["meant"] for row in rows])
    could_be = np.array([bool(row["look_alikes"]) for row in rows])
    objects = [(row["scene_id"], row["meant"]) for row in rows]
    return (
        engine,
        f"{len(rows)} ({is_swapped.sum()})",
        percent(hits.mean(), bootstrap(lambda drawn: hits[drawn].mean(), objects)),
        decimal(auc(scores, is_swapped), bootstrap(lambda drawn: auc(scores[drawn], is_swapped[drawn]), objects)),
        decimal(auc(scores[could_be], is_swapped[could_be])),
    )


def accuracy_rows(engine, project, rows):
    listed = {row["key"]: row for row in project.samples()}
    yield "with meshes", *figures_of(engine, [row for row in rows if row["scene_id"] in MESH_ROOMS], listed)
    yield "boxes only", *figures_of(engine, [row for row in rows if row["scene_id"] not in MESH_ROOMS], listed)
    yield "all", *figures_of(engine, rows, listed)


def write_rewrites(project, folder):
    """Some of those offered for rows with their true targets, drawn by lot for somebody to check."""
    rows = json.loads((folder / "true.json").read_text())
    samples = [project.sample(f"{row['scene_id']}/{row['object_id']}/{row['ann_id']}") for row in rows]
    flagged = [sample for sample in samples if sample["cause"] != "sound"]
    offered = [
        {"key": sample["key"], "description": sample["description"], "rewrite": sample["verdicts"][0]["rewrite"]}
        for sample in flagged
        if sample["verdicts"][0]["rewrite"]
    ]
    drawn = random.Random(0).sample(offered, min(REWRITES_DRAWN, len(offered)))
    (folder / "rewrites.json").write_text(json.dumps(drawn, indent=1))
    print(f"Of {len(rows)} rows with their true targets, {len(flagged)} are flagged and {len(offered)} have a rewrite.")
    print(f"{len(drawn)} of those are in {folder / 'rewrites.json'}.")


def run_trial(data, folder, options):
    if not folder.exists():
        write_files(data, folder)
    scans = [data / name for name in SCANS]
    rows = json.loads((folder / "swapped.json").read_text())
    path = folder / "lineups.reviewer"
    with Project(folder / "geometry.reviewer") as baseline, Project(path) as project:
        project.import_files(folder / "swapped.json", scans=scans)
        judge = ["judge", str(path), "--lineup", *options]
        main([*judge, "--source", "swapped.json", "--no-rewrites"], standalone_mode=False)
        if not any(row["score"] for row in project.samples()):
            return
        baseline.import_files(folder / "swapped.json", scans=scans)
        baseline.judge()
        baseline.ground()
        columns = ("Rooms", "Engine", "Rows (swapped)", "Right object", "AUC", "AUC among rows with look-alikes")
        figures = [*accuracy_rows("line-ups", project, rows), *accuracy_rows("geometry", baseline, rows)]
        print_tables([Table("Line-ups", columns, figures, "Intervals are 95%, and resample the objects meant.")])

        project.import_files(folder / "true.json")  # their words have been read, so only rewrites are asked for
        main([*judge, "--source", "true.json"], standalone_mode=False)
        write_rewrites(project, folder)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    run_trial(Path(os.environ["REVIEWER_REAL_DATA"]), Path(sys.argv[1]), sys.argv[2:])
