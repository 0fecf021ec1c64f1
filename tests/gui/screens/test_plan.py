"""The plan's four steps in the window."""

import pytest
from PySide6.QtWidgets import QLabel

from reviewer.llm.endpoint import Endpoint, save_endpoints
from reviewer.reports.plan import Step
from tests.support.lineups import reader


@pytest.fixture
def ada(launch, cli, path):
    cli("judge", path)
    return launch(path, by_lineup=True)


def overview(ada):
    if ada.page.front_name != "overview":
        ada.press("Ctrl+D")
    ada.until(lambda: ada.page.front.is_settled and ada.page.front.plan)
    return ada.page.front


def click(ada, caption):
    buttons = overview(ada).steps.buttons
    next(button for name, button in buttons.items() if name.startswith(caption)).click()
    ada.until(lambda: ada.page.screens["overview"].is_settled and not ada.page.queue_tasks.busy)
    return ada.wait()


def test_one_curator_goes_from_flags_to_a_report(ada, server, tmp_path):
    assert overview(ada).plan.step is Step.SOUND_OUT
    click(ada, "Answer 12 rows")
    assert ada.page.front_name == "sample"
    assert "whose target you have seen" in ada.news
    for _ in range(len(ada.review.queue.open)):
        ada.review.shown = ada.review.shown.with_click(ada.page.project.samples.get(ada.key).targets[0])
        ada.press("Return", "Space")

    assert overview(ada).plan.step is Step.REVIEW
    click(ada, "Review them")
    assert ada.page.front_name == "lineup"
    ada.wait(pictures=True).press("E").type(" it is by the wall.").press("Return")
    assert "edit" in [decision.action for decision in ada.decisions.values()]

    assert overview(ada).plan.step is Step.THE_REST
    click(ada, "Drop at 2")
    assert overview(ada).plan.step is Step.CHECK
    assert overview(ada).plan.works_alone
    click(ada, "Draw")
    save_endpoints({"local": Endpoint(model="scripted", base_url=server.url)})
    server.script = reader()
    click(ada, "Have a model answer")
    assert "done" in ada.submit(ada.dialogs()[0])
    ada.dismiss()

    click(ada, "Write the report")
    (dialog,) = ada.dialogs()
    assert dialog.policy.threshold == 2
    ada.submit(dialog)
    first_screen = dialog.destination.path.read_text().split("Methods, to paste")[0]
    assert "released rows of split.json, " in first_screen
    assert "Of the 1 edited row, " in first_screen
    assert "going by 1 blind answer." in first_screen


def test_a_model_answers_the_audit_that_the_plan_shows_though_another_is_newer(ada, cli, path, server):
    click(ada, "Drop at 2")
    click(ada, "Draw")
    size = overview(ada).plan.checking.size
    cli("audit", path, "--draw", "3", "--threshold", "4")
    save_endpoints({"local": Endpoint(model="scripted", base_url=server.url)})
    server.script = reader()

    click(ada, "Have a model answer")
    ada.submit(ada.dialogs()[0])

    assert cli.json("stats", path)["plan"]["checking"]["answered"] == size


def test_the_hours_at_hand_are_kept_and_limit_the_review(ada, cli, path):
    whole = overview(ada).plan.review
    overview(ada).steps.hours.setValue(0.1)
    ada.until(lambda: ada.page.front.plan.hours_at_hand)
    assert cli.json("stats", path)["plan"]["hours_at_hand"] == pytest.approx(0.1)
    assert overview(ada).plan.review.hours <= min(0.1, whole.hours)


def test_a_project_without_a_plan_says_what_to_do_next(launch, cli, path, tmp_path):
    cli("assign", path, tmp_path / "bundles", "--curator", "bo")
    for project, advice in ((path, "Run the jury"), (tmp_path / "bundles/bo/bo.reviewer", "hand its folder back")):
        curator = launch(project).press("Ctrl+D").wait(pictures=True)
        assert advice in curator.page.front.steps.findChild(QLabel).text()
