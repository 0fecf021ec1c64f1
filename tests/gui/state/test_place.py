"""While a curator is in a room, nothing moves under them, and a slip is caught."""

from tests.support.models import DEMO_LAMP

MISNAMED = "scene9001_00/11/1"  # it calls the whiteboard a refrigerator
COUCH = 0


def names_in(model, scene_id):
    return [lineup.name for lineup in model.review.queue.lineups if lineup.scene_id == scene_id]


def test_a_correction_keeps_the_order_of_the_rooms_lineups_and_says_which_row_it_settled(lineup_at, news_of):
    model = lineup_at(MISNAMED)
    news = news_of(model)
    before = names_in(model, "scene9001_00")
    model.begin_correction()
    model.correcting.revise(model.correcting.draft.with_names("whiteboard", "refrigerator"))
    model.confirm()
    assert names_in(model, "scene9001_00") == before
    assert "No longer flagged: “the refrigerator is against the wall.”" in news[-1]
    assert model.rows.remark_on(model.row) == "no longer flagged"


def test_an_edit_leaves_the_rows_in_their_order(lineup_at):
    model = lineup_at("scene9003_00/13/0")
    before = model.rows.lineup.ids
    model.take_suggested_repair()
    assert model.rows.lineup.ids == before


def test_the_counter_follows_a_row_that_was_not_flagged(lineup_at):
    model = lineup_at(DEMO_LAMP)
    model.review.go(model.review.position + 1)
    model.decide("accept")
    assert model.review.progress_in_words == "0 of 30 done, and 1 other"
    model.review.undo()
    assert model.review.progress_in_words == "0 of 30 done"


def test_the_editor_objects_once_to_a_target_of_another_kind(lineup_at, demo_project):
    model = lineup_at(DEMO_LAMP)
    model.retarget(COUCH)
    model.confirm()
    assert "about a lamp, and the target would be a couch" in model.review.problem
    assert not demo_project.decisions.of(DEMO_LAMP)
    model.confirm()
    assert demo_project.decisions.of(DEMO_LAMP)[0].edit.targets == (COUCH,)


def test_a_discard_offers_a_few_reasons_and_enter_takes_the_likeliest(lineup_at, demo_project):
    model = lineup_at("scene9001_00/16/1")
    model.ask_for_reason()
    assert len(model.discard_reasons) == 4
    model.confirm()
    assert demo_project.decisions.of("scene9001_00/16/1")[0].reason == "depends_on_viewpoint"


def test_telling_apart_offers_the_objects_other_rows_unticked(lineup_at):
    model = lineup_at(DEMO_LAMP)
    model.begin_telling()
    assert [preview.is_ticked for preview in model.telling.previews] == [True, False, False]
