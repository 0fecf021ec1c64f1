import json

import pytest

from reviewer.store.project import Project
from tests.support.curator import LAMP, LAMP_KEY, OTHER_LAMP
from tests.support.models import DEMO_ROOM


@pytest.fixture
def compared(cli, demo, server, tmp_path):
    """The demo, with three juries and four grounders on the lamp. The geometry engine's scores are chosen."""
    cli("judge", demo, *server.options, "--search", LAMP)
    (tmp_path / "colleague.csv").write_text(f"key,score,rationale\n{LAMP_KEY},2,<b>two</b> lamps stand on tables\n")
    cli("import-run", demo, tmp_path / "colleague.csv")
    with Project(demo) as project:
        box = project.scenes.get(DEMO_ROOM).by_id[OTHER_LAMP].box.numbers
    (tmp_path / "baseline.json").write_text(json.dumps([{"key": LAMP_KEY, "bbox": box}]))
    cli("import-run", demo, tmp_path / "baseline.json")
    cli("choose", demo, "geometry")
    return demo


@pytest.fixture
def ada(launch, compared):
    return launch(compared).find(LAMP).press("X").wait(pictures=True)


def test_each_jury_is_a_column_with_its_reasons_and_pictures_in_view(ada):
    juries = ada.screen.runs.juries
    text = juries.toPlainText()
    for words in ("geometry", "scripted", "colleague", "The ambiguity is content.", "<b>two</b> lamps", "People"):
        assert words in text
    assert text.index("logic") < text.rindex("logic") < text.index("consistency")  # a juror's opinions share a row
    assert "<img" in juries.toHtml()
    (dialog,) = ada.follow(juries, "juror:1:judge").dialogs()
    assert "self-consistency" in dialog.page.toPlainText()


def test_every_pick_is_drawn_with_its_runs_name_and_iou(ada):
    labels = dict(shape.text.split(": IoU ") for shape in ada.shapes("pick"))
    assert set(labels) == {"geometry", "no agent", "simulated detector", "baseline"}
    assert labels["baseline"] == "0.00"
    assert f"a box on lamp #{OTHER_LAMP} ≠ target" in ada.screen.runs.traces.toPlainText()
    ada.view.repaint()
    assert {label.shape.text for label in ada.view.overlay.panes[0].labels} >= {s.text for s in ada.shapes("pick")}


def test_a_step_of_any_trace_lights_the_scene(ada):
    column = [result.run.name for result in ada.model.traces].index("simulated detector")
    ada.follow(ada.screen.runs.traces, f"step:{column}:1")
    assert ada.shapes("candidate")
    assert all(shape.object_id is None for shape in ada.shapes("candidate"))
    assert (ada.press("Esc").page.front_name, len(ada.shapes("pick"))) == ("comparison", 4)
    assert ada.press("Esc").page.front_name == "sample"


def test_a_run_that_is_taken_off_stays_off_from_sample_to_sample(ada):
    (run,) = (run for run in ada.model.runs if run.name == "no agent")
    ada.follow(ada.screen.runs.chooser, f"run:{run.id}")
    assert len(ada.shapes("pick")) == 3
    assert "no agent" not in ada.find("this is a blue couch").screen.runs.traces.toPlainText()
    assert ada.page.front_name == "comparison"


def test_decisions_work_there_and_stand_beside_the_models(ada):
    assert {"scores", "trace", "repair"} <= set(ada.press("R").decisions[LAMP_KEY].visible)
    assert "began as a repair by geometry" in ada.screen.runs.juries.toPlainText()
    assert ada.press("Ctrl+Z").decisions == {}


def test_one_sample_shows_one_jury_and_leads_to_the_others(ada):
    jury = ada.press("X").screen.advice.explanation
    assert "by geometry" in jury.toPlainText()
    assert "scripted" not in jury.toPlainText()
    assert "The juries disagree. Compare with 5 other runs" in jury.toPlainText()
    assert ada.follow(jury, "compare").page.front_name == "comparison"


def test_blind_review_offers_no_comparison(ada):
    ada.choose(ada.page.filters.queue, "Blind review")
    assert ada.press("X").page.front_name == "sample"
