import json
import sqlite3
from contextlib import closing

from reviewer.curation.cases import blind
from reviewer.engines.geometry.check import match
from reviewer.gui.scene.view import Pick
from tests.support.curator import LAMP, LAMP_KEY, OTHER_LAMP


def test_decisions_by_keys_and_mouse_reach_the_export(ada, demo, cli, tmp_path):
    keys = []
    for presses in (["A"], ["D", "2"], ["U"]):
        keys.append(ada.key)
        ada.press(*presses)
    keys.append(ada.key)
    ada.press("E").type(" it's near the door.").press("Return")
    ada.find(LAMP).press("E").click_object(OTHER_LAMP).press("Return")
    assert len(set(keys)) == 4

    dialog = ada.open("export")
    dialog.destination.text.setText(str(tmp_path / "out"))
    ada.until(lambda: "dropped: discarded" in dialog.preview.toPlainText())
    assert ada.submit(dialog).startswith("Wrote 149 rows")

    expected = {
        f"{r['scene_id']}/{r['object_id']}/{r['ann_id']}": r
        for r in json.loads((demo.parent / "ScanRefer_filtered_demo.json").read_text())
    }
    del expected[keys[1]]
    expected[keys[3]]["description"] += " it's near the door."
    expected[keys[3]]["token"] += ["it", "'s", "near", "the", "door", "."]
    expected[LAMP_KEY] |= {"object_id": "4", "ann_id": "2"}
    assert json.loads((tmp_path / "out/ScanRefer_filtered_demo.json").read_text()) == list(expected.values())
    assert [cli.rows(demo)[key]["status"] for key in keys] == ["accepted", "discarded", "unsure", "edited"]
    (discard,) = cli.json("show", demo, keys[1])["decisions"]
    assert (discard["curator"], discard["reason"]) == ("ada", "wrong_target")
    assert {"scores", "target", "trace"} <= set(discard["visible"])


def test_looking_changes_nothing_but_the_record_of_what_was_seen(launch, demo):
    def contents():
        with closing(sqlite3.connect(demo)) as file:
            return {line for line in file.iterdump() if not line.startswith('INSERT INTO "sightings"')}

    before = contents()
    launch(demo).press("J", "T", "N", "]", "]", "M", "O", "I", "S", "L", "K", "F").wait(pictures=True).window.close()
    assert contents() == before


def test_a_sample_that_breaks_the_engine_is_shown_counted_and_decided(launch, cli, path, monkeypatch):
    parse = match.parse
    monkeypatch.setattr(match, "parse", lambda text, extra: {}["surprise"] if "couch" in text else parse(text, extra))
    ada = launch(path).find("room0/4/0")
    assert "no opinion" in ada.screen.advice.explanation.toPlainText()
    assert "surprise" in ada.screen.advice.explanation.toPlainText()
    dialog = ada.open("judge")
    ada.choose(dialog.scope, "Every").submit(dialog)
    ada.until(lambda: ada.window.gaps.text() == "2 without an opinion")
    assert "2 without an opinion" in ada.page.jobs.text.text()
    assert "surprise" in ada.page.jobs.text.text()
    ada.press("E").type(" indeed").press("Return")
    assert cli.rows(path)["room0/4/0"]["status"] == "edited"


def test_a_blind_audit_hides_everything_until_the_answer_is_in(ada, demo, cli):
    dialog = ada.open("audit")
    dialog.count.setValue(3)
    ada.submit(dialog)
    key = ada.key
    scene = ada.review.case.scene
    shown = " ".join(
        page.toPlainText() for page in (ada.screen.description, ada.screen.advice.explanation, ada.screen.bar.finding)
    )
    assert key not in shown
    assert "geometry" not in shown
    assert not ada.view.drawing.shapes
    assert ada.press("A", "R", "E", "L", "1").page.project.decisions.by_key() == {}
    assert ada.review.shown.draft is None
    (target,) = ada.page.project.samples.get(key).targets
    ada.view.look_at([scene.by_id[target].box])
    ada.view.picked.emit(Pick(target))
    assert "which is the target" in ada.press("Return").screen.bar.finding.toPlainText()
    assert ada.shapes("target")
    assert ada.press("Space").review.case.may == blind.HIDDEN
    ada.press("Return")
    assert cli.json("show", demo, key)["decisions"][0]["visible"] == ["description", "scene"]
    assert [cli.json("audit", demo)[name] for name in ("answered", "toxic")] == [2, 1]
