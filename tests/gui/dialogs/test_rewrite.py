from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from reviewer.llm.endpoint import Endpoint, save_endpoints
from tests.support.lineups import REWRITE, reader


def test_the_agent_runs_on_one_sample_and_a_model_drafts_a_rewrite(launch, path, server):
    save_endpoints({"local": Endpoint(model="scripted", base_url=server.url)})
    ada = launch(path).find("room0/2/0")
    dialog = ada.open("ground")
    ada.choose(dialog.scope, "This sample").submit(dialog)
    ada.until(lambda: ada.review.case.traces)
    assert len(ada.page.project.runs.finished(ada.review.case.trace.run)) == 1
    server.script = reader()
    ada.submit(ada.open("rewrite"))
    assert (ada.review.shown.sample.description, ada.review.shown.draft.proposal) == (REWRITE, "scripted")


def test_cancel_does_not_wait_for_a_rewrite_whose_reply_is_still_kept(launch, cli, path, hung):
    ada = launch(path).find("room0/2/0")
    dialog = ada.open("rewrite")
    dialog.submit_button.click()
    ada.until(lambda: hung.requests)
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    assert ada.dialogs() == []
    assert ada.window.close_project()
    assert not hung.answered.is_set()
    hung.release.set()
    ada.until(lambda: [call["state"] for call in cli.json("show", path, "room0/2/0")["calls"]] == ["answered"])
