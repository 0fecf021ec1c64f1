import pytest

from tests.support.rooms import judged_project, lounge

VAGUE = ("a white lamp.", "this is a lamp. it is on a brown table.", "there is a small lamp on a table.")
KEYS = [f"room/2/{number}" for number in range(len(VAGUE))]
WINDOW = 6


@pytest.fixture
def ada(launch, cli, tmp_path):
    """At the first of three flagged rows about the left lamp. The right lamp has one too."""
    rows = [*((2, text) for text in VAGUE), (3, "a lamp with a shade.")]
    return launch(judged_project(cli, tmp_path, lounge(), rows), by_lineup=True).go_to_row(KEYS[0])


def edits(ada):
    return {key: decision.edit.text for key, decision in ada.decisions.items()}


def test_one_clause_goes_into_every_flagged_row_of_the_object_and_one_undo_takes_it_back(ada):
    ada.press("W")
    assert ada.decisions == {}
    assert all(text.rstrip(".") in ada.screen.telling.rows.toPlainText() for text in VAGUE)
    ada.press("Return")
    assert edits(ada) == {key: f"{text} it is the one on the left." for key, text in zip(KEYS, VAGUE, strict=True)}
    assert {decision.proposal for decision in ada.decisions.values()} == {"geometry"}
    assert ada.press("Ctrl+Z").decisions == {}


def test_a_number_chooses_a_clause_and_its_landmark_is_drawn(ada):
    draft = ada.press("W").model.telling
    number = next(number for number, clause in enumerate(draft.clauses, 1) if "window" in clause.words)
    ada.press(str(number))
    assert [shape.object_id for shape in ada.shapes("proposed")] == [WINDOW]
    assert ["window" in text for text in edits(ada.press("Return")).values()] == [True] * len(KEYS)


def test_a_row_without_its_tick_stays_as_it_is(ada):
    unticked = ada.press("W").model.telling.cases[1].sample.key
    assert set(ada.press("Ctrl+2", "Return").decisions) == set(KEYS) - {unticked}


def test_a_curators_own_words_are_drawn_and_not_credited_to_the_engine(ada):
    ada.press("W", "E").type("near the window").wait()
    assert [shape.object_id for shape in ada.shapes("proposed")] == [WINDOW]
    ada.press("Return")
    assert [text.endswith("near the window.") for text in edits(ada).values()] == [True] * len(KEYS)
    assert {decision.proposal for decision in ada.decisions.values()} == {None}


def test_escape_leaves_the_rows_as_they_are(ada):
    ada.press("W", "Esc")
    assert not ada.screen.telling.isVisible()
    assert ada.decisions == {}


def test_a_row_that_was_left_unsure_takes_the_words_too(ada):
    ada.press("U").go_to_row(KEYS[1]).press("W", "Return")
    assert {ada.decisions[key].action for key in KEYS} == {"edit"}


def test_a_row_that_a_colleague_has_left_unsure_meanwhile_stays_so(ada, cli):
    ada.press("W")
    cli("decide", ada.page.project.path, KEYS[1], "unsure", "--curator", "bo")
    assert ada.press("Return").decisions[KEYS[1]].action == "unsure"


def test_the_line_up_stays_after_its_last_flag_so_that_its_other_rows_can_be_read(launch, cli, tmp_path):
    rows = [(2, VAGUE[0]), (3, "the lamp on the right."), (0, "a brown table.")]
    ada = launch(judged_project(cli, tmp_path, lounge(), rows), by_lineup=True).go_to_row(KEYS[0])
    assert len(ada.review.queue.lineups) == 2
    assert ada.press("W", "Return").key == KEYS[0]
    assert set(ada.decisions) == {KEYS[0]}
