"""Every command at 500,000 samples and 5,000 scenes, against a tenth of that."""

import json
import shutil
import statistics
import subprocess
import sys
import time
from itertools import cycle

from reviewer.curation.decisions.deciding import decide
from reviewer.store.project import Project
from tests.benchmarks.timing import command, ratio_row, ratio_table, seconds, shown

PER_SCENE = 100

EMPTY = """
import time
from PySide6.QtWidgets import QApplication
from pyvistaqt import QtInteractor
application = QApplication([]); viewer = QtInteractor(auto_update=False); viewer.resize(1366, 768)
viewer.frameSwapped.connect(lambda: (print(time.time(), time.time(), flush=True), application.quit()))
viewer.show(); application.exec()
"""
OURS = """
import os, sys, time
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication
from reviewer.cli import main
class Watch(QObject):
    first = None
    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.first = self.first or time.time()
            if type(watched).__name__ == "Overlay" and watched.panes:
                print(self.first, time.time(), flush=True); os._exit(0)
        return False
application = QApplication([]); application.installEventFilter(watch := Watch())
main(["review", sys.argv[1]])
"""


def write_dataset(data, folder, scenes):
    """Real rooms and their descriptions, copied under new names."""
    by_scene = {}
    for row in json.loads((data / "annotations/ScanRefer_filtered_val.json").read_text()):
        by_scene.setdefault(row["scene_id"], []).append(row)
    (folder / "tables").mkdir(parents=True)
    rows = []
    for number, (scene, own) in zip(range(scenes), cycle(by_scene.items())):
        shutil.copyfile(data / f"tables/{scene}.objects.json", folder / f"tables/copy{number:04}.objects.json")
        # A different ending for each, or the parser's cache would flatter the engine.
        rows += [
            row
            | {
                "scene_id": f"copy{number:04}",
                "ann_id": str(n),
                "description": row["description"] + " ." * (n // len(own)),
            }
            for n, row in zip(range(PER_SCENE), cycle(own))
        ]
    (folder / "split.json").write_text(json.dumps(rows))


def run_all(data, folder, scenes):
    write_dataset(data, folder, scenes)
    project = folder / "p"
    other = folder / "other"
    figures = {"import": command("import", project, folder / "split.json", "--scans", folder / "tables")}
    shutil.copy(project, other)
    figures["judge"] = command("judge", other)
    with Project(other) as opened:
        decide(opened, sorted(opened.samples.keys())[::20], "discard", "benchmark")
    figures["merge"] = command("merge", project, other)
    other.unlink()
    return figures | {
        "list": command("list", project, "--json"),
        "export": command("export", project, folder / "out", "--threshold", 1),
    }


def start_up(code, *arguments):
    """Seconds until something is painted, and until the scene is."""
    started = time.time()
    done = subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True, timeout=120
    )
    return [float(moment) - started for moment in done.stdout.split()[:2]]


def start_ups(project):
    """The medians of nine tries, taken in turns: our splash, our first sample, and the empty window."""
    tries = [[*start_up(OURS, project), start_up(EMPTY)[1]] for _ in range(9)]
    return map(statistics.median, zip(*tries, strict=True))


def in_the_window(project):
    from PySide6.QtWidgets import QApplication

    from reviewer.core.selection import Selection
    from reviewer.curation.queues import QueueSpec
    from tests.benchmarks.window import opened

    opened(project).close()  # only its first opening is on the plan
    first, ours, empty = start_ups(project)
    yield ratio_row(
        f"Opening to the first sample (a splash at {shown(first)}), against an empty pyvistaqt window",
        ours,
        empty,
    )
    window = opened(project)
    stalls = []
    for selection in (
        Selection(search="chair", order="score"),
        Selection(causes=("several_fit",), order="scene"),
        Selection(order="score"),
    ):
        window.page.load(QueueSpec(selection=selection, flagged_only=False))
        while window.page.queue_tasks.busy:
            stalls.append(seconds(lambda: (time.sleep(0.002), QApplication.processEvents())))
    yield ratio_row("The longest stall while filtering, against 0.2 s", max(stalls), 0.2)
    bar = window.page.front.queue.verticalScrollBar()
    jumps = sorted(
        seconds(lambda n=n: (bar.setValue(bar.maximum() * n // 50), QApplication.processEvents())) for n in range(50)
    )
    yield ratio_row("Dragging the scroll bar (95th percentile), against 0.1 s", jumps[47], 0.1)
    window.close()


def measure(data, folder):
    small = run_all(data, folder / "small", 500)
    large = run_all(data, folder / "large", 5000)
    rows = [ratio_row(f"{name} (peak {large[name][1]:,.0f} MB)", large[name][0], small[name][0]) for name in large]
    yield ratio_table("At 500,000 samples, against 50,000", rows)
    yield ratio_table("The window at 500,000 samples", list(in_the_window(folder / "large/p")))
