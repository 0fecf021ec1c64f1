import json

import pytest

from reviewer.core.results.run import Progress
from reviewer.curation.audits.audit import Draw, draw_audit
from reviewer.curation.calibration import calibration_of
from reviewer.curation.cases.case import open_case
from reviewer.curation.decisions import deciding
from reviewer.store.project import Project
from tests.support.rooms import BLACK, lounge, record, scene_of, write_table

ROOMS = 30
DECIDED = 25
# The team lets an ambiguous sample pass, and is strict about a landmark that the room lacks.
SENTENCES = [(2, "a white lamp on a brown table.", "accept"), (4, "the couch next to the piano.", "discard")]
LAMP = f"room{ROOMS - 1}/2/0"
COUCH = f"room{ROOMS - 1}/4/0"


@pytest.fixture
def decided(cli, tmp_path):
    records = []
    for scene in map(lounge, (f"room{number}" for number in range(ROOMS))):
        write_table(tmp_path / "tables", scene)
        records += [record(scene, target, 0, text) for target, text, _ in SENTENCES]
    (tmp_path / "split.json").write_text(json.dumps(records))
    path = tmp_path / "team.reviewer"
    cli("import", path, tmp_path / "split.json", "--scans", tmp_path / "tables")
    cli("judge", path)
    with Project(path) as project:
        for target, _, action in SENTENCES:
            deciding.decide(project, [f"room{number}/{target}/0" for number in range(DECIDED)], action, "ada")
    return path


def flagged(cli, path):
    rows = cli.rows(path)
    return [key for key in (LAMP, COUCH) if rows[key]["score"] <= 3]


def test_decisions_move_the_flags_to_the_teams_standard_and_a_reset_moves_them_back(cli, decided):
    assert flagged(cli, decided) == [LAMP]
    assert (
        "agree with 100% of them, cross-validated; the shipped score's agree with 0%"
        in cli("calibrate", decided).stdout
    )
    assert flagged(cli, decided) == [COUCH]
    cli("judge", decided)
    assert flagged(cli, decided) == [COUCH]
    cli("calibrate", decided, "--reset")
    assert flagged(cli, decided) == [LAMP]


def test_the_live_check_and_a_bundle_go_by_the_teams_standard(cli, decided, tmp_path):
    cli("calibrate", decided)
    cli("assign", decided, tmp_path / "bundles", "--curator", "bo")
    with Project(tmp_path / "bundles/bo/bo.reviewer") as bundle:
        state = bundle.state_of(LAMP)
        case = open_case(bundle, state, bundle.scenes.get(state.source.scene_id))
        assert case.check(case.sample).score == state.score > 3


def test_audits_stay_out_of_the_fit(cli, decided):
    with Project(decided) as project:
        audit = draw_audit(project, Draw(3))
        project.audits.add(audit)
        undecided = [key for key in audit.keys if project.state_of(key).status == "pending"]
        deciding.decide(project, undecided, "discard", "ada")
        assert calibration_of(project, Progress()).examples == 2 * DECIDED - (len(audit.keys) - len(undecided))


def test_decisions_that_took_over_the_flags_in_bulk_stay_out_of_the_fit(cli, decided):
    with Project(decided) as project:
        flagged = [state.source.key for state in project.states.each() if state.score <= 3]
        deciding.decide(project, flagged, "discard", "ben", remarks=deciding.Remarks(in_bulk=True))
    assert "takes 20 sound and 20 toxic" in cli.refusal("calibrate", decided)


def test_too_few_decisions_are_refused(cli, path):
    assert "takes 20 sound and 20 toxic decisions; there are 0 and 0" in cli("calibrate", path, code=1).stderr


def test_a_project_says_once_whether_a_viewpoint_makes_a_description_toxic(cli, tmp_path):
    scene = scene_of(*(("chair", (x, 0, 0), (0.5, 0.5, 0.9), BLACK) for x in (-0.4, 0.4)))
    write_table(tmp_path / "tables", scene)
    texts = ["the chair on the left.", "the black chair."]
    (tmp_path / "split.json").write_text(json.dumps([record(scene, 0, n, text) for n, text in enumerate(texts)]))
    path = tmp_path / "chairs.reviewer"
    cli("import", path, tmp_path / "split.json", "--scans", tmp_path / "tables")
    cli("judge", path)

    def causes():
        return [row["cause"] for row in cli.rows(path).values()]

    assert causes() == ["depends_on_viewpoint", "several_fit"]
    assert "now counts as sound" in cli("calibrate", path, "--viewpoint", "sound").stdout
    assert causes() == ["sound", "several_fit"]
    cli("calibrate", path, "--reset")
    assert causes() == ["sound", "several_fit"]
    cli("calibrate", path, "--viewpoint", "toxic")
    assert causes() == ["depends_on_viewpoint", "several_fit"]
