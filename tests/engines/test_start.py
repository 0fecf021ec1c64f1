"""Whatever the engine, one sample never stops a run, and a filter chooses the rows that `list` shows."""

import re

import pytest

from reviewer.engines.geometry.check import match
from reviewer.engines.jury.evidence import Evidence

KEY = "room0/4/0"


@pytest.fixture
def couch_breaks_the_engine(monkeypatch):
    parse = match.parse

    def parse_or_error(text, *arguments):
        if "couch" in text:
            raise KeyError("surprise")
        return parse(text, *arguments)

    monkeypatch.setattr(match, "parse", parse_or_error)


@pytest.mark.parametrize(("command", "field"), [("judge", "score"), ("ground", "grounded_id")])
def test_an_error_in_one_sample_is_its_no_opinion(cli, path, couch_breaks_the_engine, monkeypatch, command, field):
    result = cli(command, path)
    assert "10 samples done, 2 without an opinion" in result.stdout
    assert KEY in result.stderr
    assert "KeyError: 'surprise'" in result.stderr
    assert [key for key, row in cli.rows(path).items() if row[field] is None] == [KEY, "room1/4/0"]
    assert "surprise" in cli("show", path, KEY).stdout


def test_the_next_run_tries_only_the_failures_again(cli, path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("reviewer.engines.jury.engines.room_for_a_jury", lambda scene, described: 1 / 0)
        assert "ZeroDivisionError" in cli("judge", path, "--scene", "room0", code=1).stderr
    cli("judge", path, "--scene", "room1")
    assert "6 samples done, 6 done before" in cli("judge", path).stdout


def test_a_fit_leaves_out_a_sample_that_breaks_the_engine(cli, path, couch_breaks_the_engine, tmp_path):
    result = cli("fit", path, tmp_path / "weights.json")
    assert "fitted to 10 samples" in result.stdout
    assert "Left out 2 samples" in result.stderr


@pytest.mark.parametrize("in_batches", [False, True])
def test_an_error_in_one_sample_does_not_stop_a_model(cli, path, server, monkeypatch, tmp_path, in_batches):
    def evidence_or_error(sample, *arguments):
        if sample.key == KEY:
            raise ZeroDivisionError
        return Evidence(sample, *arguments)

    monkeypatch.setattr("reviewer.engines.jury.engines.Evidence", evidence_or_error)
    if in_batches:
        result = cli("judge", path, *server.options, "--batch", tmp_path / "stages")
        assert "requests-001-01.jsonl: waiting" in result.stdout
    else:
        result = cli("judge", path, *server.options)
        assert "11 samples done" in result.stdout
    assert "1 without an opinion" in result.stdout
    assert "ZeroDivisionError" in result.stderr


def test_a_model_still_judges_what_the_geometry_engine_cannot(cli, path, server, couch_breaks_the_engine):
    cli("judge", path, *server.options, "--cascade")
    assert cli.rows(path)[KEY]["engine"] == "scripted"


def test_a_broken_prompt_stops_the_run_rather_than_failing_each_sample(cli, path, server, tmp_path):
    (tmp_path / "logic.jinja").write_text("{{ unheard_of }}")
    assert "unheard_of" in cli.refusal("judge", path, *server.options, "--prompts", tmp_path)
    assert cli.json("show", path, KEY)["verdicts"] == []


FILTERS = [["--max-score", 3], ["--min-score", 5], ["--cause", "paradox"], ["--max-score", 3, "--limit", 4]]


@pytest.mark.parametrize("filters", FILTERS, ids=lambda filters: " ".join(map(str, filters)))
def test_a_filter_selects_the_same_rows_in_every_command(cli, path, server, tmp_path, filters):
    cli("judge", path)
    cli("judge", path, *server.options, "--key", "room0/2/0")
    listed = set(cli.rows(path, *filters))
    assert 0 < len(listed) < 12
    cli("ground", path, *filters)
    assert {key for key, row in cli.rows(path).items() if row["grounded_by"]} == listed
    assert cli.json("evaluate", path, *filters)["overall"]["n"] == len(listed)
    cli("assign", path, tmp_path / "bundles", "--curator", "ada", *filters)
    assert set(cli.rows(tmp_path / "bundles/ada/ada.reviewer")) == listed
    cli("judge", path, "--model", "second", "--base-url", server.url, *filters)
    cli("choose", path, "second")
    assert {key for key, row in cli.rows(path).items() if row["engine"] == "second"} == listed


def test_a_limit_is_not_widened_by_the_runs_own_scores(cli, path, server):
    cli("judge", path)
    command = ["judge", path, *server.options, "--max-score", 3, "--limit", 2]
    cli(*command)
    assert "0 samples done, 2 done before" in cli(*command).stdout


def test_a_large_run_that_may_cost_money_starts_only_with_a_word_on_its_budget(cli, path, server, monkeypatch):
    monkeypatch.setattr("reviewer.engines.start.MOST_CALLS_UNCAPPED", 20)
    paid = ("judge", path, *server.options, "--price", 2.5, 10)
    refusal = cli.refusal(*paid)
    assert re.search(r"60 calls and \$0\.\d\d\. Line-ups \(--lineup\) would take about \d calls and \$0", refusal)
    assert "--budget" in refusal
    assert "--budget" in cli.refusal("ground", *paid[1:])
    assert server.requests == []
    assert cli("runs", path, "--json").stdout == ""
    cli(*paid, "--limit", 4)
    cli(*paid, "--scene", "room1", "--no-budget")
    cli("judge", path, "--model", "free", "--base-url", server.url, "--scene", "room0")
