import json

import numpy as np

from tests.support.curator import LAMP


def test_a_cell_of_the_table_or_a_step_of_the_trace_is_drawn_until_f(ada):
    ada.find(LAMP).follow(ada.screen.advice.explanation, "fit:4:1")
    assert [s.object_id for s in (*ada.shapes("candidate"), *ada.shapes("landmark"))] == [4, 2]
    assert {shape.object_id for shape in ada.press("]", "]").shapes("candidate")} == {3, 4}
    assert len(ada.press("F").shapes("target")) == 1


def test_next_rival_and_the_annotation_camera(launch, cli, demo):
    raw = {"position": [4.1, 3.6, 1.57], "lookat": [4.1, 4.6, 1.0]}
    record = {"scene_id": "scene9000_00", "object_id": "3", "ann_id": "2", "camera": raw}
    (demo.parent / "scans/scene9000_00.anns.json").write_text(json.dumps([record]))
    cli("relocate", demo, "--scans", demo.parent / "scans")
    ada = launch(demo).find(LAMP).press("N")
    assert np.allclose(ada.view.overlay.panes[0].orbit.focus, ada.shapes("rival")[0].box.center, atol=0.01)
    assert np.allclose(ada.press("V").view.overlay.cameras()[0].position, (0, 0, 1.5), atol=0.01)


def test_runs_stand_side_by_side_and_a_juror_shows_its_pictures(launch, cli, demo, server):
    cli("judge", demo, *server.options, "--search", LAMP)
    ada = launch(demo).find(LAMP)
    jury = ada.screen.advice.explanation
    assert all(words in jury.toPlainText() for words in ("scripted", "geometry", "The juries disagree"))
    (dialog,) = ada.follow(jury, "juror:0:ambiguity").dialogs()
    ada.until(lambda: "<img" in dialog.page.toHtml())
    assert "The ambiguity is content." in dialog.page.toPlainText()
    (dialog,) = ada.dismiss().follow(jury, "juror:0:judge").dialogs()
    assert "self-consistency" in dialog.page.toPlainText()


def test_viewpoints_are_asked_for_only_where_none_were_imported(launch, cli, demo):
    ada = launch(demo).find(LAMP)
    assert "Import" in ada.press("V").news
    ada.window.close()
    raw = {"position": [4.1, 3.6, 1.57], "lookat": [4.1, 4.6, 1.0]}
    record = {"scene_id": "scene9000_00", "object_id": "3", "ann_id": "0", "camera": raw}
    (demo.parent / "scans/scene9000_00.anns.json").write_text(json.dumps([record]))
    cli("relocate", demo, "--scans", demo.parent / "scans")
    ada = launch(demo)
    assert "that of scene9000_00/3/0" in ada.find(LAMP).press("V").news
    assert "none for this object" in ada.find("this is a blue couch").press("V").news
    assert "none for scene9001_00" in ada.find("scene9001_00").press("V").news
