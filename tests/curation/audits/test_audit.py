"""Audits through the commands and the window's rules: what is drawn, who may answer, and what the answers show."""

import pytest

from reviewer.curation.queues import QueueSpec, build_queue
from reviewer.gui.state.lineup import LineupModel
from reviewer.gui.state.review import Review
from reviewer.store.project import Project
from tests.support.lineups import AMBIGUOUS, REWRITE, asked_about, reader
from tests.support.models import LOUNGE_LAMP

AUDIT = QueueSpec("audit")
COUCH = "room0/4/0"


@pytest.fixture
def edited(cli, path):
    """Ada has repaired the lamp's row, and discarded a chair's."""
    cli("judge", path)
    cli("decide", path, LOUNGE_LAMP, "edit", "--text", REWRITE, "--curator", "ada")
    cli("decide", path, "room0/8/0", "discard", "--curator", "ada")
    return path


def answer(path, curator, spec=AUDIT, wrong=()):
    """Answer every open row rightly, but for those in `wrong`. Returns the descriptions that were shown."""
    shown = {}
    with Project(path) as project:
        review = Review(project, curator)
        review.use(build_queue(project, spec, curator))
        for _ in range(len(review.queue.open)):
            assert review.case.sample.targets == ()
            shown[review.key] = review.case.sample.description
            if review.key not in wrong:
                review.shown = review.shown.with_click(project.samples.get(review.key).targets[0])
            review.answer()
            assert not review.problem
            review.go_to_next_open()
    return shown


def drawn(found):
    return {key: stratum["group"] for stratum in found["strata"] for key in stratum["keys"]}


def test_an_audit_is_drawn_from_what_the_export_would_hold(cli, edited):
    cli("decide", edited, COUCH, "accept")
    groups = drawn(cli.json("audit", edited, "--draw", 99))
    assert (groups[LOUNGE_LAMP], groups[COUCH], groups["room1/2/0"]) == ("edited", "accepted", "unreviewed")
    assert groups.keys() == cli.rows(edited).keys() - {"room0/8/0"}
    flagged = cli.rows(edited, "--max-score", 3, "--status", "pending").keys()
    assert (
        drawn(cli.json("audit", edited, "--draw", 99, "--threshold", 3)).keys()
        == groups.keys() - flagged
        != groups.keys()
    )


def test_an_edit_is_read_in_its_released_wording_and_a_check_changes_no_status(cli, edited):
    cli("audit", edited, "--draw", 99)
    assert answer(edited, "ben", wrong=[LOUNGE_LAMP])[LOUNGE_LAMP] == REWRITE
    assert cli.rows(edited)[LOUNGE_LAMP]["status"] == "edited"
    (file,) = cli.json("audit", edited)["files"]
    assert (file["edits"]["rate"], file["release"]["rate"]) == (1, pytest.approx(1 / 11))
    assert file["sentences"][0] == "Of 11 released rows of split.json, 9% (9 to 9) are toxic."


def test_an_audit_of_the_source_reads_every_row_as_imported_and_starts_no_conflict(cli, edited):
    cli("audit", edited, "--draw", 99, "--everything")
    shown = answer(edited, "ben", wrong=[LOUNGE_LAMP])
    assert (shown[LOUNGE_LAMP], len(shown)) == (AMBIGUOUS, 12)
    assert [cli.rows(edited)[key]["status"] for key in (LOUNGE_LAMP, "room0/8/0")] == ["edited", "discarded"]
    assert cli.json("audit", edited)["files"][0]["source"]["rate"] == pytest.approx(1 / 12)


@pytest.mark.parametrize("how", [("--audit",), ("--status", "edited", "--blind")])
def test_a_blind_bundle_shows_the_edits_and_its_answers_merge_back(cli, edited, tmp_path, how):
    cli("audit", edited, "--draw", 99)
    cli("assign", edited, tmp_path / "out", "--curator", "ben", *how)
    bundle = tmp_path / "out/ben/ben.reviewer"
    assert answer(bundle, "ben", AUDIT if "--audit" in how else QueueSpec("blind"))[LOUNGE_LAMP] == REWRITE
    cli("merge", edited, bundle)
    assert cli.rows(edited)[LOUNGE_LAMP]["status"] == "edited"
    assert cli.json("audit", edited)["files"][0]["edits"]["rate"] == 0


def test_reading_a_line_up_without_deciding_keeps_its_rows_from_that_curator_alone(cli, edited):
    cli("audit", edited, "--draw", 99)
    with Project(edited) as project:
        review = Review(project, "ben")
        model = LineupModel(review)
        review.use(build_queue(project, QueueSpec(by_lineup=True), "ben"))
        model.wake()
        model.go_to_lineup(next(n for n, lineup in enumerate(review.queue.lineups) if len(lineup.ids) > 1))
        read = {row.state.source.key for row in model.rows.rows}
        review.keep_place()
        assert build_queue(project, AUDIT, "ben").withheld >= len(read) > 1
    assert read.isdisjoint(answer(edited, "ben"))
    assert read <= answer(edited, "cleo").keys()
    assert LOUNGE_LAMP not in answer(edited, "ada")


def test_a_miss_that_a_second_look_overturns_leaves_only_the_adjudicated_rate(cli, edited):
    cli("audit", edited, "--draw", 99)
    answer(edited, "ben", wrong=[LOUNGE_LAMP, COUCH, "room1/2/0"])
    assert cli.json("audit", edited)["waiting"] == 3
    for key in (LOUNGE_LAMP, COUCH):
        cli("decide", edited, key, "accept", "--ruling")
    found = cli.json("audit", edited)
    assert (found["rate"], found["adjudicated"]) == pytest.approx((3 / 11, 1 / 11))
    assert "Without the misses that a second look overturned, 9%" in cli("audit", edited).stdout


def test_an_audit_says_nothing_of_a_release_that_has_changed_since(cli, edited):
    cli("audit", edited, "--draw", 99, "--threshold", 3)
    answer(edited, "ben")
    assert cli.json("audit", edited)["files"][0]["release"]["rate"] == 0
    cli("decide", edited, "room1/2/0", "edit", "--text", REWRITE)
    assert "No audit has been drawn from these rows as they are now" in cli("audit", edited).stdout


def test_a_model_reads_the_sample_blind_and_the_report_says_so(cli, edited, server, tmp_path):
    before = cli.rows(edited)
    server.script = reader()
    (file,) = cli.json("audit", edited, "--draw", 99, *server.options)["files"]
    assert REWRITE in asked_about(server.requests)
    assert (file["edits"]["rate"], file["release"]["models"]) == (0, {"scripted": 11})
    assert file["release"]["toxic"] == 4  # the other lamp, the other chair and both misplaced tables
    assert [(row["status"], row["score"]) for row in cli.rows(edited).values()] == [
        (row["status"], row["score"]) for row in before.values()
    ]
    cli("report", edited, tmp_path / "report.html", "--no-pictures")
    assert "a model, “scripted”, read 11" in (tmp_path / "report.html").read_text()


def test_a_model_may_not_check_its_own_scores(cli, path, server):
    server.script = reader()
    cli("judge", path, "--lineup", *server.options)
    assert "cannot check them" in cli.refusal("audit", path, "--draw", 99, *server.options)
