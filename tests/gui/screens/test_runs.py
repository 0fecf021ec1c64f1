import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from reviewer.gui.panels.run_list import CHOSEN, NAME, SHOWN
from reviewer.llm.endpoint import Endpoint, save_endpoints
from tests.support.curator import LAMP, LAMP_KEY, LEFT


def cell_of(ada, name, column):
    runs = ada.wait(pictures=True).page.front.list
    line = [run.name for run in runs.runs].index(name)
    return runs.table.visualItemRect(runs.table.item(line, column))


def tick(ada, name, column):
    cell = cell_of(ada, name, column)
    QTest.mouseClick(ada.page.front.list.table.viewport(), LEFT, pos=QPoint(cell.left() + 10, cell.center().y()))
    ada.wait(pictures=True).wait(pictures=True)


def lamps_score(ada):
    return ada.page.project.state_of(LAMP_KEY).score


@pytest.fixture
def with_a_trial(cli, demo, tmp_path):
    (tmp_path / "trial.csv").write_text(f"key,score\n{LAMP_KEY},9\n")
    cli("import-run", demo, tmp_path / "trial.csv")
    return demo


def test_a_cell_of_the_grid_becomes_the_queue(launch, demo):
    ada = launch(demo).press("Ctrl+U").wait(pictures=True)
    screen = ada.page.front
    ada.choose(screen.pair[0], "no agent").choose(screen.pair[1], "geometry (grounder)").wait(pictures=True)
    assert "Finds the target" in screen.page.toPlainText()
    ada.follow(screen.page, "cell:0:1").wait(pictures=True)  # the first missed, and the second hit
    assert ada.page.front_name == "comparison"
    assert ada.page.filters.more.text() == "Filters (1)"
    hits = {run.name: ada.page.project.runs.agreements(run) for run in ada.page.project.runs.all("ground")}
    wanted = {key for key, is_hit in hits["geometry"].items() if is_hit and not hits["no agent"][key]}
    assert {state.source.key for state in ada.page.project.states.read(ada.review.queue.ids)} == wanted != set()


def test_ticking_and_hiding_decide_what_drives_the_queue(launch, with_a_trial):
    ada = launch(with_a_trial).press("Ctrl+U")
    flagged = len(ada.review.queue.open)
    tick(ada, "trial", SHOWN)
    tick(ada, "trial", CHOSEN)
    tick(ada, "geometry", CHOSEN)
    assert len(ada.review.queue.open) == flagged - 1
    assert lamps_score(ada) == 9
    assert "go by trial, or else geometry" in ada.page.front.list.summary.text()
    ada.choose(ada.page.front.list.rule, "any").wait(pictures=True)
    assert lamps_score(ada) < 3
    tick(ada, "trial", SHOWN)
    assert "Choose others before you hide it" in ada.news


def test_a_run_is_named_by_a_double_click(launch, cli, with_a_trial):
    ada = launch(with_a_trial).press("Ctrl+U")
    spot = cell_of(ada, "trial", NAME).center()
    table = ada.page.front.list.table
    QTest.mouseClick(table.viewport(), LEFT, pos=spot)
    QTest.mouseDClick(table.viewport(), LEFT, pos=spot)
    table.findChild(QLineEdit).selectAll()
    ada.type("a <b>pilot").press("Return").wait(pictures=True)
    assert "a <b>pilot" in cli("runs", with_a_trial).stdout


def test_scores_are_imported_on_their_own_scale_and_leave_the_queue_alone(ada, tmp_path):
    (tmp_path / "chances.csv").write_text(f"key,score\n{LAMP_KEY},0.2\n")
    before = lamps_score(ada)
    dialog = ada.open("import_run")
    dialog.file.text.setText(str(tmp_path / "chances.csv"))
    assert "no score is above 1" in ada.submit(dialog)
    ada.choose(dialog.scale, "0 (sound) to 1")
    assert "Imported" in ada.submit(dialog)
    assert lamps_score(ada) == before
    runs = ada.dismiss().page.project.runs
    assert runs.scores(runs.find("chances", "jury")) == {LAMP_KEY: 8}


def test_a_trial_that_is_started_in_the_window_leaves_the_queue_alone(ada, server):
    save_endpoints({"local": Endpoint(model="scripted", base_url=server.url)})
    before = lamps_score(ada.find(LAMP))
    dialog = ada.open("judge")
    dialog.engine.setCurrentIndex(dialog.engine.count() - 1)
    ada.submit(dialog)
    ada.until(lambda: len(ada.review.case.verdicts) == 2)
    assert lamps_score(ada) == before


def test_the_papers_preset_and_a_detectors_boxes_are_started_in_the_window(ada, demo, server):
    save_endpoints({"local": Endpoint(model="scripted", base_url=server.url)})
    dialog = ada.find(LAMP).open("ground")
    assert dialog.finder.count() == 5
    ada.choose(dialog.engine, "local").choose(dialog.preset, "the paper").choose(dialog.finder, "proposals")
    dialog.folder.text.setText(str(demo.parent / ".detections"))
    ada.submit(dialog)
    ada.until(lambda: not ada.page.jobs.tasks.busy)
    assert ada.page.project.runs.all("ground")[0].name == "scripted · proposals · paper"


def test_a_large_paid_run_waits_for_a_word_on_its_budget(ada, server, monkeypatch):
    monkeypatch.setattr("reviewer.engines.start.MOST_CALLS_UNCAPPED", 3)
    save_endpoints({"paid": Endpoint(model="scripted", base_url=server.url, input_price=1, output_price=1)})
    dialog = ada.find(LAMP).open("judge")
    dialog.engine.setCurrentIndex(dialog.engine.count() - 1)
    ada.until(lambda: "only with a budget" in dialog.message.text())
    assert not dialog.submit_button.isEnabled()
    dialog.no_budget.setChecked(True)
    ada.submit(dialog)
    ada.until(lambda: not ada.page.jobs.tasks.busy)
    assert len(server.requests) > 3


def test_the_export_asks_what_becomes_of_rows_without_a_score(launch, cli, path):
    cli("judge", path, "--scene", "room0")
    ada = launch(path)
    dialog = ada.open("export")
    dialog.by_score.setChecked(True)
    ada.until(lambda: "6 undecided samples" in dialog.message.text())
    assert dialog.unscored.isVisible()
    assert not dialog.submit_button.isEnabled()
    assert "Wrote 3 rows" in ada.choose(dialog.unscored, "Drop").submit(dialog)
