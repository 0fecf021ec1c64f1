import json


def test_unscored_samples_are_neither_dropped_nor_called_purified(cli, path, tmp_path):
    cli("judge", path, "--limit", 2)
    cli("ground", path, "--limit", 3)
    cli("export", path, tmp_path / "out", "--threshold", 10, "--unscored", "keep")
    assert len(json.loads((tmp_path / "out/split.json").read_text())) == 10
    assert cli.json("evaluate", path)["thresholds"]["3"]["purified"]["overall"]["n"] == 1
    assert cli.json("evaluate", path, "--answered")["overall"]["n"] == 3


def test_a_threshold_stops_for_undecided_rows_without_a_score_until_it_is_told_what_to_do(cli, path, tmp_path):
    cli("judge", path, "--scene", "room0")
    cli("decide", path, "room1/4/0", "accept")
    export = ("export", path, tmp_path / "out", "--threshold", 3)
    for command in (export, ("report", path, tmp_path / "report.html", "--threshold", 3)):
        refusal = cli.refusal(*command)
        assert "5 undecided samples" in refusal
        assert "--unscored" in refusal
    assert not (tmp_path / "out").exists()
    for rule, left_of_room1 in (("keep", 6), ("drop", 1)):
        cli(*export, "--unscored", rule)
        rows = json.loads((tmp_path / "out/split.json").read_text())
        assert sum(row["scene_id"] == "room1" for row in rows) == left_of_room1
        assert json.loads((tmp_path / "out/manifest.json").read_text())["policy"]["unscored"] == rule


def test_rows_are_scored_as_soon_as_their_missing_scene_arrives(cli, lounges, tmp_path):
    path = tmp_path / "late.reviewer"
    table = (lounges[1] / "room1.objects.json").rename(tmp_path / "room1.objects.json")
    cli("import", path, lounges[0], "--scans", lounges[1])
    cli("judge", path)
    assert "6 unscored" in cli.refusal("export", path, tmp_path / "out", "--threshold", 3)
    table.rename(lounges[1] / table.name)
    cli("import", path, "--scans", lounges[1])
    assert "6 below threshold" in cli("export", path, tmp_path / "out", "--threshold", 3).stdout
