import threading

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from reviewer.gui.scene import loader
from reviewer.store.project import Project
from tests.support.curator import LAMP


def test_no_decision_is_taken_while_another_scene_is_on_screen(ada, monkeypatch):
    gate = threading.Event()
    load = loader.load_scene
    ada.until(lambda: not ada.screen.controller.loader.tasks.busy)
    ada.screen.controller.loader.clear()
    monkeypatch.setattr(ada.screen.controller.loader, "_read", lambda *arguments: gate.wait(30) and load(*arguments))
    while ada.model.is_ready:
        QTest.keyClick(ada.view, Qt.Key.Key_J)
    QTest.keyClick(ada.view, Qt.Key.Key_A)
    gate.set()
    assert ada.wait().page.project.decisions.by_key() == {}
    assert len(ada.press("A").page.project.decisions.by_key()) == 1


def test_target_rival_and_landmark_are_drawn_and_in_view(ada):
    ada.find(LAMP)
    assert [[s.object_id for s in ada.shapes(role)] for role in ("target", "rival", "landmark")] == [[3], [4], [1]]
    camera = ada.view.overlay.cameras()[0]
    for shape in (*ada.shapes("target"), *ada.shapes("rival")):
        assert camera.frames(*camera.project(shape.box.corners)).all()


def test_a_pick_from_before_an_edit_is_drawn_in_neither_pane(launch, demo):
    with Project(demo) as project:  # the geometry engine would make its own again at once
        for run in project.runs.all("ground"):
            project.runs.set_hidden(run, hidden=run.name != "no agent")
    ada = launch(demo)

    def picks():
        return [s for pane in ada.view.overlay.panes for s in pane.drawing.shapes if s.role == "pick"]

    ada.find(LAMP).press("S")
    assert [pick.text for pick in picks()] == ["no agent: IoU 1.00"]  # it agrees, so the first pane needs no second box
    key = ada.key
    ada.press("R").find(key)
    assert ada.review.case.trace.stale
    assert picks() == []


def test_the_next_samples_crops_are_made_ahead(ada):
    ada.until(lambda: ada.screen.controller.is_idle)
    crops = ada.screen.stage.crops
    before = crops.cells
    QTest.keyClick(ada.view, Qt.Key.Key_J)
    assert crops.cells != before
    assert not crops.is_waiting


def test_the_next_picture_is_taken_ahead_and_is_the_one_that_would_be_taken_then(ada):
    ada.until(lambda: ada.screen.controller.is_idle)
    frames = []
    ada.view.canvas._interactor.render_window.AddObserver("EndEvent", lambda *_: frames.append(1))
    first = ada.pixels()
    QTest.keyClick(ada.view, Qt.Key.Key_J)
    ahead = ada.pixels()
    assert frames == []
    assert (ahead != first).any()
    ada.view.canvas.forget()
    assert (ada.pixels() == ahead).all()
    assert frames == [1]


def test_a_vanished_scan_leaves_the_boxes_and_says_so(launch, demo):
    for mesh in demo.parent.glob("scans/*/*.ply"):
        mesh.unlink()
    ada = launch(demo).wait(pictures=True)
    assert "is gone" in ada.view.overlay.notice
    assert len(np.unique(ada.pixels())) > 10
    assert ada.press("A").page.project.states.count_statuses()["accepted"] == 1


def test_a_project_without_scenes_names_the_one_that_each_sample_lacks(launch, cli, lounges, tmp_path):
    cli("import", tmp_path / "bare.reviewer", lounges[0])
    ada = launch(tmp_path / "bare.reviewer")
    assert "Scene room0 is not in" in ada.view.overlay.notice
    assert "Scene room1 is not in" in ada.find("room1").view.overlay.notice
