import json
from collections import Counter

import pytest

from tests.support.lineups import reader

KEYS = ("room0/2/0", "room0/3/0", "room0/4/0", "room0/8/0")
SCORES = {"first": (1, 9, 9, None), "second": (2, 2, 8, 7), "third": (9, 3, 1, 2)}


@pytest.fixture
def juries(cli, path, tmp_path):
    for name, scores in SCORES.items():
        lines = [f"{key},{score}" for key, score in zip(KEYS, scores, strict=True) if score is not None]
        (tmp_path / f"{name}.csv").write_text("\n".join(["key,score", *lines]))
        cli("import-run", path, tmp_path / f"{name}.csv")
    return path


def scores(cli, path):
    rows = cli.rows(path)
    return [rows[key]["score"] for key in KEYS]


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        (["--newest"], [1, 9, 9, 7]),  # each file covers a part, and so only fills gaps
        (["first"], [1, 9, 9, None]),
        (["first", "second"], [1, 9, 9, 7]),
        (["first", "second", "third", "--rule", "any"], [1, 2, 1, 2]),
        (["first", "second", "third", "--rule", "most"], [2, 3, 8, 7]),
        (["first", "second", "--rule", "most"], [2, 9, 9, 7]),
    ],
)
def test_the_choice_gives_the_scores_in_filters_audits_and_export(cli, juries, tmp_path, choice, expected):
    cli("choose", juries, *choice)
    assert scores(cli, juries) == expected
    flagged = {key for key, score in zip(KEYS, expected, strict=True) if score is not None and score <= 3}
    assert set(cli.rows(juries, "--max-score", 3)) == flagged
    cli("export", juries, tmp_path / "out", "--threshold", 3, "--unscored", "keep")
    manifest = json.loads((tmp_path / "out/manifest.json").read_text())
    assert set(manifest["files"][0]["dropped"]) == flagged
    assert manifest["scoring"]["in_words"] in cli("choose", juries).stdout
    strata = cli.json("audit", juries, "--draw", 99, "--threshold", 3)["strata"]
    assert {key for stratum in strata for key in stratum["keys"]} == cli.rows(juries).keys() - flagged


def test_a_later_run_changes_no_chosen_score_and_says_so(cli, juries):
    cli("choose", juries, "second")
    assert "still come from second" in cli("judge", juries).stderr
    assert scores(cli, juries) == [2, 2, 8, 7]


def engines(cli, path, column="engine"):
    return Counter(row[column] for row in cli.rows(path).values())


def test_a_model_outranks_the_geometry_engine_whichever_ran_last_and_says_so(cli, path, server):
    server.script = reader()
    cli("ground", path)
    said = cli("judge", path, *server.options, "--lineup", "--scene", "room0").stderr
    assert "The picks of 6 samples now come from scripted · line-ups, in place of geometry." in said
    assert "The scores of 6 samples now come from geometry; they had none." in cli("judge", path).stderr
    assert "now come from" not in cli("ground", path, "--again").stderr
    assert engines(cli, path) == engines(cli, path, "grounded_by") == {"scripted · line-ups": 6, "geometry": 6}


@pytest.mark.parametrize("trial", [["--limit", 8], ["--sample", 12]])
def test_a_trial_only_fills_rows_without_a_score(cli, path, server, trial):
    cli("judge", path, "--scene", "room0")
    cli("judge", path, *server.options, *trial)
    cli("judge", path, "--model", "later", "--base-url", server.url, *trial)
    assert engines(cli, path)["geometry"] == 6
    assert engines(cli, path)["scripted"] == trial[1] - 6


def test_a_whole_run_takes_in_what_its_trial_did(cli, path, server):
    cli("judge", path)
    assert "still come from geometry" in cli("judge", path, *server.options, "--limit", 2).stderr
    assert "12 samples now come from scripted" in cli("judge", path, *server.options).stderr


def test_a_run_that_redoes_one_row_takes_over_only_that_row(cli, path, server):
    cli("judge", path, *server.options)
    cli("judge", path, "--model", "later", "--base-url", server.url)
    cli("decide", path, KEYS[0], "edit", "--text", "the lamp closest to the window.")
    cli("judge", path, *server.options)
    assert engines(cli, path) == {"later": 11, "scripted": 1}


def test_a_choice_of_the_geometry_engine_follows_it_to_a_new_fit(cli, juries, project):
    from reviewer.engines.geometry.score.standard import shipped_standard
    from reviewer.store.tables import meta

    cli("judge", juries)
    cli("choose", juries, "geometry", "first", "--rule", "most")
    before = project.runs.find(None, "jury")
    project.meta.set(meta.STANDARD, {sign.value: 0.5 * weight for sign, weight in shipped_standard().items()})
    cli("judge", juries)
    assert project.state_of("room1/4/0").jury_run == project.runs.find(None, "jury").id != before.id


def test_a_hidden_run_gives_no_score_and_a_name_goes_into_bundles(cli, juries, tmp_path):
    cli("change-run", juries, "first", "--hide")
    assert scores(cli, juries) == [2, 2, 8, 7]
    assert "Another run is called" in cli.refusal("change-run", juries, "first", "--name", "second")
    cli("change-run", juries, "first", "--name", "o'clock")
    cli("choose", juries, "o'clock")
    cli("assign", juries, tmp_path / "bundles", "--curator", "ada")
    assert cli.rows(tmp_path / "bundles/ada/ada.reviewer")[KEYS[0]]["engine"] == "o'clock"


def test_a_name_that_two_runs_share_is_no_choice(cli, path, tmp_path):
    cli("judge", path)
    (tmp_path / "own.json").write_text(json.dumps([{"key": KEYS[0], "score": 9}]))
    assert "Another run is called" in cli("import-run", path, tmp_path / "own.json", "--name", "geometry").stderr
    assert "Give the id" in cli.refusal("choose", path, "geometry")
    assert "Give the id" in cli.refusal("export", path, tmp_path / "out", "--threshold", 3, "--run", "geometry")


def test_a_hidden_run_is_not_taken_for_a_missing_one(cli, path, project, tmp_path):
    cli("judge", path)
    cli("change-run", path, project.runs.find(None, "jury").id, "--hide")
    assert "is hidden" in cli.refusal("export", path, tmp_path / "out", "--threshold", 3)
    assert "is hidden" in cli("judge", path).stderr


def test_a_merge_says_when_it_changes_whose_scores_count(cli, path, tmp_path):
    cli("judge", path)
    cli("backup", path, tmp_path / "copy")
    (tmp_path / "theirs.json").write_text(json.dumps([{"key": key, "score": 9} for key in cli.rows(path)]))
    cli("import-run", tmp_path / "copy", tmp_path / "theirs.json")
    assert "12 samples now come from theirs, in place of geometry" in cli("merge", path, tmp_path / "copy").stderr
    assert cli("merge", path, tmp_path / "copy").stderr == ""
