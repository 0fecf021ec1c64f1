"""The manual's workflows through the commands, on a project whose truth is known."""

import json
import random
import re
from dataclasses import replace

import pytest

from reviewer.curation.queues import QueueSpec, build_queue
from reviewer.gui.state.review import Review
from reviewer.store.project import Project
from tests.support.rooms import lounge, record, write_table

ROWS = 400


@pytest.fixture
def truth():
    rng = random.Random(1)
    return {f"room/2/{number}": rng.random() < 0.3 for number in range(ROWS)}


def import_jury(cli, path, truth, name, *, share=1.0):
    rng = random.Random(name)
    scores = {key: min(max(rng.gauss(2 if toxic else 7.5, 2), 0), 10) for key, toxic in truth.items()}
    scores = dict(list(scores.items())[: int(share * ROWS)])
    (path.parent / f"{name}.json").write_text(json.dumps([{"key": key, "score": s} for key, s in scores.items()]))
    cli("import-run", path, path.parent / f"{name}.json")
    return scores


@pytest.fixture
def path(cli, tmp_path):
    write_table(tmp_path / "tables", lounge())
    rows = [record(lounge(), 2, number, f"a lamp, number {number}.") for number in range(ROWS)]
    (tmp_path / "train.json").write_text(json.dumps(rows))
    cli("import", tmp_path / "p.reviewer", tmp_path / "train.json", "--scans", tmp_path / "tables")
    return tmp_path / "p.reviewer"


def work_through(path, spec, truth, most=ROWS):
    """Toxic rows are repaired, or in a blind queue missed."""
    with Project(path) as project:
        review = Review(project, "ada")
        review.use(build_queue(project, spec, "ada"))
        for _ in range(min(most, len(review.queue.open))):
            if spec.is_blind:
                review.shown = review.shown.with_click(3 if truth[review.key] else 2)
                review.answer()
                review.go_to_next_open()
            elif truth[review.key]:
                repaired = replace(review.shown.sample, description=f"{review.key} by the window.")
                review.shown = review.shown.edited_into(repaired)
                review.decide("edit")
            else:
                review.decide("accept")
            assert not review.problem


def true_recall(truth, scores):
    return sum(truth[key] for key, score in scores.items() if score <= 3) / sum(truth[key] for key in scores)


def test_recall_is_a_dash_until_an_audit_gives_it(cli, path, truth):
    scores = import_jury(cli, path, truth, "jury")
    work_through(path, QueueSpec(), truth)
    toxic = cli.json("evaluate-jury", path)["toxic"]
    flagged = [truth[key] for key, score in scores.items() if score <= 3]
    assert toxic["precision"]["value"] == pytest.approx(sum(flagged) / len(flagged))
    assert toxic["recall"] == {"value": None, "interval": None}
    assert "Answer an audit" in cli("evaluate-jury", path).stdout

    cli("audit", path, "--draw", 80)
    work_through(path, QueueSpec("audit"), truth, most=4)
    assert cli.json("evaluate-jury", path)["toxic"] == toxic
    assert cli.json("audit", path)["left"] is None

    work_through(path, QueueSpec("audit"), truth)
    fewest, most = cli.json("evaluate-jury", path)["toxic"]["recall"]["interval"]
    assert 0.4 < fewest < true_recall(truth, scores) < most < 1
    pending = cli.rows(path, "--status", "pending")
    fewest, most = cli.json("audit", path)["left_interval"]
    assert fewest <= sum(truth[key] for key in pending) <= most
    assert not cli.rows(path, "--status", "discarded")


def test_an_audit_names_what_lies_outside_it_and_answers_only_for_its_own_threshold(cli, path, truth):
    import_jury(cli, path, truth, "jury", share=0.2)
    cli("audit", path, "--draw", 30)
    work_through(path, QueueSpec("audit"), truth)
    assert "nothing of 320 undecided samples without a score" in " ".join(cli("audit", path).stdout.split())
    assert "No audit was drawn at a threshold of 6" in cli.refusal("audit", path, "--threshold", 6)

    whole = cli.json("audit", path, "--draw", 60, "--everything")
    assert (whole["population"], whole["unscored_outside"]) == (ROWS - 30, 0)
    assert cli.json("audit", path, "--threshold", 3)["id"] == whole["id"]


def test_a_later_run_does_not_rewrite_what_was_flagged(cli, path, truth):
    import_jury(cli, path, truth, "jury")
    work_through(path, QueueSpec(), truth)
    before = cli.json("stats", path)["fault_rates"]
    import_jury(cli, path, truth, "later")
    assert cli.json("stats", path)["fault_rates"] == before
    assert list(before) == ["flagged, assisted"]


def test_after_repairs_a_new_jury_is_measured_on_the_original_text(cli, path, truth, server):
    import_jury(cli, path, truth, "jury", share=0.05)
    work_through(path, QueueSpec(), truth)
    edited = cli.rows(path, "--status", "edited")
    model = ("judge", path, *server.options, "--limit", 20)
    cli(*model)
    cli("choose", path, "scripted")
    quality = cli.json("evaluate-jury", path)
    assert quality["toxic"]["precision"]["value"] is None
    assert "--as-imported" in quality["to_do"][0]

    server.requests.clear()
    cli(*model, "--as-imported")
    assert server.requests
    assert "by the window" not in json.dumps(server.requests, default=str)
    assert cli.json("evaluate-jury", path)["labelled"]["unflagged_toxic"] == len(edited)

    cli("judge", path)  # which costs nothing, and so does both
    cli("choose", path, "geometry")
    assert cli.json("evaluate-jury", path)["scored"] == ROWS
    assert not any(row["stale"] for row in cli.rows(path, "--status", "edited").values())


def test_scores_from_0_to_1_are_refused_until_their_scale_is_named(cli, path, truth, tmp_path):
    chances = [{"key": key, "score": 0.3 if toxic else 0.9} for key, toxic in truth.items()]
    (tmp_path / "chances.json").write_text(json.dumps(chances))
    assert "--scale 0 1" in cli.refusal("import-run", path, tmp_path / "chances.json")
    assert not cli("runs", path, "--json").stdout
    cli("import-run", path, tmp_path / "chances.json", "--scale", 0, 1)
    assert set(cli.rows(path, "--max-score", 3)) == {key for key, toxic in truth.items() if toxic}


def test_the_report_keeps_files_apart_and_says_what_it_leaves_out(cli, path, truth, tmp_path):
    import_jury(cli, path, truth, "jury")
    work_through(path, QueueSpec(), truth)
    cli("audit", path, "--draw", 80)
    work_through(path, QueueSpec("audit"), truth)
    (tmp_path / "nr3d_val.csv").write_text("scan_id,target_id,utterance\nroom,4,the couch\n")
    cli("import", path, tmp_path / "nr3d_val.csv")
    cli("report", path, tmp_path / "report.html", "--no-pictures", "--latex", tmp_path / "tables.tex")
    page = " ".join((tmp_path / "report.html").read_text().split())
    found = cli.json("audit", path)
    edited = len(cli.rows(path, "--status", "edited"))
    assert f"{edited} edited and 0 discarded" in page
    assert f"about {found['left']} ({found['left_interval'][0]} to {found['left_interval'][1]}) toxic ones" in page
    assert "Juries against the curators, on train.json" in page
    assert "The accuracy of jury on nr3d_val.csv: none of" in page
    tex = (tmp_path / "tables.tex").read_text()
    assert r"Rows & nr3d\_val.csv & train.json \\" in tex
    assert f"Edited & 0 & {edited} " in tex


def test_the_report_counts_as_left_only_what_its_threshold_keeps(cli, path, truth, tmp_path):
    scores = import_jury(cli, path, truth, "jury")
    cli("audit", path, "--draw", 120, "--everything")
    work_through(path, QueueSpec("audit"), truth)
    cli("report", path, tmp_path / "report.html", "--threshold", 3, "--no-pictures")
    said = " ".join((tmp_path / "report.html").read_text().split())
    waiting = sum(scores[key] > 3 for key in cli.rows(path, "--status", "unsure"))
    assert f"Another {waiting}, which the audit found" in said
    left = sum(truth[key] and scores[key] > 3 for key in cli.rows(path, "--status", "pending"))
    fewest, most = map(int, re.search(r"about \d+ \((\d+) to (\d+)\) toxic ones remain", said).groups())
    assert fewest <= left <= most

    quality = cli.json("evaluate-jury", path)
    assert quality["curve"][3]["recall"] == quality["toxic"]["recall"]
