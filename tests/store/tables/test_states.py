def test_a_mistyped_filter_is_refused(cli, path):
    for option in ("--scene", "--source", "--key", "--cause"):
        assert "'room'" in cli.refusal("list", path, option, "room")
    cli("judge", path)
    assert len(cli.rows(path, "--cause", "several fit")) == 2


def test_a_search_for_a_scene_finds_its_samples_in_every_file(cli, path, tmp_path):
    (tmp_path / "own.csv").write_text("scene,object,description\nroom1,4,the couch\n")
    cli("import", path, tmp_path / "own.csv")
    found = cli.rows(path, "--search", "room1")
    assert "own/room1/4/0" in found
    assert {row["scene_id"] for row in found.values()} == {"room1"}
