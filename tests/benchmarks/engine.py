"""Reading a scan, and the geometry engine's speed."""

import importlib.util
import json
import re
import subprocess
import sys
from dataclasses import replace
from functools import partial

import numpy as np

from reviewer.core.results.run import Progress
from reviewer.curation.cases.case import open_case
from reviewer.curation.imports.importing import ImportOptions, import_into
from reviewer.engines.runs.choice import RunRequest
from reviewer.engines.start import run_engine
from reviewer.formats.scenes.discovery import discover
from reviewer.formats.scenes.reading import read_scene
from reviewer.store.project import Project
from tests.benchmarks.timing import medians, ratio_row, ratio_table, seconds

SCAN = "scene0000_00"
TYPED_SCENE = "scene0050_00"
END_OF_HEADER = b"end_header\n"


def read_plainly(folder):
    """The least that any importer must do: read the vertices and the two files of labels."""
    data = (folder / f"{SCAN}_vh_clean_2.ply").read_bytes()
    header = data[: data.index(END_OF_HEADER) + len(END_OF_HEADER)]
    count = int(re.search(rb"element vertex (\d+)", header)[1])
    np.frombuffer(data, [("xyz", "<f4", 3), ("rgba", "u1", 4)], count=count, offset=len(header))
    for ending in ("_vh_clean_2.0.010000.segs.json", ".aggregation.json"):
        json.loads((folder / f"{SCAN}{ending}").read_bytes())


def read_scan(folder):
    return read_scene(SCAN, discover([folder])[SCAN])


def scan_rows(project, data):
    folder = data / "scans" / SCAN
    ours, plain = medians(lambda: project.scenes.put([read_scan(folder)]), lambda: read_plainly(folder), times=41)
    yield ratio_row("Importing a scan, against only reading its files", ours, plain)
    if importlib.util.find_spec("scenezoo"):
        scenezoo = importlib.import_module("scenezoo").get_dataset("scannet", str(data))
        ours, theirs = medians(lambda: read_scan(folder), lambda: scenezoo.get_boxes(SCAN, box_type="aabb"))
        yield ratio_row("Reading a scan's boxes, against scenezoo", ours, theirs)


def judging_row(project):
    count = len(project.states.select())
    request = RunRequest("jury")
    took = seconds(lambda: run_engine(project, request, Progress()))
    return ratio_row(f"Judging a sample ({count / took:,.0f} a second), against 1 ms", took / count, 0.001)


def typing_row(project):
    """The longest description of one room is judged again after each of its characters."""
    states = [state for state in project.states.each() if state.source.scene_id == TYPED_SCENE]
    state = max(states, key=lambda state: len(state.source.description))
    case = open_case(project, state, project.scenes.get(TYPED_SCENE))
    text = state.source.description
    drafts = [replace(state.source, description=text[:typed]) for typed in range(1, len(text))]
    times = [seconds(partial(case.check, draft)) for draft in drafts]
    title = "Judging after a keystroke (95th percentile), against a 60 Hz frame"
    return ratio_row(title, np.quantile(times, 0.95), 1 / 60)


def run_python(*arguments):
    subprocess.run([sys.executable, *arguments], capture_output=True, check=True)


def help_row():
    ours, bare = medians(
        lambda: run_python("-m", "reviewer", "--help"), lambda: run_python("-c", "import click"), times=5
    )
    return ratio_row("reviewer --help, against importing click", ours, bare)


def measure(data, folder):
    path = folder / "engine.reviewer"
    import_into(
        path,
        [data / "annotations/ScanRefer_filtered_val.json"],
        [data / "tables"],
        ImportOptions(),
        progress=Progress(),
    )
    with Project(path) as project:
        rows = [*scan_rows(project, data), judging_row(project), typing_row(project)]
    yield ratio_table("Speed below the window", [*rows, help_row()])
