from reviewer.gui.state.sample import Face
from tests.support.models import DEMO_LAMP

AMBIGUOUS = "room0/2/0"  # the other lamp, #3, fits as well
LAMP = "there is a white lamp. it stands"  # the words of DEMO_LAMP, which lamp #4 fits as well


def test_a_number_means_what_the_bar_shows(screen_at, project):
    model = screen_at(AMBIGUOUS)
    assert model.face is Face.FINDING
    model.press_number(1)
    assert (model.face, model.shown.sample.targets) == (Face.EDITOR, (3,))
    model.ask_for_reason()
    model.cancel()
    assert (model.face, model.shown.sample.targets) == (Face.EDITOR, (3,))
    model.cancel()
    assert (model.face, model.shown.sample.targets) == (Face.FINDING, (2,))
    model.ask_for_reason()
    model.press_number(1)
    (decision,) = project.decisions.of(AMBIGUOUS)
    assert (decision.action, decision.reason) == ("discard", "wrong_target")


def test_the_number_keys_stay_put_while_the_text_changes(screen_at):
    model = screen_at(AMBIGUOUS)
    before = model.shown
    model.set_text("the couch", note="")
    assert model.shown.check.fits != before.check.fits
    assert model.shown.numbered == before.numbered


def test_a_decision_records_the_repair_as_visible_only_if_it_was_offered(screen_at, project):
    first = screen_at(AMBIGUOUS)
    first.begin_edit()
    first.review.keep_draft()
    reopened = screen_at(AMBIGUOUS)  # straight into the editor, which shows no repair
    reopened.decide("unsure")
    first.cancel()
    first.decide("accept")
    in_editor, at_finding = project.decisions.of(AMBIGUOUS)
    assert in_editor.visible == ("description", "scene", "scores", "target", "trace")
    assert at_finding.visible == ("description", "repair", "scene", "scores", "target", "trace")


def test_nothing_is_decided_until_the_samples_own_scene_is_on_screen(screen_at, project):
    model = screen_at(AMBIGUOUS)
    assert model.can_decide
    model.scene_on_screen = project.scenes.get("room1")
    model.click(3, adding=True)
    assert not model.can_decide
    assert model.face is Face.FINDING


def test_a_hidden_sample_holds_nothing_that_tells_its_target(screen_at, project):
    model = screen_at(AMBIGUOUS, "blind")
    shown = model.shown
    assert (shown.sample.key, shown.sample.targets, shown.sample.label) == ("", (), "")
    assert (shown.check, shown.repair, shown.numbered, shown.case.verdicts) == (None, None, (), ())
    assert (shown.drawing.shapes, shown.drawing.subjects, model.crops_of(shown)) == ((), (), None)
    assert model.offered == {"confirm", "unsure"}
    model.begin_edit()
    assert model.face is Face.BLIND

    model.click(2)
    model.click(3)
    model.confirm()
    (answer,) = project.decisions.of(AMBIGUOUS)
    assert (answer.reason, answer.fits, answer.visible) == ("several_fit", (2, 3), ("description", "scene"))
    assert (model.own_answer, model.shown.sample.targets) == (answer, (2,))


def test_taking_the_repair_records_where_it_came_from(demo_search, demo, cli):
    model = demo_search(LAMP)
    text = model.shown.repair.text
    model.take_suggested_repair()
    found = cli.json("show", demo, DEMO_LAMP)
    assert (found["description"], found["decisions"][0]["proposal"]) == (text, "geometry")
    model.decide("accept")
    assert model.shown.case.sample.description == text  # accepting confirms the edit


def test_it_says_when_there_is_no_repair(demo_search, news_of):
    model = demo_search("the yellow pillow on the sofa")
    news = news_of(model)
    model.take_suggested_repair()
    assert "No repair" in news[-1]
    assert not model.shown.draft


def test_number_keys_choose_one_target_or_several(demo_search):
    model = demo_search(LAMP)
    model.press_number(1)
    assert model.shown.sample.targets == (4,)
    model.press_number(0, adding=True)
    model.confirm()
    assert model.shown.case.sample.targets == (3, 4)


def test_a_comparison_draws_the_rivals_distance_beside_the_targets(demo_search):
    drawing = demo_search("the armchair closest to the window").drawing
    assert [line.role for line in drawing.lines] == ["landmark", "rival"]
