import threading

import pytest

from reviewer.llm.endpoint import Endpoint, save_endpoints
from tests.support.lineups import REWRITE, reader
from tests.support.models import LOUNGE_LAMP
from tests.support.server import agreeable


def test_a_run_shows_its_cost_first_lets_review_go_on_and_can_be_cancelled(launch, cli, path, server):
    cli("judge", path)
    save_endpoints(
        {"local": Endpoint(model="scripted", base_url=server.url, input_price=10, output_price=30, concurrency=1)}
    )
    gate = threading.Event()
    server.script = lambda request: gate.wait(30) and agreeable(request)
    ada = launch(path)
    dialog = ada.open("judge")
    ada.choose(dialog.engine, "local: scripted at localhost, as the jury")
    ada.choose(dialog.scope, "Every").until(dialog.submit_button.isEnabled)
    assert "about 60 calls" in dialog.message.text()
    assert "$" in dialog.message.text()
    assert not server.requests
    ada.submit(dialog)
    ada.until(lambda: server.requests)
    assert ada.press("A").page.project.states.count_statuses()["accepted"] == 1
    ada.page.jobs.button.click()
    gate.set()
    ada.until(lambda: not ada.page.jobs.tasks.busy)
    assert len(server.requests) < 5


@pytest.mark.parametrize("way_out", ["second press", "closing"])
def test_a_run_at_a_hung_endpoint_holds_nobody(launch, path, hung, way_out):
    ada = launch(path)
    dialog = ada.open("judge")
    ada.choose(dialog.engine, "local").submit(dialog)
    ada.until(lambda: hung.requests)
    if way_out == "closing":
        assert ada.window.close_project()
    else:
        jobs = ada.page.jobs
        jobs.button.click()
        jobs.button.click()
        assert not jobs.isVisible()
    assert not hung.answered.is_set()


def test_line_ups_run_from_the_window_and_their_rewrite_is_taken_with_one_key(launch, cli, path, server):
    save_endpoints({"local": Endpoint(model="scripted", base_url=server.url, input_price=1, output_price=1)})
    server.script = reader()
    ada = launch(path).find(LOUNGE_LAMP)
    dialog = ada.open("judge")
    ada.choose(dialog.engine, "local: scripted at localhost, line-ups, then")
    ada.until(lambda: "Set a budget" in dialog.message.text())
    assert not dialog.submit_button.isEnabled()
    ada.choose(dialog.engine, "local: scripted at localhost, reading line-ups")
    assert dialog.rewrites.isVisible()
    assert not dialog.cascade.isVisible()
    ada.submit(dialog)
    ada.until(lambda: "checked blind" in ada.screen.bar.finding.toPlainText())
    ada.press("R")
    (decision,) = cli.json("show", path, LOUNGE_LAMP)["decisions"]
    assert cli.rows(path)[LOUNGE_LAMP]["description"] == REWRITE
    assert decision["proposal"] == "scripted · line-ups"
