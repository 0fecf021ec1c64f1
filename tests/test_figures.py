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


def is_toxic(review, truth):
    return truth[review.key] and "by the window" not in review.case.sample.description


def work_through(path, spec, truth, most=ROWS):
    """Toxic rows are repaired, or in a blind queue missed by a colleague."""
    with Project(path) as project:
        curator = "ben" if spec.is_blind else "ada"
        review = Review(project, curator)
        review.use(build_queue(project, spec, curator))
        for _ in range(min(most, len(review.queue.open))):
            if spec.is_blind:
                review.shown = review.shown.with_click(3 if is_toxic(review, truth) else 2)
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


def test_sounding_out_ranks_the_juries_and_the_plan_moves_on(cli, path, truth):
    rng = random.Random(0)
    import_jury(cli, path, {key: rng.random() < 0.3 for key in truth}, "dice")
    import_jury(cli, path, truth, "jury")
    before = cli.json("stats", path)["plan"]
    assert (before["step"], before["juries"], before["basis"]) == (1, [], "by the scores alone")

    cli("audit", path, "--draw", 80, "--everything")
    work_through(path, QueueSpec("audit"), truth)
    plan = cli.json("stats", path)["plan"]
    best, other = plan["juries"]
    assert (plan["step"], best["run"], other["run"]) == (2, "jury", "dice")
    assert best["precision"]["value"] > 0.7 > other["precision"]["value"]
    assert other["behind"]["interval"][0] > 0
    _, _, low, high = plan["curve"][0]
    assert low <= sum(truth.values()) <= high < low + before["curve"][0][3] - before["curve"][0][2]
    assert "F1, dice less jury: -" in cli("compare", path, "jury", "dice").stdout


def test_the_plan_keeps_to_the_hours_and_prices_the_rest(cli, path, truth):
    scores = import_jury(cli, path, truth, "jury")
    flags = sum(score <= 3 for score in scores.values())
    assert cli.json("stats", path)["plan"]["review"]["flags"] == flags
    plan = cli.json("stats", path, "--hours", 0.1)["plan"]
    assert plan["review"]["flags"] == 0
    kept, *_, at_three, _ = plan["rest"]
    assert (kept["dropped"], kept["sound_lost"], at_three["dropped"]) == (0, 0, flags)
    assert kept["toxic_left"][0] - at_three["toxic_left"][0] + at_three["sound_lost"] == pytest.approx(flags, abs=2)
    assert "The hours at hand are spent" in cli("stats", path, "--hours", 0.1).stdout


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
    assert found["files"][1]["release"]["rate"] is not None
    assert all(sentence in page for file in found["files"] for sentence in file["sentences"])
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
    released = [key for key, row in cli.rows(path).items() if row["status"] == "accepted" or scores[key] > 3]
    found = re.search(r"Of (\d+) released rows of train.json, \d+% \((\d+) to (\d+)\) are toxic, against", said)
    count, low, high = map(int, found.groups())
    assert count == len(released)
    assert low <= 100 * sum(truth[key] for key in released) / count <= high < 20
    assert found[0] in cli("audit", path, "--threshold", 3).stdout

    quality = cli.json("evaluate-jury", path)
    assert quality["curve"][3]["recall"] == quality["toxic"]["recall"]
