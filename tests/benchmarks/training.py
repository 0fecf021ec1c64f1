"""Whether cleaning helps training: a small listener learns from exports of ScanRefer train, and is tested on others.

It needs torch, and draws docs/pictures/training.png. The repaired sets are exports with the repairs' texts written in
here, because deciding thousands of rows through the API would rescore after each one.
"""

import json
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from reviewer import Project
from reviewer.core.choices import DEFAULT_THRESHOLD
from reviewer.formats.descriptions.scanrefer import key_of, with_text
from reviewer.reports.table import Table
from tests.benchmarks import listener
from tests.benchmarks.corpus import BEACON3D, NR3D, SCANREFER, SCANREFER_TRAIN, rooms_of
from tests.benchmarks.timing import command

CHART = Path(__file__).parents[2] / "docs/pictures/training.png"
TABLES = ("tables", "full/tables")
TEST_SETS = {"ScanRefer": SCANREFER, "Nr3D": NR3D, "Beacon3D": BEACON3D}
THRESHOLDS = (1, 2, 3, 4)
SEEDS = range(5)
RESAMPLES = 10_000

RAW = "Raw"
CLEANED = f"Threshold {DEFAULT_THRESHOLD:g}"
CONTROL = "Random control"
REPAIRED = "Repaired, other flags dropped"
REPAIRED_AND_KEPT = "Repaired, other flags kept"
FURTHER_PAIRS = ((CLEANED, CONTROL), (REPAIRED, CLEANED), (REPAIRED_AND_KEPT, REPAIRED))

# Okabe and Ito's colours, each with a marker of its own.
THRESHOLD_STYLE = {"color": "#0072b2", "marker": "o"}
REPAIR_STYLE = {"color": "#d55e00", "marker": "D"}
STYLES = {CONTROL: {"color": "#666666", "marker": "s"}, REPAIRED: REPAIR_STYLE, REPAIRED_AND_KEPT: REPAIR_STYLE}


class Difference(NamedTuple):
    """In points of accuracy, with its 95% interval."""

    mean: float
    low: float
    high: float

    def __str__(self):
        return f"{self.mean:+.1f} ({self.low:+.1f} to {self.high:+.1f})"


class Results(NamedTuple):
    """What the listeners did on one test set."""

    rooms: list[str]  # of each row
    chance: float
    hits: dict[str, np.ndarray]  # by training set: seeds by rows

    def accuracy(self, name):
        by_seed = 100 * self.hits[name].mean(1)
        return f"{by_seed.mean():.1f} ± {by_seed.std(ddof=1):.1f}"

    def difference(self, name, baseline):
        """Compare two training sets. Each resample draws the same rooms for both, and the seeds of each apart."""
        rng = np.random.default_rng(0)
        in_room = np.array(self.rooms)[:, None] == np.unique(self.rooms)
        room_draws = times_drawn(rng, in_room.shape[1])

        def resampled(hits):
            seed_shares = times_drawn(rng, len(hits)) / len(hits)
            hits_by_room = seed_shares @ (hits.astype(float) @ in_room)
            return (hits_by_room * room_draws).sum(1) / (room_draws @ in_room.sum(0))

        low, high = np.quantile(resampled(self.hits[name]) - resampled(self.hits[baseline]), [0.025, 0.975])
        mean = self.hits[name].mean() - self.hits[baseline].mean()
        return Difference(100 * mean, 100 * low, 100 * high)


def times_drawn(rng, count):
    """Return how often each of `count` things is drawn in each resample."""
    return rng.multinomial(count, np.full(count, 1 / count), size=RESAMPLES)


def write_repaired(path, raw, repairs, dropped):
    rows = []
    for row in json.loads(raw.read_bytes()):
        key = key_of(row)
        if key in repairs:
            rows.append(row | with_text(row, repairs[key]))
        elif key not in dropped:
            rows.append(row)
    path.write_text(json.dumps(rows), encoding="utf-8")
    return path


def export_training_sets(data, folder):
    """Return the file of each training set, by name."""
    source = data / SCANREFER_TRAIN
    path = folder / "train.reviewer"
    files = {}
    with Project(path) as project:
        project.import_files(source, scans=[data / name for name in TABLES])
        project.judge()
        for name, threshold in {RAW: None, **{f"Threshold {score}": score for score in THRESHOLDS}}.items():
            project.export(folder / name, threshold=threshold)
            files[name] = folder / name / source.name
        flags = [row for row in project.samples(repairs=True) if row["score"] <= DEFAULT_THRESHOLD]
    command("export", path, folder / "subsets", "--threshold", DEFAULT_THRESHOLD, "--subsets")
    files[CONTROL] = folder / "subsets/control" / source.name
    repairs = {row["key"]: row["repairs"][0]["text"] for row in flags if row["repairs"]}
    files[REPAIRED] = write_repaired(folder / "dropped.json", files[RAW], repairs, {row["key"] for row in flags})
    files[REPAIRED_AND_KEPT] = write_repaired(folder / "kept.json", files[RAW], repairs, set())
    return files


def train_and_test(data, files):
    """Return each training set's number of rows and of those with look-alikes, and each test set's results."""
    vocabulary = listener.vocabulary_of(listener.read_rows(files[RAW]))
    encoder = listener.Encoder(vocabulary, [data / name for name in TABLES])
    tests = {test: encoder.examples(listener.read_rows(data / name)) for test, name in TEST_SETS.items()}
    results = {
        test: Results(rooms_of(examples), chance=np.mean([1 / len(example.own) for example in examples]), hits={})
        for test, examples in tests.items()
    }
    sizes = {}
    for name, path in files.items():
        print(f"Training on: {name}", file=sys.stderr)
        rows = listener.read_rows(path)
        examples = encoder.examples(rows)
        sizes[name] = (len(rows), len(examples))
        models = [listener.train(examples, vocabulary, seed) for seed in SEEDS]
        for test, result in results.items():
            result.hits[name] = np.array([listener.hits(model, tests[test]) for model in models])
    return sizes, results


def draw_chart(names, results):
    figure = Figure(figsize=(10, 3.43), dpi=140, layout="constrained", facecolor="white")
    panels = figure.subplots(ncols=len(results), sharex=True, sharey=True, gridspec_kw={"wspace": 0.08})
    for panel, (test, result) in zip(panels, results.items(), strict=True):
        panel.axvline(0, color="black", linewidth=1)
        for place, name in enumerate(names):
            mean, low, high = result.difference(name, RAW)
            style = STYLES.get(name, THRESHOLD_STYLE)
            panel.hlines(place, low, high, color=style["color"], linewidth=2)
            panel.plot(mean, place, **style)
        panel.set_title(f"{test} (raw: {result.hits[RAW].mean():.1%})")
        panel.grid(axis="x", color="#e5e5e5")
        panel.set_axisbelow(True)
        panel.spines[["top", "right", "left"]].set_visible(False)
        panel.tick_params(left=False, labelsize=11)
    panels[0].set_yticks(range(len(names)), names)
    panels[0].invert_yaxis()
    figure.supxlabel("Points of accuracy gained over training on raw ScanRefer, with 95% intervals", fontsize=11)
    figure.savefig(CHART)


def tables(sizes, results):
    yield Table(
        "Test sets: rows with one target that has look-alikes",
        ("Test set", "Rows", "Rooms", "Chance"),
        [
            (test, f"{len(result.rooms):,}", str(len(set(result.rooms))), f"{result.chance:.1%}")
            for test, result in results.items()
        ],
    )
    yield Table(
        "Accuracy of the listener, in percent",
        ("Training set", "Rows", "With look-alikes", *results),
        [
            (name, f"{rows:,}", f"{used:,}", *(result.accuracy(name) for result in results.values()))
            for name, (rows, used) in sizes.items()
        ],
        f"The mean and the standard deviation of {len(SEEDS)} seeds.",
    )
    pairs = [*((name, RAW) for name in sizes if name != RAW), *FURTHER_PAIRS]
    yield Table(
        "Differences, in points",
        ("Training set", "Against", *results),
        [(*pair, *(str(result.difference(*pair)) for result in results.values())) for pair in pairs],
        "Intervals are 95%, from resampling seeds and rooms.",
    )


def measure(data, folder):
    sizes, results = train_and_test(data, export_training_sets(data, folder))
    yield from tables(sizes, results)
    draw_chart([name for name in sizes if name != RAW], results)
