from reviewer.engines.runs.batch_requests import results_of
from tests.support.models import answered


def test_batch_files_are_staged_within_their_limits_and_read_back(cli, path, server, tmp_path, monkeypatch):
    monkeypatch.setattr("reviewer.engines.runs.batch_requests.MAX_REQUESTS", 10)
    command = ("judge", path, *server.options, "--batch", tmp_path / "batch")
    for _ in range(2):
        assert cli(*command).stdout.count("waiting") == cli(*command).stdout.count("waiting") > 0
        for file in (tmp_path / "batch").glob("requests-*"):
            assert len(file.read_bytes().splitlines()) <= 10
            results_of(file).write_bytes(answered(file.read_bytes()))
    assert "12 samples done" in cli(*command).stdout
    assert not server.requests
