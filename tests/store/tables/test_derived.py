def test_an_edit_is_scored_on_the_spot_and_an_undo_brings_back_the_old_score(cli, path):
    cli("judge", path)
    cli("decide", path, "room0/2/0", "edit", "--text", "the lamp closest to the window")
    assert cli.rows(path)["room0/2/0"]["score"] > 7
    assert "0 samples done" in cli("judge", path).stdout
    cli("decide", path, "room0/2/0", "undo")
    row = cli.rows(path)["room0/2/0"]
    assert row["score"] <= 3
    assert not row["stale"]
