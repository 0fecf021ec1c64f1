import pytest

from reviewer.engines.runs.batch_requests import waiting_in
from tests.support import faults
from tests.support.batches import BatchApi, answer_waiting
from tests.support.models import DEMO_LAMP
from tests.support.server import agreeable, fault, pictures, texts


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "batch"


@pytest.fixture
def command(path, server, folder):
    return ("judge", path, *server.options, "--batch", folder)


def to_the_end(cli, command, folder, script):
    """What each command said, and all the requests that were answered."""
    said = [cli(*command)]
    asked = []
    while waiting_in(folder):
        assert len(said) < 12
        asked += answer_waiting(folder, script)
        said.append(cli(*command))
    return said, asked


@pytest.mark.parametrize(
    ("reply", "remedy"),
    [(fault(404, "No such model"), "Check --model"), (fault(400, "The context length is 512"), "context size")],
)
def test_lines_that_all_fail_stop_the_run_with_the_servers_words(cli, command, folder, reply, remedy):
    cli(*command)
    answer_waiting(folder, lambda request: reply)
    message = cli.refusal(*command)
    assert reply.body["error"]["message"] in message
    assert remedy in message
    assert not waiting_in(folder)
    said, _ = to_the_end(cli, command, folder, agreeable)
    assert "12 samples done" in said[-1].stdout


@pytest.mark.parametrize(("reply", "times"), [(faults.moderation(), 1), (fault(500, "Oops"), 5), (None, 5)])
def test_a_line_that_keeps_failing_is_shown_and_becomes_no_opinion(cli, path, command, folder, reply, times):
    said, asked = to_the_end(
        cli, command, folder, lambda request: reply if "red couch" in texts(request) else agreeable(request)
    )
    assert "of the batch failed" in said[1].stderr
    failing = [request for request in asked if "red couch" in texts(request)]
    assert len(failing) == times * len(set(map(texts, failing)))
    assert sum(row["score"] is None for row in cli.rows(path).values()) == 2
    to_the_end(cli, command, folder, agreeable)
    assert all(row["score"] == 9 for row in cli.rows(path).values())


def test_a_batch_teaches_what_a_live_call_would(cli, demo, server, folder):
    def fussy(request):
        if len(pictures(request)) > 2:
            return faults.picture_limit(2)
        if "max_tokens" in request:
            return fault(400, "Unsupported parameter: 'max_tokens'")
        return agreeable(request) if faults.cap_in(request) > 4000 else faults.all_thought(request)

    to_the_end(cli, ("judge", demo, *server.options, "--key", DEMO_LAMP, "--batch", folder), folder, fussy)
    assert cli.json("show", demo, DEMO_LAMP)["score"] == 9


def test_little_of_a_budget_is_staked_before_the_servers_counts_are_known(cli, path, command, folder):
    def costly(request):
        return faults.with_usage(agreeable(request), total_tokens=11_000)

    _, asked = to_the_end(cli, (*command, "--price", 1, 1, "--budget", 0.1), folder, costly)
    assert 0.05 < 0.011 * len(asked) <= 0.1


def test_what_is_out_in_a_batch_is_asked_neither_live_nor_in_another_folder(cli, path, server, command, folder):
    cli(*command, "--scene", "room0")
    live = ("judge", path, *server.options, "--limit", 1)
    assert f"--batch {folder}" in cli.refusal(*live)
    assert "paid for twice" in cli.refusal(*live, "--batch", folder.with_name("other"))
    assert server.requests == []
    cli("decide", path, "room1/2/0", "edit", "--text", "words that the batch does not hold")
    cli(*live, "--scene", "room1")
    for file in waiting_in(folder):
        file.unlink()
    assert "1 sample done" in cli(*live).stdout


def test_a_batch_that_was_cancelled_at_the_provider_stops_the_run(cli, server, command):
    api = BatchApi(server)
    cli(*command, "--submit")
    api.batches[0].update(status="cancelled", output_file_id=None)
    assert "cancelled at the provider" in cli.refusal(*command, "--submit", "--wait")
    assert len(api.batches) == 1
    cli(*command, "--submit")
    assert len(api.batches) == 2
