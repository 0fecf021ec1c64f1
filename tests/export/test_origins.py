import csv
import json
from dataclasses import replace

import pytest

from reviewer.curation.queues import QueueSpec, build_queue
from reviewer.gui.state.lineup import LineupModel
from reviewer.gui.state.review import Review
from reviewer.store.project import Project
from tests.support.rooms import BLACK, WHITE, judged_project, lounge, scene_of

LAMPS = [(2, f"a lamp that is {look}.") for look in ("pretty", "old", "new", "dusty", "cheap")]


def rows_of(cli, path, folder, *options):
    cli("export", path, folder, *options)
    return {row["key"]: row for row in csv.DictReader((folder / "changes/rows.csv").open())}


def at_the_first_line_up(project):
    review = Review(project, "ada")
    model = LineupModel(review)
    review.use(build_queue(project, QueueSpec(by_lineup=True), "ada"))
    model.wake()
    return model


def test_every_changed_row_says_who_wrote_it_and_the_patch_and_the_methods_count_them(cli, tmp_path):
    path = judged_project(cli, tmp_path, lounge(), LAMPS)
    copied = cli.json("show", path, "room/2/3")["repairs"][0]["text"]
    cli("decide", path, "room/2/3", "edit", "--text", copied, "--curator", "ben")
    with Project(path) as project:
        model = at_the_first_line_up(project)
        taken = model.review.key
        model.take_suggested_repair()
        changed = model.review.key
        model.try_suggested_repair()
        model.set_text(f"{model.shown.sample.description} it glows.", "")
        model.confirm()
        typed = model.review.key
        model.review.shown = model.shown.edited_into(
            replace(model.shown.sample, description="=the lamp.", targets=(3,))
        )
        model.confirm()
        dropped = model.review.key

    rows = rows_of(cli, path, tmp_path / "out", "--threshold", 3)
    origins = [rows[key]["origin"] for key in (taken, changed, typed, dropped, "room/2/3")]
    assert origins == ["repair", "changed repair", "typed", "threshold", "repair"]
    assert [rows[typed][name] for name in ("new_text", "new_target", "curator", "decided")] == [
        "'=the lamp.",
        "3",
        "ada",
        "alone",
    ]
    assert (rows[taken]["engine"], rows[taken]["reason"]) == ("geometry", "several_fit")
    (patch,) = json.loads((tmp_path / "out/changes/patch.json").read_text())["files"]
    assert patch["origins"] == {"alone": 4, "changed repair": 1, "repair": 2, "threshold": 1, "typed": 1}
    cli("report", path, tmp_path / "report.html", "--no-pictures")
    assert (
        "1 typed, 2 taken from an engine and 1 taken from an engine and changed"
        in (tmp_path / "report.html").read_text()
    )


def test_a_later_edit_of_a_repair_is_a_changed_repair(cli, tmp_path):
    path = judged_project(cli, tmp_path, lounge(), LAMPS)
    copied = cli.json("show", path, "room/2/0")["repairs"][0]["text"]
    cli("decide", path, "room/2/0", "edit", "--text", copied)
    cli("decide", path, "room/2/0", "edit", "--text", f"{copied} it glows.")
    assert rows_of(cli, path, tmp_path / "out")["room/2/0"]["origin"] == "changed repair"


def test_a_threshold_names_the_objects_that_it_leaves_undescribed(cli, tmp_path):
    path = judged_project(cli, tmp_path, lounge(), [*LAMPS, (3, "a lamp."), (3, "the lamp closest to the door.")])
    assert "with no description (room/2)" in cli("export", path, tmp_path / "out", "--threshold", 3).stderr


@pytest.fixture
def taken_over(cli, tmp_path):
    """A line-up that was settled by the three keys for many rows."""
    chairs = [("chair", (x, 0, 0), (0.5, 0.5, 0.9), BLACK) for x in (1.5, 0, 0.1, -1.5)]
    scene = scene_of(*chairs, ("door", (2.95, 0, 0), (0.08, 0.9, 2), WHITE))
    rows = [(0, "a chair."), (1, "a black chair."), (3, "the chair farthest from the door.")]
    path = judged_project(cli, tmp_path, scene, rows)
    with Project(path) as project:
        model = at_the_first_line_up(project)
        for decide in (model.repair_the_rest, model.discard_the_rest, model.accept_the_rest):
            while model.lacks_repairs:
                model.work_out_a_repair()
            for row in model.rows.rows:
                row.note_on_screen()
            decide()
    assert [row["status"] for row in cli.rows(path).values()] == ["edited", "discarded", "accepted"]
    return path


def test_decisions_in_bulk_are_marked_and_are_no_evidence_for_the_engine(cli, taken_over, tmp_path):
    assert {row["decided"] for row in rows_of(cli, taken_over, tmp_path / "out").values()} == {"in bulk"}
    assert "in bulk do not count" in cli.refusal("evaluate-jury", taken_over)
    assert cli.json("stats", taken_over)["agreement"] == []


def test_a_false_flag_stays_on_the_record_after_a_correction_has_mended_it(cli, tmp_path):
    path = judged_project(cli, tmp_path, lounge(), [(4, "a piano.")])
    assert cli.rows(path)["room/4/0"]["score"] <= 4
    cli("correct", path, "room", 4, "--label", "piano")
    assert cli.rows(path)["room/4/0"]["score"] > 6
    cli("decide", path, "room/4/0", "accept")
    assert cli.json("evaluate-jury", path, "--threshold", 4)["labelled"]["flagged_sound"] == 1
