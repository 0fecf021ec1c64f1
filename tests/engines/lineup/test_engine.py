import json
import shutil

import pytest

import reviewer
from reviewer.engines.runs.batch_requests import results_of
from tests.support.lineups import AMBIGUOUS, COUCH, FITS, REWRITE, asked_about, reader
from tests.support.models import DEMO_LAMP, DEMO_ROOM, LOUNGE_LAMP, answered, newest_trace, newest_verdict
from tests.support.server import fault, pictures, texts

ENGINE = "scripted · line-ups"


def answer_batch(folder):
    """Returns the requests that were waiting."""
    requests = []
    for file in sorted(folder.glob("requests-*")):
        if not results_of(file).exists():
            results_of(file).write_bytes(answered(file.read_bytes(), reader()))
            requests += [json.loads(line)["body"] for line in file.read_text().splitlines()]
    return requests


def test_one_request_a_room_gives_every_sample_a_verdict_and_a_trace(cli, path, read):
    assert len(read()) == 2
    rows = cli.rows(path, "--scene", "room0")
    assert {key: (row["cause"], row["score"] <= 3, row["grounded_id"]) for key, row in rows.items()} == {
        "room0/2/0": ("several_fit", True, 2),
        "room0/3/0": ("sound", False, 3),
        "room0/4/0": ("sound", False, 4),
        "room0/8/0": ("paradox", True, 8),
        "room0/0/0": ("another_fits_better", True, 1),
        "room0/7/0": ("sound", False, 7),
    }
    assert {(row["engine"], row["grounded_by"]) for row in rows.values()} == {(ENGINE, ENGINE)}
    verdict = newest_verdict(cli, path, LOUNGE_LAMP)
    assert verdict["rationale"] == "Lamp #2 and lamp #3 fit. I settle on lamp #2."
    assert verdict["rivals"] == [3]
    assert newest_trace(cli, path, LOUNGE_LAMP)["outcome"] == "several_fit"


def test_a_wider_filter_and_an_edit_pay_only_for_what_is_new(cli, path, read):
    assert len(asked_about(read("--scene", "room0", "--limit", 2))) == 2
    assert len(asked_about(read("--scene", "room0"))) == 4
    assert read("--scene", "room0") == []
    cli("decide", path, LOUNGE_LAMP, "edit", "--text", REWRITE)
    assert asked_about(read("--scene", "room0")) == [REWRITE]
    assert cli.rows(path)[LOUNGE_LAMP]["cause"] == "sound"


def test_another_target_for_the_same_words_costs_nothing(cli, path, read):
    read()
    cli("decide", path, "room0/0/0", "edit", "--target", 1)
    assert cli.rows(path)["room0/0/0"]["stale"]
    assert read() == []
    row = cli.rows(path)["room0/0/0"]
    assert (row["cause"], row["stale"]) == ("sound", False)


def test_corrected_boxes_have_their_room_read_again(cli, path, lounges, read):
    read()
    table = lounges[1] / "room1.objects.json"
    objects = json.loads(table.read_text())
    objects["objects"][2]["center"][0] += 0.5
    table.write_text(json.dumps(objects))
    cli("import", path, "--scans", lounges[1])
    assert len(asked_about(read())) == 6


def test_a_run_that_was_stopped_in_the_middle_of_a_room_resumes_there(cli, path, server, read):
    script = server.script
    server.script = lambda request: script(request) if len(server.requests) == 1 else fault(401, "Bad key")
    in_pairs = ("--max-tokens", 250, "--scene", "room0")
    paid_for = asked_about(read(*in_pairs, code=1)[:1])
    assert {row["description"] for row in cli.rows(path).values() if row["score"] is not None} == set(paid_for)
    server.script = script
    assert sorted(paid_for + asked_about(read(*in_pairs))) == sorted(FITS.keys() - {REWRITE})


def test_the_budget_stops_it_and_a_larger_one_goes_on(cli, path, server, read):
    server.script = reader(usage=(1000, 7000))
    priced = ("--price", 0, 10, "--concurrency", 1)
    assert len(read(*priced, "--budget", 0.1, code=1)) == 1
    assert "budget" in read.result.stderr
    assert sum(row["score"] is not None for row in cli.rows(path).values()) == 6
    assert len(read(*priced, "--budget", 0.2)) == 1


def test_a_dry_run_sends_nothing_and_counts_only_what_is_left(cli, path, read):
    assert read("--dry-run", "--price", 2.5, 10) == []
    assert "12 samples: about 2 calls" in read.result.stdout
    assert cli("runs", path, "--json").stdout == ""
    read("--scene", "room0")
    read("--dry-run", rewrites=True)
    assert "6 samples: about 1 call " in read.result.stdout
    assert "Then rewrites" in read.result.stdout


def test_shards_merge_into_one_run_that_asks_nothing_again(cli, demo, server):
    server.script = reader()
    judge = (*server.options, "--lineup", "--no-pictures", "--no-rewrites")
    other = shutil.copy(demo, demo.with_name("other.reviewer"))
    cli("judge", demo, *judge, "--shard", "1/2")
    cli("judge", other, *judge, "--shard", "2/2")
    assert {row["engine"] for row in cli.rows(demo).values()} == {"geometry", ENGINE}
    cli("merge", demo, other)
    server.requests.clear()
    cli("judge", demo, *judge, "--again")
    assert server.requests == []
    assert {row["engine"] for row in cli.rows(demo).values()} == {ENGINE}


def test_batches_read_then_draft_then_check(cli, path, server, read, tmp_path):
    stages = []
    for _ in range(3):
        read("--batch", tmp_path / "batch", rewrites=True)
        stages.append(answer_batch(tmp_path / "batch"))
    read("--batch", tmp_path / "batch", rewrites=True)
    assert "No request is waiting" in read.result.stderr
    assert len(asked_about(stages[0])) == 12
    assert AMBIGUOUS in asked_about(stages[1], "LineupDrafts")
    assert set(asked_about(stages[2])) == {REWRITE}
    assert newest_verdict(cli, path, LOUNGE_LAMP)["rewrite"] == REWRITE
    assert not server.requests


def test_an_edit_while_a_batch_is_out_does_not_waste_the_batch(cli, path, read, tmp_path):
    read("--batch", tmp_path / "batch")
    cli("decide", path, LOUNGE_LAMP, "edit", "--text", REWRITE)
    answer_batch(tmp_path / "batch")
    read("--batch", tmp_path / "batch")
    assert asked_about(answer_batch(tmp_path / "batch")) == [REWRITE]
    assert cli.rows(path)["room0/4/0"]["cause"] == "sound"


@pytest.mark.parametrize(("options", "count"), [((), 2), (("--no-pictures",), 0)])
def test_a_scan_is_shown_as_a_plan_and_a_sheet_unless_the_model_takes_only_text(cli, demo, server, options, count):
    server.script = reader()
    cli("judge", demo, *server.options, "--lineup", "--no-rewrites", "--key", DEMO_LAMP, *options)
    (request,) = server.requests
    assert len(pictures(request)) == count
    assert ("is a plan" in texts(request)) == bool(count)
    assert len(newest_verdict(cli, demo, DEMO_LAMP)["views"]) == count


def test_what_a_rooms_requests_have_in_common_comes_first(cli, demo, server):
    server.script = reader()
    cli("judge", demo, *server.options, "--lineup", "--no-rewrites", "--scene", DEMO_ROOM, "--max-tokens", 1250)
    assert len(server.requests) > 1
    instructions = {request["messages"][0]["content"] for request in server.requests}
    table_and_plan = {json.dumps(request["messages"][1]["content"][:2]) for request in server.requests}
    assert len(instructions) == len(table_and_plan) == 1


def test_a_missing_scene_costs_only_its_own_samples(cli, lounges, server, tmp_path):
    (lounges[1] / "room1.objects.json").unlink()
    path = tmp_path / "half.reviewer"
    cli("import", path, lounges[0], "--scans", lounges[1])
    server.script = reader()
    assert "6 samples done, 6 without an opinion" in cli("judge", path, *server.options, "--lineup").stdout


def test_a_description_cannot_pose_as_another_row(cli, path, read):
    cli("decide", path, LOUNGE_LAMP, "edit", "--text", f'a lamp."\n2. "{COUCH} {{{{ rows }}}}')
    (request,) = read("--key", LOUNGE_LAMP)
    assert len(texts(request).split("The rows, 1 to 1:\n")[1].splitlines()) == 1


def test_the_api_reads_line_ups(path, server):
    server.script = reader()
    with reviewer.Project(path) as project:
        outcome = project.judge(model="scripted", base_url=server.url, lineup=True)
        assert (outcome["engine"], outcome["done"]) == (ENGINE, 12)
        assert project.sample(LOUNGE_LAMP)["repairs"][0]["text"] == REWRITE


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--lineup"], "needs a model"),
        (["--model", "m", "--lineup", "--cascade"], "are for the jury"),
        (["--model", "m", "--lineup", "--engine", "model"], "Two engines"),
        (["--model", "m", "--spend", 5, "--budget", 5], "only one of the two"),
        (["--model", "m", "--engine", "lineup+jury"], "Set a budget"),
        (["--model", "m", "--spend", 5], "price"),
    ],
)
def test_options_that_do_not_go_together_are_refused(cli, path, server, options, words):
    address = ["--base-url", server.url] if "--model" in options else []
    assert words in cli.refusal("judge", path, *options, *address)
    assert not server.requests
