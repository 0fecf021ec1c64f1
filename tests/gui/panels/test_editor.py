import sqlite3

from reviewer.core.choices import REASONS
from tests.support.curator import LAMP, LAMP_KEY
from tests.support.rooms import verdict_on

WINDOW = 6


def test_a_failed_write_keeps_the_sample_and_the_edit(ada, demo, cli):
    key = ada.key
    ada.page.project.db.connection.execute("PRAGMA busy_timeout = 10")
    ada.press("E").type(" really.")
    other = sqlite3.connect(demo, isolation_level=None)
    other.execute("BEGIN IMMEDIATE")
    ada.press("Return")
    assert "locked" in ada.screen.bar.error.text()
    assert ada.key == key
    assert ada.screen.bar.editor.text.toPlainText().endswith("really.")
    other.close()
    ada.press("Return")
    assert cli.rows(demo)[key]["description"].endswith("really.")


def test_the_verdict_follows_typing_and_the_saved_edit_is_scored_at_once(ada):
    editor = ada.find(LAMP).press("E").screen.bar.editor
    assert "several fit" in editor.verdict.toPlainText()
    ada.type(" it is the one closest to the window.")
    assert "sound" in editor.verdict.toPlainText()
    assert "text-decoration: underline" in ada.screen.description.toHtml()
    assert "stale" not in ada.press("Return").screen.advice.explanation.toPlainText()
    assert ada.review.case.state.score > 8


def test_a_repair_that_would_duplicate_is_not_offered_and_the_editor_warns_of_one(launch, cli, path):
    cli("decide", path, "room0/7/0", "edit", "--text", "a couch.", "--target", 4)
    cli("decide", path, "room0/4/0", "edit", "--text", "a white couch.")
    cli("judge", path)
    ada = launch(path).find("room0/4/0")
    assert ada.model.shown.repairs == []
    editor = ada.press("E", "Ctrl+A").type("a couch.").screen.bar.editor
    ada.until(lambda: "would duplicate room0/7/0" in editor.verdict.toPlainText())


def test_a_new_target_is_opened_and_never_taken_by_one_key(launch, cli, path):
    cli("decide", path, "room0/0/0", "edit", "--text", "the table near the door.")
    ada = launch(path).find("room0/0/0")
    assert [repair.target for repair in ada.model.shown.repairs] == [1]
    assert ada.press("R").model.shown.sample.targets == (1,)
    assert ada.decisions["room0/0/0"].edit.targets is None


def test_the_live_check_knows_a_twin(launch, cli, path):
    cli("decide", path, "room0/2/0", "edit", "--text", "the lamp closest to the door.")
    cli("judge", path)
    ada = launch(path).find("room0/2/0")
    assert "also given to  2 " in ada.press("E").screen.bar.editor.verdict.toPlainText()
    ada.press("Esc", "D", "Return").find("room0/3/0")
    assert "sound" in ada.screen.advice.explanation.toPlainText()
    assert ada.review.case.state.score > 8


def test_a_models_verdict_goes_stale_with_an_edit_and_is_counted(launch, cli, path, server):
    cli("judge", path, *server.options, "--key", "room0/2/0")
    cli("decide", path, "room0/2/0", "edit", "--text", "the lamp closest to the window.")
    cli("decide", path, "room0/2/0", "unsure")
    ada = launch(path).find("room0/2/0")
    assert "the sample was edited" in ada.screen.advice.explanation.toPlainText()
    ada.until(lambda: ada.window.gaps.text() == "1 stale score")


def test_tab_goes_through_the_proposals_and_draws_the_landmark_of_each(ada):
    repairs = ada.find(LAMP).model.shown.repairs
    assert [bool(repair.landmarks) for repair in repairs] == [False, True]
    for repair in repairs:
        assert {shape.object_id for shape in ada.shapes("proposed")} == set(repair.landmarks)
        ada.press("Tab")
    assert ada.press("Tab", "R").decisions[LAMP_KEY].edit.text == repairs[1].text


def test_a_click_on_a_landmark_offers_clauses_that_single_out_the_target(launch, cli, path):
    cli("judge", path)
    ada = launch(path).find("room0/2/0").press("E").click_object(WINDOW)
    offered = ada.model.shown.repairs
    assert offered
    assert all("window" in repair.text for repair in offered)
    assert all(verdict_on(repair.text, 2).score > 6 > verdict_on(repair.text, 3).score for repair in offered)
    ada.follow(ada.screen.bar.editor.verdict, "repair:0").press("Return")
    decision = ada.decisions["room0/2/0"]
    assert (decision.edit.text, decision.reason) == (offered[0].text, "several_fit")


def test_a_second_target_is_said_to_take_the_row_out_of_its_split(ada):
    editor = ada.find(LAMP).press("Ctrl+2").screen.bar.editor
    assert "would leave its split" in editor.verdict.toPlainText()
    assert ada.decisions == {}


def test_a_reason_that_is_chosen_stands_in_place_of_the_one_worked_out(ada):
    editor = ada.find(LAMP).press("E").type(" it is by the window.").screen.bar.editor
    assert editor.reason.currentData() == "several_fit"
    ada.choose(editor.reason, REASONS["false_relation"])
    assert ada.press("Return").decisions[LAMP_KEY].reason == "false_relation"
