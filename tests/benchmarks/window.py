"""The window's speed on the two real scans, against a plain pyvistaqt viewer. It needs a display."""

import json
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyvista
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from pyvistaqt import QtInteractor

from reviewer.core.selection import Selection
from reviewer.curation.queues import QueueSpec
from reviewer.gui.assembly import build_window
from tests.benchmarks.corpus import SCANREFER, SCANREFER_TRAIN
from tests.benchmarks.timing import command, ratio_row, ratio_table, seconds
from tests.support.curator import Curator

SCANS = ("scene0000_00", "scene0050_00")


def until(condition):
    QApplication.processEvents()
    while not condition():
        time.sleep(0.002)
        QApplication.processEvents()


def opened(path, curator="benchmark"):
    QApplication.instance() or QApplication([])
    window = build_window(curator, remember=False)
    window.open_project(path)
    window.page.go_home()
    window.show()
    window.activateWindow()
    until(lambda: window.page.is_settled)
    return window


def curator_at(window):
    return Curator(SimpleNamespace(waitUntil=lambda condition, timeout: until(condition)), window)


def show_queue(window, *, by_lineup=False, **parts):
    window.page.load(QueueSpec(selection=Selection(**parts), flagged_only=False, by_lineup=by_lineup))
    until(lambda: not window.page.queue_tasks.busy and window.page.front.model.is_ready)


def painted(widget, change):
    """The seconds from a change until the frame that shows it is on screen."""
    frames = []
    connection = widget.frameSwapped.connect(lambda: frames.append(1))
    took = seconds(lambda: (change(), until(lambda: frames)))
    widget.frameSwapped.disconnect(connection)
    return took


class Watch(QObject):
    has_scene = False

    def eventFilter(self, overlay, event):
        self.has_scene |= event.type() == QEvent.Type.Paint and bool(overlay.panes)
        return False


def next_sample(window, key=Qt.Key.Key_J):
    """The seconds from the key until the scene and every panel are painted, and the X server has them."""
    window.view.overlay.installEventFilter(watch := Watch())
    return seconds(lambda: (QTest.keyClick(window.view, key), until(lambda: watch.has_scene), QApplication.sync()))


def load_plainly(viewer, scene):
    viewer.clear()
    mesh = pyvista.read(scene.files.geometry).transform(scene.files.to_aligned, inplace=True)
    viewer.add_mesh(
        mesh, scalars=next(name for name in mesh.point_data if name.startswith("RGB")), rgb=True, render=False
    )
    for item in scene.objects[:4]:  # about as many as a sample shows
        viewer.add_mesh(pyvista.Box(np.c_[item.box.low, item.box.high].ravel()), style="wireframe", render=False)
    viewer.reset_camera(render=False)
    viewer.update()


def bare_frame(window, viewer):
    """From the window's camera, and of its size."""
    camera = window.view.overlay.cameras()[0]
    viewer.resize(window.view.size())
    viewer.camera_position = [camera.position, np.add(camera.position, camera.forward), camera.up]
    viewer.camera.view_angle = camera.vertical_degrees
    QApplication.processEvents()
    return painted(viewer, viewer.update)


def step_through(window, viewer, is_ahead):
    """A hundred samples, each beside a bare frame."""
    ours = []
    bare = []
    screen = window.page.front
    for _ in range(100):
        if is_ahead:  # as a curator reads, the window takes the next picture
            until(lambda: screen.controller.is_idle)
        else:  # nor may a repeated description find its picture kept
            window.view.canvas.forget()
        ours.append(next_sample(window))
        screen.stage.crops.display(None)  # or their thread would slow the bare frame
        bare.append(bare_frame(window, viewer))
    return ours, bare


def step_through_lineups(window, viewer):
    """Every row of a room, three times over. A curator pauses only before leaving a line-up."""
    times = {"row": [], "line-up": []}
    bare = []
    screen = window.page.front
    queue = window.page.review.queue
    for _ in range(3):
        screen.model.go_to_lineup(0)
        for position in range(1, len(queue.ids)):
            is_new = queue.lineup_index(position) != queue.lineup_index(position - 1)
            if is_new:
                until(lambda: screen.controller.is_idle and screen.is_settled)
                bare.append(bare_frame(window, viewer))
            times["line-up" if is_new else "row"].append(next_sample(window))
    return times, bare


def megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 2**20


def lineup_rows(data, folder, viewer):
    """Each description once, since a line-up holds all of them."""
    (folder / "once.json").write_text(json.dumps(descriptions(data / SCANREFER_TRAIN, data / SCANREFER)))
    command("import", folder / "once", folder / "once.json", "--scans", data / "scans")
    command("judge", folder / "once")
    window = opened(folder / "once")
    for scan in SCANS:
        show_queue(window, by_lineup=True, scenes=(scan,))
        load_plainly(viewer, window.page.review.case.scene)
        times, bare = step_through_lineups(window, viewer)
        for step in ("row", "line-up"):
            name = f"Next {step} in {scan} (95th percentile), against the median bare frame"
            yield ratio_row(name, np.quantile(times[step], 0.95), np.median(bare))
    window.close()


def descriptions(*files):
    return [row for file in files for row in json.loads(file.read_text()) if row["scene_id"] in SCANS]


def measure(data, folder):
    # The few descriptions of these rooms, repeated.
    rows = descriptions(*data.glob("annotations/ScanRefer*"))
    own = {scan: [row for row in rows if row["scene_id"] == scan] for scan in SCANS}
    order = [own[SCANS[n // 20 % 2]][n % len(own[SCANS[n // 20 % 2]])] | {"ann_id": str(n)} for n in range(2200)]
    (folder / "split.json").write_text(json.dumps(order))
    for arguments in (("import", folder / "split.json", "--scans", data / "scans"), ("judge",), ("ground",)):
        command(arguments[0], folder / "p", *arguments[1:])
    window = opened(folder / "p")
    table = []
    viewer = QtInteractor(auto_update=False, multi_samples=0)
    viewer.setWindowFlag(Qt.WindowType.WindowDoesNotAcceptFocus)
    viewer.move(1400, 0)
    viewer.resize(window.view.size())
    viewer.show()
    plain_loads = {}
    for scan in SCANS:
        show_queue(window, scenes=(scan,))
        until(lambda: window.page.is_settled)
        scene = window.page.review.case.scene
        plain_loads[scan] = np.median(
            [painted(viewer, lambda scene=scene: load_plainly(viewer, scene)) for _ in range(5)]
        )
        for pace, is_ahead in (("after a pause", True), ("with no pause", False)):
            ours, bare = step_through(window, viewer, is_ahead)
            name = f"Next sample in {scan} {pace} (95th percentile), against the median bare frame"
            table.append(ratio_row(name, np.quantile(ours, 0.95), np.median(bare)))
    table += lineup_rows(data, folder, viewer)
    viewer.close()
    window.activateWindow()
    until(window.isActiveWindow)
    show_queue(window)
    changes = {scan: [] for scan in SCANS}
    memory = []
    for _ in range(2199):
        before = window.page.review.case.scene.id
        took = next_sample(window)
        if (now := window.page.review.case.scene.id) != before:
            changes[now].append(took)
            memory.append(megabytes())
    table += [
        ratio_row(f"Next scene, {scan}, against the plain viewer", np.median(changes[scan]), plain_loads[scan])
        for scan in SCANS
    ]
    early = np.mean(memory[8:10])
    late = np.mean(memory[-2:])
    table.append(
        (
            "Memory after 2,000 more samples and 100 scene changes",
            f"{late:.0f} MB",
            f"{early:.0f} MB",
            f"{late / early:.2f}",
            "about 1",
        )
    )
    window.close()
    yield ratio_table("The window", table)
