import json

import pytest


@pytest.fixture
def judged_and_grounded(cli, path):
    cli("judge", path)
    cli("ground", path)
    return path


def test_compare_takes_the_jury_run_called_geometry_beside_another_jury_run(cli, judged_and_grounded, tmp_path):
    scores = tmp_path / "scores.json"
    scores.write_text(json.dumps([{"key": key, "score": 7} for key in cli.rows(judged_and_grounded)]))
    cli("import-run", judged_and_grounded, scores, "--name", "other")
    for names in (("geometry", "other"), ("other", "geometry")):
        printed = cli("compare", judged_and_grounded, *names).stdout
        assert "{} (rows) against {} (columns)".format(*names) in printed
        assert "Flags, where" in printed
        assert "Finds the target" not in printed


def test_compare_takes_the_grounding_run_called_geometry_beside_another_grounding_run(cli, judged_and_grounded):
    cli("ground", judged_and_grounded, "--no-agent")
    for names in (("geometry", "no agent"), ("no agent", "geometry")):
        printed = cli("compare", judged_and_grounded, *names).stdout
        assert "Finds the target" in printed
        assert "Flags, where" not in printed


def test_compare_asks_for_an_id_if_neither_name_settles_the_kind(cli, judged_and_grounded):
    assert "Give the id" in cli.refusal("compare", judged_and_grounded, "geometry", "geometry")


@pytest.mark.parametrize("names", [("geometry", "typo"), ("typo", "geometry")])
def test_compare_names_the_run_that_does_not_exist(names, cli, judged_and_grounded):
    assert "No run is called 'typo'" in cli.refusal("compare", judged_and_grounded, *names)
