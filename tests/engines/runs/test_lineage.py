"""A run goes on, with its budget and its batches, after the shipped prompts have changed."""

import json
import shutil

import pytest

from reviewer.core.resources import PROMPTS
from reviewer.engines.runs.batch_requests import waiting_in
from tests.support.batches import answer_waiting, lines_of
from tests.support.lineups import kind_of, reader
from tests.support.server import texts

NEW_WORDS = "Take your time."


@pytest.fixture
def upgrade(tmp_path, monkeypatch):
    def change_every_prompt():
        folder = shutil.copytree(PROMPTS, tmp_path / "shipped")
        for path in folder.iterdir():
            path.write_text(f"{path.read_text()}{NEW_WORDS}\n")
        monkeypatch.setattr("reviewer.llm.prompts.PROMPTS", folder)

    return change_every_prompt


def runs(cli, path):
    return [json.loads(line) for line in cli("runs", path, "--json").stdout.splitlines()]


def waiting_kinds(folder):
    return {kind_of(line["body"]) for file in waiting_in(folder) for line in lines_of(file.read_bytes())}


def test_a_budget_holds_across_a_change_of_prompts_and_nothing_is_asked_twice(cli, path, server, upgrade):
    command = ("judge", path, *server.options, "--price", 10, 10, "--concurrency", 1)
    assert "budget" in cli.refusal(*command, "--budget", 0.2)
    asked = len(server.requests)
    upgrade()
    assert "budget" in cli.refusal(*command, "--budget", 0.2)
    assert len(server.requests) <= asked + 1  # a juror with a shorter prompt may fit into what was left
    cli(*command, "--budget", 5)
    assert NEW_WORDS in texts(server.requests[-1])
    assert len(server.requests) <= 12 * 5
    assert len(runs(cli, path)) == 1


@pytest.mark.parametrize(("method", "next_stage"), [([], "Ruling"), (["--lineup"], "LineupDrafts")])
def test_batch_results_from_before_a_change_of_prompts_are_used(cli, path, server, upgrade, method, next_stage):
    folder = path.with_name("stages")
    command = ("judge", path, *server.options, *method, "--scene", "room0", "--batch", folder)
    cli(*command)
    answer_waiting(folder, reader())
    upgrade()
    assert "began with earlier prompts" in cli(*command).stderr
    assert waiting_kinds(folder) == {next_stage}


@pytest.mark.parametrize(
    "change", [["decide", "room0/3/0", "edit", "--target", 2], ["correct", "room0", 3, "--label", "vase"]]
)
def test_an_earlier_reply_is_not_used_once_its_sample_or_room_has_changed(cli, path, server, upgrade, change):
    folder = path.with_name("stages")
    command = ("judge", path, *server.options, "--key", "room0/3/0", "--batch", folder)
    cli(*command)
    answer_waiting(folder)
    upgrade()
    cli(change[0], path, *change[1:])
    cli(*command)
    assert "ExistenceOpinion" in waiting_kinds(folder)


def test_a_users_own_prompt_makes_a_run_of_its_own_that_goes_on_too(cli, path, server, upgrade, tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/logic.jinja").write_text("You are the logic juror. {{ description | quoted }}")
    shipped = ("judge", path, *server.options, "--limit", 1)
    commands = [(*shipped, "--prompts", tmp_path / "own"), shipped]
    for command in commands:
        assert "1 sample done" in cli(*command).stdout
    upgrade()
    for command in commands:
        assert "1 done before" in cli(*command).stdout
    assert len(runs(cli, path)) == 2
