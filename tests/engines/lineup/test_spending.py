import json

from reviewer.engines.runs.batch_requests import results_of
from tests.support.lineups import kind_of, reader
from tests.support.models import answered

PRICE = ("--price", 10, 10)  # so each scripted call costs 0.011


def engines(cli, path):
    return {key: row["engine"] for key, row in cli.rows(path).items()}


def heard(cli, path):
    return {key for key, engine in engines(cli, path).items() if engine == "scripted"}


def spent(cli, path):
    return sum(json.loads(line)["cost"] for line in cli("runs", path, "--json").stdout.splitlines())


def test_the_jury_gets_the_most_doubtful_with_what_line_ups_leave(cli, path, server):
    server.script = reader()
    said = cli("judge", path, *server.options, *PRICE, "--spend", 0.5).stdout
    kinds = [kind_of(request).startswith("Lineup") for request in server.requests]
    assert kinds == sorted(kinds, reverse=True)
    assert None not in engines(cli, path).values()
    assert {"room0/2/0", "room1/2/0", "room0/8/0", "room1/8/0"} <= heard(cli, path)
    assert len(heard(cli, path)) < 9
    assert f"12 samples done, 2 with a rewrite, {len(heard(cli, path))} heard by the jury" in said
    assert 0.011 * len(server.requests) <= 0.5


def test_more_money_goes_on_where_it_ended(cli, path, server):
    server.script = reader()
    cli("judge", path, *server.options, *PRICE, "--spend", 0.5)
    cli("decide", path, "room0/7/0", "accept")
    cli("judge", path, *server.options, *PRICE, "--spend", 5)
    assert heard(cli, path) == engines(cli, path).keys() - {"room0/7/0"}
    assert len({json.dumps(request) for request in server.requests}) == len(server.requests)
    assert spent(cli, path) < 1


def test_a_dry_run_says_how_many_the_jury_would_get(cli, path, server):
    said = cli("judge", path, *server.options, *PRICE, "--spend", 50, "--dry-run").stdout
    assert "about 12 samples." in said.splitlines()[-1]
    assert not server.requests


def test_it_works_in_batches(cli, path, server, tmp_path):
    command = ("judge", path, *server.options, *PRICE, "--spend", 5, "--batch", tmp_path / "batch")
    for _ in range(5):
        assert "waiting for" in cli(*command).stdout
        for file in (tmp_path / "batch").rglob("requests-*"):
            results_of(file).write_bytes(answered(file.read_bytes(), reader()))
    assert "No request is waiting" in cli(*command).stderr
    assert len(heard(cli, path)) == 12
