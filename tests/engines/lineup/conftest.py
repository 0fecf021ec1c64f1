import pytest

from tests.support.lineups import reader


@pytest.fixture
def read(cli, path, lounges, server):
    """Runs `judge --lineup` on the lounges, and returns the requests that it sent."""
    table = lounges[1] / "room1.objects.json"  # two rooms that are quite alike would share their requests
    table.write_text(table.read_text().replace('"window"', '"mirror"'))
    cli("import", path, "--scans", lounges[1])
    server.script = reader()

    def run(*options, code=0, rewrites=False):
        before = len(server.requests)
        choice = () if rewrites else ("--no-rewrites",)
        run.result = cli("judge", path, *server.options, "--lineup", *choice, *options, code=code)
        return server.requests[before:]

    return run
