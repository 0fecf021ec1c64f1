import pytest

from reviewer.engines.runs.batch_requests import waiting_in
from tests.support.batches import BatchApi, lines_of
from tests.support.server import Reply, fault, texts


@pytest.fixture
def command(path, server, tmp_path, monkeypatch):
    monkeypatch.setattr("reviewer.cli.runs.BATCH_POLL", 0)
    return ("judge", path, *server.options, "--batch", tmp_path / "batch", "--submit")


def worked_on(api):
    return [texts(line["body"]) for upload in api.accepted for line in lines_of(upload)]


def test_batches_go_through_the_batch_api(cli, path, server, command):
    api = BatchApi(server)
    for _ in range(3):
        cli(*command)
    assert len(api.uploads) == 2
    assert all(row["score"] == 9 for row in cli.rows(path).values())


def test_files_within_a_cap_on_tokens_go_in_turn(cli, path, server, command):
    api = BatchApi(server, most_tokens=5000)
    cli(*command, "--batch-tokens", 5000)
    assert len(api.uploads) == 1
    cli(*command, "--batch-tokens", 5000, "--wait")
    assert len(api.accepted) == len(api.uploads) > 3
    assert all(row["score"] == 9 for row in cli.rows(path).values())


@pytest.mark.parametrize("names_limit", [True, False])
def test_the_cap_is_learned_from_a_refusal(cli, path, server, command, names_limit):
    api = BatchApi(server, most_tokens=5000, names_limit=names_limit)
    assert "--batch-tokens" in cli(*command, "--wait", "--price", 1, 1).stderr
    assert len(api.uploads) - len(api.accepted) <= (1 if names_limit else 3)
    assert len(worked_on(api)) == len(set(worked_on(api)))
    run = cli.json("runs", path)
    assert (run["samples"], run["failed"], run["calls"]) == (12, 0, len(worked_on(api)))
    assert run["cost"] == pytest.approx(0.0011 * run["calls"])


def test_a_queue_that_takes_nothing_stops_the_run(cli, server, command):
    BatchApi(server, most_tokens=10)
    assert "not even one request" in cli.refusal(*command, "--wait")


def test_a_batch_whose_receipt_was_lost_is_not_made_twice(cli, server, command):
    api = BatchApi(server)
    server.routes["/v1/batches"] = lambda data: api.create(data) and None
    assert "connection broke" in cli.refusal(*command)
    server.routes["/v1/batches"] = api.create
    assert "12 samples done" in cli(*command, "--wait").stdout
    assert len(api.batches) == 2


def scores(cli, path):
    return {row["score"] for row in cli.rows(path).values()}


@pytest.mark.parametrize("route", ["/v1/files", "/v1/batches"])
@pytest.mark.parametrize(
    "reply",
    [
        fault(404, "File Not Found"),
        Reply(b"404 page not found", 404),
        Reply({"detail": "No"}, 405),
        fault(501, "No"),
        fault(400, "Unsupported endpoint"),
    ],
)
def test_a_server_without_a_batch_api_is_named_as_one_and_can_then_be_asked(cli, path, server, command, route, reply):
    BatchApi(server)
    server.routes[route] = lambda data: reply
    assert "has no Batch API" in cli.refusal(*command)
    cli("judge", path, *server.options)
    assert scores(cli, path) == {9}


@pytest.mark.parametrize("reply", [Reply({"error": "Unexpected endpoint or method."}), Reply(b"<html></html>")])
def test_so_is_one_that_answers_every_path_as_if_all_were_well(cli, path, server, command, reply):
    server.routes["/v1/files"] = lambda data: reply
    assert "has no Batch API" in cli.refusal(*command)
    cli("judge", path, *server.options)


def test_files_written_for_use_elsewhere_outlast_a_refusal(cli, server, command, tmp_path):
    cli(*command[:-1])
    server.routes["/v1/files"] = lambda data: fault(404, "File Not Found")
    assert "has no Batch API" in cli.refusal(*command)
    assert waiting_in(tmp_path / "batch")


@pytest.mark.parametrize("is_told_at_once", [True, False])
def test_a_mistyped_model_is_named_and_leaves_the_folder_free(cli, path, server, command, is_told_at_once):
    api = BatchApi(server)
    mistyped = [part if part != "scripted" else "scriptde" for part in command]
    if is_told_at_once:
        server.routes["/v1/batches"] = lambda data: fault(404, "The model `scriptde` does not exist.")
    else:
        cli(*mistyped)
        api.batches[0].update(status="failed", errors={"data": [{"code": "model_not_found", "message": "No."}]})
    assert "does not serve 'scriptde'" in cli.refusal(*mistyped)
    server.routes["/v1/batches"] = api.create
    cli(*command, "--wait")
    assert scores(cli, path) == {9}


@pytest.mark.parametrize("reply", [fault(404, "No such File object"), fault(410, "Gone"), fault(403, "It has expired")])
def test_expired_results_are_asked_for_again_by_the_next_command(cli, path, server, command, reply):
    api = BatchApi(server)
    cli(*command)
    server.routes["/v1/files/b0/content"] = lambda data: reply
    assert "expired" in cli.refusal(*command, "--wait")
    assert len(api.uploads) == 1
    cli(*command, "--wait")
    assert scores(cli, path) == {9}


def test_an_expired_key_does_not_cost_the_results(cli, path, server, command):
    api = BatchApi(server)
    cli(*command)
    content = server.routes["/v1/files/b0/content"]
    server.routes["/v1/files/b0/content"] = lambda data: fault(401, "Your key has expired")
    assert "could not be fetched" in cli.refusal(*command, "--wait")
    server.routes["/v1/files/b0/content"] = content
    cli(*command, "--wait")
    asked = worked_on(api)
    assert len(asked) == len(set(asked))
    assert scores(cli, path) == {9}


def test_an_expired_error_file_does_not_cost_the_answers(cli, path, server, command):
    api = BatchApi(server)
    cli(*command)
    api.batches[0]["error_file_id"] = "errors"
    server.routes["/v1/files/errors/content"] = lambda data: fault(404, "No such File object: errors")
    cli.refusal(*command)
    cli(*command, "--wait")
    assert len(worked_on(api)) == len(set(worked_on(api)))


@pytest.mark.parametrize("was_the_key", [True, False])
def test_an_unknown_batch_is_given_up_only_at_the_second_try(cli, path, server, command, was_the_key):
    api = BatchApi(server)
    cli(*command)
    known = server.routes["/v1/batches/b0"]
    server.routes["/v1/batches/b0"] = lambda data: fault(404, "No batch found with id 'b0'.")
    assert "another key" in cli.refusal(*command, "--wait")
    if was_the_key:
        server.routes["/v1/batches/b0"] = known
    cli(*command, "--wait")
    assert len(api.uploads) == (2 if was_the_key else 3)
    assert scores(cli, path) == {9}


def test_an_upload_that_expired_before_its_batch_was_made_is_sent_again(cli, path, server, command):
    api = BatchApi(server)
    server.routes["/v1/batches"] = lambda data: None
    cli.refusal(*command)
    server.routes["/v1/batches"] = lambda data: fault(404, "No such File") if b'"0"' in data else api.create(data)
    cli(*command, "--wait")
    assert scores(cli, path) == {9}
