def test_a_dry_run_sends_and_stores_nothing(cli, path, server, tmp_path):
    before = path.read_bytes()
    said = cli("judge", path, *server.options, "--price", 2.5, 10, "--dry-run", "--requests", tmp_path / "seen").stdout
    assert "about 60 calls" in said
    assert "$0." in said
    assert server.url in said
    assert not server.requests
    assert path.read_bytes() == before
    assert len(list((tmp_path / "seen").glob("*.md"))) == 48
