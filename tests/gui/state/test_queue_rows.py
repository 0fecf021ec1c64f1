from reviewer.gui.state.queue_rows import QueueRows


def test_a_row_of_a_blind_queue_is_bare_until_it_is_answered(screen_at):
    model = screen_at("room0/2/0", "blind")
    rows = QueueRows(model.review)
    rows.reset()
    hidden = rows.row(model.review.position)
    assert (hidden.label, hidden.score, hidden.is_done) == ("", None, False)

    model.confirm()
    rows.forget()
    answered = rows.row(model.review.position)
    assert (answered.label, answered.score is None, answered.status) == ("lamp", False, "unsure")
    assert answered.description == hidden.description
