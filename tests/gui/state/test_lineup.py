import json

from tests.support.models import DEMO_LAMP

OTHER_LAMP = 4


def sizes(model):
    return [len(group.rows) for group in model.rows.groups]


def test_every_description_is_under_its_target(lineup_at):
    model = lineup_at(DEMO_LAMP)
    assert [(group.number, group.title) for group in model.rows.groups] == [("1", "lamp"), ("2", "lamp")]
    assert sizes(model) == [3, 2]
    assert model.row.repair.text.startswith("there is a white lamp")


def test_a_number_moves_the_row_under_another_object(lineup_at, demo_project):
    model = lineup_at(DEMO_LAMP)
    model.press_number(1)
    (decision,) = demo_project.decisions.of(DEMO_LAMP)
    assert (decision.edit.targets, decision.reason) == ((OTHER_LAMP,), "wrong_target")
    assert sizes(model) == [2, 3]
    model.review.undo()
    assert sizes(model) == [3, 2]


def test_an_unfinished_edit_is_not_accepted_with_the_rest(lineup_at, demo_project, news_of):
    model = lineup_at(DEMO_LAMP)
    news = news_of(model)
    model.set_text("half a thou", note="")
    model.review.go(model.rows.groups[1].rows[0].position)
    for row in model.rows.rows:
        row.note_on_screen()
    model.accept_the_rest()
    decided = demo_project.decisions.by_key()
    assert DEMO_LAMP not in decided
    assert len(decided) == 4
    assert "Left 1" in news[-1]


def test_going_by_lineups_finishes_a_room_before_it_leaves_it(lineup_at):
    model = lineup_at()
    rooms = [model.rows.lineup.scene_id]
    for _ in model.review.queue.lineups[1:]:
        model.go_by_lineups(1)
        rooms.append(model.rows.lineup.scene_id)
    assert rooms == sorted(rooms, key=rooms.index)
    assert len(set(rooms)) == 4


def test_another_name_clears_the_flag_at_once_and_an_undo_brings_it_back(lineup_at):
    misnamed = "scene9001_00/11/1"  # it calls the whiteboard a refrigerator
    model = lineup_at(misnamed)
    flagged = len(model.review.queue.open)
    model.begin_correction()
    model.correcting.revise(model.correcting.draft.with_names(model.correcting.draft.wanted.label, "refrigerator"))
    model.confirm()
    assert model.review.key == misnamed
    assert not model.row.is_flagged
    assert len(model.review.queue.open) == flagged - 1
    model.review.undo()
    assert model.row.is_flagged


def test_a_name_that_writers_agree_on_is_one_suggestion_that_a_key_records(cli, demo, lineup_at, tmp_path):
    texts = ["this is a white piano.", "a piano on a table."]
    lamp = {"scene_id": "scene9000_00", "object_id": "3", "object_name": "lamp", "token": []}
    rows = [lamp | {"ann_id": str(number), "description": text} for number, text in enumerate(texts, 7)]
    (tmp_path / "more.json").write_text(json.dumps(rows))
    cli("import", demo, tmp_path / "more.json")
    model = lineup_at(DEMO_LAMP)
    assert [group.suggestion.partition(" · ")[0] for group in model.rows.groups] == ["2 writers call it “piano”", ""]
    model.correcting.take_agreed_name()
    assert model.review.project.scenes.get("scene9000_00").by_id[3].other_names == ("piano",)
    assert [group.suggestion for group in model.rows.groups] == ["", ""]
